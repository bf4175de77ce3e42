/*
 * Gapless numbering. A gapless draw is an ordinary one that commits by itself. The caller's ticket
 * only tells how that caller's transaction ended: a commit confirms the numbers, and anything else
 * releases them. On the thread of the transaction.
 */
#ifndef SEQ_GAPLESS_TICKETS_H
#define SEQ_GAPLESS_TICKETS_H

#include "gapless/probe.h"
#include "txn/row.h"

/*
 * Settles the draws that the probe has found decided. The probe must last as long as the working
 * copy.
 */
enum seq_outcome tickets_settle(struct txn *txn, const struct probe *probe);

/* The rest is pure. */

/* Returns true if it has answered or failed a draw, for its ticket or for the lack of one. */
bool tickets_intercept(struct txn *txn, struct job *job, const struct row_state *row,
                       const struct rule *rule);

/* Fails a draw whose turn has not come, and sets its answer's `waits_on`. */
bool tickets_check_turn(struct txn *txn, struct job *job, const struct row_state *row,
                        const struct rule *rule);

/* For a draw that has its numbers. */
void tickets_record(struct txn *txn, const struct job *job, const struct row_state *row);

/* Fails a confirm or a void of a number whose transaction is open. */
bool tickets_check_decided(struct txn *txn, struct job *job, const struct row_state *row,
                           int64_t first, int64_t last);

#endif
