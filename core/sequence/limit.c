/* Setting a row's limits: its highest number, its last day, and whether it is closed. */
#include "base/text.h"
#include "sequence/actions.h"
#include "sequence/change.h"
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

static void decide_limit(struct txn *txn, struct job *job)
{
    struct row_state *row = find_by_prefix(txn, job);
    if (!row)
        return;
    struct details *details = row_details(txn, row);
    struct limits limits = details->limits;
    struct rule rule = row_rule(txn, job, row);
    if (!read_limits(job, &limits) || !check_may_exist(row, job, &rule) ||
        !territory_check(txn, row, job))
        return;
    /* A mistyped prefix would be closed, and the one that was meant stay open. */
    if (limits.closed && !job->ask.series && !find_existing(txn, job))
        return;
    job->answer.former_prefix = arena_strdup(&job->arena, row->row.prefix);
    job->answer.former_sequence = row->row.sequence;
    const char *described = describe(&txn->arena, &limits);
    if (row->live && strcmp(described, describe(&txn->arena, &details->limits)) == 0)
        return;

    row_prepare(txn, row, job, &rule);
    txn_change(txn, row);
    row->outcome.edited = true;
    row->row.update_by = row->is_stored ? job->caller.name : NULL;
    limits.set_at = MAX(g_get_real_time(), limits.set_at + 1);
    details->limits = limits;
    details_save(txn, row->row.prefix);
    if (rule.ledger)
        record_limits(txn, row, job, described);
    row_drop_blocks(txn, row, &rule);
    row_note_use(txn, row, &rule);
}

const struct action action_limit = {.params = PARAMS_LIMIT,
                                    .needs_ledger = true,
                                    .decide = decide_limit,
                                    .answer = answer_with_row};
