/* The threads that serve a backend's reads. The searcher also scans it for misrouted rows. */
#include "backend/threads.h"

/* The writer connects first, since only it creates and migrates tables. */
static bool ensure_connected(struct worker *worker, int64_t *generation)
{
    struct backend *backend = worker->backend;
    if (!worker->connection.store)
        backend_await(backend, clock_now() + backend->config->timeout);
    int64_t current = backend->generation;
    if (*generation != current)
        connection_close(&worker->connection);
    *generation = current;

    enum seq_outcome outcome =
        worker->connection.store ? SEQ_DONE : serve_connect(worker, MAY_ONLY_READ);
    if (outcome != SEQ_DONE)
        serve_fail_queue(worker, outcome);
    return outcome == SEQ_DONE;
}

static bool scan(struct worker *worker, int64_t *generation)
{
    struct engine *engine = &worker->backend->engine;
    bool complete = ensure_connected(worker, generation);
    if (complete) {
        worker_begin_work(worker, clock_now() + worker->backend->config->timeout);
        complete = worker_end_work(worker, misrouted_scan(engine->misrouted, engine->backend,
                                                          &worker->connection)) == SEQ_DONE;
    }
    if (!complete)
        misrouted_give_up(engine->misrouted, engine->backend, worker->connection.error.message);
    return complete;
}

void *reader_main(void *context)
{
    struct worker *worker = context;
    int64_t generation = 0;
    int64_t next_scan = NEVER;
    while (worker_wait(worker, next_scan)) {
        if (worker->role == WORKER_SEARCHER &&
            (atomic_exchange(&worker->backend->scan_due, false) || clock_now() >= next_scan))
            next_scan = scan(worker, &generation) ? NEVER : clock_now() + SECOND;
        if (!worker_is_idle(worker) && ensure_connected(worker, &generation))
            serve_next(worker, &(bool){false});
    }
    return NULL;
}
