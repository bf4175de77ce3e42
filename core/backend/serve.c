/* Serving a group, and the policy for one that the database fails. */
#include "backend/threads.h"

#include "backend/timing.h"
#include "engine/guards/missing.h"
#include "engine/guards/recovery.h"

enum seq_outcome serve_connect(struct worker *worker, enum license license)
{
    enum seq_outcome outcome = worker_connect(worker, license);
    if (outcome == SEQ_MISSING)
        missing_explain(&worker->backend->engine, &worker->connection.error);
    return outcome == SEQ_DONE || outcome == SEQ_MISSING || outcome == SEQ_LOCKED ? outcome
                                                                                  : SEQ_LOST;
}

void serve_fail_queue(struct worker *worker, enum seq_outcome outcome)
{
    struct jobs jobs = worker_take_all(worker);
    answers_fail(worker->backend, &jobs, outcome, worker->connection.error.message);
    answers_deliver(worker->backend, &jobs);
}

static void split(struct jobs *group)
{
    FOR_EACH_JOB (job, group)
        job->alone = true;
}

/* Requeues a failed group where another attempt can help and can spend nothing twice. */
static bool try_again(struct worker *worker, struct jobs *group, enum seq_outcome outcome)
{
    bool was_alone = group->first->alone;
    if (outcome == SEQ_UNKNOWN || outcome == SEQ_REFUSED || (outcome == SEQ_FAILED && was_alone) ||
        (worker_is_slow(worker) && clock_now() >= group->first->deadline))
        return false;

    /* One prefix may be to blame, and must not fail its neighbours or keep them waiting. */
    if (outcome == SEQ_LOCKED || outcome == SEQ_FAILED)
        split(group);
    /* The tables may have been dropped, which connecting finds out. */
    if (outcome == SEQ_FAILED)
        connection_close(&worker->connection);

    if (outcome == SEQ_LOCKED && was_alone)
        worker_put_last(worker, group);
    else
        worker_put_back(worker, group);
    return true;
}

static enum seq_outcome run(struct worker *worker, struct batch *batch, int64_t margin)
{
    struct backend *backend = worker->backend;
    struct job *first = batch->group.jobs.first;
    worker_begin_work(worker, batch->deadline);
    if (!job_writes(first))
        return worker_end_work(worker, engine_read(&backend->engine, &worker->connection, first));

    enum seq_outcome outcome = engine_write(&backend->engine, &worker->connection, &batch->group,
                                            batch->deadline - margin);
    if (batch->group.verdict == GROUP_SERVED)
        histogram_add(&backend->group_sizes, group_size_bounds, batch->size);
    return worker_end_work(worker, outcome);
}

enum seq_outcome serve_next(struct worker *worker, bool *must_catch_up)
{
    struct backend *backend = worker->backend;
    int64_t margin = timing_commit_margin(backend->config->timeout);
    struct jobs expired = {0};
    struct batch batch = worker_take_batch(
        worker, worker_is_slow(worker) ? INT64_MIN : clock_now() + margin, &expired);
    struct jobs *group = &batch.group.jobs;
    answers_expire(backend, &expired);
    if (!group->first)
        return SEQ_DONE;

    enum seq_outcome outcome = run(worker, &batch, margin);
    if (outcome == SEQ_DONE && batch.group.verdict != GROUP_SERVED) {
        *must_catch_up = batch.group.verdict == GROUP_MUST_CATCH_UP;
        if (!*must_catch_up)
            split(group);
        FOR_EACH_JOB (job, group)
            job->answer = (struct answer){.status = SEQ_OK};
        worker_put_back(worker, group);
        return outcome;
    }
    if (outcome != SEQ_DONE) {
        const char *cause = worker->connection.error.message;
        answers_fail(backend, group, outcome, cause);
        if (worker->role == WORKER_WRITER && !worker->connection.store)
            answers_set_state(backend, outcome_of_outage(outcome), cause);
        if (try_again(worker, group, outcome)) {
            backend->engine.gate.retries++;
            return outcome;
        }
        if (outcome == SEQ_FAILED && log_due(&backend->trouble_log))
            log_write(LOG_ERROR, "backend %s %s: %s", backend->config->name, outcome_state(outcome),
                      cause);
    }
    worker_expect_back(worker, batch.size);
    if (batch.concerns_cache)
        answers_deliver(backend, group);
    else
        answers_hand_over(backend, group, batch.size);
    return outcome;
}
