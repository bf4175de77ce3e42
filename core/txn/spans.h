/*
 * A set of numbers, as a sorted GArray of struct span that do not touch. The caller frees each new
 * one. Pure.
 */
#ifndef SEQ_TXN_SPANS_H
#define SEQ_TXN_SPANS_H

#include "txn/views.h"

GArray *spans_new(void);

/* The numbers of those among `entries` that have one of two kinds; the second may be NULL. */
GArray *spans_of(const GPtrArray *entries, const char *kind, const char *other_kind);

void spans_add(GArray *spans, int64_t first, int64_t last);
void spans_remove(GArray *spans, int64_t first, int64_t last);

/* The numbers from `first` to `last` that are not in `spans`. */
GArray *spans_gaps(const GArray *spans, int64_t first, int64_t last);

/* How many of the numbers from `first` to `last` they hold. */
int64_t spans_count(const GArray *spans, int64_t first, int64_t last);

static inline struct span span_at(const GArray *spans, guint index)
{
    return g_array_index(spans, struct span, index);
}

#endif
