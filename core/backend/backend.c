#include "backend/worker.h"

#include "base/clock.h"
#include "base/error.h"

#include <inttypes.h>
#include <signal.h>

const int64_t group_size_bounds[HISTOGRAM_BOUNDS] = {1,  2,   4,   8,    16,   32,
                                                     64, 128, 256, 1024, 4096, 16384};

/* Jobs are due a little early, so that the watchdog's next round is still within the timeout. */
static int64_t patience(const struct backend_config *config)
{
    return config->timeout - config->timeout / 20;
}

static void enqueue(struct backend *backend, struct jobs *jobs)
{
    for (struct job *job; (job = jobs_pop(jobs));)
        lane_push(job_reads(job) ? &backend->reader : &backend->writer, job);
}

bool backend_submit(struct backend *backend, struct job *job, int64_t now)
{
    if (job->kind == JOB_PREVIEW && cache_applies(job) && cache_peek(&backend->cache, job))
        return true;
    if (backend->waiting++ >= backend->config->max_waiting) {
        backend->waiting--;
        job_fail(job, SEQ_BUSY,
                 "%" PRId64 " requests are waiting for backend %s; nothing was spent, so try again",
                 backend->config->max_waiting, backend->config->name);
        return true;
    }

    struct cache_moves moves = {0};
    job->deadline = now + patience(backend->config);
    if (job->kind == JOB_DRAW && cache_applies(job))
        cache_draw(&backend->cache, job, &moves);
    else
        jobs_push(&moves.to_queue, job);
    enqueue(backend, &moves.to_queue);
    if (moves.answered.first)
        backend->waiting--;
    return moves.answered.first != NULL;
}

void backend_wake(struct backend *backend)
{
    lane_wake(&backend->writer);
    lane_wake(&backend->reader);
}

void backend_finish(struct backend *backend, struct jobs *jobs)
{
    struct cache_moves moves = {0};
    for (struct job *job; (job = jobs_pop(jobs));) {
        if (job->answer.former_prefix)
            cache_drop(&backend->cache, job->answer.former_prefix);
        if (job->answer.former_prefix && job->ask.prefix)
            cache_drop(&backend->cache, job->ask.prefix);
        if (job->internal)
            cache_receive(&backend->cache, job, &moves);
        else
            jobs_push(&moves.answered, job);
    }
    if (moves.to_queue.first) {
        enqueue(backend, &moves.to_queue);
        backend_wake(backend);
    }

    int64_t count = 0;
    FOR_EACH_JOB (job, &moves.answered)
        count++;
    backend->waiting -= count;
    if (count > 0)
        backend->outlet.deliver(backend->outlet.context, &moves.answered);
}

void backend_expire(struct backend *backend, struct jobs *jobs)
{
    FOR_EACH_JOB (job, jobs)
        if (job->answer.status == SEQ_OK)
            job_fail(job, SEQ_UNAVAILABLE,
                     "backend %s did not get to the request within its timeout; nothing was spent, "
                     "so try again",
                     backend->config->name);
    backend_finish(backend, jobs);
}

void backend_set_state(struct backend *backend, const char *problem)
{
    pthread_mutex_lock(&backend->lock);
    bool was_logged = backend->outage_logged;
    bool logs = problem && log_due(&backend->trouble_log);
    backend->outage_logged = problem && (was_logged || logs);
    backend->tried = true;
    backend->up = !problem;
    if (problem)
        error_set(&backend->problem, "%s", problem);
    pthread_cond_broadcast(&backend->changed);
    pthread_mutex_unlock(&backend->lock);

    if (logs)
        log_write(LOG_ERROR, "backend %s is down: %s", backend->config->name, problem);
    else if (!problem && was_logged)
        log_write(LOG_WARN, "backend %s is up again", backend->config->name);
}

bool backend_is_up(struct backend *backend, struct seq_error *problem)
{
    pthread_mutex_lock(&backend->lock);
    bool up = backend->up;
    if (!up)
        *problem = backend->problem;
    pthread_mutex_unlock(&backend->lock);
    return up;
}

static bool pause_until(struct backend *backend, const bool *flag, int64_t deadline)
{
    pthread_mutex_lock(&backend->lock);
    while (!*flag && clock_now() < deadline)
        clock_cond_wait(&backend->changed, &backend->lock, deadline);
    bool raised = *flag;
    pthread_mutex_unlock(&backend->lock);
    return raised;
}

void backend_await(struct backend *backend, int64_t deadline)
{
    pause_until(backend, &backend->tried, deadline);
}

static void *watchdog_main(void *context)
{
    struct backend *backend = context;
    while (!pause_until(backend, &backend->closing, clock_now() + backend->config->timeout / 40)) {
        struct jobs expired = lane_watch(&backend->writer);
        struct jobs reads = lane_watch(&backend->reader);
        jobs_append(&expired, &reads);
        backend_expire(backend, &expired);
    }
    return NULL;
}

/* With every signal blocked: they are the program's, and SIGPIPE must not end it. */
static void start_thread(pthread_t *thread, void *(*run)(void *), struct backend *backend)
{
    sigset_t all;
    sigset_t former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int failure = pthread_create(thread, NULL, run, backend);
    if (failure)
        g_error("cannot start a thread: %s", g_strerror(failure));
    pthread_sigmask(SIG_SETMASK, &former, NULL);
}

struct backend *backend_open(const struct config *config, size_t index, struct strays *strays,
                             struct outlet outlet)
{
    struct backend *backend = g_new(struct backend, 1);
    *backend = (struct backend){.config = &config->backends[index],
                                .outlet = outlet,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .problem = {"still connecting"}};
    clock_cond_init(&backend->changed);
    engine_init(&backend->engine, config, index, strays);
    cache_init(&backend->cache, patience(backend->config));
    lane_init(&backend->writer, backend->config);
    lane_init(&backend->reader, backend->config);
    start_thread(&backend->reader.thread, reader_main, backend);
    start_thread(&backend->writer.thread, writer_main, backend);
    start_thread(&backend->watchdog, watchdog_main, backend);
    return backend;
}

void backend_close(struct backend *backend)
{
    lane_stop(&backend->writer);
    lane_stop(&backend->reader);
    pthread_mutex_lock(&backend->lock);
    backend->closing = true;
    pthread_cond_broadcast(&backend->changed);
    pthread_mutex_unlock(&backend->lock);
    pthread_join(backend->watchdog, NULL);

    cache_clear(&backend->cache);
    engine_clear(&backend->engine);
    g_free(backend);
}
