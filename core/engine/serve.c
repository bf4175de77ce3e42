#include "engine/serve.h"

#include "base/scope.h"
#include "engine/forecast.h"
#include "engine/load.h"
#include "gapless/tickets.h"
#include "txn/row.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

struct serving {
    struct group *group;
    struct probe probe;
};

static enum seq_outcome answer_each(struct txn *txn, void *context)
{
    const struct group *group = ((const struct serving *)context)->group;
    FOR_EACH_JOB (job, &group->jobs)
        if (job->action->answer && !job_failed(job))
            TRY(job->action->answer(txn, job));
    return SEQ_DONE;
}

/* Only the database knows whether it holds two spellings equal, so it must see each in turn. */
static bool may_create_twins(const struct txn *txn, const struct jobs *jobs)
{
    if (txn->traits.exact)
        return false;
    const struct row_state *first_new = NULL;
    FOR_EACH_JOB (job, jobs) {
        const struct row_state *row = job->ask.prefix ? txn_find_row(txn, job->ask.prefix) : NULL;
        if (!row || row->is_stored)
            continue;
        if (first_new && row != first_new)
            return true;
        first_new = row;
    }
    return false;
}

/* Keys that came after the first search would need a round trip of their own. */
static void ask_for_group(struct txn *txn, void *context)
{
    struct group *group = ((const struct serving *)context)->group;
    if (group->admit && txn->traits.remote && group->jobs.first->ask.key)
        group->admit(group);
    load_ask(txn, group->jobs.first);
}

/* Answers from the working copy, which is then thrown away. */
static enum seq_outcome finish_dry_run(struct txn *txn, struct job *job)
{
    txn->discarded = true;
    if (job->action->answer && !job_failed(job))
        TRY(job->action->answer(txn, job));
    job->answer.former_prefix = NULL;
    if (job_failed(job) || !job->action->forecasts || (job->selection.sample && !job->ask.prefix))
        return SEQ_DONE;
    struct row_state *row =
        job->ask.id == ABSENT ? txn_row(txn, job->ask.prefix) : txn_row_by_id(txn, job->ask.id);
    txn_respell(txn, row);
    return forecast_row(txn, job, row->row.prefix,
                        &((struct row_view *)job->answer.views)->forecast);
}

static bool needs_probe(const struct jobs *jobs, bool has_tickets)
{
    FOR_EACH_JOB (job, jobs)
        if (job_needs_probe(job, has_tickets))
            return true;
    return false;
}

static enum seq_outcome decide_group(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                     void *context)
{
    struct serving *serving = context;
    struct group *group = serving->group;
    struct job *first = group->jobs.first;
    group->verdict = GROUP_SERVED;
    if (txn->database->is_foreign) {
        FOR_EACH_JOB (job, &group->jobs)
            state_check_usable(txn, job);
        return SEQ_DONE;
    }

    if (serving->probe.sightings && !state_of(txn)->hold.name)
        TRY(tickets_settle(txn, &serving->probe));
    TRY(load_rest(txn, group));
    TRY(decide_each(txn, &group->jobs));
    if (may_create_twins(txn, &group->jobs) || (txn->fault && first->next && !first->alone))
        group->verdict = GROUP_MUST_SPLIT;
    else if (txn->fault)
        FOR_EACH_JOB (job, &group->jobs)
            job_fail(job, SEQ_INTERNAL, "%s", txn->fault);
    txn->discarded = txn->fault || group->verdict != GROUP_SERVED;
    return first->ask.dry_run && !txn->discarded ? finish_dry_run(txn, first) : SEQ_DONE;
}

static void remember(struct txn *txn, struct row_state *row)
{
    struct recent_rows *recent = &txn->database->recent;
    if (strcmp(row->row.prefix, row->stored.prefix) != 0)
        recent_rows_forget(recent, row->stored.prefix);
    if (row->outcome.changed)
        recent_rows_note(recent, &row->row, row_details(txn, row)->edits.known, row->demand);
    if (row->live && recent_rows_note_fullness(recent, row->row.prefix, row->outcome.near_ceiling))
        log_write(LOG_WARN,
                  "sequence %s in backend %s is near its ceiling: at %" PRId64
                  " it has used 90%% of its width, max or column",
                  row->row.prefix, txn_backend_name(txn), row->row.sequence);
}

/* An edit of a sequence that two backends have may have settled which of them goes on. */
static bool concerns_routing(struct txn *txn, const struct row_state *row)
{
    return row->outcome.edited &&
           (territory_has_fence(txn, row->row.prefix) ||
            config_rule(txn->config, row->stored.prefix).backend != txn->backend);
}

static void publish_group(struct txn *txn, void *context)
{
    const struct group *group = ((const struct serving *)context)->group;
    struct database *database = txn->database;
    for (guint i = 0; i < txn->rows->len; i++) {
        struct row_state *row = txn->rows->pdata[i];
        if (row->outcome.used)
            remember(txn, row);
        if (txn->config->backend_count > 1 && concerns_routing(txn, row))
            database->must_route = true;
    }
    FOR_EACH_JOB (job, &group->jobs) {
        if (job->answer.status == SEQ_OVERLAP)
            database->guard_events[GUARD_OVERLAP]++;
        else if (job->answer.status == SEQ_WOULD_REPEAT && job->action->draws && !database->is_held)
            database->guard_events[GUARD_REROUTED]++;
    }
}

enum seq_outcome engine_write(struct engine *engine, struct group *group, int64_t deadline)
{
    struct serving serving = {.group = group};
    struct work work = {ask_for_group, decide_group, answer_each, publish_group, &serving};
    enum seq_outcome outcome = SEQ_DONE;
    if (needs_probe(&group->jobs, engine->database->has_tickets))
        outcome = probe_run(&serving.probe, engine->database, &engine->connection, &group->jobs);
    /*
     * A conflict may mean that a ticket is not as the probe saw it, so the next try needs a new
     * probe.
     */
    if (outcome == SEQ_DONE)
        outcome = engine_try(engine, &work, serving.probe.has_decided ? 0 : deadline);
    probe_clear(&serving.probe);
    if (outcome == SEQ_DONE && !engine->is_synced)
        group->verdict = GROUP_MUST_SYNC;
    return outcome;
}

static enum seq_outcome check_current(struct engine *engine, struct job *job)
{
    struct seq_error objection;
    TRY(engine_inspect(engine,
                       (struct depth){DEPTH_FIRST_STRETCH,
                                      job->ask.prefix ? job->ask.prefix : job->selection.sample},
                       !job->caller.tenant, &objection));
    if (*objection.message)
        job_fail(job, SEQ_WOULD_REPEAT, "%s", objection.message);
    return SEQ_DONE;
}

static enum seq_outcome read_job(struct engine *engine, struct txn *txn, struct job *job)
{
    struct group group = {.jobs = {job, job}};
    job->next = NULL;
    if (job->action->forecasts)
        return forecast_series(txn, job,
                               &((struct series_view *)job->first_answer->views)->forecast);
    if (job->action->draws)
        state_ask(txn);
    load_ask(txn, job);
    TRY(txn_search(txn));
    TRY(load_rest(txn, &group));
    TRY(decide_each(txn, &group.jobs));
    if (job->action->needs_current && !job_failed(job))
        TRY(check_current(engine, job));
    return answer_each(txn, &(struct serving){.group = &group});
}

enum seq_outcome engine_read(struct engine *engine, struct job *job)
{
    AUTO_TXN txn;
    txn_init(&txn, engine->database, &engine->connection);
    TRY(read_job(engine, &txn, job));
    if (txn.fault)
        job_fail(job, SEQ_INTERNAL, "%s", txn.fault);
    return SEQ_DONE;
}
