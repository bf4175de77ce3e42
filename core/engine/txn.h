/* The three guards. Every write to a backend passes through here, from any thread. */
#ifndef SEQ_ENGINE_TXN_H
#define SEQ_ENGINE_TXN_H

#include "engine/connection.h"

#include <pthread.h>

/* What the writers of one backend share. */
struct txn_gate {
    pthread_mutex_t mutex;
    _Atomic int64_t retries;
};

struct txn_work {
    /* Reads and writes, afresh at each attempt. Sets `wrote` unless there is nothing to commit. */
    enum seq_outcome (*attempt)(void *context, struct connection *connection, bool *wrote);
    /* Follows the attempt that took effect, before any other transaction starts. May be NULL. */
    void (*publish)(void *context);
    void *context;
};

/* Returns SEQ_CONFLICT only once `deadline` has passed. No transaction stays open. */
enum seq_outcome txn_run(struct txn_gate *gate, struct connection *connection, int64_t deadline,
                         const struct txn_work *work);

/* For work that has no queue to go back to: it also tries again after a lock, for a while. */
enum seq_outcome txn_run_patiently(struct txn_gate *gate, struct connection *connection,
                                   const struct txn_work *work);

/* The only way to change a row. Returns SEQ_CONFLICT unless each is still as it was read. */
enum seq_outcome txn_update(struct connection *connection, const struct seq_row_update *updates,
                            size_t count);

#endif
