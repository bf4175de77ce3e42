#include "ops/table.h"

#include "base/text.h"
#include "ledger/actions.h"
#include "ops/checks.h"
#include "ops/records.h"
#include "ops/render.h"
#include "sequence/actions.h"
#include "series/actions.h"
#include "txn/entry.h"

#define TEXT(...) TEXT_FIELD(struct request, __VA_ARGS__)
#define NUMBER(...) NUMBER_FIELD(struct request, __VA_ARGS__)
#define FLAG(...) FLAG_FIELD(struct request, __VA_ARGS__)
#define SETTING(name_, kind_, help_) .shape = {.name = (name_), .help = (help_), .kind = (kind_)}
#define OR_NONE(member, name, kind, help)                                                     \
    FIELD_OF(struct request, member, name, kind, FIELD_FILTER, help), .shape.nullable = true, \
                                                                      .max = 40
#define CACHEABLE .cacheable = true
#define ANY (ABSENT + 1)

/* clang-format off */
static const struct field
    tenant = {TEXT(tenant, "tenant", FIELD_PREFIX, TENANT_MAX, "Whom to act for"), CACHEABLE},
    prefix = {TEXT(prefix, "prefix", FIELD_TRIMMED, PREFIX_MAX, "The text before the number"), CACHEABLE},
    series = {TEXT(series, "series", FIELD_FILTER, PREFIX_MAX, "A series, in place of prefix"), CACHEABLE},
    date = {TEXT(date, "date", FIELD_FILTER, 64, "For a series: 2026-12-31 or an RFC 3339 time"), CACHEABLE},
    vars = {SETTING("vars", SEQ_RECORD, "The values of a series' variables"), CACHEABLE},
    backend = {TEXT(backend, "backend", FIELD_FILTER, PREFIX_MAX, "The backend to ask")},
    id = {NUMBER(id, "id", ANY, INT64_MAX, "The record's id")},
    version = {NUMBER(edit.version, "version", ANY, INT64_MAX, "The version that you last read")},

    seq_name = {TEXT(seq_name, "seqName", FIELD_TEXT, SEQ_NAME_MAX, "A name for people"), CACHEABLE},
    length = {NUMBER(draw.length, "length", ANY, CODE_MAX_WIDTH, "The width of a new sequence, from 4"), CACHEABLE},
    key = {TEXT(key, "key", FIELD_FILLED, KEY_MAX, "The same key gets the same codes again")},
    ticket = {TEXT(draw.ticket, "ticket", FIELD_FILLED, TICKET_MAX, "For a gapless draw: the id that your transaction has inserted")},
    confirm = {FLAG(draw.confirm, "confirm", "Confirm the codes at once")},
    size = {NUMBER(draw.count, "size", ANY, DRAW_MAX, "How many codes; 1 by default"), CACHEABLE},
    step = {NUMBER(draw.count, "size", 1, DRAW_MAX, "How many numbers; 1 by default"), CACHEABLE},
    sequence = {NUMBER(edit.sequence, "sequence", 0, INT64_MAX, "The last number that counts as used")},
    code_length = {NUMBER(edit.code_length, "codeLength", 1, CODE_MAX_WIDTH, "The least digits printed")},
    sort = {NUMBER(edit.sort, "sort", INT32_MIN, INT32_MAX, "A number for your own ordering")},
    remark = {TEXT(edit.remark, "remark", FIELD_TEXT, REMARK_MAX, "A note")},
    used_code = {TEXT(edit.code, "code", FIELD_FILTER, 512, "For a series: the last code used, in place of sequence")},
    gapless_mode = {TEXT(edit.gapless, "gapless", FIELD_FILTER, 16, "none, serial or parallel")},
    force = {FLAG(edit.force, "force", "Allow a change that could repeat codes")},

    reason = {TEXT(reason, "reason", FIELD_FILTER, REMARK_MAX, "Why, for the ledger")},
    code = {TEXT(settle.code, "code", FIELD_FILTER, 512, "A whole code")},
    last_code = {TEXT(settle.last_code, "lastCode", FIELD_FILTER, 512, "The last code of a range")},
    only = {TEXT(settle.only, "only", FIELD_FILTER, 16, "open, to pass over confirmed numbers")},
    void_confirmed = {FLAG(settle.force, "force", "Void the confirmed numbers of a range too")},
    draw_key = {TEXT(key, "key", FIELD_FILTER, KEY_MAX, "The draw's key, in place of code")},
    ref = {TEXT(settle.ref, "ref", FIELD_FILTER, REMARK_MAX, "The document that has the number")},
    head = {TEXT(audit.head, "head", FIELD_FILTER, 100, "The head that an earlier audit gave")},
    max = {OR_NONE(limit.max, "max", SEQ_NUMBER, "The highest number to draw, or none")},
    valid_until = {OR_NONE(limit.valid_until, "validUntil", SEQ_TEXT, "The last day to draw on and for, or none")},
    closed = {OR_NONE(limit.closed, "closed", SEQ_BOOLEAN, "Whether it draws no more")},

    current = {NUMBER(list.page, "current", ANY, INT64_MAX / PAGE_MAX, "The page, from 1")},
    page_size = {NUMBER(list.page_size, "size", ANY, PAGE_MAX, "Records on a page; 10 by default")},
    after = {NUMBER(list.after, "after", 0, INT64_MAX, "Only entries above this id, oldest first")},
    prefix_has = {TEXT(list.prefix_has, "prefix", FIELD_FILTER, PREFIX_MAX, "The prefix contains this")},
    seq_name_has = {TEXT(seq_name, "seqName", FIELD_FILTER, SEQ_NAME_MAX, "The name contains this")},
    sequence_is = {NUMBER(list.sequence, "sequence", ANY, INT64_MAX, "The counter equals this")},
    width_is = {NUMBER(list.code_length, "codeLength", ANY, INT64_MAX, "The width equals this")},
    min_fullness = {NUMBER(list.min_fullness, "minFullness", 0, INT32_MAX, "At least this many per cent are used")},
    code_is = {TEXT(list.code, "code", FIELD_FILTER, 512, "A whole code")},
    key_is = {TEXT(key, "key", FIELD_FILTER, KEY_MAX, "The draw had this key")},
    number = {NUMBER(list.number, "number", 1, INT64_MAX, "The entry holds this number")},
    kind = {TEXT(list.kind, "kind", FIELD_FILTER, 64, ENTRY_KINDS)},
    from = {TEXT(list.from, "from", FIELD_FILTER, 64, "The first day, such as 2026-01-01")},
    to = {TEXT(list.to, "to", FIELD_FILTER, 64, "The last day")},
    older_than = {TEXT(list.older_than, "olderThan", FIELD_FILTER, 40, "Only entries of at least this age, such as 10m")},
    open_only = {FLAG(list.open, "open", "Only draws with a number neither confirmed nor voided")},

    series_name = {TEXT(name, "name", FIELD_TRIMMED, PREFIX_MAX, "The series")},
    name_has = {TEXT(name, "name", FIELD_FILTER, PREFIX_MAX, "The name contains this")},
    series_version = {NUMBER(define.version, "version", ANY, INT64_MAX, "The version that you last read")},
    unset = {TEXT(define.unset, "unset", FIELD_FILTER, 1000, "Settings to restore, with commas between")},
    dry_run = {FLAG(dry_run, "dryRun", "Only check, and store nothing")},
    pattern = {SETTING("pattern", SEQ_TEXT, "Such as INV-{yyyy}-{n:5}")},
    allowed = {.shape = {.name = "vars", .help = "What each variable may be: a list, or a glob",
                         .kind = SEQ_RECORD, .members = FIELDS(&variable_shape)}},
    zone = {SETTING("timezone", SEQ_TEXT, "Such as Europe/Berlin; UTC by default")},
    restart = {SETTING("restart", SEQ_TEXT, "yearly, quarterly, monthly, weekly, daily or never")},
    year_starts = {SETTING("yearStarts", SEQ_TEXT, "The first day of the fiscal year, such as 04-01")},
    ledger = {SETTING("ledger", SEQ_BOOLEAN, "Keep a ledger for its sequences")},
    overflow = {SETTING("overflow", SEQ_TEXT, "widen or refuse")},
    start = {SETTING("start", SEQ_NUMBER, "The first number of each new sequence")},
    max_length = {SETTING("maxLength", SEQ_NUMBER, "The most characters in a code")},
    max_past = {SETTING("maxPast", SEQ_TEXT, "How far back a date may lie, such as 400d")},
    ordered_dates = {SETTING("orderedDates", SEQ_BOOLEAN, "Refuse a draw dated before the latest one")},
    gapless = {SETTING("gapless", SEQ_TEXT, "serial or parallel, for draws that roll back with their callers")},
    max_future = {SETTING("maxFuture", SEQ_TEXT, "How far ahead a date may lie, such as 1d")};

static const struct seq_field
    one_code = {.help = "A code", .kind = SEQ_TEXT},
    codes = {.help = "Consecutive codes", .kind = SEQ_LIST, .members = FIELDS(&one_code)},
    one_number = {.help = "The last number drawn", .kind = SEQ_NUMBER},
    nothing = {.help = "Nothing", .kind = SEQ_NULL, .nullable = true},
    entries = {.help = "Ledger entries, oldest first", .kind = SEQ_LIST, .members = FIELDS(&stored_entry_shape.shape)},
    backends = {.help = "The backends, as configured", .kind = SEQ_LIST, .members = FIELDS(&backend_shape.shape)};

#define TAKES(...) FIELDS(__VA_ARGS__, &tenant.shape)
#define SERIES &series.shape, &date.shape, &vars.shape
#define SERIES_OR_ID SERIES, &id.shape, &backend.shape
#define PAGING &current.shape, &page_size.shape
#define COLUMNS &seq_name.shape, &sequence.shape, &code_length.shape, &sort.shape, &remark.shape
#define SETTINGS &pattern.shape, &allowed.shape, &zone.shape, &restart.shape, &year_starts.shape, \
                 &ledger.shape, &overflow.shape, &start.shape, &max_length.shape, &max_past.shape, \
                 &max_future.shape, &ordered_dates.shape, &gapless.shape
#define ENTRY_FILTERS &prefix.shape, &code_is.shape, &key_is.shape, PAGING, &after.shape, &backend.shape, \
                      SERIES, &kind.shape, &number.shape, &from.shape, &to.shape, &open_only.shape, &id.shape, \
                      &older_than.shape
#define WRITES SEQ_OP_WRITES
#define DRAWS (SEQ_OP_WRITES | SEQ_OP_DRAWS)
#define ADMIN (1U << ROLE_ADMIN)
#define READ (1U << ROLE_READ | ADMIN)
#define GENERATE (1U << ROLE_GENERATE | ADMIN)
#define ANYONE (1U << ROLE_READ | GENERATE)

static const struct op ops[] = {
    {{"next", "Draw one code", "/sequence/next", "NEXT", DRAWS,
      TAKES(&prefix.shape, &length.shape, &seq_name.shape, &key.shape, SERIES,
            &ticket.shape, &confirm.shape), 1, &one_code},
     &action_draw, BY_PREFIX, GENERATE, .check = check_draw, .render = render_code},
    {{"generate", "Draw consecutive codes", "/sequence/generate", "NEXT", DRAWS,
      TAKES(&prefix.shape, &size.shape, &length.shape, &seq_name.shape, &key.shape, SERIES,
            &ticket.shape, &confirm.shape), 1, &codes},
     &action_draw, BY_PREFIX, GENERATE, .check = check_draw, .render = render_codes},
    {{"increment", "Draw, and return the last number", NULL, NULL, DRAWS,
      TAKES(&prefix.shape, &step.shape), 2, &one_number},
     &action_draw, BY_PREFIX, GENERATE, .prints_no_code = true, .check = check_draw, .render = render_number},
    {{"preview", "Show the likely next code", "/sequence/preview", "PEEK", 0,
      TAKES(&prefix.shape, SERIES), 1, &one_code},
     &action_preview, BY_PREFIX, ANYONE, .check = check_draw, .render = render_code},
    {{"page", "List sequences, newest first", "/sequence/page", "LIST", SEQ_OP_LENIENT,
      TAKES(PAGING, &seq_name_has.shape, &prefix_has.shape, &sequence_is.shape, &width_is.shape,
            &backend.shape, SERIES, &min_fullness.shape), 0, &row_page_shape},
     &action_page, BY_NOTHING, READ, .check = check_page, .render = render_page},
    {{"info", "Show a sequence", "/sequence/info", "SHOW", SEQ_OP_LENIENT,
      TAKES(&prefix.shape, &id.shape, &backend.shape, SERIES), 1, &row_shape.shape},
     &action_info, BY_EITHER, READ, .render = render_record},
    {{"create", "Create a sequence", "/sequence/create", "CREATE", WRITES,
      TAKES(&prefix.shape, COLUMNS, SERIES, &dry_run.shape), 1, &row_shape.shape},
     &action_create, BY_PREFIX, ADMIN, .render = render_record},
    {{"update", "Edit a sequence", "/sequence/update", "UPDATE", WRITES | SEQ_OP_LENIENT,
      TAKES(&id.shape, &version.shape, &prefix.shape, COLUMNS, &force.shape, &backend.shape,
            &gapless_mode.shape, &dry_run.shape), 0, &row_shape.shape},
     &action_update, BY_ID, ADMIN, .check = check_update, .render = render_record},
    {{"advance", "Raise a counter to at least a number", "/sequence/advance", "ADVANCE", WRITES,
      TAKES(&prefix.shape, &sequence.shape, &reason.shape, SERIES_OR_ID, &used_code.shape, &dry_run.shape), 2,
      &row_shape.shape},
     &action_advance, BY_PREFIX, ADMIN, .check = check_advance, .render = render_record},
    {{"delete", "Delete a sequence", "/sequence/delete", "DELETE", WRITES,
      TAKES(&id.shape, &force.shape, &backend.shape, &dry_run.shape), 0, &nothing},
     &action_delete, BY_ID, ADMIN, .render = render_nothing},
    {{"ledger", "List ledger entries", "/ledger/page", "LEDGER", 0, TAKES(ENTRY_FILTERS), 1, &entry_page_shape},
     &action_ledger, BY_PREFIX_OR_CODE, READ, GENERATE, .check = check_ledger, .render = render_page},
    {{"ledger_export", "Export ledger entries", "/ledger/export", NULL, SEQ_OP_CONTINUES,
      TAKES(ENTRY_FILTERS), 1, &entries},
     &action_ledger_export, BY_PREFIX_OR_CODE, READ, GENERATE, .check = check_ledger_export, .render = render_records},
    {{"void", "Record that a code will not be used", "/ledger/void", "VOID", WRITES,
      TAKES(&prefix.shape, &code.shape, &reason.shape, &last_code.shape, &draw_key.shape, SERIES_OR_ID,
            &only.shape, &void_confirmed.shape, &dry_run.shape), 2, &entry_shape.shape},
     &action_void, BY_PREFIX, GENERATE, .check = check_void, .render = render_record},
    {{"backends", "Show the state of the backends", "/backend/list", "BACKENDS", 0,
      FIELDS(&tenant.shape), 0, &backends},
     NULL, BY_NOTHING, READ, .render = render_backends},
    {{"token", "Show the caller's token", "/token/info", "WHOAMI", 0, FIELDS(&tenant.shape), 0, &token_shape.shape},
     NULL, BY_NOTHING, ANYONE, .render = render_token},

    {{"confirm", "Record that a code is on a document", "/ledger/confirm", "CONFIRM", WRITES,
      TAKES(&prefix.shape, &code.shape, &ref.shape, &draw_key.shape, SERIES_OR_ID, &last_code.shape), 2,
      &entry_shape.shape},
     &action_confirm, BY_PREFIX, GENERATE, .check = check_code_or_key, .render = render_record},
    {{"rewind", "Take back a jump that was a mistake", "/ledger/rewind", "REWIND", WRITES,
      TAKES(&prefix.shape, &sequence.shape, &reason.shape, SERIES_OR_ID), 2, &entry_shape.shape},
     &action_rewind, BY_PREFIX, ADMIN, .check = check_rewind, .render = render_record},
    {{"limit", "Set a sequence's highest number or last day, or close it", "/sequence/limit", "LIMIT", WRITES,
      TAKES(&prefix.shape, &max.shape, &valid_until.shape, &closed.shape, &reason.shape, SERIES_OR_ID,
            &dry_run.shape), 1, &row_shape.shape},
     &action_limit, BY_PREFIX, ADMIN, .render = render_record},
    {{"audit", "Account for every number of a sequence", "/ledger/audit", "AUDIT", 0,
      TAKES(&prefix.shape, &head.shape, SERIES_OR_ID), 1, &audit_shape.shape},
     &action_audit, BY_PREFIX, READ, .check = check_audit, .render = render_record},

    {{"series_page", "List series", "/series/page", "SERIES", 0,
      TAKES(&name_has.shape, PAGING), 0, &series_page_shape},
     &action_series_page, BY_NOTHING, ANYONE, .check = check_page, .render = render_page},
    {{"series_info", "Show a series", "/series/info", "DESCRIBE", 0, TAKES(&series_name.shape), 1, &series_shape.shape},
     &action_series_info, BY_NOTHING, ANYONE, .check = check_series_name, .render = render_record},
    {{"define", "Store a series, or change one", "/series/define", "DEFINE", WRITES,
      TAKES(&series_name.shape, SETTINGS, &series_version.shape, &unset.shape, &dry_run.shape), 1, &series_shape.shape},
     &action_define, BY_NOTHING, ADMIN, .check = check_series_edit, .render = render_record},
    {{"undefine", "Remove a stored series, but not its sequences", "/series/undefine", "UNDEFINE", WRITES,
      TAKES(&series_name.shape), 1, &nothing},
     &action_undefine, BY_NOTHING, ADMIN, .check = check_series_edit, .render = render_nothing},
    {{"tenants", "List tenants", "/tenant/page", "TENANTS", 0, TAKES(&name_has.shape, PAGING), 0, &tenant_page_shape},
     &action_tenants, BY_NOTHING, READ, .check = check_page, .render = render_page},
    {{"parse", "Find a code's series, sequence and state", "/sequence/parse", "PARSE", 0,
      TAKES(&code.shape), 1, &parse_shape.shape},
     &action_parse, BY_NOTHING, READ, .check = check_parse, .render = render_record},
};
/* clang-format on */

static const struct seq_op *descriptors[G_N_ELEMENTS(ops) + 1];

__attribute__((constructor)) static void list_descriptors(void)
{
    for (size_t i = 0; i < op_count(); i++)
        descriptors[i] = &ops[i].descriptor;
}

const struct seq_op *const *op_list(void)
{
    return descriptors;
}

size_t op_count(void)
{
    return G_N_ELEMENTS(ops);
}

size_t op_index(const struct op *op)
{
    return (size_t)(op - ops);
}

const struct seq_op *op_named(const char *name)
{
    for (size_t i = 0; i < op_count(); i++)
        if (strcmp(ops[i].descriptor.name, name) == 0)
            return &ops[i].descriptor;
    return NULL;
}
