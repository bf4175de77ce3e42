/*
 * A worker thread's queue and connection. Any thread may push, wake and watch; the rest is for the
 * worker. The lock is never held across I/O.
 */
#ifndef SEQ_BACKEND_LANE_H
#define SEQ_BACKEND_LANE_H

#include "engine/job.h"
#include "engine/link.h"

#include <pthread.h>

struct lane {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct jobs queue;
    bool gathering; /* the queue holds only the start of a burst, whose lane_wake() is to come */
    bool poked;
    bool stopping;
    int64_t busy_until; /* when the watchdog interrupts the store; NEVER while it is not in use */
    bool interrupted;

    struct link link;
    int64_t next_connect;
    pthread_t thread;
};

/* A group, as taken from a lane. It admits further jobs from the same queue. */
struct batch {
    struct group group; /* first, so that the two convert */
    struct lane *lane;
    int64_t size;
    int64_t weight;
    int64_t deadline; /* the earliest of its jobs' */
};

void lane_init(struct lane *lane, const struct backend_config *config);

/* The worker starts on pushed jobs at the next wake, so that a burst of them makes one group. */
void lane_push(struct lane *lane, struct job *job);
void lane_wake(struct lane *lane);

/* Ends one lane_wait() even though there is no job. */
void lane_poke(struct lane *lane);

/* Waits for the worker to finish what is queued and to end. */
void lane_stop(struct lane *lane);

/* For the watchdog: removes the jobs whose time is up, and interrupts work that is overdue. */
struct jobs lane_watch(struct lane *lane);

/* Waits for a job, a poke or `deadline`. Returns false once the lane is stopped and empty. */
bool lane_wait(struct lane *lane, int64_t deadline);

bool lane_is_empty(struct lane *lane);

/* Takes the next job and those that may share its transaction. Jobs due by `too_late` go aside. */
struct batch lane_take_batch(struct lane *lane, int64_t too_late, struct jobs *expired);
struct jobs lane_take_all(struct lane *lane);

/* Returns jobs to the front of the queue. */
void lane_put_back(struct lane *lane, struct jobs *jobs);

/* Puts one prefix's jobs, with those of it that are queued, behind all others. */
void lane_put_last(struct lane *lane, struct jobs *jobs);

/* Connects, but no sooner than a moment after the last try. On failure, see `link.error`. */
bool lane_connect(struct lane *lane);

/* Bracket each use of the link. The second closes a link that is of no further use. */
void lane_begin_work(struct lane *lane, int64_t deadline);
enum seq_outcome lane_end_work(struct lane *lane, enum seq_outcome outcome);

#endif
