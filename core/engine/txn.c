#include "engine/txn.h"

#include "base/clock.h"
#include "base/error.h"

enum {
    FIRST_BACKOFF = 200, /* microseconds */
    LONGEST_BACKOFF = 20000,
};

/* Guard 3: a row is written only if it still has the version that was read. */
enum seq_outcome txn_update(struct link *link, const struct seq_row_update *updates, size_t count)
{
    size_t written = 0;
    TRY(link->driver->rows_update(link->store, updates, count, &written, &link->error));
    if (written != count) {
        error_set(&link->error, "another transaction changed the sequence first");
        return SEQ_CONFLICT;
    }
    return SEQ_DONE;
}

/* Guard 2: the read and the write are one SERIALIZABLE transaction. */
static enum seq_outcome begin(struct link *link)
{
    if (!link->traits.serializable) {
        error_set(&link->error, "the database offers no SERIALIZABLE transactions on these tables");
        return SEQ_REFUSED;
    }
    return link->driver->begin(link->store, SEQ_WRITE, &link->error);
}

static enum seq_outcome run_once(struct link *link, const struct txn_work *work)
{
    bool wrote = false;
    enum seq_outcome outcome = begin(link);
    if (outcome == SEQ_DONE)
        outcome = work->attempt(work->context, link, &wrote);
    if (outcome != SEQ_DONE || !wrote)
        return link_rollback(link, outcome);

    outcome = link->driver->commit(link->store, &link->error);
    return outcome == SEQ_DONE ? outcome : link_rollback(link, outcome);
}

/* Guard 1: in this process, one transaction at a time writes to the backend. */
enum seq_outcome txn_run(struct txn_gate *gate, struct link *link, int64_t deadline,
                         const struct txn_work *work)
{
    pthread_mutex_lock(&gate->mutex);
    enum seq_outcome outcome = run_once(link, work);
    for (int32_t backoff = FIRST_BACKOFF; outcome == SEQ_CONFLICT && clock_now() < deadline;
         backoff = MIN(2 * backoff, LONGEST_BACKOFF)) {
        gate->retries++;
        g_usleep((gulong)g_random_int_range(0, backoff));
        outcome = run_once(link, work);
    }
    if (outcome == SEQ_DONE && work->publish)
        work->publish(work->context);
    pthread_mutex_unlock(&gate->mutex);
    return outcome;
}
