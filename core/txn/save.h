/* The third step of a transaction: writing what was decided. */
#ifndef SEQ_TXN_SAVE_H
#define SEQ_TXN_SAVE_H

#include "txn/txn.h"

/* New and edited rows that a job used then hold what the table does, with their ids and times. */
enum seq_outcome txn_save(struct txn *txn);

/* After the commit of a working copy that has only metas, makes it what reading them would give. */
void txn_note_metas_saved(struct txn *txn);

#endif
