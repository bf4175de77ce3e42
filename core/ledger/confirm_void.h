/* What becomes of a number once it is drawn. This is what the ledger's writing operations share. */
#ifndef SEQ_LEDGER_CONFIRM_VOID_H
#define SEQ_LEDGER_CONFIRM_VOID_H

#include "txn/load.h"

/* The numbers of one row that a confirm, a void or a rewind is about. It is the job's `loaded`. */
struct subject {
    struct row_state *row;
    int64_t first;
    int64_t last;
    struct code_form first_form;
    struct code_form last_form;
    GPtrArray *covering; /* the stored entries that hold any of them, oldest first */
};

/* Reads the subject's `covering`, and leaves it with the job. */
enum seq_outcome ledger_load_subject(struct txn *txn, struct job *job, struct subject subject);

/* Fails the job unless the row keeps a ledger. Pure. */
bool ledger_check_kept(struct txn *txn, struct job *job, struct row_state *row);

/* Answers with an entry that is stored already. Pure. */
void ledger_answer_with(struct job *job, const struct seq_entry *entry);

/*
 * An action's `answer`: the entry that it has appended, unless it has answered with an older one.
 */
enum seq_outcome ledger_answer_newest(struct txn *txn, struct job *job);

#endif
