/* The SELECT that opens every write transaction, and makes sure that its commit will last. */
#ifndef SEQ_MYSQL_GUARD_H
#define SEQ_MYSQL_GUARD_H

#include "dbi/dialect.h"

/* Runs the guard and then the store's statement, in one round trip if that `is_union`. */
enum seq_outcome guard_execute(struct seq_store *store, cells_fn *each, void *context,
                               struct seq_error *error);

#endif
