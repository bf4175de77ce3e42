/* Setting a row's limits: its highest number, its last day, and whether it is closed. */
#include "base/text.h"
#include "engine/action.h"
#include "engine/guards/database_state.h"
#include "engine/ledger/entries.h"
#include "engine/rules.h"

#include <inttypes.h>

static bool is_none(const char *text)
{
    return g_ascii_strcasecmp(text, "none") == 0;
}

static bool read_limits(struct job *job, struct limits *limits)
{
    const struct request *ask = &job->ask;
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

static void record_limits(struct sheet *sheet, struct row_state *row, const struct job *job,
                          const char *described)
{
    char *reason = arena_concat(&sheet->arena, described, job->ask.reason ? ": " : NULL,
                                job->ask.reason, NULL);
    if (text_is_longer(reason, REMARK_MAX))
        *g_utf8_offset_to_pointer(reason, REMARK_MAX) = '\0';
    struct seq_entry entry = {.kind = "limit", .by = job->caller.name, .reason = reason};
    ledger_append(sheet, row, (struct seq_ledger_entry){.base = entry}, NULL, NULL);
}

static void decide_limit(struct sheet *sheet, struct job *job)
{
    struct row_state *row = find_by_prefix(sheet, job);
    if (!row)
        return;
    struct details *details = row_details(sheet, row);
    struct limits limits = details->limits;
    struct rule rule = row_rule(sheet, job, row);
    if (!read_limits(job, &limits) || !check_may_exist(row, job, &rule))
        return;
    /* A mistyped prefix would be closed, and the one that was meant stay open. */
    if (limits.closed && !job->ask.series && !find_existing(sheet, job))
        return;
    job->answer.former_prefix = arena_strdup(&job->arena, row->row.prefix);
    job->answer.former_sequence = row->row.sequence;
    const char *described = describe(&sheet->arena, &limits);
    if (row->live && strcmp(described, describe(&sheet->arena, &details->limits)) == 0)
        return;

    row_prepare(sheet, row, job, &rule, JUMP_UNRECORDED);
    sheet_change(sheet, row);
    row->outcome.edited = true;
    row->row.update_by = row->is_stored ? job->caller.name : NULL;
    limits.set_at = MAX(g_get_real_time(), limits.set_at + 1);
    details->limits = limits;
    details_save(sheet, row->row.prefix);
    if (rule.ledger)
        record_limits(sheet, row, job, described);
    row_drop_blocks(sheet, row, &rule);
    row_note_use(sheet, row, &rule);
}

const struct action action_limit = {
    .needs_ledger = true, .decide = decide_limit, .answer = answer_with_row};
