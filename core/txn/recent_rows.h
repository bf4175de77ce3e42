/*
 * What this process last committed to a backend's busiest rows. It shows a loss even where the
 * witness is off, and lets a load guess where a counter stands. Any thread.
 */
#ifndef SEQ_TXN_RECENT_ROWS_H
#define SEQ_TXN_RECENT_ROWS_H

#include "base/recent.h"

#include <micro-seq/driver.h>

#include <pthread.h>

struct recent_rows {
    pthread_mutex_t lock;
    struct recent rows;
    _Atomic int64_t near_ceiling; /* how many of them are */
};

struct recent_row {
    int64_t sequence;
    int64_t width;
    int64_t edits; /* how many were known; see struct edit_counts */
    int64_t pace;  /* how many numbers the last transaction asked for */
};

void recent_rows_init(struct recent_rows *recent);
void recent_rows_clear(struct recent_rows *recent);

bool recent_rows_find(struct recent_rows *recent, const char *prefix, struct recent_row *row);

void recent_rows_note(struct recent_rows *recent, const struct seq_row *row, int64_t edits,
                      int64_t pace);

/* Returns true if the row is near its ceiling, and was not before. */
bool recent_rows_note_fullness(struct recent_rows *recent, const char *prefix, bool near_ceiling);

/* Every prefix. The caller frees the array. */
GPtrArray *recent_rows_prefixes(struct recent_rows *recent);

/* Forgets one prefix, or all for NULL. */
void recent_rows_forget(struct recent_rows *recent, const char *prefix);

#endif
