#include "base/log.h"

#include "base/clock.h"
#include "base/scope.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

const char *const log_level_names[] = {"error", "warn", "info", "debug", NULL};

static _Atomic enum log_level threshold = LOG_INFO;
static _Atomic bool never_waits;
static _Atomic int64_t dropped;

void log_never_wait(void)
{
    never_waits = true;
}

int64_t log_dropped(void)
{
    return dropped;
}

void log_set_level(enum log_level level)
{
    threshold = level;
}

/* Users' text must not be able to start a line of its own, or to steer a terminal. */
static void append_on_one_line(GString *line, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(line, g_unichar_iscntrl(c) || g_unichar_isspace(c) ? ' ' : c);
    }
}

/* A pipe that polls as writable takes a line of this length whole, so threads must take turns. */
static void print_line(const char *line)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static int64_t reported;
    pthread_mutex_lock(&turn);
    if (never_waits && poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) != 1) {
        dropped++;
    } else if (reported < dropped) {
        fprintf(stderr, "%s warn %" PRId64 " log lines were dropped, since nobody read them\n%s",
                clock_format(clock_unix()).text, dropped - reported, line);
        reported = dropped;
    } else {
        fputs(line, stderr);
    }
    pthread_mutex_unlock(&turn);
}

void log_write(enum log_level level, const char *format, ...)
{
    if (level == LOG_ALWAYS)
        level = LOG_INFO;
    else if (level > threshold)
        return;

    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    g_autoptr(GString) line = g_string_new(clock_format(clock_unix()).text);
    g_string_append_printf(line, " %s ", log_level_names[level]);
    scope_reveal(message);
    append_on_one_line(line, message);
    g_string_append_c(line, '\n');
    print_line(line->str);
}

bool log_due(struct log_throttle *throttle)
{
    int64_t now = clock_now();
    int64_t next_at = throttle->next_at;
    return now >= next_at &&
           atomic_compare_exchange_strong(&throttle->next_at, &next_at, now + 10 * SECOND);
}
