/* What the statements on the three tables share. */
#ifndef SEQ_DBI_STATEMENT_H
#define SEQ_DBI_STATEMENT_H

#include "dbi/dialect.h"

#define PREFIX_CONSTRAINT "mdm_sequence_prefix"

static inline bool starts_chunk(const struct seq_store *store, size_t index)
{
    return index % store->dialect->chunk == 0;
}

static inline bool ends_chunk(const struct seq_store *store, size_t index, size_t count)
{
    return starts_chunk(store, index + 1) || index + 1 == count;
}

/* Ends a SELECT and runs it, locking what it finds if this is a write transaction. */
enum seq_outcome run_find(struct seq_store *store, cells_fn *each, void *context,
                          struct seq_error *error);

/* Appends the window to a WHERE clause. `order` is the expression to sort by. */
void add_window(struct seq_store *store, const struct seq_window *window, const char *order);

#endif
