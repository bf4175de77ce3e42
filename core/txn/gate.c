#include "txn/gate.h"

#include "base/clock.h"
#include "base/error.h"

enum {
    FIRST_BACKOFF = 200, /* microseconds */
    LONGEST_BACKOFF = 20000,
};

/* Guard 3: a row is written only if it still has the version that was read. */
enum seq_outcome gate_update_rows(struct connection *connection,
                                  const struct seq_row_update *updates, size_t count)
{
    size_t written = 0;
    TRY(DRIVER_CALL(connection, rows_update, updates, count, &written));
    if (written != count) {
        error_set(&connection->error, "another transaction changed the sequence first");
        return SEQ_CONFLICT;
    }
    return SEQ_DONE;
}

/* Guard 2: the read and the write are one SERIALIZABLE transaction. */
static enum seq_outcome begin(struct connection *connection)
{
    if (!connection->traits.serializable) {
        error_set(&connection->error,
                  "the database offers no SERIALIZABLE transactions on these tables");
        return SEQ_REFUSED;
    }
    return connection_begin(connection, SEQ_WRITE);
}

static enum seq_outcome run_once(struct connection *connection, const struct gate_work *work)
{
    bool wrote = false;
    enum seq_outcome outcome = begin(connection);
    if (outcome == SEQ_DONE)
        outcome = work->attempt(work->context, connection, &wrote);
    if (outcome != SEQ_DONE || !wrote)
        return connection_rollback(connection, outcome);

    outcome = connection_commit(connection);
    return outcome == SEQ_DONE ? outcome : connection_rollback(connection, outcome);
}

/* Guard 1: in this process, one transaction at a time writes to the backend. */
enum seq_outcome gate_run(struct gate *gate, struct connection *connection, int64_t deadline,
                          const struct gate_work *work)
{
    pthread_mutex_lock(&gate->mutex);
    enum seq_outcome outcome = run_once(connection, work);
    for (int32_t backoff = FIRST_BACKOFF; outcome == SEQ_CONFLICT && clock_now() < deadline;
         backoff = MIN(2 * backoff, LONGEST_BACKOFF)) {
        gate->retries++;
        g_usleep((gulong)g_random_int_range(0, backoff));
        outcome = run_once(connection, work);
    }
    pthread_mutex_unlock(&gate->mutex);
    return outcome;
}

enum seq_outcome gate_run_patiently(struct gate *gate, struct connection *connection,
                                    const struct gate_work *work)
{
    connection_progress(connection);
    int64_t deadline = clock_now() + connection->config->timeout / 2;
    enum seq_outcome outcome;
    do
        outcome = gate_run(gate, connection, deadline, work);
    while (outcome == SEQ_LOCKED && clock_now() < deadline);
    return outcome;
}
