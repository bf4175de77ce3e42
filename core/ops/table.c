#include "ops/table.h"

#include "base/text.h"
#include "ops/records.h"
#include "ops/render.h"

#define TEXT(member, name, type, max, help) \
    TEXT_FIELD(struct request, member, name, type, max, false, help)
#define NUMBER(...) NUMBER_FIELD(struct request, __VA_ARGS__)
#define ANY (ABSENT + 1)

/* clang-format off */
static const struct field
    prefix = TEXT(prefix, "prefix", FIELD_TRIMMED, PREFIX_MAX, "The text before the number"),
    series = TEXT(series, "series", FIELD_FILTER, PREFIX_MAX, "A series, in place of prefix"),
    date = TEXT(date, "date", FIELD_FILTER, 64, "For a series: 2026-12-31 or an RFC 3339 time"),
    vars = {.shape = {"vars", "The values of a series' variables", SEQ_RECORD, false, NULL}},
    backend = TEXT(backend, "backend", FIELD_FILTER, PREFIX_MAX, "The backend to ask"),
    id = NUMBER(id, "id", ANY, INT64_MAX, "The record's id"),
    version = NUMBER(version, "version", ANY, INT64_MAX, "The version that you last read"),
    seq_name = TEXT(seq_name, "seqName", FIELD_TEXT, SEQ_NAME_MAX, "A name for people"),
    length = NUMBER(length, "length", ANY, CODE_MAX_WIDTH, "The width of a new sequence, from 4"),
    key = TEXT(key, "key", FIELD_FILLED, KEY_MAX, "The same key gets the same codes again"),
    size = NUMBER(size, "size", ANY, DRAW_MAX, "How many codes; 1 by default"),
    step = NUMBER(size, "size", 1, DRAW_MAX, "How many numbers; 1 by default"),
    sequence = NUMBER(sequence, "sequence", 0, INT64_MAX, "The last number that counts as used"),
    code_length = NUMBER(code_length, "codeLength", 1, CODE_MAX_WIDTH, "The least digits printed"),
    sort = NUMBER(sort, "sort", INT32_MIN, INT32_MAX, "A number for your own ordering"),
    remark = TEXT(remark, "remark", FIELD_TEXT, REMARK_MAX, "A note"),
    reason = TEXT(reason, "reason", FIELD_FILTER, REMARK_MAX, "Why, for the ledger"),
    code = TEXT(code, "code", FIELD_FILTER, 512, "A whole code"),
    force = {{"force", "Allow a change that could repeat codes", SEQ_BOOLEAN, false, NULL},
             FIELD_FLAG, offsetof(struct request, force), 0, 0},
    current = NUMBER(current, "current", ANY, INT64_MAX / PAGE_MAX, "The page, from 1"),
    page_size = NUMBER(size, "size", ANY, PAGE_MAX, "Records on a page; 10 by default"),
    after = NUMBER(after, "after", 0, INT64_MAX, "Only entries above this id, oldest first"),
    prefix_has = TEXT(prefix, "prefix", FIELD_FILTER, PREFIX_MAX, "The prefix contains this"),
    name_has = TEXT(seq_name, "seqName", FIELD_FILTER, SEQ_NAME_MAX, "The name contains this"),
    sequence_is = NUMBER(sequence, "sequence", ANY, INT64_MAX, "The counter equals this"),
    width_is = NUMBER(code_length, "codeLength", ANY, INT64_MAX, "The width equals this"),
    key_is = TEXT(key, "key", FIELD_FILTER, KEY_MAX, "The draw had this key");

static const struct seq_field
    one_code = {NULL, "A code", SEQ_TEXT, false, NULL},
    codes = {NULL, "Consecutive codes", SEQ_LIST, false, FIELDS(&one_code)},
    number = {NULL, "The last number drawn", SEQ_NUMBER, false, NULL},
    nothing = {NULL, "Nothing", SEQ_NULL, true, NULL},
    entries = {NULL, "Ledger entries, oldest first", SEQ_LIST, false, FIELDS(&entry_shape)},
    backends = {NULL, "The backends, as configured", SEQ_LIST, false, FIELDS(&backend_shape)};

#define SERIES &series.shape, &date.shape, &vars.shape
#define COLUMNS &seq_name.shape, &sequence.shape, &code_length.shape, &sort.shape, &remark.shape
#define DRAWS (SEQ_OP_WRITES | SEQ_OP_DRAWS)
#define ADMIN (1U << ROLE_ADMIN)
#define READ (1U << ROLE_READ | ADMIN)
#define GENERATE (1U << ROLE_GENERATE | ADMIN)
#define ANYONE (1U << ROLE_READ | GENERATE)

static const struct op ops[OP_COUNT] = {
    {{"next", "Draw one code", "/sequence/next", "NEXT", DRAWS,
      FIELDS(&prefix.shape, &length.shape, &seq_name.shape, &key.shape, SERIES), 1, &one_code},
     JOB_DRAW, BY_PREFIX, GENERATE, .render = render_code},
    {{"generate", "Draw consecutive codes", "/sequence/generate", "NEXT", DRAWS,
      FIELDS(&prefix.shape, &size.shape, &length.shape, &seq_name.shape, &key.shape, SERIES), 1,
      &codes},
     JOB_DRAW, BY_PREFIX, GENERATE, .render = render_codes},
    {{"increment", "Draw, and return the last number", NULL, NULL, DRAWS,
      FIELDS(&prefix.shape, &step.shape), 2, &number},
     JOB_DRAW, BY_PREFIX, GENERATE, .render = render_number},
    {{"preview", "Show the likely next code", "/sequence/preview", "PEEK", 0,
      FIELDS(&prefix.shape, SERIES), 1, &one_code},
     JOB_PREVIEW, BY_PREFIX, ANYONE, .render = render_code},
    {{"page", "List sequences, newest first", "/sequence/page", "LIST", SEQ_OP_LENIENT,
      FIELDS(&current.shape, &page_size.shape, &name_has.shape, &prefix_has.shape,
             &sequence_is.shape, &width_is.shape, &backend.shape), 0, &row_page_shape},
     JOB_PAGE, BY_NOTHING, READ, .render = render_page},
    {{"info", "Show a sequence", "/sequence/info", "SHOW", SEQ_OP_LENIENT,
      FIELDS(&prefix.shape, &id.shape, &backend.shape, SERIES), 1, &row_shape},
     JOB_INFO, BY_EITHER, READ, .render = render_record},
    {{"create", "Create a sequence", "/sequence/create", "CREATE", SEQ_OP_WRITES,
      FIELDS(&prefix.shape, COLUMNS, SERIES), 1, &row_shape},
     JOB_CREATE, BY_PREFIX, ADMIN, .render = render_record},
    {{"update", "Edit a sequence", "/sequence/update", "UPDATE", SEQ_OP_WRITES | SEQ_OP_LENIENT,
      FIELDS(&id.shape, &version.shape, &prefix.shape, COLUMNS, &force.shape, &backend.shape), 0,
      &row_shape},
     JOB_UPDATE, BY_ID, ADMIN, .render = render_record},
    {{"advance", "Raise a counter to at least a number", "/sequence/advance", "ADVANCE",
      SEQ_OP_WRITES, FIELDS(&prefix.shape, &sequence.shape, &reason.shape, SERIES), 2, &row_shape},
     JOB_ADVANCE, BY_PREFIX, ADMIN, .render = render_record},
    {{"delete", "Delete a sequence", "/sequence/delete", "DELETE", SEQ_OP_WRITES,
      FIELDS(&id.shape, &force.shape, &backend.shape), 0, &nothing},
     JOB_DELETE, BY_ID, ADMIN, .render = render_nothing},
    {{"ledger", "List ledger entries", "/ledger/page", "LEDGER", 0,
      FIELDS(&prefix.shape, &code.shape, &key_is.shape, &current.shape, &page_size.shape,
             &after.shape, &backend.shape, SERIES), 1, &entry_page_shape},
     JOB_LEDGER, BY_PREFIX, READ, .render = render_page},
    {{"ledger_export", "Export ledger entries", "/ledger/export", NULL, SEQ_OP_CONTINUES,
      FIELDS(&prefix.shape, &code.shape, &key_is.shape, &current.shape, &page_size.shape,
             &after.shape, &backend.shape, SERIES), 1, &entries},
     JOB_LEDGER_STRETCH, BY_PREFIX, READ, .render = render_records},
    {{"void", "Record that a code will not be used", "/ledger/void", "VOID", SEQ_OP_WRITES,
      FIELDS(&prefix.shape, &code.shape, &reason.shape, SERIES), 2, &entry_shape},
     JOB_VOID, BY_PREFIX, GENERATE, .render = render_record},
    {{"backends", "Show the state of the backends", "/backend/list", "BACKENDS", 0,
      (const struct seq_field *const[]){NULL}, 0, &backends},
     JOB_INFO, BY_NOTHING, READ, .local = true, .render = render_backends},
    {{"token", "Show the caller's token", "/token/info", "WHOAMI", 0,
      (const struct seq_field *const[]){NULL}, 0, &token_shape},
     JOB_INFO, BY_NOTHING, ANYONE, .local = true, .render = render_token},
};

const struct seq_op *const op_table[OP_COUNT + 1] = {
    &ops[0].face, &ops[1].face, &ops[2].face,  &ops[3].face,  &ops[4].face,  &ops[5].face,
    &ops[6].face, &ops[7].face, &ops[8].face,  &ops[9].face,  &ops[10].face, &ops[11].face,
    &ops[12].face, &ops[13].face, &ops[14].face, NULL,
};
/* clang-format on */

size_t op_index(const struct op *op)
{
    return (size_t)(op - ops);
}

const struct seq_op *op_named(const char *name)
{
    for (size_t i = 0; i < OP_COUNT; i++)
        if (strcmp(ops[i].face.name, name) == 0)
            return &ops[i].face;
    return NULL;
}
