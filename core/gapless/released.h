/*
 * The numbers of a gapless row that have come back, and wait for the next draws. They are a meta
 * beside the counter, which never goes down. No witness or export has it, so a released number that
 * it lacks is lost. On the thread of the transaction.
 */
#ifndef SEQ_GAPLESS_RELEASED_H
#define SEQ_GAPLESS_RELEASED_H

#include "txn/load.h"

#define META_RELEASED "released"

/* The row's details must be read with it. */
void released_ask(struct txn *txn, const char *prefix);

/*
 * The rest is pure, and for after the next search. The working copy owns the spans; save them after
 * a change.
 */
GArray *released_of(struct txn *txn, const char *prefix);
void released_save(struct txn *txn, const char *prefix);

void released_remove(struct txn *txn, const char *prefix, int64_t first, int64_t last);

/*
 * For when numbers up to `last` may have been used elsewhere, as an advance or an import says.
 * Those that are released are lost, and so are those whose transactions roll back later. This needs
 * only the row's details.
 */
void released_give_up(struct txn *txn, const char *prefix, int64_t last);

/*
 * The number before the lowest `count` consecutive ones that a draw can take, where the counter
 * stands at `reached`. They may go on from released numbers into new ones.
 */
int64_t released_start(struct txn *txn, const char *prefix, int64_t reached, int64_t count);

#endif
