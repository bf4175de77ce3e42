/*
 * One configured database, as its callers see it: the cache, then a queue. Threads of its own do
 * the rest: a worker for each role, and a watchdog that keeps them to the timeout. Any thread may
 * call, and no call but backend_await() and backend_close() blocks.
 */
#ifndef SEQ_BACKEND_BACKEND_H
#define SEQ_BACKEND_BACKEND_H

#include "base/histogram.h"
#include "engine/engine.h"

struct backend;

/* Where answered jobs go. `deliver` runs on the backend's threads, and takes the jobs. */
struct outlet {
    void (*deliver)(void *context, struct jobs *jobs);
    void *context;
};

/* What all backends of a service share. It must outlive them. */
struct backend_commons {
    const struct config *config;
    struct misrouted *misrouted;
    struct witness *witness;
    enum license license; /* the most that a writer may do as it connects */
    struct outlet outlet;
};

/* Starts connecting. */
struct backend *backend_open(const struct backend_commons *commons, size_t index);

/* Waits for the first try at connecting to end, one way or the other. */
void backend_await(struct backend *backend, int64_t deadline);

/* Finishes what is queued, and gives back cached numbers. */
void backend_close(struct backend *backend);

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
    int64_t schema; /* 0 until it has connected */
    int64_t waiting;
    struct engine_figures engine;
    const struct histogram *group_sizes; /* lasts as long as the backend */
};

struct backend_status backend_status(struct backend *backend);

extern const int64_t group_size_bounds[HISTOGRAM_BOUNDS];

#endif
