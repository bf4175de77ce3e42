/* Finding metas by kind and name, as part of a search for rows. */
#ifndef SEQ_DBI_METAS_H
#define SEQ_DBI_METAS_H

#include "dbi/dialect.h"

/* Ends a SELECT with the columns that meta_from() reads, from those of `wanted` that exist. */
void add_metas_named(struct seq_store *store, const struct seq_meta *wanted, size_t count);

/* The meta borrows the cells' texts. */
struct seq_meta meta_from(const struct cell *cells);

/* Finds them by statements of their own. */
enum seq_outcome metas_find(struct seq_store *store, const struct seq_meta *wanted, size_t count,
                            seq_meta_fn *found, void *context, struct seq_error *error);

#endif
