#include "backend/backend.h"

#include "backend/threads.h"
#include "backend/timing.h"
#include "base/thread.h"

#include <inttypes.h>

const int64_t group_size_bounds[HISTOGRAM_BOUNDS] = {1,  2,   4,   8,    16,   32,
                                                     64, 128, 256, 1024, 4096, 16384};

bool backend_submit(struct backend *backend, struct job *job)
{
    bool cached = cache_applies(job) && !backend->database.is_held &&
                  !backend->database.is_foreign && !backend->database.witness_is_down;
    job->skips_cache = !cached && cache_applies(job) && job_writes(job);
    if (cached && !job_writes(job) && cache_peek(&backend->cache, job))
        return true;
    if (backend->waiting++ >= backend->config->max_waiting) {
        backend->waiting--;
        job_fail(job, SEQ_BUSY,
                 "%" PRId64 " requests are waiting for backend %s; nothing was spent, so try again",
                 backend->config->max_waiting, backend->config->name);
        return true;
    }

    struct cache_moves moves = {0};
    job->deadline = job->started + timing_patience(backend->config->timeout);
    if (cached && job_writes(job))
        cache_draw(&backend->cache, job, &moves);
    else
        jobs_push(&moves.to_queue, job);
    answers_enqueue(backend, &moves.to_queue);
    if (moves.answered.first)
        backend->waiting--;
    return moves.answered.first != NULL;
}

void backend_wake(struct backend *backend)
{
    for (size_t i = 0; i < WORKER_ROLES; i++)
        worker_wake(&backend->workers[i]);
}

bool backend_is_up(const struct backend *backend)
{
    return backend->up;
}

struct backend_status backend_status(struct backend *backend)
{
    struct backend_status status = {.schema = backend->schema,
                                    .waiting = backend->waiting,
                                    .awaited = database_awaited(&backend->database),
                                    .database = &backend->database,
                                    .group_sizes = &backend->group_sizes};
    pthread_mutex_lock(&backend->lock);
    status.up = backend->up;
    status.state = outcome_state(backend->trouble);
    status.problem = backend->problem;
    pthread_mutex_unlock(&backend->lock);
    return status;
}

void backend_await(struct backend *backend, int64_t deadline)
{
    answers_await(backend, &backend->tried, deadline);
}

/* A slow read is no sign of trouble while the database answers the writer. */
static void *watchdog_main(void *context)
{
    struct backend *backend = context;
    int64_t timeout = backend->config->timeout;
    while (
        !answers_await(backend, &backend->closing, clock_now() + timing_watchdog_round(timeout))) {
        int64_t now = clock_now();
        bool answers = now < backend->last_answer + timing_patience(timeout);
        for (struct worker *worker = backend->workers; worker < backend->workers + WORKER_ROLES;
             worker++) {
            struct jobs expired = worker_watch(
                worker, answers && worker_is_slow(worker) ? now - TIMING_SLOW_WORK : now);
            answers_expire(backend, &expired);
        }
        worker_watch(&backend->routing, now);
        worker_watch(&backend->lender, now);
    }
    return NULL;
}

/*
 * The writer may wait long for its database, and a mark must reach the disk within a second all the
 * same.
 */
static void *flusher_main(void *context)
{
    struct backend *backend = context;
    while (
        !answers_await(backend, &backend->closing,
                       backend->commons->config->witness_path ? clock_now() + TIMING_FLUSH : NEVER))
        engine_flush(&backend->workers[WORKER_WRITER].engine);
    return NULL;
}

struct backend *backend_open(const struct backend_commons *commons, size_t index)
{
    struct backend *backend = g_new(struct backend, 1);
    *backend = (struct backend){.config = &commons->config->backends[index],
                                .commons = commons,
                                .opened_at = clock_now(),
                                .lender_lock = PTHREAD_MUTEX_INITIALIZER,
                                .last_answer = INT64_MIN,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .trouble = SEQ_LOST,
                                .problem = {"still connecting"}};
    clock_cond_init(&backend->changed);
    database_init(&backend->database, commons->config, index);
    if (commons->config->backend_count > 1)
        backend->database.peers = (struct peers){reader_read_peer, (void *)commons};
    cache_init(&backend->cache, timing_patience(backend->config->timeout));
    for (enum worker_role role = 0; role < WORKER_ROLES; role++)
        worker_init(&backend->workers[role], backend, &backend->database, role);
    worker_init(&backend->routing, backend, &backend->database, WORKER_WRITER);
    worker_init(&backend->lender, backend, &backend->database, WORKER_READER);
    for (struct worker *worker = backend->workers; worker < backend->workers + WORKER_ROLES;
         worker++)
        thread_start(&worker->thread, worker->role == WORKER_WRITER ? writer_main : reader_main,
                     worker);
    thread_start(&backend->watchdog, watchdog_main, backend);
    thread_start(&backend->flusher, flusher_main, backend);
    return backend;
}

void backend_stop(struct backend *backend)
{
    for (size_t i = 0; i < WORKER_ROLES; i++)
        worker_stop(&backend->workers[i]);
    pthread_mutex_lock(&backend->lock);
    backend->closing = true;
    backend->up = false;
    pthread_cond_broadcast(&backend->changed);
    pthread_mutex_unlock(&backend->lock);
    pthread_join(backend->watchdog, NULL);
    pthread_join(backend->flusher, NULL);
}

void backend_free(struct backend *backend)
{
    for (size_t i = 0; i < WORKER_ROLES; i++)
        engine_clear(&backend->workers[i].engine);
    engine_clear(&backend->routing.engine);
    engine_clear(&backend->lender.engine);
    cache_clear(&backend->cache);
    database_clear(&backend->database);
    g_free(backend);
}
