/* Sending several statements in one round trip, and reading the rows of each. */
#ifndef SEQ_PGSQL_BATCH_H
#define SEQ_PGSQL_BATCH_H

#include "dbi/dialect.h"

/* As query_send(), but also serves the store's `readers` and sets `stopped_early`. */
enum seq_outcome batch_send(struct seq_store *store, struct reader last, struct seq_error *error);

/* A SQLSTATE as libdbi numbers it, or 0 for NULL. */
int sqlstate(const char *state);

#endif
