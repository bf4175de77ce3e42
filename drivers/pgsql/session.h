/*
 * A connection to PostgreSQL: the dialect's functions of the same names. Behind a pooler it leaves
 * no state in the server's session, which is not its own there.
 */
#ifndef SEQ_PGSQL_SESSION_H
#define SEQ_PGSQL_SESSION_H

#include "dbi/dialect.h"

enum seq_outcome session_prepare(struct seq_store *store, struct seq_error *error);
enum seq_outcome session_begin(struct seq_store *store, enum seq_mode mode,
                               struct seq_error *error);
enum seq_outcome session_execute(struct seq_store *store, cells_fn *each, void *context,
                                 struct seq_error *error);
void session_hold(struct seq_store *store);
void session_hold_guarded(struct seq_store *store, int64_t rows);
void session_release(struct seq_store *store);

/* Sets the store's fingerprint. It must come before the first write transaction. */
enum seq_outcome session_prepare_guard(struct seq_store *store, struct seq_error *error);

/* The database's encoding, which lasts as long as the store; or NULL if it is UTF8. */
const char *session_odd_encoding(const struct seq_store *store);

#endif
