/*
 * Filling a working copy. Its users first ask for all that they need and then search, so that a
 * whole group costs a few statements. On the thread of the transaction.
 */
#ifndef SEQ_TXN_LOAD_H
#define SEQ_TXN_LOAD_H

#include "txn/txn.h"

/* Asks for the live rows from `low` to `high`, or for just `low` if that is NULL. */
void txn_ask_row(struct txn *txn, const char *low, const char *high);
void txn_ask_id(struct txn *txn, int64_t id);

/*
 * These two spare a round trip where the prefix is known to be spelt as it is stored. They borrow
 * their texts, and the row must be asked for too.
 */
void txn_ask_key(struct txn *txn, const char *scope, const char *key);
void txn_ask_ledger_end(struct txn *txn, const char *prefix);

/* Reads all that has been asked for since the last search, if any. */
enum seq_outcome txn_search(struct txn *txn);

/* Reads the metas that a filter selects. `states` is a new array that the working copy owns. */
enum seq_outcome txn_list_metas(struct txn *txn, const struct seq_meta_filter *filter,
                                GPtrArray **states);

/* The same for every meta of a kind whose name starts with `scope`. */
enum seq_outcome txn_list_scope(struct txn *txn, const char *kind, const char *scope,
                                GPtrArray **states);

/* Reads the receipts of these keys, an array of struct seq_key. */
enum seq_outcome txn_find_keys(struct txn *txn, const GArray *wanted);

/* Reads where the ledger of each of these rows ends, unless the working copy knows. */
enum seq_outcome txn_find_ledger_ends(struct txn *txn, const GPtrArray *rows);

enum {
    COVERING_MAX = 500000
};

/*
 * Reads up to COVERING_MAX entries that hold any number from `first` to `last`, oldest first, into
 * a new array that the working copy owns. `kind` may be NULL.
 */
enum seq_outcome txn_find_covering(struct txn *txn, const char *prefix, int64_t first, int64_t last,
                                   const char *kind, GPtrArray **covering);

#endif
