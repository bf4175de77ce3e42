/*
 * Merging an export's entries into a ledger. Two histories of one prefix are never mixed. One
 * thread.
 */
#ifndef SEQ_LEDGER_MERGE_H
#define SEQ_LEDGER_MERGE_H

#include "txn/load.h"

/*
 * Appends the entry unless the ledger has it, and says which in `added`. The end of its row's
 * ledger must have been read. `chains` maps each prefix to the hash of its last entry in the export
 * so far, and frees both with g_free().
 */
enum seq_outcome ledger_merge(struct txn *txn, GHashTable *chains, struct seq_entry entry,
                              bool *added);

/* An imported counter may lie inside an older jump, which no rewind may then take back. */
enum seq_outcome ledger_keep_imported(struct txn *txn, struct row_state *row, int64_t sequence);

#endif
