/* The linker sends the core's calls of each function NAME below to __wrap_NAME. */
#include "world.h"

#include "fake.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#define WRAP(type, name, ...)                   \
    SEQ_EXPORT type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

#define START SECONDS(1800000000) /* in January 2027 */

const bool world_is_simulated = true;

static int64_t now; /* on the monotonic clock and on the calendar alike */
static FILE *real_stderr;
static void (*while_asleep)(void);
static int64_t next_work; /* the earliest time for `while_asleep` */

static ssize_t append_to_log(void *log, const char *bytes, size_t count)
{
    g_string_append_len(log, bytes, (gssize)count);
    return (ssize_t)count;
}

void world_begin(guint32 seed, GString *log)
{
    now = 0;
    world_wait(START);
    g_random_set_seed(seed);
    real_stderr = stderr;
    stderr = fopencookie(log, "w", (cookie_io_functions_t){.write = append_to_log});
    setvbuf(stderr, NULL, _IONBF, 0);
}

void world_end(void)
{
    fclose(stderr);
    stderr = real_stderr;
}

void world_wait(int64_t microseconds)
{
    now += microseconds;
    fake_time = now / SECONDS(1);
}

void world_while_asleep(void (*work)(void))
{
    while_asleep = work;
    next_work = now;
}

static void sleep_for(int64_t microseconds)
{
    world_wait(microseconds);
    if (!while_asleep || now < next_work)
        return;
    void (*work)(void) = while_asleep;
    while_asleep = NULL;
    next_work = now + SECONDS(1);
    work();
    while_asleep = work;
}

WRAP(gint64, g_get_monotonic_time, void)
{
    return now;
}

WRAP(gint64, g_get_real_time, void)
{
    return now;
}

WRAP(void, g_usleep, gulong microseconds)
{
    sleep_for((int64_t)microseconds);
}

/* There is no other thread to signal the condition. */
WRAP(int, pthread_cond_timedwait, pthread_cond_t *cond G_GNUC_UNUSED,
     pthread_mutex_t *mutex G_GNUC_UNUSED, const struct timespec *until)
{
    sleep_for(MAX(SECONDS(until->tv_sec) + until->tv_nsec / 1000 - now, 0));
    return ETIMEDOUT;
}

WRAP(int, pthread_join, pthread_t thread G_GNUC_UNUSED, void **result G_GNUC_UNUSED)
{
    return 0;
}
