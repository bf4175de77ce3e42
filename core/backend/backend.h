/*
 * One configured database, as its callers see it: the cache, then a queue. Three threads of its
 * own do the rest: a writer, a reader, and a watchdog that keeps both to the timeout. Any thread
 * may call, and no call but backend_await() and backend_close() blocks.
 */
#ifndef SEQ_BACKEND_BACKEND_H
#define SEQ_BACKEND_BACKEND_H

#include "backend/cache.h"
#include "backend/lane.h"
#include "base/histogram.h"
#include "engine/engine.h"

/* Where answered jobs go. `deliver` runs on the backend's threads, and takes the jobs. */
struct outlet {
    void (*deliver)(void *context, struct jobs *jobs);
    void *context;
};

struct backend {
    const struct backend_config *config;
    struct outlet outlet;
    struct engine engine;
    struct cache cache;
    struct lane writer;
    struct lane reader;
    pthread_t watchdog;

    _Atomic int64_t waiting;
    struct histogram group_sizes;
    _Atomic bool reader_is_stale; /* the writer has reconnected, perhaps to another host */
    _Atomic bool survey_due;
    struct log_throttle trouble_log;
    struct log_throttle survey_log;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool tried;
    bool up;
    bool outage_logged;
    bool closing;
    struct seq_error problem;
};

extern const int64_t group_size_bounds[HISTOGRAM_BOUNDS];

/* Starts connecting. The configuration and `strays` must outlive the backend. */
struct backend *backend_open(const struct config *config, size_t index, struct strays *strays,
                             struct outlet outlet);

/* Waits for the first try at connecting to end, one way or the other. */
void backend_await(struct backend *backend, int64_t deadline);

/* Finishes what is queued, and gives back cached numbers. */
void backend_close(struct backend *backend);

/*
 * Returns true if the job is answered already. Otherwise takes it, and delivers it to the outlet
 * within the timeout; work starts at the next backend_wake().
 */
bool backend_submit(struct backend *backend, struct job *job, int64_t now);
void backend_wake(struct backend *backend);

/* Whether the database answers; if not, says why. */
bool backend_is_up(struct backend *backend, struct seq_error *problem);

#endif
