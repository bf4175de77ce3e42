/* Sending a statement through libdbi, which takes only text: the values are quoted into it. */
#ifndef SEQ_DBI_QUERY_H
#define SEQ_DBI_QUERY_H

#include "dbi/sql.h"

#pragma GCC visibility push(default)

/* Appends to the store's `query` one of the statement's values, or the statement with them all. */
void query_add_value(struct seq_store *store, guint index);
void query_add_statement(struct seq_store *store);

/*
 * For a dialect that reads a query's several results itself, since libdbi gives only one: who gets
 * the rows of the result that has `index` among those with rows, and how to report an error.
 */
struct reader query_reader(const struct seq_store *store, guint index, struct reader last);
enum seq_outcome query_fail(struct seq_store *store, int code, const char *message,
                            struct seq_error *error);

/* Sends `query` and empties it. */
enum seq_outcome query_send(struct seq_store *store, cells_fn *each, void *context,
                            struct seq_error *error);

/* Appends `text` in single quotes, with each of `doubled` written twice. */
void query_quote(GString *query, const char *text, const char *doubled);

#pragma GCC visibility pop

#endif
