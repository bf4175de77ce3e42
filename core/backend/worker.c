/* Serving a group, and what becomes of its jobs when the database fails it. */
#include "backend/worker.h"

#include "base/clock.h"

static void fail_all(const struct backend *backend, const struct jobs *jobs,
                     enum seq_outcome outcome, const char *cause)
{
    static const struct {
        enum seq_status status;
        const char *state;
        const char *advice;
    } words[] = {
        [SEQ_CONFLICT] = {SEQ_CONTENTION, "stayed contended", "nothing was spent, so try again"},
        [SEQ_LOCKED] = {SEQ_UNAVAILABLE, "is locked", "nothing was spent, so try again"},
        [SEQ_LOST] = {SEQ_UNAVAILABLE, "is down", "nothing was spent, so try again"},
        [SEQ_REFUSED] = {SEQ_UNAVAILABLE, "takes no writes", "nothing was spent, so try again"},
        [SEQ_UNKNOWN] = {SEQ_UNCERTAIN, "did not confirm the commit",
                         "it may have taken effect, so repeat a draw with the same key"},
        [SEQ_FAILED] = {SEQ_INTERNAL, "refused a statement",
                        "nothing was spent; check its tables and rights"},
    };
    FOR_EACH_JOB (job, jobs)
        job_fail(job, words[outcome].status, "backend %s %s (%s); %s", backend->config->name,
                 words[outcome].state, cause, words[outcome].advice);
}

bool worker_connect(struct backend *backend, struct lane *lane)
{
    bool connected = lane_connect(lane);
    if (lane == &backend->writer)
        backend_set_state(backend, connected ? NULL : lane->link.error.message);
    if (!connected) {
        struct jobs jobs = lane_take_all(lane);
        fail_all(backend, &jobs, SEQ_LOST, lane->link.error.message);
        backend_finish(backend, &jobs);
    }
    return connected;
}

/* Requeues a failed group where another attempt can help and can spend nothing twice. */
static bool try_again(struct lane *lane, struct jobs *group, enum seq_outcome outcome)
{
    bool was_alone = group->first->alone;
    if (outcome == SEQ_UNKNOWN || outcome == SEQ_REFUSED || (outcome == SEQ_FAILED && was_alone))
        return false;

    /* One prefix may be to blame, and must not fail its neighbours or keep them waiting. */
    if (outcome == SEQ_LOCKED || outcome == SEQ_FAILED)
        FOR_EACH_JOB (job, group)
            job->alone = true;
    /* The tables may have been dropped, and connecting creates them. */
    if (outcome == SEQ_FAILED)
        link_close(&lane->link);

    if (outcome == SEQ_LOCKED && was_alone)
        lane_put_last(lane, group);
    else
        lane_put_back(lane, group);
    return true;
}

static enum seq_outcome serve(struct backend *backend, struct batch *batch, int64_t margin)
{
    struct lane *lane = batch->lane;
    struct job *first = batch->group.jobs.first;
    lane_begin_work(lane, batch->deadline);
    if (job_reads(first))
        return lane_end_work(lane, engine_read(&backend->engine, &lane->link, first));

    enum seq_outcome outcome =
        engine_write(&backend->engine, &lane->link, &batch->group, batch->deadline - margin);
    histogram_add(&backend->group_sizes, group_size_bounds, batch->size);
    return lane_end_work(lane, outcome);
}

void worker_serve(struct backend *backend, struct lane *lane)
{
    /* A job that is nearly due would have its whole group cut off in the middle of the commit. */
    int64_t margin = backend->config->timeout / 10;
    struct jobs expired = {0};
    struct batch batch = lane_take_batch(lane, clock_now() + margin, &expired);
    struct jobs *group = &batch.group.jobs;
    backend_expire(backend, &expired);
    if (!group->first)
        return;

    enum seq_outcome outcome = serve(backend, &batch, margin);
    if (outcome != SEQ_DONE) {
        const char *cause = lane->link.error.message;
        fail_all(backend, group, outcome, cause);
        if (lane == &backend->writer && !lane->link.store)
            backend_set_state(backend, cause);
        if (try_again(lane, group, outcome)) {
            backend->engine.gate.retries++;
            return;
        }
        if (outcome == SEQ_FAILED && log_due(&backend->trouble_log))
            log_write(LOG_ERROR, "%s", group->first->answer.message);
    }
    backend_finish(backend, group);
}
