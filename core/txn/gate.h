/* The three guards. Every write to a backend passes through here, from any thread. */
#ifndef SEQ_TXN_GATE_H
#define SEQ_TXN_GATE_H

#include "txn/connection.h"

#include <pthread.h>

/* What the writers of one backend share. */
struct gate {
    pthread_mutex_t mutex;
    _Atomic int64_t retries;
};

/* Reads and writes, afresh at each attempt. Sets `wrote` unless there is nothing to commit. */
struct gate_work {
    enum seq_outcome (*attempt)(void *context, struct connection *connection, bool *wrote);
    void *context;
};

/* Returns SEQ_CONFLICT only once `deadline` has passed. No transaction stays open. */
enum seq_outcome gate_run(struct gate *gate, struct connection *connection, int64_t deadline,
                          const struct gate_work *work);

/* For work that has no queue to go back to: it also tries again after a lock, for a while. */
enum seq_outcome gate_run_patiently(struct gate *gate, struct connection *connection,
                                    const struct gate_work *work);

/* The only way to change a row. Returns SEQ_CONFLICT unless each is still as it was read. */
enum seq_outcome gate_update_rows(struct connection *connection,
                                  const struct seq_row_update *updates, size_t count);

#endif
