/*
 * One configured database, as its callers see it: the cache, then a queue. Threads of its own do
 * the rest: a worker for each role, a watchdog that keeps them to the timeout, and one that flushes
 * the witness's file. Any thread may call, and no call but backend_await() and backend_close()
 * blocks.
 */
#ifndef SEQ_BACKEND_BACKEND_H
#define SEQ_BACKEND_BACKEND_H

#include "backend/commons.h"
#include "txn/database.h"

/* One for each that is configured. */
struct backends {
    const struct config *config;
    struct backend *const *each;
};

/* Starts connecting. */
struct backend *backend_open(const struct backend_commons *commons, size_t index);

/* Waits for the first try at connecting to end, one way or the other. */
void backend_await(struct backend *backend, int64_t deadline);

/* Finishes what is queued, and gives back cached numbers. */
void backend_stop(struct backend *backend);

/* Once all backends have stopped, since each may read the others until then. */
void backend_free(struct backend *backend);

/*
 * Returns true if the job is answered already. Otherwise takes it, and delivers it to the outlet
 * within the timeout from its start; work begins at the next backend_wake().
 */
bool backend_submit(struct backend *backend, struct job *job);
void backend_wake(struct backend *backend);

/* Whether the database takes writes. */
bool backend_is_up(const struct backend *backend);

struct backend_status {
    bool up;
    const char *state; /* while it is not: "is down", "is locked" and so on. Static */
    struct seq_error problem;
    struct seq_error awaited; /* as in struct database */
    int64_t schema;           /* 0 until it has connected */
    int64_t waiting;
    const struct database *database; /* these two last as long as the backend */
    const struct histogram *group_sizes;
};

struct backend_status backend_status(struct backend *backend);

#endif
