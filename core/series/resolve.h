/* From a series, a date and variables to the prefix of a row. Pure, but for the clock. */
#ifndef SEQ_SERIES_RESOLVE_H
#define SEQ_SERIES_RESOLVE_H

#include "config/series_reading.h"
#include "txn/job.h"

/*
 * Sets the job's prefix, terms and member from its `date` and variables, or its selection, or both;
 * else fails it. The job keeps no pointer into the series, which may be NULL if there is none.
 */
bool series_resolve(const struct series *series, struct job *job);

/* Sets the prefix, terms and member for these values and this period. */
bool series_apply(const struct series *series, struct job *job, const char *const *values,
                  const struct period *period);

/* NAME=VALUE for each variable whose value is not NULL, as in struct member. */
const char *series_named_values(struct arena *arena, const struct series *series,
                                const char *const *values);

#endif
