/* The log's line for each edit that succeeded. Any thread. */
#ifndef SEQ_OPS_EDIT_LOG_H
#define SEQ_OPS_EDIT_LOG_H

#include "ops/table.h"

void edit_log(const struct op *op, const struct job *job, const char *backend);

#endif
