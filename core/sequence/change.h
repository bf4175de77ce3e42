/* The changes to a row that draws, edits and the ledger's operations have in common. Pure. */
#ifndef SEQ_SEQUENCE_CHANGE_H
#define SEQ_SEQUENCE_CHANGE_H

#include "txn/row.h"

/*
 * Readies a row for the job's change: creates it if need be, lifts its counter to its ledger's top
 * and above its series' earlier rows, and has the ledger account for the numbers that it lacks.
 */
void row_prepare(struct txn *txn, struct row_state *row, const struct job *job,
                 const struct rule *rule);

/* For an edit: has every server discard its blocks, if any may hold one of this row. */
void row_drop_blocks(struct txn *txn, struct row_state *row, const struct rule *rule);

/* Records that a prefix was lowered or given up on purpose, so that no witness raises it again. */
void row_take_back(struct txn *txn, const struct row_state *row);

/*
 * For an answer that reveals numbers of an earlier commit. That commit may be neither replicated
 * nor in any witness yet, so this transaction writes, and has the witness mark the row.
 */
void row_expose(struct txn *txn, struct row_state *row);

#endif
