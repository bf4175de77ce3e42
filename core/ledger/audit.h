/* The audit of one row. On the thread of the transaction, which must be a snapshot. */
#ifndef SEQ_LEDGER_AUDIT_H
#define SEQ_LEDGER_AUDIT_H

#include "txn/load.h"

/* The view's texts go into the job's arena. Whether the job's `head` fits is left to the caller. */
enum seq_outcome audit_row(struct txn *txn, struct job *job, struct row_state *row,
                           struct audit_view *audit);

#endif
