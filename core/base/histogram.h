/* Counts of observations by size. Any thread. */
#ifndef SEQ_BASE_HISTOGRAM_H
#define SEQ_BASE_HISTOGRAM_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HISTOGRAM_BOUNDS = 12
};

/* Starts zeroed. The last count is of those above every bound. */
struct histogram {
    _Atomic int64_t counts[HISTOGRAM_BOUNDS + 1];
    _Atomic int64_t sum;
};

static inline void histogram_add(struct histogram *histogram,
                                 const int64_t bounds[HISTOGRAM_BOUNDS], int64_t value)
{
    size_t i = 0;
    while (i < HISTOGRAM_BOUNDS && value > bounds[i])
        i++;
    histogram->counts[i]++;
    histogram->sum += value;
}

#endif
