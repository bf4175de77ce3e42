/*
 * The statement that opens every write transaction and makes sure that its commit will last. It
 * travels ahead of the first query. Only a query's last result comes back, so it objects by
 * failing.
 */
#ifndef SEQ_PGSQL_GUARD_H
#define SEQ_PGSQL_GUARD_H

#include "dbi/dialect.h"

/* Free with g_free(). */
char *guard_statement(const struct seq_store *store);

/* Where `error` is the guard's objection, rewords it and returns its outcome; else SEQ_FAILED. */
enum seq_outcome guard_explain(struct seq_error *error);

#endif
