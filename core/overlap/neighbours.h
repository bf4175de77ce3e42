/*
 * The overlap guard. A row's *neighbours* are the rows that could have printed the codes which it
 * is about to print. They are looked up by prefix, so their number does not grow with the table's.
 * On the thread of the transaction.
 */
#ifndef SEQ_OVERLAP_NEIGHBOURS_H
#define SEQ_OVERLAP_NEIGHBOURS_H

#include "code/overlap.h"
#include "txn/load.h"

/*
 * The neighbours depend on the counter, which is yet to be read. Mostly it is where this process
 * left it, so asking for those together with the row saves a second search.
 */
void neighbours_guess(struct txn *txn, const struct job *job, int64_t demand);

/*
 * Asks for the neighbours of the job's `demand` codes after the number `reached`, which
 * rows_load_details() then reads. False if they have been asked for.
 */
bool neighbours_ask(struct txn *txn, const struct job *job, const struct row_state *row,
                    int64_t reached, int64_t demand);

/* Asks for every row of the tenant's that could print this code. Its shapes must have been read. */
void neighbours_ask_for_code(struct txn *txn, const char *scope, const char *code);

/*
 * Fails the job if another row has printed a code of the run, or cuts a cache's block short of it.
 * It judges no run whose neighbours were not loaded. Pure.
 */
bool neighbours_check(struct txn *txn, const struct row_state *row, struct job *job,
                      struct code_run *run);

#endif
