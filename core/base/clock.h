/* Time. Durations and deadlines are microseconds on the monotonic clock. Any thread. */
#ifndef SEQ_BASE_CLOCK_H
#define SEQ_BASE_CLOCK_H

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define MILLISECOND INT64_C(1000)
#define SECOND (1000 * MILLISECOND)
#define DAY (86400 * SECOND)
#define NEVER INT64_MAX

int64_t clock_now(void);

/* Seconds since 1970. */
int64_t clock_unix(void);

struct timestamp {
    char text[32];
};

/* RFC 3339, in UTC. */
struct timestamp clock_format(int64_t unix_time);

/* The day, and the hour unless that is NULL, in UTC. */
GDate clock_day(int64_t unix_time, int *hour);

/* A day as 2026-12-31. Such texts compare as their days do. */
struct day_text {
    char text[sizeof "2026-12-31"];
};

struct day_text clock_format_day(const GDate *day);
bool clock_parse_day(const char *text, GDate *day);

/* Reads a number with its unit, such as 10m: ms, s, m, h or d. */
bool clock_parse_duration(const char *text, int64_t *duration);

/* A condition variable whose waits end at a clock_now() deadline. */
void clock_cond_init(pthread_cond_t *cond);
void clock_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline);

#endif
