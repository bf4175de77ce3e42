#include "ops/records.h"

#include "base/code.h"
#include "base/text.h"

enum {
    CODE_MAX = PREFIX_MAX + CODE_MAX_STORED_WIDTH,
    SCOPE_MAX = 255,
};

#define TEXT(...) &((const struct field)TEXT_FIELD(OWNER, __VA_ARGS__)).shape
#define NUMBER(...) &((const struct field)NUMBER_FIELD(OWNER, __VA_ARGS__)).shape

#define OWNER struct row_record
const struct seq_field row_shape = {
    .help = "A sequence",
    .kind = SEQ_RECORD,
    .members = FIELDS(
        NUMBER(row.id, "id", INT64_MIN, INT64_MAX, "Identifies it within its backend"),
        TEXT(row.seq_name, "seqName", FIELD_TEXT, SEQ_NAME_MAX, true, "A name for people"),
        TEXT(row.prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, true, "The text before the number"),
        NUMBER(row.sequence, "sequence", 0, INT64_MAX, "The last number given out or reserved"),
        NUMBER(row.code_length, "codeLength", 1, CODE_MAX_WIDTH, "The least number of digits"),
        NUMBER(row.sort, "sort", INT32_MIN, INT32_MAX, "A number for your own ordering"),
        TEXT(row.remark, "remark", FIELD_TEXT, REMARK_MAX, true, "A note"),
        NUMBER(row.version, "version", INT64_MIN, INT64_MAX, "Rises with each change"),
        TEXT(row.create_time, "createTime", FIELD_TIME, 32, true, "Such as 2026-08-30 10:00:00"),
        TEXT(row.create_by, "createBy", FIELD_TEXT, AUTHOR_MAX, true, "The token that made it"),
        TEXT(row.update_time, "updateTime", FIELD_TIME, 32, true, "When it last changed"),
        TEXT(row.update_by, "updateBy", FIELD_TEXT, AUTHOR_MAX, true, "The token that changed it"),
        TEXT(backend, "backend", FIELD_TEXT, PREFIX_MAX, false, "Where it is stored")),
};
#undef OWNER

#define OWNER struct seq_entry
const struct seq_field entry_shape = {
    .help = "A ledger entry",
    .kind = SEQ_RECORD,
    .members = FIELDS(
        NUMBER(id, "id", INT64_MIN, INT64_MAX, "Later entries have higher ids"),
        TEXT(kind, "kind", FIELD_FILLED, 8, false, "draw, jump or void"),
        TEXT(prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, false, "The sequence"),
        NUMBER(first, "first", 1, INT64_MAX, "The first number covered"),
        NUMBER(last, "last", 1, INT64_MAX, "The last number covered"),
        TEXT(first_code, "firstCode", FIELD_PREFIX, CODE_MAX, false, "The first number as a code"),
        TEXT(last_code, "lastCode", FIELD_PREFIX, CODE_MAX, false, "The last number as a code"),
        TEXT(key, "key", FIELD_FILLED, KEY_MAX, true, "The draw's idempotency key"),
        TEXT(by, "by", FIELD_TEXT, AUTHOR_MAX, true, "The token or program that caused it"),
        TEXT(reason, "reason", FIELD_TEXT, REMARK_MAX, true, "Why"),
        TEXT(time, "time", FIELD_MOMENT, 40, false, "When, in RFC 3339")),
};
#undef OWNER

#define OWNER struct seq_key
const struct seq_field key_shape = {
    .help = "The receipt of a draw with a key",
    .kind = SEQ_RECORD,
    .members = FIELDS(
        TEXT(prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, false, "The sequence drawn from"),
        TEXT(key, "key", FIELD_FILLED, KEY_MAX, false, "The idempotency key"),
        TEXT(scope, "scope", FIELD_FILLED, SCOPE_MAX, false, "The prefix, or a series and values"),
        TEXT(head, "head", FIELD_TEXT, PREFIX_MAX, false, "The text before the number"),
        TEXT(tail, "tail", FIELD_TEXT, PREFIX_MAX, false, "The text after the number"),
        NUMBER(first, "first", 1, INT64_MAX, "The first number drawn"),
        NUMBER(count, "size", 0, 100000, "How many were drawn"),
        NUMBER(width, "codeLength", INT32_MIN, CODE_MAX_STORED_WIDTH, "Their width"),
        TEXT(by, "by", FIELD_TEXT, AUTHOR_MAX, true, "The token or program that drew"),
        NUMBER(expires, "expires", 0, INT64_MAX, "In seconds since 1970")),
};
#undef OWNER

#define OWNER struct backend_record
static const struct field up = {
    {"up", "Whether it answers", SEQ_BOOLEAN, false, NULL}, FIELD_FLAG, offsetof(OWNER, up), 0, 0};

const struct seq_field backend_shape = {
    .help = "A backend",
    .kind = SEQ_RECORD,
    .members = FIELDS(TEXT(name, "name", FIELD_TEXT, 0, false, "As configured"),
                      TEXT(driver, "driver", FIELD_TEXT, 0, false, "As configured"), &up.shape,
                      NUMBER(waiting, "waiting", 0, 0, "Requests that wait for it"),
                      TEXT(problem, "problem", FIELD_TEXT, 0, true, "Why it is down")),
};
#undef OWNER

#define OWNER struct token_record
const struct seq_field token_shape = {
    .help = "The caller's token",
    .kind = SEQ_RECORD,
    .members = FIELDS(TEXT(name, "name", FIELD_TEXT, 0, true, "Null on a server without tokens"),
                      TEXT(role, "role", FIELD_TEXT, 0, false, "read, generate or admin"),
                      TEXT(match, "match", FIELD_TEXT, 0, false, "The prefixes that it may use")),
};
#undef OWNER

#define OWNER struct page_record
#define PAGE_OF(item)                                                                              \
    {                                                                                              \
        .help = "A page", .kind = SEQ_RECORD,                                                      \
        .members = FIELDS(NUMBER(current, "current", 0, 0, "This page's number, from 1"),          \
                          NUMBER(size, "size", 0, 0, "The most records on a page"),                \
                          NUMBER(offset, "offset", 0, 0, "The records before this page"),          \
                          NUMBER(total, "total", 0, 0, "The records on all pages"),                \
                          NUMBER(total, "count", 0, 0, "The same as total"),                       \
                          &((const struct field){                                                  \
                                .shape = {"records", "This page", SEQ_LIST, false, FIELDS(item)}}) \
                               .shape),                                                            \
    }

const struct seq_field row_page_shape = PAGE_OF(&row_shape);
const struct seq_field entry_page_shape = PAGE_OF(&entry_shape);
