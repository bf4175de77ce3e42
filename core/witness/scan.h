/*
 * Going through all the marks that concern a database, a stretch at a time. On the thread of the
 * transaction.
 */
#ifndef SEQ_WITNESS_SCAN_H
#define SEQ_WITNESS_SCAN_H

#include "witness/marks.h"
#include "witness/watch.h"

/* Gets a working copy of its own, in the same transaction, which is saved afterwards. */
typedef enum seq_outcome scan_fn(struct txn *stretch, const GArray *marks, void *context);

struct scan {
    scan_fn *each;
    void *context;
    bool includes_pending;
    /* Leaves out the rows that another database had shut, and that the rules send elsewhere. */
    bool skips_moved;
    bool stops_early;   /* after the first stretch */
    const char *prefix; /* the only one to read, or NULL */
};

/* From a database with another identity, it leaves out the territory and the fences. */
enum seq_outcome scan_watch(struct txn *txn, struct witness *witness, const struct watch *watch,
                            bool has_other_identity, const struct scan *scan);

/* The same for what this process remembers of its own commits. */
enum seq_outcome scan_recent(struct txn *txn, const struct scan *scan);

#endif
