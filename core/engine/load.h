/*
 * The first step of a transaction is reading, in a few statements, what a group's jobs will look
 * at; and the second, deciding each. On the thread of the transaction.
 */
#ifndef SEQ_ENGINE_LOAD_H
#define SEQ_ENGINE_LOAD_H

#include "engine/group.h"
#include "txn/load.h"

/* Asks for the rows that the jobs name, from `first` on. */
void load_ask(struct txn *txn, struct job *first);

/* After the search for those: lets the group grow, and reads ledger ends, neighbours and keys. */
enum seq_outcome load_rest(struct txn *txn, struct group *group);

/* Runs the actions' `load` and `decide` for each job. */
enum seq_outcome decide_each(struct txn *txn, const struct jobs *jobs);

#endif
