/* The steps of a round that deal with single prefixes; see transfer/routing.h. On its thread. */
#ifndef SEQ_TRANSFER_LEFTOVERS_H
#define SEQ_TRANSFER_LEFTOVERS_H

#include "transfer/party.h"

/* Finds the round's leftovers, and stops each in its new backend. */
enum seq_outcome leftovers_fence(struct round *round, struct party *parties);

/*
 * Stops them in their old backends: all if the round `shuts`, else those that have been carried
 * over.
 */
enum seq_outcome leftovers_shut(struct round *round, struct party *parties);

/* Frees each prefix whose new backend has caught up, and marks its leftovers as settled. */
enum seq_outcome leftovers_release(struct round *round, struct party *parties);

#endif
