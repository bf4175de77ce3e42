/* The threads that serve a backend's reads. */
#include "backend/threads.h"

/* The writer connects first, since only it creates and migrates tables. */
static enum seq_outcome ensure_connected(struct worker *worker, int64_t *generation)
{
    struct backend *backend = worker->backend;
    if (!worker->engine.connection.store)
        answers_await(backend, &backend->tried, clock_now() + backend->config->timeout);
    int64_t current = backend->generation;
    if (*generation != current)
        connection_close(&worker->engine.connection);
    *generation = current;
    return worker->engine.connection.store ? SEQ_DONE : serve_connect(worker, OPEN_READ);
}

void *reader_main(void *context)
{
    struct worker *worker = context;
    int64_t generation = 0;
    while (worker_wait(worker, NEVER)) {
        if (worker_is_idle(worker))
            continue;
        enum seq_outcome outcome = ensure_connected(worker, &generation);
        if (outcome == SEQ_DONE)
            serve_next(worker);
        else
            serve_fail_queue(worker, outcome);
    }
    return NULL;
}

/* It is brief, since another backend's transaction waits for it. */
void reader_read_peer(void *commons, size_t index, peer_work *work, void *work_context)
{
    const int64_t patience = 500 * MILLISECOND;
    struct backend *backend = ((const struct backend_commons *)commons)->backends[index];
    struct worker *lender = &backend->lender;
    answers_await(backend, &backend->tried, backend->opened_at + patience);
    pthread_mutex_lock(&backend->lender_lock);
    if (backend->up && ensure_connected(lender, &backend->lender_generation) == SEQ_DONE) {
        AUTO_TXN txn;
        txn_init(&txn, &backend->database, &lender->engine.connection);
        worker_begin_work(lender, clock_now() + patience);
        worker_end_work(lender, work(&txn, work_context));
    }
    pthread_mutex_unlock(&backend->lender_lock);
}
