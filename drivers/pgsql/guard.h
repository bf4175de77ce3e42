/*
 * The statement that opens every write transaction. It makes sure that the commit will last, and
 * that the tables still have the store's fingerprint. It travels ahead of the first query, and
 * objects by failing, which stops that too.
 */
#ifndef SEQ_PGSQL_GUARD_H
#define SEQ_PGSQL_GUARD_H

#include "dbi/dialect.h"

/* Reads the store's fingerprint, and makes the statement. Free that with g_free(). */
enum seq_outcome guard_make(struct seq_store *store, bool is_pooled, char **statement,
                            struct seq_error *error);

/* Where `error` is the guard's objection, rewords it and returns its outcome; else SEQ_FAILED. */
enum seq_outcome guard_explain(struct seq_error *error);

#endif
