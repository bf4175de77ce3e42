/*
 * When a round may give up a backend that is gone. Only its witnesses know its last codes, and each
 * can be read only on its own machine. So every witness that any backend lists must have *vouched*
 * in every backend: `recover --margin` has added its marks there, under this configuration's plan.
 * On the thread of the round.
 */
#ifndef SEQ_TRANSFER_CONSENT_H
#define SEQ_TRANSFER_CONSENT_H

#include "transfer/party.h"

/* A step that notes which witnesses the party lists, and which of them have vouched. */
enum seq_outcome consent_gather(struct txn *txn, struct party *party);

/* The names of the witnesses that have yet to vouch, for people; or NULL. */
const char *consent_awaited(struct round *round, const struct party *parties);

/* For a round that is complete. A witness vouches for one loss, and not for the next. */
enum seq_outcome consent_clear(struct txn *txn);

#endif
