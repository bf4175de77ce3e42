/* From a series, a date and variables to the prefix of a row. Pure, but for the clock. */
#ifndef SEQ_OPS_SERIES_H
#define SEQ_OPS_SERIES_H

#include "txn/job.h"

/*
 * Sets the job's prefix and terms from its `date` and variables, or for a page its selection; else
 * fails it. The job keeps no pointer into the series, which may be NULL if there is none.
 */
bool series_resolve(const struct series *series, struct job *job);

/* For an edit that may create a row with {n} by its prefix: takes the width of the series it is of.
 */
void series_lend_width(const struct config *file, struct job *job);

#endif
