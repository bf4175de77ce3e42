/* What becomes of jobs once a worker is done with them, and what that says of the backend. */
#include "backend/threads.h"

#include "base/error.h"

#define TRY_AGAIN "nothing was spent, so try again"

static const struct {
    enum seq_status status;
    const char *state;
    const char *advice;
} outcomes[] = {
    [SEQ_CONFLICT] = {SEQ_CONTENTION, "stayed contended", TRY_AGAIN},
    [SEQ_LOCKED] = {SEQ_UNAVAILABLE, "is locked", TRY_AGAIN},
    [SEQ_LOST] = {SEQ_UNAVAILABLE, "is down", TRY_AGAIN},
    [SEQ_REFUSED] = {SEQ_UNAVAILABLE, "takes no writes", TRY_AGAIN},
    [SEQ_UNKNOWN] = {SEQ_UNCERTAIN, "did not confirm the commit",
                     "it may have taken effect, so repeat a draw with the same key"},
    [SEQ_FAILED] = {SEQ_INTERNAL, "refused a statement",
                    "nothing was spent; check its tables and rights"},
    [SEQ_MISSING] = {SEQ_UNAVAILABLE, "is missing", "nothing was spent"},
};

const char *outcome_state(enum seq_outcome outcome)
{
    return outcomes[outcome].state;
}

static void fail_job(const struct backend *backend, struct job *job, enum seq_outcome outcome,
                     const char *cause)
{
    /* A database may quote its statement, which other tenants' jobs had a part in. */
    job_fail(job, outcomes[outcome].status, "backend %s %s (%s); %s", backend->config->name,
             outcomes[outcome].state, job->caller.tenant ? "the log says why" : cause,
             outcomes[outcome].advice);
}

void answers_fail(const struct backend *backend, const struct jobs *jobs, enum seq_outcome outcome,
                  const char *cause)
{
    FOR_EACH_JOB (job, jobs)
        fail_job(backend, job, outcome, cause);
}

void answers_enqueue(struct backend *backend, struct jobs *jobs)
{
    for (struct job *job; (job = jobs_pop(jobs));)
        worker_push(&backend->workers[job->action->worker], job);
}

void answers_hand_over(struct backend *backend, struct jobs *jobs, int64_t count)
{
    const struct outlet *outlet = &backend->commons->outlet;
    backend->waiting -= count;
    if (count > 0)
        outlet->deliver(outlet->context, jobs);
}

void answers_deliver(struct backend *backend, struct jobs *jobs)
{
    struct cache_moves moves = {0};
    for (struct job *job; (job = jobs_pop(jobs));) {
        if (job->answer.former_prefix)
            cache_drop(&backend->cache, job->answer.former_prefix);
        /* After a draw that has passed the cache by, an older block would give lower numbers. */
        if ((job->answer.former_prefix && job->ask.prefix) ||
            (job->skips_cache && !job_failed(job)))
            cache_drop(&backend->cache, job->ask.prefix);
        if (job->action->by_cache)
            cache_receive(&backend->cache, job, &moves);
        else
            jobs_push(&moves.answered, job);
    }
    if (moves.to_queue.first) {
        answers_enqueue(backend, &moves.to_queue);
        worker_wake(&backend->workers[WORKER_WRITER]);
    }

    int64_t count = 0;
    FOR_EACH_JOB (job, &moves.answered)
        count++;
    answers_hand_over(backend, &moves.answered, count);
}

void answers_expire(struct backend *backend, struct jobs *jobs)
{
    if (!jobs->first)
        return;
    pthread_mutex_lock(&backend->lock);
    FOR_EACH_JOB (job, jobs) {
        if (!job_failed(job) && backend->trouble == SEQ_LOCKED)
            fail_job(backend, job, SEQ_LOCKED, backend->problem.message);
        else if (!job_failed(job))
            job_fail(job, SEQ_UNAVAILABLE,
                     "backend %s did not get to the request within its timeout; " TRY_AGAIN,
                     backend->config->name);
    }
    pthread_mutex_unlock(&backend->lock);
    answers_deliver(backend, jobs);
}

void answers_set_state(struct backend *backend, enum seq_outcome outcome, const char *problem)
{
    bool up = outcome == SEQ_DONE;
    pthread_mutex_lock(&backend->lock);
    bool was_logged = backend->outage_logged;
    bool logs = !up && (log_due(&backend->trouble_log) ||
                        (outcome == SEQ_MISSING && backend->trouble != SEQ_MISSING));
    backend->outage_logged = !up && (was_logged || logs);
    backend->tried = true;
    backend->up = up;
    backend->trouble = outcome;
    if (!up)
        error_set(&backend->problem, "%s", problem);
    pthread_cond_broadcast(&backend->changed);
    pthread_mutex_unlock(&backend->lock);

    if (logs)
        log_write(LOG_ERROR, "backend %s %s: %s", backend->config->name, outcome_state(outcome),
                  problem);
    else if (up && was_logged)
        log_write(LOG_WARN, "backend %s is up again", backend->config->name);
}

bool answers_await(struct backend *backend, const bool *flag, int64_t deadline)
{
    pthread_mutex_lock(&backend->lock);
    while (!*flag && clock_now() < deadline)
        clock_cond_wait(&backend->changed, &backend->lock, deadline);
    bool raised = *flag;
    pthread_mutex_unlock(&backend->lock);
    return raised;
}
