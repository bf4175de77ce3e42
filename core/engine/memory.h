/* What this process last saw of a backend's busiest rows, for noticing a restore. Any thread. */
#ifndef SEQ_ENGINE_MEMORY_H
#define SEQ_ENGINE_MEMORY_H

#include "base/recent.h"

#include <micro-seq/driver.h>

#include <pthread.h>

struct memory {
    pthread_mutex_t lock;
    struct recent rows;
    _Atomic int64_t near_ceiling; /* how many of them are */
};

struct recollection {
    int64_t id;
    int64_t version;
    int64_t sequence;
    int64_t width;
    int64_t pace; /* how many numbers the last transaction asked for */
    char create_time[sizeof "2026-08-30 10:00:00"];
    bool near_ceiling;
};

void memory_init(struct memory *memory);
void memory_clear(struct memory *memory);

bool memory_recall(struct memory *memory, const char *prefix, struct recollection *recollection);

/* Notes a committed row. Returns true if it is near its ceiling, and was not before. */
bool memory_note(struct memory *memory, const struct seq_row *row, int64_t pace, bool near_ceiling);

/*
 * The number that the recalled prefix must stay above, given the row that now has the recalled id
 * (or NULL). It is 0 where that row has since been written to on purpose. Pure.
 */
int64_t memory_floor(const struct recollection *recollection, const struct seq_row *row,
                     int64_t max_version);

#endif
