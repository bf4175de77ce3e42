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
    bool stops_early;   /* after the first stretch */
    const char *prefix; /* the only one to read, or NULL */
};

/* Which of a watch's marks apply to the database at hand. */
struct source {
    const struct watch *watch;
    bool has_other_identity; /* then its territory and fences do not */
    bool is_shared_out;      /* then only those do that the rules send to this backend */
    const GPtrArray *others; /* the watches whose marks may supersede them; or NULL */
};

enum seq_outcome scan_watch(struct txn *txn, struct witness *witness, const struct source *source,
                            const struct scan *scan);

/* The same for what this process remembers of its own commits. */
enum seq_outcome scan_recent(struct txn *txn, const struct scan *scan);

#endif
