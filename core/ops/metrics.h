/* The figures of a running service. Labels come from the program and its configuration alone. */
#ifndef SEQ_OPS_METRICS_H
#define SEQ_OPS_METRICS_H

#include "ops/service.h"

/* As a host's `metrics`. */
enum seq_status metrics_collect(struct service *service, const char *credential,
                                seq_sample_fn *emit, void *context, struct seq_error *error);

#endif
