/*
 * Release 1.0 wrote entries without hashes. A *seal* is an entry in the chain whose reason has a
 * digest of all such entries before it, so that they cannot be altered, and none added, unnoticed.
 * On the thread of the transaction.
 */
#ifndef SEQ_LEDGER_SEAL_H
#define SEQ_LEDGER_SEAL_H

#include "txn/load.h"

/* What has been seen of a ledger, in the order of its ids. Starts zeroed. */
struct sealing {
    char digest[65];
    int64_t count;    /* of the entries without a hash */
    int64_t unsealed; /* of those since the last seal */
    int64_t first_id; /* the first of those */
};

/* Returns false for a seal that does not fit the entries before it. Pure. */
bool sealing_follow(struct sealing *sealing, const struct seq_entry *entry);

/* Appends a seal to the stored entries of a prefix, if they need one. */
enum seq_outcome ledger_seal(struct txn *txn, const char *prefix);

#endif
