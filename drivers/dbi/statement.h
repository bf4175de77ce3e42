/* What the statements on the different tables share. */
#ifndef SEQ_DBI_STATEMENT_H
#define SEQ_DBI_STATEMENT_H

#include "dbi/store.h"

static inline bool starts_chunk(const struct seq_store *store, size_t index)
{
    return index % store->dialect->chunk == 0;
}

static inline bool ends_chunk(const struct seq_store *store, size_t index, size_t count)
{
    return starts_chunk(store, index + 1) || index + 1 == count;
}

/*
 * Ends a SELECT so that it locks what it finds, if this is a write transaction. A wait for another
 * program then happens here. In the trip that has the COMMIT, a time-out would leave the outcome
 * open.
 */
void add_locking(struct seq_store *store);

/* Appends the window to a WHERE clause. `order` is the expression to sort by. */
void add_window(struct seq_store *store, const struct seq_window *window, const char *order);

/* The condition that two columns, in the order of their index, lie above two texts. */
void add_pair_above(struct seq_store *store, const char *first_column, const char *second_column,
                    const char *first, const char *second);

/* Forbidding a sort makes PostgreSQL read the next statement's rows from an index, in order. */
void allow_sort(struct seq_store *store, bool allow);

/* Appends the ledger as the FROM clause, to be read through micro_seq_ledger_INDEX unless NULL. */
void add_ledger(struct seq_store *store, const char *index);

/* Starts an INSERT up to its rows, and returns how many of the `count` it is to have. */
size_t add_insert_into(struct seq_store *store, const char *table_and_columns, size_t count);

#endif
