/*
 * Overlap: A1 + 0001 and A + 10001 print alike. Only prefixes that differ by trailing digits can
 * do that, and for any two of them the numbers at risk form a few runs. Pure.
 */
#ifndef SEQ_ENGINE_OVERLAP_H
#define SEQ_ENGINE_OVERLAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The codes of one prefix for the numbers from `first` to `last`. */
struct run {
    const char *prefix;
    int64_t width;
    int64_t first;
    int64_t last;
};

/*
 * Finds the lowest stretch of `own` numbers that reaches into `own` and prints as codes of `other`.
 * The stretch may go on beyond `own->last`. The two prefixes must be equal but for trailing digits.
 */
bool overlap_find(const struct run *own, const struct run *other, struct run *clash);

/* `high` is NULL to ask for the one prefix `low`. The strings last for the call. */
typedef void overlap_ask_fn(void *context, const char *low, const char *high);

/* Ask for every prefix, shorter or longer, that could print one of the run's codes. */
void overlap_ask_shorter(const char *prefix, overlap_ask_fn *ask, void *context);
void overlap_ask_longer(const struct run *run, overlap_ask_fn *ask, void *context);

#endif
