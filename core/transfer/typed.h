/* Importing a sequence that a person has typed, as `advance` would make it. One thread. */
#ifndef SEQ_TRANSFER_TYPED_H
#define SEQ_TRANSFER_TYPED_H

#include "txn/load.h"

/*
 * If a series would draw from the prefix, which has no row, this makes the row as that series
 * would. It is SEQ_FAILED for a near miss. Unless `has_width`, it sets the width of `given` to the
 * row's.
 */
enum seq_outcome typed_adopt(struct txn *txn, struct seq_row *given, bool has_width);

#endif
