/*
 * The catalog: a bounded cache of stored series. A job whose series is not in it waits here, while
 * a *fetch* reads it from the first backend. A stale series can repeat no code, because the guards
 * decide inside the transaction. Any thread.
 */
#ifndef SEQ_OPS_CATALOG_H
#define SEQ_OPS_CATALOG_H

#include "base/recent.h"
#include "txn/job.h"

struct catalog {
    pthread_mutex_t lock;
    struct recent entries; /* by scope and name */
};

/* What the caller must do after a call. Starts zeroed. */
struct catalog_moves {
    struct jobs resolved; /* or failed */
    char *to_fetch;       /* a stored name, or NULL; free it with g_free() */
};

void catalog_init(struct catalog *catalog);
void catalog_clear(struct catalog *catalog);

/*
 * Takes a job that names a series, and resolves it now or keeps it. `file` has the series to fall
 * back on. While the first backend is not `up`, a stale series is used rather than none.
 */
void catalog_resolve(struct catalog *catalog, const struct config *file, bool up, struct job *job,
                     struct catalog_moves *moves);

/* Takes in the answer of a fetch, however it ended. */
void catalog_receive(struct catalog *catalog, const struct config *file, const struct job *fetch,
                     struct catalog_moves *moves);

/* This server has just changed the series. */
void catalog_forget(struct catalog *catalog, const char *stored_name);

#endif
