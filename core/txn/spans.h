/* The numbers that some entries hold, as a sorted array of stretches that do not touch. Pure. */
#ifndef SEQ_TXN_SPANS_H
#define SEQ_TXN_SPANS_H

#include <glib.h>
#include <stdint.h>

/* Of those among `entries` that have one of two kinds; the second may be NULL. */
GArray *spans_of(const GPtrArray *entries, const char *kind, const char *other_kind);

/* How many of the numbers from `first` to `last` they hold. */
int64_t spans_count(const GArray *spans, int64_t first, int64_t last);

#endif
