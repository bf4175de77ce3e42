/* What the statements on the three tables share. */
#ifndef SEQ_DBI_STATEMENT_H
#define SEQ_DBI_STATEMENT_H

#include "dbi/dialect.h"

/* Items in one statement: few enough for SQLite's limits, and for a quick CASE. */
enum {
    CHUNK = 200
};

static inline bool ends_chunk(size_t index, size_t count)
{
    return (index + 1) % CHUNK == 0 || index + 1 == count;
}

/* Ends a SELECT and runs it, locking what it finds if this is a write transaction. */
enum seq_outcome run_find(struct seq_store *store, cells_fn *each, void *context,
                          struct seq_error *error);

/* Appends the window to a WHERE clause. `order` is the expression to sort by. */
void add_window(struct seq_store *store, const struct seq_window *window, const char *order);

#endif
