/* Draws, and the previews, blocks and give-backs that are kinds of them. */
#include "gapless/released.h"
#include "gapless/tickets.h"
#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "sequence/actions.h"
#include "sequence/change.h"
#include "sequence/keys.h"
#include "sequence/order.h"
#include "series/closures.h"
#include "series/uses.h"
#include "txn/entry.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

static bool check_row(const struct row_state *row, struct job *job, const struct rule *rule)
{
    if (job->terms.date_objection)
        return job_fail(job, SEQ_INVALID, "%s", job->terms.date_objection);
    if (!check_may_exist(row, job, rule))
        return false;
    if (row->row.sequence < 0 || row->row.code_length > CODE_MAX_STORED_WIDTH)
        return job_fail(job, SEQ_INTERNAL,
                        "row %" PRId64 " has a negative counter or an impossible width; update it",
                        row->row.id);
    return true;
}

static bool check_period(struct txn *txn, struct row_state *row, struct job *job)
{
    const struct limits *limits = &row_details(txn, row)->limits;
    if (limits->closed)
        return job_fail(
            job, SEQ_EXHAUSTED,
            "%s is closed; draw for another period, or remove the limit with closed=none",
            job->ask.prefix);
    if (!limits->valid_until)
        return true;
    GDate utc = clock_day(txn->now, NULL);
    struct day_text today = *job->terms.today.text ? job->terms.today : clock_format_day(&utc);
    return (strcmp(today.text, limits->valid_until) <= 0 &&
            strcmp(job->terms.day.text, limits->valid_until) <= 0) ||
           job_fail(job, SEQ_EXHAUSTED,
                    "%s draws only on and for days up to %s; change its validUntil to go on",
                    job->ask.prefix, limits->valid_until);
}

static const char *ceiling_advice(struct txn *txn, struct row_state *row, int64_t ceiling)
{
    if (ceiling == row_details(txn, row)->limits.max)
        return arena_printf(&txn->arena, "its max of %" PRId64 "; draw fewer, or raise that limit",
                            ceiling);
    if (code_counter_of(&txn->arena, row->row.prefix) && ceiling < txn->traits.max_sequence)
        return "the end of its mask; draw fewer, or give the series a longer one";
    return ceiling < txn->traits.max_sequence
               ? "the limit of its width; draw fewer, or raise codeLength"
               : "the limit of its column; draw fewer, or use a new prefix";
}

static bool check_length(struct txn *txn, struct job *job, const struct code_run *run)
{
    if (job->terms.max_length == 0)
        return true;
    const char *code = code_format(&txn->arena, &run->form, run->last);
    int64_t length = g_utf8_strlen(code, -1);
    return length <= job->terms.max_length ||
           job_fail(job, SEQ_EXHAUSTED,
                    "%s would have %" PRId64
                    " characters, but the max_length of series %s is %" PRId64
                    "; use shorter vars, or another pattern",
                    code, length, job->ask.series, job->terms.max_length);
}

/* The number that the job's are to follow. A row that must catch up gives up what is released. */
static int64_t start_of(struct txn *txn, const struct row_state *row, const struct job *job,
                        const struct rule *rule)
{
    int64_t reached = row_last_number(row, job);
    return rule->gapless && row->live && reached == row_reached(row)
               ? released_start(txn, row->row.prefix, reached, job->ask.draw.count)
               : reached;
}

/*
 * Makes `run` the next numbers, as many as the job asks for. A block takes fewer rather than fail.
 */
static bool check_room(struct txn *txn, struct row_state *row, struct job *job,
                       const struct rule *rule, struct code_run *run)
{
    int64_t reached = start_of(txn, row, job, rule);
    int64_t ceiling = row_ceiling(txn, row, rule, run->form.width);
    int64_t room = MAX(ceiling - reached, 0);
    if (room < (job->action->by_cache ? job->ask.draw.fewest : job->ask.draw.count))
        return job_fail(job, SEQ_EXHAUSTED, "%s has %" PRId64 " numbers left below %s",
                        job->ask.prefix, room, ceiling_advice(txn, row, ceiling));
    run->first = reached + 1;
    run->last = reached + MIN(job->ask.draw.count, room);
    return check_length(txn, job, run);
}

static bool check_numbers(struct txn *txn, struct row_state *row, struct job *job,
                          const struct rule *rule, struct code_run *run)
{
    return check_period(txn, row, job) && closures_check(txn, job, row) &&
           tickets_check_turn(txn, job, row, rule) && order_check(txn, job, row) &&
           check_room(txn, row, job, rule, run) &&
           (rule->allow_overlap || job->terms.prints_no_code ||
            neighbours_check(txn, row, job, run));
}

static void take(struct txn *txn, struct row_state *row, struct job *job, const struct rule *rule,
                 const struct code_run *run)
{
    row_prepare(txn, row, job, rule);
    /* Other requests for this row must not go on from a block that was reserved before. */
    if (rule->cache > 0 && (job->terms.ledger || job->terms.refuse_overflow))
        job->answer.former_prefix = job->ask.prefix;
    job->answer.form = run->form;
    job->answer.first = run->first;
    job->answer.count = run->last - run->first + 1;

    if (job->answer.count > 0) {
        txn_change(txn, row);
        row->row.sequence = MAX(row->row.sequence, run->last);
        if (!row->is_stored)
            row->row.version = 1; /* as if created and then drawn from, like the original's */
        else if (job->caller.name)
            row->row.update_by = job->caller.name;
        if (rule->ledger)
            entry_append_draw(txn, row, job);
        if (rule->gapless)
            tickets_record(txn, job, row);
        order_record(txn, job, row);
    }
    if (job->ask.key)
        keys_record(txn, job, row, rule->ledger);
}

static void decide_draw(struct txn *txn, struct job *job)
{
    struct row_state *row = find_by_prefix(txn, job);
    if (!row)
        return;
    if (job->ask.key && keys_replay(txn, job, row)) {
        /* The row may be from before uses were kept. */
        if (!job_failed(job) && job->member && row->live &&
            row_details(txn, row)->series.count == 0)
            uses_record(txn, job, row);
        return;
    }
    struct rule rule = row_rule(txn, job, row);
    if (!state_check_usable(txn, job) || !territory_check(txn, row, job) ||
        tickets_intercept(txn, job, row, &rule) || !check_row(row, job, &rule) ||
        !uses_check(txn, job, row))
        return;
    if (!row->live && !rule.allow_overlap && !job->terms.prints_no_code && !alias_check(txn, job))
        return;

    struct code_run run = {row_form(&job->arena, row, job), 1, 0};
    if (job->ask.draw.count == 0 || check_numbers(txn, row, job, &rule, &run))
        take(txn, row, job, &rule, &run);
    row_note_use(txn, row, &rule);
}

/* Earlier jobs of the group may have changed what this one needs. Mostly it finds all there. */
static enum seq_outcome load_draw(struct txn *txn, struct job *job)
{
    struct row_state *row = txn_row(txn, job->ask.prefix);
    if (!row->live)
        TRY(alias_load(txn, job));
    struct rule rule = row_rule(txn, job, row);
    if (rule.gapless) {
        released_ask(txn, row->row.prefix);
        TRY(txn_search(txn));
    }
    uses_carry(txn, job, row);
    if (job->ask.draw.count > 0 &&
        neighbours_ask(txn, job, row, start_of(txn, row, job, &rule), job->ask.draw.count))
        TRY(rows_load_details(txn));
    TRY(order_load(txn, job, row));
    return job->ask.key ? keys_load_replay(txn, job, row) : SEQ_DONE;
}

/* A block without numbers tells the cache to pass this prefix's draws on to the queue. */
static void decide_reserve(struct txn *txn, struct job *job)
{
    struct row_state *row = txn_row(txn, job->ask.prefix);
    struct details *details = row_details(txn, row);
    if (strcmp(row->row.prefix, job->ask.prefix) != 0 || details->ledger ||
        details->refuse_overflow || limits_are_set(&details->limits) || job->terms.ledger ||
        job->terms.refuse_overflow || job->terms.max_length > 0)
        return;
    decide_draw(txn, job);
    if (!job_failed(job) && !details->cached) {
        details->cached = true;
        details_save(txn, row->row.prefix);
    }
}

/* Only if nobody has touched the row since the block was reserved. */
static void decide_give_back(struct txn *txn, struct job *job)
{
    struct row_state *row = txn_row(txn, job->ask.prefix);
    const struct edit_params *edit = &job->ask.edit;
    if (!row->live || row->outcome.changed || row->row.id != job->ask.id ||
        row->row.version != edit->version || row->row.sequence != edit->sequence ||
        row_reached(row) != edit->sequence || !state_check_usable(txn, job) ||
        !territory_check(txn, row, job))
        return;
    txn_change(txn, row);
    row->row.sequence -= edit->unused;
    row_take_back(txn, row);
    row_note_use(txn, row, &job->rule);
}

const struct action action_draw = {.params = PARAMS_DRAW,
                                   .shares = true,
                                   .makes_rows = true,
                                   .draws = true,
                                   .load = load_draw,
                                   .decide = decide_draw};

/* A draw whose working copy is thrown away. */
const struct action action_preview = {.params = PARAMS_DRAW,
                                      .worker = WORKER_READER,
                                      .makes_rows = true,
                                      .draws = true,
                                      .load = load_draw,
                                      .decide = decide_draw};

const struct action action_reserve = {.makes_rows = true,
                                      .params = PARAMS_DRAW,
                                      .shares = true,
                                      .draws = true,
                                      .by_cache = true,
                                      .load = load_draw,
                                      .decide = decide_reserve,
                                      .answer = answer_with_row};

const struct action action_give_back = {
    .params = PARAMS_EDIT, .shares = true, .by_cache = true, .decide = decide_give_back};

/* A draw of no numbers, by which the cache records that a series has used one of its blocks. */
const struct action action_note_use = {.params = PARAMS_DRAW,
                                       .shares = true,
                                       .draws = true,
                                       .by_cache = true,
                                       .load = load_draw,
                                       .decide = decide_draw};
