/* Create, update, advance and delete. */
#include "base/scope.h"
#include "base/text.h"
#include "gapless/released.h"
#include "overlap/register.h"
#include "sequence/actions.h"
#include "sequence/change.h"
#include "series/uses.h"
#include "txn/entry.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

static bool check_fits(const struct txn *txn, struct job *job, const char *prefix)
{
    const struct counter *counter = code_counter_of(&job->arena, prefix);
    if (counter && job->ask.edit.sequence > counter->largest)
        return job_fail(job, SEQ_EXHAUSTED, "sequence must be at most %" PRId64 " to fit the mask",
                        counter->largest);
    return job->ask.edit.sequence <= txn->traits.max_sequence ||
           job_fail(job, SEQ_EXHAUSTED, "sequence must be at most %" PRId64 " in this table",
                    txn->traits.max_sequence);
}

static bool check_free(struct job *job, const struct row_state *wanted)
{
    return !wanted->live || job_fail(job, SEQ_DUPLICATE,
                                     "there is already a sequence with prefix %s", job->ask.prefix);
}

/* `act` would let codes be given out again. With a ledger, even force does not allow that. */
static bool check_forced(const struct row_state *row, struct job *job, const char *act)
{
    if (row_has_entries(row))
        return job_fail(job, SEQ_WOULD_REPEAT,
                        "%s has ledger entries, so %s it is refused even with force; use a new "
                        "prefix, or rewind to undo a jump",
                        row->row.prefix, act);
    return job->ask.edit.force ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "%s has reached %" PRId64 ", so %s it could repeat codes; send force=true if "
                    "none of them is in use",
                    row->row.prefix, row_reached(row), act);
}

/*
 * In a held or fenced row, a jump may cover numbers that were given out, so no rewind may undo it.
 */
static void keep_numbers_used_elsewhere(struct txn *txn, struct row_state *row, int64_t sequence)
{
    struct details *details = row_details(txn, row);
    if ((state_of(txn)->hold.name || territory_has_fence(txn, row->row.prefix)) &&
        sequence > MAX(row_reached(row), details->kept)) {
        details->kept = sequence;
        details_save(txn, row->row.prefix);
    }
}

static void set_width(struct txn *txn, struct row_state *row, int64_t width, int64_t sequence)
{
    struct former_width former = {row->row.code_length, MIN(row->row.sequence, sequence)};
    if (row->is_stored && width != former.width &&
        details_add_width(&txn->arena, row_details(txn, row), former))
        details_save(txn, row->row.prefix);
    row->row.code_length = width;
}

static void set_gapless(struct txn *txn, struct row_state *row, const char *name, struct rule *rule)
{
    struct details *details = row_details(txn, row);
    if (strcmp(name, gapless_names[GAPLESS_NONE]) == 0)
        released_give_up(txn, row->row.prefix, row_reached(row));
    for (details->gapless = 0; strcmp(gapless_names[details->gapless], name) != 0;)
        details->gapless++;
    rule->ledger |= details->ledger |= details->gapless != GAPLESS_NONE;
    details_save(txn, row->row.prefix);
}

/* Applies the job's fields, and sets the counter to `sequence`. */
static void apply(struct txn *txn, struct row_state *row, struct job *job, int64_t sequence)
{
    const struct request *ask = &job->ask;
    struct rule rule = row_rule(txn, job, row);
    rule.ledger &= !row->row.deleted; /* an entry would keep its prefix from starting again */
    row_prepare(txn, row, job, &rule);
    txn_change(txn, row);
    row->outcome.edited = true;
    row_drop_blocks(txn, row, &rule);
    job->answer.former_prefix = arena_strdup(&job->arena, row->stored.prefix);
    job->answer.former_sequence = row->stored.sequence;

    if (row->is_stored) {
        row->row.seq_name = ask->seq_name ? ask->seq_name : row->row.seq_name;
        row->row.update_by = job->caller.name;
    }
    row->row.remark = ask->edit.remark ? ask->edit.remark : row->row.remark;
    row->row.sort = given_or(ask->edit.sort, row->row.sort);
    set_width(txn, row, given_or(ask->edit.code_length, row->row.code_length), sequence);

    /* An update may merely repeat the counter that it has read. */
    if (job->action != &action_update || sequence > row->row.sequence)
        released_give_up(txn, row->row.prefix, ask->edit.sequence);
    if (ask->edit.gapless)
        set_gapless(txn, row, ask->edit.gapless, &rule);
    keep_numbers_used_elsewhere(txn, row, sequence);
    row->row.sequence = sequence;
    if (rule.ledger)
        entry_append_jump(txn, row, job->caller.name, ask->reason);
    row_note_use(txn, row, &rule);
}

static void decide_create(struct txn *txn, struct job *job)
{
    struct row_state *row = txn_row(txn, job->ask.prefix);
    if (check_free(job, row) && check_fits(txn, job, row->row.prefix) && uses_check(txn, job, row))
        apply(txn, row, job, MAX(row_last_number(row, job), job->ask.edit.sequence));
}

static void decide_advance(struct txn *txn, struct job *job)
{
    struct row_state *row = find_by_prefix(txn, job);
    if (row && !row->live && job->terms.near_miss)
        job_fail(job, SEQ_INVALID, "%s", job->terms.near_miss);
    else if (row && check_fits(txn, job, row->row.prefix) && uses_check(txn, job, row))
        apply(txn, row, job, MAX(row_last_number(row, job), job->ask.edit.sequence));
}

/* All but the count of edits belongs to the row, and leaves the prefix with it. */
static void leave_prefix(struct txn *txn, const struct row_state *row)
{
    struct details *details = details_of(txn, row->stored.prefix);
    struct edit_counts edits = details->edits;
    *details = NO_DETAILS;
    details->edits = edits;
    details_save(txn, row->stored.prefix);
}

static void decide_delete(struct txn *txn, struct job *job)
{
    struct row_state *row = find_existing(txn, job);
    if (!row || !state_check_usable(txn, job))
        return;
    bool risky = row_reached(row) > 0 || row_has_entries(row);
    if (risky && !check_forced(row, job, "deleting"))
        return;
    row->row.deleted = true;
    row->outcome.forget_keys = true;
    apply(txn, row, job, row_reached(row));
    row_take_back(txn, row);
    leave_prefix(txn, row);
}

static bool check_version(const struct row_state *row, struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->edit.version == ABSENT && (ask->edit.sequence != ABSENT || ask->prefix))
        return job_fail(job, SEQ_NO_VERSION,
                        "version is needed to change sequence or prefix; read the record first");
    if (ask->edit.version != ABSENT && ask->edit.version != row->row.version)
        return job_fail(job, SEQ_STALE_VERSION,
                        "the record is at version %" PRId64 ", not %" PRId64 "; read it again",
                        row->row.version, ask->edit.version);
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

static bool check_rename(const struct txn *txn, const struct row_state *row,
                         const struct row_state *wanted, struct job *job)
{
    size_t backend = config_rule(txn->config, job->ask.prefix).backend;
    if (!job_may_use(job, job->ask.prefix) || (wanted != row && !check_free(job, wanted)))
        return false;
    return backend == txn->backend ||
           job_fail(job, SEQ_INVALID,
                    "the rules send prefix %s to backend %s, but this row is in backend %s; "
                    "create it there instead",
                    job->ask.prefix, txn->config->backends[backend].name, txn_backend_name(txn));
}

static void rename_row(struct txn *txn, struct row_state *row, const struct job *job)
{
    struct details *target = details_of(txn, job->ask.prefix);
    struct details moved = *row_details(txn, row);
    moved.edits = target->edits;
    moved.series = (struct texts){0}; /* they have drawn from the old prefix */
    leave_prefix(txn, row);
    *target = moved;
    details_save(txn, job->ask.prefix);

    row->row.prefix = job->ask.prefix;
    row->details = target;
    register_row(txn, job->terms.prefix_as_seen, job->ask.prefix);
    territory_admit(txn, job->ask.prefix);
}

/* Reads the alias of a new prefix. */
static enum seq_outcome load_update(struct txn *txn, struct job *job)
{
    if (job->ask.prefix)
        alias_ask(txn, job->terms.prefix_as_seen, job->ask.prefix);
    return txn_search(txn);
}

static void decide_update(struct txn *txn, struct job *job)
{
    const struct request *ask = &job->ask;
    struct row_state *row = find_existing(txn, job);
    if (!row || !check_version(row, job))
        return;
    const struct row_state *wanted = is_rename(row, ask->prefix) ? txn_row(txn, ask->prefix) : NULL;
    if ((wanted && !check_rename(txn, row, wanted, job)) || !check_fits(txn, job, row->row.prefix))
        return;

    if (ask->edit.gapless && strcmp(ask->edit.gapless, "none") != 0 &&
        !backend_takes_tickets(txn->connection->config)) {
        job_fail(job, SEQ_INVALID, "gapless needs " NEEDS_TICKETS);
        return;
    }

    int64_t reached = row_reached(row);
    bool moves = ask->edit.sequence != ABSENT && ask->edit.sequence != row->row.sequence;
    int64_t sequence = moves ? ask->edit.sequence : reached;
    bool lowers = sequence < reached;
    bool takes_back = lowers || (wanted && (reached > 0 || row_has_entries(row)));
    if (((lowers || wanted) && !state_check_usable(txn, job)) ||
        (takes_back && !check_forced(row, job, lowers ? "lowering" : "renaming")))
        return;

    if (lowers || wanted)
        row_take_back(txn, row);
    if (takes_back) {
        row->row.sequence = sequence;
        details_cut(&txn->arena, row_details(txn, row), sequence);
        details_save(txn, row->row.prefix);
    }
    if (wanted)
        rename_row(txn, row, job);
    row->outcome.forget_keys = takes_back;
    apply(txn, row, job, wanted && wanted != row ? MAX(sequence, row_reached(wanted)) : sequence);
}

/* An edit must respect entries even if the ledger has since been turned off. */
const struct action action_create = {.forecasts = true,
                                     .params = PARAMS_EDIT,
                                     .makes_rows = true,
                                     .needs_ledger = true,
                                     .decide = decide_create,
                                     .answer = answer_with_row};
const struct action action_advance = {.forecasts = true,
                                      .params = PARAMS_EDIT,
                                      .makes_rows = true,
                                      .needs_ledger = true,
                                      .decide = decide_advance,
                                      .answer = answer_with_row};
const struct action action_delete = {.params = PARAMS_EDIT,
                                     .needs_ledger = true,
                                     .decide = decide_delete,
                                     .answer = answer_with_row};
const struct action action_update = {.forecasts = true,
                                     .params = PARAMS_EDIT,
                                     .renames = true,
                                     .needs_ledger = true,
                                     .load = load_update,
                                     .decide = decide_update,
                                     .answer = answer_with_row};
