#include "ops/records.h"

#include "base/text.h"
#include "code/code.h"
#include "txn/entry.h"

enum {
    CODE_MAX = PREFIX_MAX + CODE_MAX_STORED_WIDTH,
    SCOPE_MAX = 255,
};

struct seq_value records_of(const struct seq_field *shape, const void *views, size_t count,
                            struct arena *arena)
{
    size_t size = ((const struct record_shape *)shape)->view_size;
    struct seq_value *records = arena_new(arena, struct seq_value, count);
    for (size_t i = 0; i < count; i++)
        records[i] = field_record(shape->members, (const char *)views + i * size, arena);
    return value_of_list(records, count);
}

static struct seq_value show_texts(const char *const *texts, size_t count, struct arena *arena)
{
    struct seq_value *items = arena_new(arena, struct seq_value, count);
    for (size_t i = 0; i < count; i++)
        items[i] = value_of_text(texts[i], arena);
    return value_of_list(items, count);
}

static struct seq_value show_warnings(const void *owner, struct arena *arena)
{
    const struct series_view *view = owner;
    return show_texts(view->warnings.texts, view->warnings.count, arena);
}

static struct seq_value show_variables(const void *owner, struct arena *arena)
{
    const struct series *series = &((const struct series_view *)owner)->series;
    struct seq_value *members = arena_new(arena, struct seq_value, series->variable_count);
    for (size_t i = 0; i < series->variable_count; i++) {
        const struct variable *variable = &series->variables[i];
        members[i] = variable->values ? show_texts(variable->values,
                                                   g_strv_length((char **)variable->values), arena)
                                      : value_of_text(variable->glob, arena);
        members[i].name = series->variable_names[i];
    }
    return (struct seq_value){
        .kind = SEQ_RECORD, .items = members, .count = series->variable_count};
}

static struct seq_value show_values(const void *owner, struct arena *arena)
{
    g_auto(GStrv) items = g_strsplit(((const struct parse_view *)owner)->values, "\t", -1);
    size_t count = g_strv_length(items);
    struct seq_value *members = arena_new(arena, struct seq_value, count);
    for (size_t i = 0; i < count; i++) {
        size_t length = strcspn(items[i], "=");
        members[i] = value_of_text(
            arena_strdup(arena, items[i] + length + (items[i][length] != '\0')), arena);
        members[i].name = arena_strndup(arena, items[i], length);
    }
    return (struct seq_value){.kind = SEQ_RECORD, .items = members, .count = count};
}

static struct seq_value show_gapless(const void *owner, struct arena *arena)
{
    enum gapless gapless = ((const struct series_view *)owner)->series.gapless;
    return value_of_text(gapless ? gapless_names[gapless] : NULL, arena);
}

static const struct record_shape range_shape, span_shape, part_shape;

static struct seq_value show_open_ranges(const void *owner, struct arena *arena)
{
    const struct entry_view *view = owner;
    return records_of(&span_shape.shape, view->open_ranges, view->open_range_count, arena);
}

static struct seq_value show_sequences(const void *owner, struct arena *arena)
{
    const struct audit_view *audit = owner;
    return records_of(&part_shape.shape, audit->sequences, audit->sequence_count, arena);
}

static struct seq_value show_ranges(const void *owner, struct arena *arena)
{
    const struct audit_view *audit = owner;
    return records_of(&range_shape.shape, audit->ranges, audit->range_count, arena);
}

static struct seq_value show_records(const void *owner, struct arena *arena G_GNUC_UNUSED)
{
    return ((const struct page_view *)owner)->records;
}

/* clang-format off */
#define FIELD(...) &((const struct field){__VA_ARGS__}).shape
#define TEXT(...) FIELD(TEXT_FIELD(OWNER, __VA_ARGS__))
#define TEXT_OR_NULL(...) FIELD(TEXT_FIELD(OWNER, __VA_ARGS__), .shape.nullable = true)
#define NUMBER(...) FIELD(NUMBER_FIELD(OWNER, __VA_ARGS__))
#define NUMBER_OR_NULL(...) FIELD(NUMBER_FIELD(OWNER, __VA_ARGS__), .shape.nullable = true)
#define FLAG(...) FIELD(FLAG_FIELD(OWNER, __VA_ARGS__))
#define SHOWN(name_, kind_, item, show_, help_) \
    FIELD(.shape = {.name = (name_), .help = (help_), .kind = (kind_), .members = FIELDS(item)}, .show = (show_))
#define RECORD(title_, help_, ...) \
    {{.help = (help_), .kind = SEQ_RECORD, .members = FIELDS(__VA_ARGS__), .title = (title_)}, sizeof(OWNER)}

/* For the members that are only ever shown, and so need no limits. */
#define SAYS(member, name, help) TEXT(member, name, FIELD_TEXT, 0, help)
#define MAY_SAY(member, name, help) TEXT_OR_NULL(member, name, FIELD_TEXT, 0, help)
#define COUNTS(member, name, help) NUMBER(member, name, 0, 0, help)
#define FORECAST \
    MAY_SAY(forecast.next, "next", "In a dry run, the code that a draw would then give today"), \
    MAY_SAY(forecast.refusal, "refusal", "Or else the error that the draw would get"), \
    MAY_SAY(forecast.message, "refusalMessage", "And that error's message")
#define TENANT TEXT_OR_NULL(tenant, "tenant", FIELD_PREFIX, TENANT_MAX, "Whom it belongs to")

static const struct seq_field one_text = {.help = "A text", .kind = SEQ_TEXT};
const struct seq_field variable_shape = {.help = "The allowed values; or, as text, a glob", .kind = SEQ_LIST,
                                         .members = FIELDS(&one_text)};

#define OWNER struct row_view
#define STORED_ROW \
    NUMBER(row.id, "id", INT64_MIN, INT64_MAX, "Identifies it within its backend"), \
    TEXT_OR_NULL(row.seq_name, "seqName", FIELD_TEXT, SEQ_NAME_MAX, "A name for people"), \
    TEXT_OR_NULL(row.prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, "The text before the number"), \
    NUMBER(row.sequence, "sequence", 0, INT64_MAX, "The last number given out or reserved"), \
    NUMBER(row.code_length, "codeLength", 1, CODE_MAX_WIDTH, "The least number of digits"), \
    NUMBER(row.sort, "sort", INT32_MIN, INT32_MAX, "A number for your own ordering"), \
    TEXT_OR_NULL(row.remark, "remark", FIELD_TEXT, REMARK_MAX, "A note"), \
    NUMBER(row.version, "version", INT64_MIN, INT64_MAX, "Rises with each change"), \
    TEXT_OR_NULL(row.create_time, "createTime", FIELD_TIME, 32, "Such as 2026-08-30 10:00:00"), \
    TEXT_OR_NULL(row.create_by, "createBy", FIELD_TEXT, AUTHOR_MAX, "The token that made it"), \
    TEXT_OR_NULL(row.update_time, "updateTime", FIELD_TIME, 32, "When it last changed"), \
    TEXT_OR_NULL(row.update_by, "updateBy", FIELD_TEXT, AUTHOR_MAX, "The token that changed it"), \
    TEXT(backend, "backend", FIELD_TEXT, PREFIX_MAX, "Where it is stored"), \
    TENANT

const struct record_shape stored_row_shape = RECORD(NULL, "A sequence", STORED_ROW);
const struct record_shape row_shape = RECORD("Sequence", "A sequence", STORED_ROW,
    COUNTS(fullness, "fullness", "How many per cent of its max, or else of its width, it has used"),
    SAYS(overflow, "overflow", "At the end of its width it will widen, or refuse"),
    FLAG(ledger, "ledger", "Whether it keeps a ledger"),
    NUMBER_OR_NULL(max, "max", 0, 0, "The highest number that it draws"),
    MAY_SAY(valid_until, "validUntil", "The last day on which, and for which, it draws"),
    FLAG(closed, "closed", "Whether it draws no more"),
    MAY_SAY(series, "series", "The series that have drawn from it, with commas between"),
    NUMBER_OR_NULL(left, "left", 0, 0, "How many codes it can still give; null if nothing will stop it"),
    MAY_SAY(gapless, "gapless", "serial or parallel, if its draws roll back with their callers"),
    FORECAST);
#undef OWNER

#define OWNER struct entry_view
#define STORED_ENTRY \
    NUMBER(entry.id, "id", INT64_MIN, INT64_MAX, "Later entries have higher ids"), \
    TEXT(entry.kind, "kind", FIELD_FILLED, 8, ENTRY_KINDS), \
    TEXT(entry.prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, "The sequence"), \
    NUMBER(entry.first, "first", 0, INT64_MAX, "The first number covered; 0 in a limit"), \
    NUMBER(entry.last, "last", 0, INT64_MAX, "The last number covered"), \
    TEXT(entry.first_code, "firstCode", FIELD_TEXT, CODE_MAX, "The first number as a code"), \
    TEXT(entry.last_code, "lastCode", FIELD_TEXT, CODE_MAX, "The last number as a code"), \
    TEXT_OR_NULL(entry.key, "key", FIELD_FILLED, KEY_MAX, "The draw's idempotency key"), \
    TEXT_OR_NULL(entry.by, "by", FIELD_TEXT, AUTHOR_MAX, "The token or program that caused it"), \
    TEXT_OR_NULL(entry.reason, "reason", FIELD_TEXT, REMARK_MAX, "Why"), \
    TEXT(entry.time, "time", FIELD_MOMENT, 40, "When, in RFC 3339"), \
    TENANT, \
    TEXT_OR_NULL(entry.date, "date", FIELD_PREFIX, 10, "The document's date"), \
    TEXT_OR_NULL(entry.ref, "ref", FIELD_TEXT, REMARK_MAX, "The document that a confirm names"), \
    TEXT_OR_NULL(entry.hash, "hash", FIELD_PREFIX, 64, "SHA-256 of it and the hash before it"), \
    NUMBER_OR_NULL(entry.open, "open", 0, INT64_MAX, "A draw's numbers neither confirmed nor voided")

const struct record_shape stored_entry_shape = RECORD(NULL, "A ledger entry", STORED_ENTRY);
const struct record_shape entry_shape = RECORD("Entry", "A ledger entry", STORED_ENTRY,
    SHOWN("openRanges", SEQ_LIST, &span_shape.shape, show_open_ranges, "Which those are"));
#undef OWNER

#define OWNER struct span_view
static const struct record_shape span_shape = RECORD("Span", "Consecutive numbers",
    COUNTS(first, "first", "The first of them"),
    COUNTS(last, "last", "The last of them"),
    SAYS(first_code, "firstCode", "The first as a code"),
    SAYS(last_code, "lastCode", "The last as a code"));
#undef OWNER

#define OWNER struct key_view
const struct record_shape key_shape = RECORD(NULL, "The receipt of a draw with a key",
    TEXT(key.prefix, "prefix", FIELD_PREFIX, PREFIX_MAX, "The sequence drawn from"),
    TEXT(key.key, "key", FIELD_FILLED, KEY_MAX, "The idempotency key"),
    TEXT(key.scope, "scope", FIELD_FILLED, SCOPE_MAX, "The prefix, or a series and values"),
    TEXT(key.head, "head", FIELD_TEXT, PREFIX_MAX, "The text before the number"),
    TEXT(key.tail, "tail", FIELD_TEXT, PREFIX_MAX, "The text after the number"),
    NUMBER(key.first, "first", 1, INT64_MAX, "The first number drawn"),
    NUMBER(key.count, "size", 0, 100000, "How many were drawn"),
    NUMBER(key.width, "codeLength", INT32_MIN, CODE_MAX_STORED_WIDTH, "Their width"),
    TEXT_OR_NULL(key.by, "by", FIELD_TEXT, AUTHOR_MAX, "The token or program that drew"),
    NUMBER(key.expires, "expires", 0, INT64_MAX, "In seconds since 1970"),
    TENANT);
#undef OWNER

#define OWNER struct range_view
static const struct record_shape range_shape = RECORD("Range", "Numbers in one state",
    SAYS(state, "state", "voided, skipped, released, lost or unaccounted"),
    COUNTS(first, "first", "The first of them"),
    COUNTS(last, "last", "The last of them"),
    MAY_SAY(reason, "reason", "As its entry gives it"));
#undef OWNER

#define OWNER struct audit_view
#define AUDIT \
    MAY_SAY(prefix, "prefix", "The sequence; of a series, the one that it draws from now"), \
    TENANT, \
    NUMBER_OR_NULL(sequence, "sequence", 0, 0, "The counter"), \
    NUMBER_OR_NULL(since, "since", 0, 0, "The first number that the ledger covers"), \
    COUNTS(counts[NUMBER_CONFIRMED], "confirmed", "How many are on a document"), \
    COUNTS(counts[NUMBER_OPEN], "open", "How many are drawn, but neither confirmed nor voided"), \
    COUNTS(counts[NUMBER_VOIDED], "voided", "How many will not be used"), \
    COUNTS(counts[NUMBER_SKIPPED], "skipped", "How many a jump passed over"), \
    COUNTS(counts[NUMBER_UNACCOUNTED], "unaccounted", "How many are in no entry"), \
    SHOWN("ranges", SEQ_LIST, &range_shape.shape, show_ranges, "The first 100 that are neither confirmed nor open"), \
    FLAG(more, "more", "Whether there are more such ranges"), \
    FLAG(complete, "complete", "Nothing is lost, unaccounted for, or released below a used number"), \
    FLAG(intact, "intact", "No entry was changed, removed, added or reordered"), \
    MAY_SAY(problem, "problem", "The first place where one was"), \
    MAY_SAY(head, "head", "The newest hash, to keep elsewhere"), \
    COUNTS(unsealed, "unsealed", "How many entries have no hash"), \
    COUNTS(counts[NUMBER_LOST], "lost", "How many may be in use, though a restore lost their entries"), \
    COUNTS(counts[NUMBER_RELEASED], "released", "How many a rollback gave back, for the next draws")

static const struct record_shape part_shape = RECORD("SequenceAudit", "The audit of one of a series' sequences", AUDIT);
const struct record_shape audit_shape = RECORD("Audit", "What became of the numbers of a sequence or a series", AUDIT,
    SHOWN("sequences", SEQ_LIST, &part_shape.shape, show_sequences, "Of a series, each sequence's own answer"));
#undef OWNER

#define OWNER struct parse_view
const struct record_shape parse_shape = RECORD("ParsedCode", "What a code is",
    SAYS(code, "code", "As it is printed"),
    MAY_SAY(series, "series", "Whose pattern gives it"),
    SHOWN("vars", SEQ_RECORD, &one_text, show_values, "The values of that series' variables"),
    SAYS(prefix, "prefix", "Its sequence"),
    COUNTS(number, "number", "Its number in that sequence"),
    FLAG(drawn, "drawn", "Whether it has been given out or reserved"),
    MAY_SAY(state, "state", "Under a ledger: open, confirmed, voided, skipped, released, lost or unaccounted"),
    SAYS(backend, "backend", "Where the sequence is stored"),
    TENANT);
#undef OWNER

#define OWNER struct series_view
const struct record_shape series_shape = RECORD("Series", "A series",
    SAYS(series.name, "name", "What a draw calls it"),
    MAY_SAY(series.texts.pattern, "pattern", "Such as INV-{yyyy}-{n:5}"),
    SHOWN("vars", SEQ_RECORD, &variable_shape, show_variables, "What each variable may be"),
    MAY_SAY(series.texts.timezone, "timezone", "UTC unless it is set"),
    MAY_SAY(series.texts.restart, "restart", "When its numbers start again"),
    MAY_SAY(series.texts.year_starts, "yearStarts", "The first day of its fiscal year"),
    FLAG(series.ledger, "ledger", "Whether it asks for a ledger"),
    MAY_SAY(series.texts.overflow, "overflow", "widen or refuse"),
    COUNTS(series.start, "start", "The first number of each new sequence"),
    NUMBER_OR_NULL(series.max_length, "maxLength", 0, 0, "The most characters in a code"),
    MAY_SAY(series.texts.max_past, "maxPast", "How far back a date may lie"),
    MAY_SAY(series.texts.max_future, "maxFuture", "How far ahead a date may lie"),
    SAYS(source, "source", "file or stored"),
    NUMBER_OR_NULL(version, "version", 0, 0, "Of a stored one; rises with each change"),
    MAY_SAY(update_by, "updateBy", "The token that changed it"),
    MAY_SAY(update_time, "updateTime", "When, in RFC 3339"),
    MAY_SAY(example, "example", "The first code of today's sequence"),
    SHOWN("warnings", SEQ_LIST, &one_text, show_warnings, "Of codes that may meet"),
    TENANT,
    FLAG(series.ordered_dates, "orderedDates", "Whether it refuses a draw dated before the latest one"),
    FIELD(.shape = {.name = "gapless", .help = "serial or parallel", .kind = SEQ_TEXT, .nullable = true}, .show = show_gapless),
    FORECAST);
#undef OWNER

#define OWNER struct tenant_view
const struct record_shape tenant_shape = RECORD("Tenant", "A tenant", SAYS(name, "name", "As requests give it"));
#undef OWNER

#define OWNER struct backend_view
const struct record_shape backend_shape = RECORD("Backend", "A backend",
    SAYS(name, "name", "As configured"),
    SAYS(driver, "driver", "As configured"),
    FLAG(up, "up", "Whether it takes writes"),
    COUNTS(waiting, "waiting", "Requests that wait for it"),
    MAY_SAY(problem, "problem", "Why it is not up"),
    NUMBER_OR_NULL(schema, "schemaVersion", 0, 0, "Of its tables; null until it has connected"),
    FLAG(held, "held", "Whether it refuses draws because its database may be behind"),
    MAY_SAY(awaited, "awaited", "The witnesses that the hold waits for"));
#undef OWNER

#define OWNER struct token_view
const struct record_shape token_shape = RECORD("Token", "The caller's token",
    MAY_SAY(name, "name", "Null on a server without tokens"),
    SAYS(role, "role", "read, generate or admin"),
    SAYS(match, "match", "The prefixes that it may use"),
    TENANT);
#undef OWNER

#define OWNER struct page_view
#define PAGE_OF(title_, item) {.help = "A page", .kind = SEQ_RECORD, .title = (title_), .members = FIELDS( \
    COUNTS(current, "current", "This page's number, from 1"), \
    COUNTS(size, "size", "The most records on a page"), \
    COUNTS(offset, "offset", "The records before this page"), \
    COUNTS(total, "total", "The records on all pages"), \
    COUNTS(total, "count", "The same as total"), \
    SHOWN("records", SEQ_LIST, &(item).shape, show_records, "This page"))}

const struct seq_field row_page_shape = PAGE_OF("SequencePage", row_shape);
const struct seq_field entry_page_shape = PAGE_OF("EntryPage", entry_shape);
const struct seq_field series_page_shape = PAGE_OF("SeriesPage", series_shape);
const struct seq_field tenant_page_shape = PAGE_OF("TenantPage", tenant_shape);
/* clang-format on */
