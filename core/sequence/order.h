/*
 * A series with `ordered_dates` draws for no day before that of its row's latest draw. On the
 * thread of the transaction.
 */
#ifndef SEQ_SEQUENCE_ORDER_H
#define SEQ_SEQUENCE_ORDER_H

#include "txn/row.h"

/*
 * If the job would be refused, finds out from the ledger whether the later draws have all been
 * voided or released.
 */
enum seq_outcome order_load(struct txn *txn, const struct job *job, struct row_state *row);

/* These two are pure. */
bool order_check(struct txn *txn, struct job *job, struct row_state *row);
void order_record(struct txn *txn, const struct job *job, struct row_state *row);

#endif
