/* One line an event, on stderr. Any thread. */
#ifndef SEQ_BASE_LOG_H
#define SEQ_BASE_LOG_H

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum log_level {
    LOG_ERROR,
    LOG_WARN,
    LOG_INFO,
    LOG_DEBUG,
    LOG_ALWAYS, /* printed as info at every level: scripts wait for these lines */
};

/* The names of LOG_ERROR to LOG_DEBUG, then NULL. */
extern const char *const log_level_names[];

/* The level is the whole process's. */
void log_set_level(enum log_level level);

void log_write(enum log_level level, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For the server: from now on, a line that stderr will not take at once is dropped, and counted. */
void log_never_wait(void);
int64_t log_dropped(void);

/* Keeps a recurring event from flooding the log. Starts zeroed. */
struct log_throttle {
    _Atomic int64_t next_at;
};

/* True at most once in ten seconds. */
bool log_due(struct log_throttle *throttle);

#endif
