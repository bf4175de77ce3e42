/* A connection to a SQLite file: the dialect's functions of the same names. */
#ifndef SEQ_SQLITE_CONNECTION_H
#define SEQ_SQLITE_CONNECTION_H

#include "dbi/dialect.h"

enum seq_outcome sqlite_connect(struct seq_store *store, struct seq_error *error);
enum seq_outcome sqlite_prepare(struct seq_store *store, struct seq_error *error);
enum seq_outcome sqlite_begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error);
enum seq_outcome sqlite_execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error);
enum seq_outcome sqlite_flush(struct seq_store *store, struct seq_error *error); /* the driver's */
void sqlite_interrupt(struct seq_store *store);
void sqlite_release(struct seq_store *store);

/* The connection owns it. */
struct memo *sqlite_memo(const struct seq_store *store);

#endif
