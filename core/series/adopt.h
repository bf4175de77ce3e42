/* What the series make of a job that names its row by prefix. On the thread of the transaction. */
#ifndef SEQ_SERIES_ADOPT_H
#define SEQ_SERIES_ADOPT_H

#include "txn/load.h"

/*
 * Gives the job the terms and the member of the series that would draw from its prefix. If none
 * would, but the prefix looks like a slip of the hand for one, it sets the job's `near_miss`.
 */
enum seq_outcome series_adopt(struct txn *txn, struct job *job);

/* A prefix loses the white space at its ends, unless a series gives it so. This puts that back. */
enum seq_outcome series_untrim(struct txn *txn, struct job *job);

/*
 * Has each series claim those of the working copy's rows that its pattern gives, and that it does
 * not own yet.
 */
enum seq_outcome series_claim_rows(struct txn *txn);

#endif
