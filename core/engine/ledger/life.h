/* What becomes of a number once it is drawn. This is what the ledger's writing operations share. */
#ifndef SEQ_ENGINE_LEDGER_LIFE_H
#define SEQ_ENGINE_LEDGER_LIFE_H

#include "engine/loader.h"

/* Fails the job unless the row keeps a ledger. Pure. */
bool life_check_ledger(struct sheet *sheet, struct job *job, struct row_state *row);

/*
 * Takes the numbers from `first` to `last` off the `open` of the draws in the sheet's `covering`,
 * but for those that its confirms and voids hold already. Pure.
 */
void life_settle(struct sheet *sheet, int64_t first, int64_t last);

void life_set_open(struct sheet *sheet, struct seq_ledger_entry *draw, int64_t open);

/* Answers with an entry that is stored already. Pure. */
void life_answer_with(struct job *job, const struct seq_ledger_entry *entry);

/*
 * An action's `answer`: the entry that it has appended, unless it has answered with an older one.
 */
enum seq_outcome life_answer(struct loader *loader, struct job *job);

#endif
