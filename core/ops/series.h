/* From a series, a date and variables to the prefix of a row. */
#ifndef SEQ_OPS_SERIES_H
#define SEQ_OPS_SERIES_H

#include "engine/job.h"

/* What comes before a variable's name in a parameter's. */
#define VARIABLE_MARK "vars."

/*
 * Sets the job's prefix, form and key scope from its `series` and `date`, and from the variables
 * among `params`. Without a date it renders for `now`, in Unix time. Else fails the job.
 */
SEQ_MUST_CHECK bool series_resolve(const struct config *config, struct job *job,
                                   const struct seq_param *params, size_t count, int64_t now);

#endif
