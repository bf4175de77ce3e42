#include "base/clock.h"

#include <glib.h>
#include <time.h>

int64_t clock_now(void)
{
    return g_get_monotonic_time();
}

int64_t clock_unix(void)
{
    return g_get_real_time() / SECOND;
}

struct timestamp clock_format(int64_t unix_time)
{
    struct timestamp stamp = {""};
    time_t time = (time_t)unix_time;
    struct tm fields;
    if (gmtime_r(&time, &fields))
        strftime(stamp.text, sizeof stamp.text, "%Y-%m-%dT%H:%M:%SZ", &fields);
    return stamp;
}

void clock_cond_init(pthread_cond_t *cond)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

void clock_cond_wait(pthread_cond_t *cond, pthread_mutex_t *mutex, int64_t deadline)
{
    struct timespec until = {(time_t)(deadline / SECOND), (long)(deadline % SECOND * 1000)};
    pthread_cond_timedwait(cond, mutex, &until);
}
