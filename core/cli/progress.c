#include "cli/progress.h"

#include "base/clock.h"
#include "base/thread.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"

static struct {
    const char *doing; /* NULL while no thread runs */
    _Atomic int64_t records;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool stopped;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *show(void *context G_GNUC_UNUSED)
{
    int64_t started = clock_now();
    bool shown = false;
    pthread_mutex_lock(&progress.lock);
    for (int64_t next = started + SECOND; !progress.stopped;) {
        clock_cond_wait(&progress.changed, &progress.lock, next);
        if (progress.stopped || clock_now() < next)
            continue;
        g_autofree char *records = progress.records > 0
                                       ? g_strdup_printf(", %" PRId64 " records", progress.records)
                                       : NULL;
        /* The cursor goes back to the start, so that a log line overwrites this one. */
        fprintf(stderr, CLEAR_LINE "%s: %" PRId64 " s%s\r", progress.doing,
                (clock_now() - started) / SECOND, records ? records : "");
        shown = true;
        next += SECOND / 4;
    }
    pthread_mutex_unlock(&progress.lock);
    if (shown)
        fputs(CLEAR_LINE, stderr);
    return NULL;
}

void progress_start(const char *doing)
{
    if (!isatty(STDERR_FILENO))
        return;
    progress.doing = doing;
    progress.records = 0;
    progress.stopped = false;
    clock_cond_init(&progress.changed);
    thread_start(&progress.thread, show, NULL);
}

void progress_count(int64_t records)
{
    progress.records = records;
}

void progress_stop(void)
{
    if (!progress.doing)
        return;
    pthread_mutex_lock(&progress.lock);
    progress.stopped = true;
    pthread_cond_signal(&progress.changed);
    pthread_mutex_unlock(&progress.lock);
    pthread_join(progress.thread, NULL);
    progress.doing = NULL;
}
