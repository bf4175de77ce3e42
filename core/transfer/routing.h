/*
 * Making the backends' territories and fences (txn/territory.h) agree with the configuration. No
 * transaction spans two databases, so a round goes in steps, each of which is safe to stop after:
 *
 *     cede     every backend gives up what the rules send elsewhere
 *     survey   find the *leftovers*: rows that are not where the rules send them
 *     fence    stop each such prefix in its new backend
 *     release  once the new backend has caught up, stop it in the old one and free it in the new
 *     gain     every backend takes what the rules send to it
 *
 * The last two need every backend that has had a share, and fail if another round has ceded
 * meanwhile. It blocks, on the thread of its engines.
 */
#ifndef SEQ_TRANSFER_ROUTING_H
#define SEQ_TRANSFER_ROUTING_H

#include "transfer/round.h"

/* With two backends' names, and the one to forget, which must have all that its witnesses know. */
#define SAME_IDENTITY                                                                 \
    "backends %s and %s have copies of one database; run micro-seq recover --forget " \
    "--backend %s, and then micro-seq move"

enum seq_outcome round_run(struct round *round);
void round_clear(struct round *round);

#endif
