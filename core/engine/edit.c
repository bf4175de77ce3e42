/* Create, update, advance and delete. */
#include "base/scope.h"
#include "base/text.h"
#include "engine/action.h"
#include "engine/guards/database_state.h"
#include "engine/guards/floors.h"
#include "engine/guards/register.h"
#include "engine/ledger/entries.h"
#include "engine/rules.h"

#include <inttypes.h>

static bool check_fits(const struct sheet *sheet, struct job *job)
{
    return job->ask.sequence <= sheet->traits.max_sequence ||
           job_fail(job, SEQ_EXHAUSTED, "sequence must be at most %" PRId64 " in this table",
                    sheet->traits.max_sequence);
}

static bool check_free(struct job *job, const struct row_state *wanted)
{
    return !wanted->live || job_fail(job, SEQ_DUPLICATE,
                                     "there is already a sequence with prefix %s", job->ask.prefix);
}

/* The highest number of this prefix, here or in a database that it was routed to before. */
static int64_t reached_anywhere(const struct row_state *row)
{
    return MAX(row_reached(row), MAX(row->history.misrouted_at, row->history.foreign.sequence));
}

/* `act` would let codes be given out again. With a ledger, even force does not allow that. */
static bool check_forced(const struct row_state *row, struct job *job, const char *act)
{
    if (row_has_entries(row))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "%s has ledger entries, so %s it is refused even with force; use a new "
                        "prefix, or rewind to undo a jump",
                        row->row.prefix, act);
    return job->ask.force ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "%s has reached %" PRId64 ", so %s it could repeat codes; send force=true if "
                    "none of them is in use",
                    row->row.prefix, row_reached(row), act);
}

/* A jump that only catches up with numbers given out elsewhere must never be rewound. */
static void keep_numbers_used_elsewhere(struct sheet *sheet, struct row_state *row,
                                        int64_t sequence)
{
    int64_t used = database_state(sheet)->hold ? sequence : reached_anywhere(row);
    struct details *details = row_details(sheet, row);
    if (used > MAX(row_reached(row), details->kept)) {
        details->kept = used;
        details_save(sheet, row->row.prefix);
    }
}

static void set_width(struct sheet *sheet, struct row_state *row, int64_t width, int64_t sequence)
{
    struct former_width former = {row->row.code_length, MIN(row->row.sequence, sequence)};
    if (row->is_stored && width != former.width &&
        details_add_width(&sheet->arena, row_details(sheet, row), former))
        details_save(sheet, row->row.prefix);
    row->row.code_length = width;
}

/* Applies the job's fields, and sets the counter to `sequence`. */
static void apply(struct sheet *sheet, struct row_state *row, struct job *job, int64_t sequence)
{
    const struct request *ask = &job->ask;
    struct rule rule = row_rule(sheet, job, row);
    rule.ledger &= !row->row.deleted; /* an entry would keep its prefix from starting again */
    row_prepare(sheet, row, job, &rule, JUMP_UNRECORDED);
    sheet_change(sheet, row);
    row->outcome.edited = true;
    row_drop_blocks(sheet, row, &rule);
    job->answer.former_prefix = arena_strdup(&job->arena, row->stored.prefix);
    job->answer.former_sequence = row->stored.sequence;

    if (row->is_stored) {
        row->row.seq_name = ask->seq_name ? ask->seq_name : row->row.seq_name;
        row->row.update_by = job->caller.name;
    }
    row->row.remark = ask->remark ? ask->remark : row->row.remark;
    row->row.sort = given_or(ask->sort, row->row.sort);
    set_width(sheet, row, given_or(ask->code_length, row->row.code_length), sequence);

    keep_numbers_used_elsewhere(sheet, row, sequence);
    row->row.sequence = sequence;
    if (rule.ledger)
        ledger_jump(sheet, row, job->caller.name, ask->reason);
    row_note_use(sheet, row, &rule);
}

static void decide_create(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    if (check_free(job, row) && check_fits(sheet, job))
        apply(sheet, row, job, MAX(row_last_number(row, job), job->ask.sequence));
}

static void decide_advance(struct sheet *sheet, struct job *job)
{
    struct row_state *row = find_by_prefix(sheet, job);
    if (row && check_fits(sheet, job))
        apply(sheet, row, job, MAX(row_last_number(row, job), job->ask.sequence));
}

/* All but the count of edits belongs to the row, and leaves the prefix with it. */
static void leave_prefix(struct sheet *sheet, const struct row_state *row)
{
    struct details *details = details_of(sheet, row->stored.prefix);
    struct edit_counts edits = details->edits;
    *details = NO_DETAILS;
    details->edits = edits;
    details_save(sheet, row->stored.prefix);
}

static void decide_delete(struct sheet *sheet, struct job *job)
{
    struct row_state *row = find_existing(sheet, job);
    if (!row)
        return;
    bool risky = row_reached(row) > 0 || row_has_entries(row);
    if (risky && !check_forced(row, job, "deleting"))
        return;
    row->row.deleted = true;
    row->outcome.forget_keys = true;
    apply(sheet, row, job, row_reached(row));
    if (risky)
        row_take_back(sheet, row);
    leave_prefix(sheet, row);
}

static bool check_version(const struct row_state *row, struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->version == ABSENT && (ask->sequence != ABSENT || ask->prefix))
        return job_fail(job, SEQ_NO_VERSION,
                        "version is needed to change sequence or prefix; read the record first");
    if (ask->version != ABSENT && ask->version != row->row.version)
        return job_fail(job, SEQ_STALE_VERSION,
                        "the record is at version %" PRId64 ", not %" PRId64 "; read it again",
                        row->row.version, ask->version);
    return true;
}

/* A series may have made a prefix with white space at its end, which comes back trimmed. */
static bool is_rename(const struct row_state *row, const char *prefix)
{
    size_t length = 0;
    const char *stored = text_trim(unscoped(row->row.prefix), &length);
    prefix = unscoped(prefix);
    return prefix && (strlen(prefix) != length || strncmp(prefix, stored, length) != 0);
}

static bool check_rename(const struct sheet *sheet, const struct row_state *row,
                         const struct row_state *wanted, struct job *job)
{
    size_t backend = config_rule(sheet->config, job->ask.prefix).backend;
    if (!job_may_use(job, job->ask.prefix) || (wanted != row && !check_free(job, wanted)))
        return false;
    return backend == sheet->backend ||
           job_fail(job, SEQ_INVALID,
                    "the rules send prefix %s to backend %s, but this row is in backend %s; "
                    "create it there instead",
                    job->ask.prefix, sheet->config->backends[backend].name,
                    sheet_backend_name(sheet));
}

static void rename_row(struct sheet *sheet, struct row_state *row, const struct row_state *wanted,
                       const struct job *job)
{
    struct details *target = details_of(sheet, job->ask.prefix);
    struct details moved = *row_details(sheet, row);
    moved.edits = target->edits;
    leave_prefix(sheet, row);
    *target = moved;
    details_save(sheet, job->ask.prefix);

    row->row.prefix = job->ask.prefix;
    row->details = target;
    row->history.mark = wanted->history.mark;
    row->history.foreign = wanted->history.foreign;
    register_row(sheet, job->terms.prefix_as_seen, job->ask.prefix);
}

/* Reads the alias of a new prefix. */
static enum seq_outcome load_update(struct loader *loader, struct job *job)
{
    if (job->ask.prefix)
        alias_ask(loader, job->terms.prefix_as_seen, job->ask.prefix);
    return loader_search(loader);
}

static void decide_update(struct sheet *sheet, struct job *job)
{
    const struct request *ask = &job->ask;
    struct row_state *row = find_existing(sheet, job);
    if (!row || !check_version(row, job))
        return;
    const struct row_state *wanted =
        is_rename(row, ask->prefix) ? sheet_row(sheet, ask->prefix) : NULL;
    if ((wanted && !check_rename(sheet, row, wanted, job)) || !check_fits(sheet, job))
        return;

    int64_t reached = row_reached(row);
    bool moves = ask->sequence != ABSENT && ask->sequence != row->row.sequence;
    int64_t sequence = moves ? ask->sequence : reached;
    bool lowers = sequence < reached;
    bool takes_back = lowers || (wanted && (reached > 0 || row_has_entries(row)));
    if (takes_back && !check_forced(row, job, lowers ? "lowering" : "renaming"))
        return;

    if (takes_back) {
        floors_adopt(sheet, row);
        row_take_back(sheet, row);
        row->row.sequence = sequence;
        details_cut(row_details(sheet, row), sequence);
        details_save(sheet, row->row.prefix);
    }
    if (wanted)
        rename_row(sheet, row, wanted, job);
    row->outcome.forget_keys = takes_back;
    apply(sheet, row, job,
          wanted && wanted != row ? MAX(sequence, wanted->history.floor) : sequence);
}

/* An edit must respect entries even if the ledger has since been turned off. */
const struct action action_create = {
    .makes_rows = true, .needs_ledger = true, .decide = decide_create, .answer = answer_with_row};
const struct action action_advance = {
    .makes_rows = true, .needs_ledger = true, .decide = decide_advance, .answer = answer_with_row};
const struct action action_delete = {
    .needs_ledger = true, .decide = decide_delete, .answer = answer_with_row};
const struct action action_update = {.renames = true,
                                     .needs_ledger = true,
                                     .load = load_update,
                                     .decide = decide_update,
                                     .answer = answer_with_row};
