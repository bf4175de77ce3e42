/*
 * Warnings of series that will get in each other's way. They judge patterns alone: it is the
 * overlap guard, which knows the counters, that refuses a draw. Pure.
 */
#ifndef SEQ_CONFIG_LIKENESS_H
#define SEQ_CONFIG_LIKENESS_H

#include "config/series.h"

/* Each returns the warning in `arena`, or NULL if there is nothing to warn of. */
const char *likeness_of_pair(struct arena *arena, const struct series *one,
                             const struct series *other);
const char *likeness_to_itself(struct arena *arena, const struct series *series);

#endif
