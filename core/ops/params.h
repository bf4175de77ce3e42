/*
 * From an operation's parameters to a job: every check that needs neither a series nor a database.
 */
#ifndef SEQ_OPS_PARAMS_H
#define SEQ_OPS_PARAMS_H

#include "ops/table.h"

/* Fills in the job's request and scope, and for a prefix its terms; or fails it. */
SEQ_MUST_CHECK bool params_read(const struct op *op, const struct seq_param *params, size_t count,
                                struct job *job);

/* The message of a draw or edit that lacks its prefix. */
#define NO_PREFIX "prefix must not be empty"

#endif
