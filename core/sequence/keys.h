/*
 * Idempotency keys: a draw that comes again with its key gets its first answer. A key's receipt is
 * filed under one scope: the series with its named values, or else the row's prefix.
 */
#ifndef SEQ_SEQUENCE_KEYS_H
#define SEQ_SEQUENCE_KEYS_H

#include "txn/load.h"

/* A key's scope as it is stored for a tenant's. */
const char *keys_stored_scope(struct arena *arena, const char *tenant_scope, const char *key_scope);

/*
 * The first asks for the receipt of a draw. After a search, the second reads any others that the
 * draws may replay.
 */
void keys_ask(struct txn *txn, const struct job *job);
enum seq_outcome keys_load(struct txn *txn, const struct jobs *jobs);

/* If the job is a replay, reads the row that its numbers came from, and any voids of them. */
enum seq_outcome keys_load_replay(struct txn *txn, struct job *job, const struct row_state *row);

/*
 * Sets `draw` to the key's ledger entry if the job's explicit date is in another period than that;
 * else to NULL.
 */
enum seq_outcome keys_find_other_period(struct txn *txn, const struct job *job,
                                        const struct seq_key *key, const struct seq_entry **draw);

/* Returns true if the job's key was known, and then has answered the job. Pure. */
bool keys_replay(struct txn *txn, struct job *job, struct row_state *row);

/* Files the job's answer under its key. Pure. */
void keys_record(struct txn *txn, const struct job *job, struct row_state *row, bool forever);

/*
 * Appends to `keys` the receipts of the job's key: the one of its series, in whichever row; or if
 * there is none, those of every draw from this row.
 */
enum seq_outcome keys_trace(struct txn *txn, const struct job *job, struct row_state *row,
                            GPtrArray *keys);

/*
 * Release 1.0 stored a key that came as a quoted header with its quotes. This is such a key without
 * them, in `arena`; or NULL if it is not quoted.
 */
const char *keys_unquoted(struct arena *arena, const char *key);

/*
 * Files a receipt from elsewhere, unless it has expired or its key is taken. That must have been
 * read.
 */
bool keys_adopt(struct txn *txn, const struct seq_key *key);

#endif
