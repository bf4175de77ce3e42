/*
 * A worker: one of a backend's threads, with its queue and its connection. Any thread may push,
 * wake and watch; the rest is for the worker itself. The lock is never held across I/O.
 */
#ifndef SEQ_BACKEND_WORKER_H
#define SEQ_BACKEND_WORKER_H

#include "engine/serve.h"

#include <pthread.h>

struct worker {
    struct engine engine; /* first, so that the two convert */
    struct backend *backend;
    enum worker_role role;
    pthread_t thread;
    int64_t next_connect;
    int64_t time_to_connect;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t wake;
    struct jobs queue;
    struct jobs parked; /* see backend/turns.h */
    bool gathering;  /* the queue holds only the start of a burst, whose worker_wake() is to come */
    int64_t awaited; /* jobs that the clients of the last group have yet to send */
    bool starting;   /* it connects or prepares the database, which stopping may cut short */
    bool stopping;
    int64_t busy_until; /* when the watchdog interrupts the connection; NEVER while it is idle */
    bool interrupted;
};

/* A group, as taken from a worker. It admits further jobs from the same queue. */
struct batch {
    struct group group; /* first, so that the two convert */
    struct worker *worker;
    int64_t size;
    int64_t weight;
    int64_t deadline;    /* the earliest of its jobs' */
    bool has_waited;     /* for latecomers */
    bool may_wait;       /* it has a draw that may have to wait for its turn */
    bool concerns_cache; /* or may: it has more than draws from prefixes without one */
};

void worker_init(struct worker *worker, struct backend *backend, struct database *database,
                 enum worker_role role);

/* Whether its jobs may outlast the timeout. */
static inline bool worker_is_slow(const struct worker *worker)
{
    return worker->role == WORKER_SEARCHER || worker->role == WORKER_AUDITOR;
}

/* The worker starts on pushed jobs at the next wake, so that a burst of them makes one group. */
void worker_push(struct worker *worker, struct job *job);
void worker_wake(struct worker *worker);

/* Waits for the worker to finish what is queued and to end. Its engine is left to clear. */
void worker_stop(struct worker *worker);

/* For the watchdog: removes the jobs that were due by then, and interrupts such work. */
struct jobs worker_watch(struct worker *worker, int64_t due_by);

/*
 * Call before answering a group. Its clients mostly ask again at once, so the next group gives them
 * a moment to share its commit, unless it is a lone request.
 */
void worker_expect_back(struct worker *worker, int64_t group_size);

/* Waits for a job or `deadline`. Returns false once the worker is stopped and empty. */
bool worker_wait(struct worker *worker, int64_t deadline);

bool worker_is_idle(struct worker *worker);
bool worker_is_stopping(struct worker *worker);

/* Takes the next job and those that may share its transaction. Jobs due by `too_late` go aside. */
struct batch worker_take_batch(struct worker *worker, int64_t too_late, struct jobs *expired);
struct jobs worker_take_all(struct worker *worker);

/* Returns jobs to the front of the queue. */
void worker_put_back(struct worker *worker, struct jobs *jobs);

/* Puts one prefix's jobs, with those of it that are queued, behind all others. */
void worker_put_last(struct worker *worker, struct jobs *jobs);

/*
 * Connects, but no sooner than a moment after the last try. On failure, see its connection's
 * `error`.
 */
enum seq_outcome worker_connect(struct worker *worker, enum open_mode mode);

void worker_set_starting(struct worker *worker, bool starting);

/* Bracket each use of the connection. The second closes a connection that is of no further use. */
void worker_begin_work(struct worker *worker, int64_t deadline);
enum seq_outcome worker_end_work(struct worker *worker, enum seq_outcome outcome);

#endif
