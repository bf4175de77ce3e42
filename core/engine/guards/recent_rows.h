/*
 * What this process last committed to a backend's busiest rows. It stands in for a witness that is
 * off, and lets a load guess where a counter stands. Any thread.
 */
#ifndef SEQ_ENGINE_GUARDS_RECENT_ROWS_H
#define SEQ_ENGINE_GUARDS_RECENT_ROWS_H

#include "base/recent.h"

#include <micro-seq/driver.h>

#include <pthread.h>

struct recent_rows {
    pthread_mutex_t lock;
    struct recent rows;
    _Atomic int64_t near_ceiling; /* how many of them are */
};

struct recent_row {
    int64_t id;
    int64_t version;
    int64_t sequence;
    int64_t width;
    int64_t edits; /* as in a mark */
    int64_t pace;  /* how many numbers the last transaction asked for */
    char create_time[sizeof "2026-08-30 10:00:00"];
};

void recent_rows_init(struct recent_rows *recent);
void recent_rows_clear(struct recent_rows *recent);

bool recent_rows_find(struct recent_rows *recent, const char *prefix, struct recent_row *row);

void recent_rows_note(struct recent_rows *recent, const struct seq_row *row, int64_t edits,
                      int64_t pace);

/* Returns true if the row is near its ceiling, and was not before. */
bool recent_rows_note_fullness(struct recent_rows *recent, const char *prefix, bool near_ceiling);

/* Forgets one prefix, or all for NULL. */
void recent_rows_forget(struct recent_rows *recent, const char *prefix);

/* Whether `row`, which has the same id, is that same row at a newer version. Pure. */
bool recent_row_is_older(const struct recent_row *known, const struct seq_row *row,
                         int64_t max_version);

#endif
