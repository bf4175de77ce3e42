/*
 * Bringing a held database up to what is known of it. Nothing is ever lowered, and a ledger gets a
 * jump for the numbers whose entries are lost. On the thread of the transaction.
 */
#ifndef SEQ_WITNESS_REPAIR_H
#define SEQ_WITNESS_REPAIR_H

#include "witness/scan.h"

struct repair {
    bool is_quiet;      /* it logs nothing */
    bool keeps_columns; /* of the rows that exist, even where a mark is newer */
    bool is_shared_out; /* as the source at hand is */
    int64_t raised;     /* how many counters */
    bool has_changed;
};

/*
 * Merges a watch's marks, with its pending batch; or for a NULL source, this process's recent rows.
 */
enum seq_outcome repair_from(struct txn *txn, struct witness *witness, const struct source *source,
                             struct repair *repair);

/* Fences each prefix whose counter is below a peer's mark, and adds their number to `count`. */
enum seq_outcome repair_fence(struct txn *txn, struct witness *witness, const struct source *peer,
                              int64_t *count);

/* Adds `margin` to every counter, and counts them. */
enum seq_outcome repair_add_margin(struct txn *txn, int64_t margin, int64_t *count);

#endif
