/*
 * Putting a database and its witness in step. A transaction that draws only detects that they are
 * not; this is the one place that acts on the verdict. On the thread of the transaction, under the
 * database's lock.
 */
#ifndef SEQ_WITNESS_SYNC_H
#define SEQ_WITNESS_SYNC_H

#include "witness/assess.h"
#include "witness/commit.h"

struct sync_order {
    struct depth depth;
    bool recovers; /* the operator says that there was a loss, and that the database is to go on */
    bool awaits_margin; /* and will add a margin, before which the hold must not end */
    bool retires;       /* the witness is to be struck off once the database has all its marks */
    bool dry_run;       /* the witness is not written, and the caller discards the working copy */
};

struct sync_result {
    struct facts facts;
    enum verdict verdict;
    struct seq_error other_address; /* of the database beside which it is foreign */
    bool began_hold;
    int64_t raised; /* how many counters */
    int64_t fenced; /* how many prefixes, which a round of routing is to look at */
    struct {
        bool stays;
        struct seq_error awaited; /* as in struct hold, but empty for NULL */
    } hold;
};

/* Sets the post's watch, unless the database is foreign or the post has no witness. */
enum seq_outcome sync_database(struct txn *txn, struct post *post, const struct sync_order *order,
                               struct commit *commit, struct sync_result *result);

/* Makes the database one of its own: with a new identity, and no witnesses, peers or hold. */
enum seq_outcome sync_start_anew(struct txn *txn, const struct witness *witness);

#endif
