/* Filling in a struct seq_error, and what each status is called. Any thread. */
#ifndef SEQ_BASE_ERROR_H
#define SEQ_BASE_ERROR_H

#include <micro-seq/plugin.h>

#include <glib.h>
#include <stdarg.h>

enum {
    STATUS_COUNT = SEQ_OUT_OF_ORDER + 1
};

/* These return false, for `return error_set(...)`. The arguments may point into `error`. */
bool error_set(struct seq_error *error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool error_vset(struct seq_error *error, const char *format, va_list args) G_GNUC_PRINTF(2, 0);

/* NULL for a number that is no status. */
const struct seq_status_info *status_describe(enum seq_status status);

/* The original's words for this status, or NULL where it has none. */
const char *status_in_chinese(enum seq_status status);

#endif
