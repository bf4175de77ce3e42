/*
 * How a backend's `timeout` is shared out, so that every request is answered within it:
 *
 *     0                                          85%      95%   97.5%  100%
 *     | attempts, each of which waits for a lock  | commit | watchdog |
 *       at most a quarter (the drivers see to that)
 */
#ifndef SEQ_BACKEND_TIMING_H
#define SEQ_BACKEND_TIMING_H

#include "base/clock.h"

/* A job is due a little early, so that the watchdog's next round still comes within the timeout. */
static inline int64_t timing_patience(int64_t timeout)
{
    return timeout - timeout / 20;
}

static inline int64_t timing_watchdog_round(int64_t timeout)
{
    return timeout / 40;
}

/* No attempt starts this close to a job's deadline, or its group would be cut off in the commit. */
static inline int64_t timing_commit_margin(int64_t timeout)
{
    return timeout / 10;
}

/* Often enough that a database which still answers has done so within any job's patience. */
static inline int64_t timing_heartbeat(int64_t timeout)
{
    return MIN(timeout / 3, SECOND);
}

/* How long after the start the router waits for a backend to connect. */
static inline int64_t timing_wait_for_others(int64_t timeout)
{
    return timeout / 2;
}

/* The most that a search or an audit may take beyond the timeout. */
#define TIMING_SLOW_WORK (600 * SECOND)

/* How often the witness's file is flushed. */
#define TIMING_FLUSH (500 * MILLISECOND)

#endif
