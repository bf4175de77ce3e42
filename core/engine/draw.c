/* Draws, and the previews, blocks and give-backs that are kinds of them. */
#include "engine/action.h"
#include "engine/guards/floors.h"
#include "engine/guards/neighbours.h"
#include "engine/guards/register.h"
#include "engine/keys.h"
#include "engine/ledger/entries.h"
#include "engine/rules.h"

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

static bool check_period(struct sheet *sheet, struct row_state *row, struct job *job)
{
    const struct limits *limits = &row_details(sheet, row)->limits;
    if (limits->closed)
        return job_fail(
            job, SEQ_EXHAUSTED,
            "%s is closed; draw for another period, or remove the limit with closed=none",
            job->ask.prefix);
    if (!limits->valid_until)
        return true;
    GDate utc = clock_day(sheet->now, NULL);
    struct day_text today = *job->terms.today.text ? job->terms.today : clock_format_day(&utc);
    return (strcmp(today.text, limits->valid_until) <= 0 &&
            strcmp(job->terms.day.text, limits->valid_until) <= 0) ||
           job_fail(job, SEQ_EXHAUSTED,
                    "%s draws only on and for days up to %s; change its validUntil to go on",
                    job->ask.prefix, limits->valid_until);
}

static const char *ceiling_advice(struct sheet *sheet, struct row_state *row, int64_t ceiling)
{
    if (ceiling == row_details(sheet, row)->limits.max)
        return arena_printf(&sheet->arena,
                            "its max of %" PRId64 "; draw fewer, or raise that limit", ceiling);
    return ceiling < sheet->traits.max_sequence
               ? "the limit of its width; draw fewer, or raise codeLength"
               : "the limit of its column; draw fewer, or use a new prefix";
}

static bool check_length(struct sheet *sheet, struct job *job, const struct run *run)
{
    if (job->terms.max_length == 0)
        return true;
    const char *code = code_format(&sheet->arena, &run->form, run->last);
    int64_t length = g_utf8_strlen(code, -1);
    return length <= job->terms.max_length ||
           job_fail(job, SEQ_EXHAUSTED,
                    "%s would have %" PRId64
                    " characters, but the max_length of series %s is %" PRId64
                    "; use shorter vars, or another pattern",
                    code, length, job->ask.series, job->terms.max_length);
}

/*
 * Makes `run` the next numbers, as many as the job asks for. A block takes fewer rather than fail.
 */
static bool check_room(struct sheet *sheet, struct row_state *row, struct job *job,
                       const struct rule *rule, struct run *run)
{
    int64_t reached = row_last_number(row, job);
    int64_t ceiling = row_ceiling(sheet, row, rule, run->form.width);
    int64_t room = MAX(ceiling - reached, 0);
    if (room < (job->action->by_cache ? job->errand.fewest : job->ask.count))
        return job_fail(job, SEQ_EXHAUSTED, "%s has %" PRId64 " numbers left below %s",
                        job->ask.prefix, room, ceiling_advice(sheet, row, ceiling));
    run->first = reached + 1;
    run->last = reached + MIN(job->ask.count, room);
    return check_length(sheet, job, run);
}

static bool check_numbers(struct sheet *sheet, struct row_state *row, struct job *job,
                          const struct rule *rule, struct run *run)
{
    return check_period(sheet, row, job) && check_room(sheet, row, job, rule, run) &&
           (rule->allow_overlap || job->terms.prints_no_code ||
            neighbours_check(sheet, row, job, run));
}

static void take(struct sheet *sheet, struct row_state *row, struct job *job,
                 const struct rule *rule, const struct run *run)
{
    row_prepare(sheet, row, job, rule, JUMP_UNRECORDED);
    /* Other requests for this row must not go on from a block that was reserved before. */
    if (rule->cache > 0 && (job->terms.ledger || job->terms.refuse_overflow))
        job->answer.former_prefix = job->ask.prefix;
    job->answer.form = run->form;
    job->answer.first = run->first;
    job->answer.count = run->last - run->first + 1;

    if (job->answer.count > 0) {
        if (!row->outcome.changed) /* release 1.0 may have made the row since the last scan */
            shapes_keep(sheet, row->row.prefix);
        sheet_change(sheet, row);
        row->row.sequence = run->last;
        if (!row->is_stored)
            row->row.version = 1; /* as if created and then drawn from, like the original's */
        else if (job->caller.name)
            row->row.update_by = job->caller.name;
        if (rule->ledger)
            ledger_draw(sheet, row, job);
    }
    if (job->ask.key)
        keys_record(sheet, job, row, rule->ledger);
}

static void decide_draw(struct sheet *sheet, struct job *job)
{
    struct row_state *row = find_by_prefix(sheet, job);
    if (!row || (job->ask.key && keys_replay(sheet, job, row)))
        return;
    struct rule rule = row_rule(sheet, job, row);
    if (!check_not_held(sheet, job) || !floors_check_route(sheet, row, job, &rule) ||
        !check_row(row, job, &rule))
        return;
    if (!row->live && !rule.allow_overlap && !job->terms.prints_no_code && !alias_check(sheet, job))
        return;

    struct run run = {{job->terms.form.head, job->terms.form.tail, row_width(row, job)}, 1, 0};
    if (job->ask.count == 0 || check_numbers(sheet, row, job, &rule, &run))
        take(sheet, row, job, &rule, &run);
    row_note_use(sheet, row, &rule);
}

/* Earlier jobs of the group may have changed what this one needs. Mostly it finds all there. */
static enum seq_outcome load_draw(struct loader *loader, struct job *job)
{
    struct row_state *row = sheet_row(&loader->sheet, job->ask.prefix);
    if (!row->live)
        TRY(alias_load(loader, job));
    if (job->ask.count > 0 && neighbours_ask(loader, job, row, job->ask.count))
        TRY(neighbours_load(loader));
    return job->ask.key ? keys_load_replay(loader, job, row) : SEQ_DONE;
}

/* A block without numbers tells the cache to pass this prefix's draws on to the queue. */
static void decide_reserve(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    struct details *details = row_details(sheet, row);
    if (strcmp(row->row.prefix, job->ask.prefix) != 0 || details->ledger ||
        details->refuse_overflow || limits_are_set(&details->limits))
        return;
    decide_draw(sheet, job);
    if (!job_failed(job) && !details->cached) {
        details->cached = true;
        details_save(sheet, row->row.prefix);
    }
}

/* Only if nobody has touched the row since the block was reserved. */
static void decide_give_back(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    const struct request *ask = &job->ask;
    if (!row->live || row->outcome.changed || row->row.id != ask->id ||
        row->row.version != ask->version || row->row.sequence != ask->sequence ||
        row_reached(row) != ask->sequence)
        return;
    sheet_change(sheet, row);
    row->row.sequence -= job->errand.unused;
    row->history.floor = 0;
    row->outcome.given_back = true;
    row_note_use(sheet, row, &job->rule);
}

const struct action action_draw = {
    .shares = true, .makes_rows = true, .draws = true, .load = load_draw, .decide = decide_draw};

/* A draw whose sheet is thrown away. */
const struct action action_preview = {.worker = WORKER_READER,
                                      .makes_rows = true,
                                      .draws = true,
                                      .load = load_draw,
                                      .decide = decide_draw};

const struct action action_reserve = {.shares = true,
                                      .draws = true,
                                      .by_cache = true,
                                      .load = load_draw,
                                      .decide = decide_reserve,
                                      .answer = answer_with_row};

const struct action action_give_back = {
    .shares = true, .by_cache = true, .decide = decide_give_back};
