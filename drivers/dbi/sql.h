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

/*
 * These hold the statement back, so that it shares the round trip of the next one that is run. That
 * one then reports its failure. SQLite runs it at once.
 *
 * sql_hold() is for a statement that returns no rows. sql_hold_guarded() is for one that must match
 * exactly `rows` rows, and else ends in SEQ_CONFLICT. The `context` of sql_hold_select() must last
 * until sql_finish_selects(), which runs what is held back if a SELECT is among it.
 */
enum seq_outcome sql_hold(struct seq_store *store, struct seq_error *error);
enum seq_outcome sql_hold_guarded(struct seq_store *store, int64_t rows, struct seq_error *error);
enum seq_outcome sql_hold_select(struct seq_store *store, cells_fn *each, void *context,
                                 struct seq_error *error);
enum seq_outcome sql_finish_selects(struct seq_store *store, struct seq_error *error);

/* Whether a statement is held back whose rows somebody waits for. */
bool sql_holds_selects(const struct seq_store *store);

/* Forgets the statements that are held back. */
void sql_drop_held(struct seq_store *store);

/* Returns SEQ_CONFLICT, with the message for a guarded statement that missed a row. */
enum seq_outcome sql_fail_guard(struct seq_error *error);

/* Sets the message, as one line of valid UTF-8, and returns `outcome`. */
enum seq_outcome sql_fail(struct seq_error *error, enum seq_outcome outcome, const char *format,
                          ...) G_GNUC_PRINTF(3, 4);

int64_t cell_number(const struct cell *cell, int64_t if_null);

#pragma GCC visibility pop

#endif
