/* The threads that serve a backend's reads. */
#include "backend/threads.h"

/* The writer connects first, since only it creates and migrates tables. */
static bool ensure_connected(struct worker *worker, int64_t *generation)
{
    struct backend *backend = worker->backend;
    if (!worker->engine.connection.store)
        answers_await(backend, &backend->tried, clock_now() + backend->config->timeout);
    int64_t current = backend->generation;
    if (*generation != current)
        connection_close(&worker->engine.connection);
    *generation = current;

    enum seq_outcome outcome =
        worker->engine.connection.store ? SEQ_DONE : serve_connect(worker, OPEN_READ);
    if (outcome != SEQ_DONE)
        serve_fail_queue(worker, outcome);
    return outcome == SEQ_DONE;
}

void *reader_main(void *context)
{
    struct worker *worker = context;
    int64_t generation = 0;
    while (worker_wait(worker, NEVER))
        if (!worker_is_idle(worker) && ensure_connected(worker, &generation))
            serve_next(worker);
    return NULL;
}
