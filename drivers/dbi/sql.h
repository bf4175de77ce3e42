/* Building a store's statement and running it. */
#ifndef SEQ_DBI_SQL_H
#define SEQ_DBI_SQL_H

#include "dbi/dialect.h"

#pragma GCC visibility push(default)

/*
 * Appends to the statement: $s is SQL without a ?, and $n an int64_t. $t is a text or NULL that
 * lasts until the statement has run; $c is one that need not, and is copied.
 */
void sql_add(struct seq_store *store, const char *format, ...);
void sql_add_value(struct seq_store *store, struct cell value); /* as $n or $t */

/* Runs the statement and empties it. `each` may be NULL. */
enum seq_outcome sql_run(struct seq_store *store, cells_fn *each, void *context,
                         struct seq_error *error);
enum seq_outcome sql_do(struct seq_store *store, const char *statement, struct seq_error *error);

/* Runs the statement for the number in its first cell, which stays as it is if there is none. */
enum seq_outcome sql_number(struct seq_store *store, int64_t *number, struct seq_error *error);

/* Empties the statement without running it. */
void sql_clear(struct seq_store *store);

/* Sets the message, as one line of valid UTF-8, and returns `outcome`. */
enum seq_outcome sql_fail(struct seq_error *error, enum seq_outcome outcome, const char *format,
                          ...) G_GNUC_PRINTF(3, 4);

int64_t cell_number(const struct cell *cell, int64_t if_null);

#pragma GCC visibility pop

#endif
