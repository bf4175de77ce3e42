/*
 * The SELECT that opens every write transaction. It locks the one row of micro_seq_schema, which
 * orders all writers until they commit. It also makes sure that the commit will last, and that no
 * restore or upgrade has brought tables of another schema.
 */
#ifndef SEQ_MYSQL_GUARD_H
#define SEQ_MYSQL_GUARD_H

#include "dbi/dialect.h"

/* Runs the guard and then the store's statement, in one round trip if that `is_union`. */
enum seq_outcome guard_execute(struct seq_store *store, cells_fn *each, void *context,
                               struct seq_error *error);

#endif
