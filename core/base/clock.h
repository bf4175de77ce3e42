/* Time. Durations and deadlines are microseconds on the monotonic clock. Any thread. */
#ifndef SEQ_BASE_CLOCK_H
#define SEQ_BASE_CLOCK_H

#include <pthread.h>
#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define NEVER INT64_MAX

int64_t clock_now(void);

/* Seconds since 1970. */
int64_t clock_unix(void);

struct timestamp {
    char text[32];
};

/* RFC 3339, in UTC. */
struct timestamp clock_format(int64_t unix_time);

/* A condition variable whose waits end at a clock_now() deadline. */
void clock_cond_init(pthread_cond_t *cond);
void clock_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline);

#endif
