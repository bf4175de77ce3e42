/* Setting a row's limits: its highest number, its last day, and whether it is closed. */
#include "base/scope.h"
#include "base/text.h"
#include "sequence/actions.h"
#include "sequence/change.h"
#include "series/closures.h"
#include "series/selection.h"
#include "series/uses.h"
#include "txn/entry.h"
#include "txn/territory.h"

#include <inttypes.h>

static bool is_none(const char *text)
{
    return g_ascii_strcasecmp(text, "none") == 0;
}

static bool read_limits(struct job *job, struct limits *limits)
{
    const struct limit_params *ask = &job->ask.limit;
    if (!ask->max && !ask->valid_until && !ask->closed)
        return job_fail(job, SEQ_INVALID, "max, validUntil or closed is needed: the limit to set");
    if (ask->max && is_none(ask->max))
        limits->max = ABSENT;
    else if (ask->max && (!text_to_integer(ask->max, &limits->max) || limits->max < 0))
        return job_fail(job, SEQ_INVALID, "max must be a whole number from 0, or none, not \"%s\"",
                        ask->max);

    if (ask->valid_until)
        limits->valid_until = is_none(ask->valid_until) ? NULL : ask->valid_until;
    if (ask->valid_until && limits->valid_until && !clock_parse_day(ask->valid_until, &(GDate){0}))
        return job_fail(job, SEQ_INVALID,
                        "validUntil must be a real day such as 2026-12-31, or none, not \"%s\"",
                        ask->valid_until);

    return !ask->closed ||
           text_to_flag(is_none(ask->closed) ? "false" : ask->closed, &limits->closed) ||
           job_fail(job, SEQ_INVALID, "closed must be true, false or none");
}

static const char *describe(struct arena *arena, const struct limits *limits)
{
    return arena_printf(arena, "max=%s validUntil=%s closed=%s",
                        limits->max == ABSENT ? "none" : text_of_integer(limits->max).text,
                        limits->valid_until ? limits->valid_until : "none",
                        limits->closed ? "true" : "false");
}

static void record_limits(struct txn *txn, struct row_state *row, const struct job *job,
                          const char *described)
{
    char *reason =
        arena_concat(&txn->arena, described, job->ask.reason ? ": " : NULL, job->ask.reason, NULL);
    if (text_is_longer(reason, REMARK_MAX))
        *g_utf8_offset_to_pointer(reason, REMARK_MAX) = '\0';
    struct seq_entry entry = {.kind = "limit", .by = job->caller.name, .reason = reason};
    entry_append(txn, row, entry, NULL, NULL);
}

static void set_limits(struct txn *txn, struct row_state *row, const struct job *job,
                       struct limits limits)
{
    struct details *details = row_details(txn, row);
    struct rule rule = row_rule(txn, job, row);
    const char *described = describe(&txn->arena, &limits);
    bool differs = !row->live || strcmp(described, describe(&txn->arena, &details->limits)) != 0;
    /* Opening a row by its prefix also lifts what its series has closed so far. */
    bool opens =
        job->ask.limit.closed && !limits.closed && !job->ask.series && details->series.count > 0;
    if (!differs && !opens)
        return;

    row_prepare(txn, row, job, &rule);
    txn_change(txn, row);
    row->outcome.edited = true;
    row->row.update_by = row->is_stored ? job->caller.name : NULL;
    limits.set_at = MAX(g_get_real_time(), limits.set_at + 1);
    limits.opened_at = opens ? limits.set_at : limits.opened_at;
    details->limits = limits;
    details_save(txn, row->row.prefix);
    if (rule.ledger && differs)
        record_limits(txn, row, job, described);
    row_drop_blocks(txn, row, &rule);
    row_note_use(txn, row, &rule);
}

static bool limit_named_row(struct txn *txn, struct job *job)
{
    struct row_state *row = find_by_prefix(txn, job);
    if (!row)
        return false;
    struct limits limits = row_details(txn, row)->limits;
    struct rule rule = row_rule(txn, job, row);
    if (!read_limits(job, &limits) || !check_may_exist(row, job, &rule) ||
        !territory_check(txn, row, job) || !uses_check(txn, job, row))
        return false;
    /* A mistyped prefix would be closed, and the one that was meant stay open. */
    if (limits.closed && !job->ask.series && !find_existing(txn, job))
        return false;
    job->answer.former_prefix = arena_strdup(&job->arena, row->row.prefix);
    job->answer.former_sequence = row->row.sequence;
    set_limits(txn, row, job, limits);
    return true;
}

static bool closes_period(const struct job *job)
{
    return job->selection.sample && job->ask.limit.closed;
}

static enum seq_outcome load_limit(struct txn *txn, struct job *job)
{
    if (!closes_period(job))
        return SEQ_DONE;
    GArray *selected = NULL;
    closures_ask(txn, job);
    TRY(selection_load(txn, job, &selected));
    job->loaded = selected;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < selected->len; i++)
        g_ptr_array_add(rows, g_array_index(selected, struct selected, i).row);
    return txn_find_ledger_ends(txn, rows);
}

/* A row that has also drawn for other periods stays open for those. */
static void close_period(struct txn *txn, const struct job *job, bool closed)
{
    const GArray *selected = job->loaded;
    struct job of_other_row = {.action = job->action, .caller = job->caller, .ask = job->ask};
    closures_set(txn, job, closed);
    for (guint i = 0; i < selected->len; i++) {
        const struct selected *each = &g_array_index(selected, struct selected, i);
        struct limits limits = row_details(txn, each->row)->limits;
        limits.closed = closed;
        if (each->is_within && !territory_has_fence(txn, each->row->row.prefix))
            set_limits(txn, each->row, &of_other_row, limits);
    }
}

static void decide_limit(struct txn *txn, struct job *job)
{
    struct limits asked = NO_DETAILS.limits;
    if (!job->ask.prefix && job_is_confined(job))
        job_fail(job, SEQ_FORBIDDEN,
                 "token %s is limited to the prefixes that match %s, so it must give all vars",
                 job->caller.name, job->caller.match);
    else if (read_limits(job, &asked) && (!job->ask.prefix || limit_named_row(txn, job)) &&
             closes_period(job))
        close_period(txn, job, asked.closed);
}

/*
 * For all values, the answer is the first row of the period, or else the one that a first draw
 * would make.
 */
static enum seq_outcome answer_limit(struct txn *txn, struct job *job)
{
    if (job->ask.prefix)
        return answer_with_row(txn, job);
    const GArray *selected = job->loaded;
    GArray *gathered = job_gathered(job, sizeof(struct row_view));
    struct row_view view = {.row = {.prefix = unscoped(job->selection.sample)},
                            .backend = txn_backend_name(txn),
                            .tenant = job->ask.tenant,
                            .overflow = "widen",
                            .max = ABSENT,
                            .series = job->ask.series};
    struct limits asked = NO_DETAILS.limits;
    view.closed = read_limits(job, &asked) && asked.closed;
    view.left = view.closed ? 0 : ABSENT;
    if (selected->len > 0 && gathered->len == 0) {
        view = row_view_of(txn, job, g_array_index(selected, struct selected, 0).row);
        g_array_append_val(gathered, view);
    }
    job->answer.views = arena_copy(
        &job->arena, gathered->len > 0 ? &g_array_index(gathered, struct row_view, 0) : &view);
    job->answer.former_sequence = ((const struct row_view *)job->answer.views)->row.sequence;
    job->answer.former_prefix = ((const struct row_view *)job->answer.views)->row.prefix;
    job->answer.asks_next_backend = job_next_backend(job, txn->backend) > 0;
    return SEQ_DONE;
}

const struct action action_limit = {.params = PARAMS_LIMIT,
                                    .needs_ledger = true,
                                    .spans_series = true,
                                    .forecasts = true,
                                    .load = load_limit,
                                    .decide = decide_limit,
                                    .answer = answer_limit};
