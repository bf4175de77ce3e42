/* Serving a group, and the policy for one that the database fails. */
#include "backend/threads.h"

#include "backend/router.h"
#include "backend/timing.h"
#include "backend/turns.h"

enum seq_outcome serve_connect(struct worker *worker, enum open_mode mode)
{
    enum seq_outcome outcome = worker_connect(worker, mode);
    return outcome == SEQ_FAILED || outcome == SEQ_CONFLICT || outcome == SEQ_UNKNOWN ? SEQ_LOST
                                                                                      : outcome;
}

void serve_fail_queue(struct worker *worker, enum seq_outcome outcome)
{
    struct jobs jobs = worker_take_all(worker);
    answers_fail(worker->backend, &jobs, outcome, worker->engine.connection.error.message);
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
        connection_close(&worker->engine.connection);

    if (outcome == SEQ_LOCKED && was_alone)
        worker_put_last(worker, group);
    else
        worker_put_back(worker, group);
    return true;
}

void serve_drop_stale_cache(struct backend *backend)
{
    if (backend->database.must_drop_cache &&
        atomic_exchange(&backend->database.must_drop_cache, false))
        cache_drop(&backend->cache, NULL);
}

static enum seq_outcome run(struct worker *worker, struct batch *batch, int64_t margin)
{
    struct backend *backend = worker->backend;
    struct job *first = batch->group.jobs.first;
    worker_begin_work(worker, batch->deadline);
    if (!job_writes(first))
        return worker_end_work(worker, engine_read(&worker->engine, first));

    enum seq_outcome outcome =
        engine_write(&worker->engine, &batch->group, batch->deadline - margin);
    serve_drop_stale_cache(backend);
    if (batch->group.verdict == GROUP_SERVED)
        histogram_add(&backend->group_sizes, group_size_bounds, batch->size);
    return worker_end_work(worker, outcome);
}

void serve_ask_for_round(struct backend *backend)
{
    backend->database.must_route = false;
    backend->rounds_asked++;
    if (backend->commons->router)
        router_wake(backend->commons->router);
}

enum seq_outcome serve_next(struct worker *worker)
{
    struct backend *backend = worker->backend;
    int64_t margin = timing_commit_margin(backend->config->timeout);
    struct jobs expired = {0};
    if (backend->database.has_tickets)
        turns_keep_order(worker);
    struct batch batch = worker_take_batch(
        worker, worker_is_slow(worker) ? INT64_MIN : clock_now() + margin, &expired);
    struct jobs *group = &batch.group.jobs;
    answers_expire(backend, &expired);
    if (!group->first)
        return SEQ_DONE;

    enum seq_outcome outcome = run(worker, &batch, margin);
    if (outcome == SEQ_DONE && batch.group.verdict != GROUP_SERVED) {
        if (batch.group.verdict == GROUP_MUST_SPLIT)
            split(group);
        FOR_EACH_JOB (job, group)
            job->answer = (struct answer){.status = SEQ_OK};
        worker_put_back(worker, group);
        return outcome;
    }
    if (outcome != SEQ_DONE) {
        const char *cause = worker->engine.connection.error.message;
        answers_fail(backend, group, outcome, cause);
        if (worker->role == WORKER_WRITER && !worker->engine.connection.store)
            answers_set_state(backend, outcome_of_outage(outcome), cause);
        if (try_again(worker, group, outcome)) {
            backend->database.gate.retries++;
            return outcome;
        }
        if (outcome == SEQ_FAILED && log_due(&backend->trouble_log))
            log_write(LOG_ERROR, "backend %s %s: %s", backend->config->name, outcome_state(outcome),
                      cause);
    }
    if (worker->role == WORKER_WRITER && backend->database.must_route)
        serve_ask_for_round(backend);
    if (batch.may_wait)
        batch.size -= turns_park(worker, group);
    worker_expect_back(worker, batch.size);
    if (batch.concerns_cache)
        answers_deliver(backend, group);
    else
        answers_hand_over(backend, group, batch.size);
    return outcome;
}
