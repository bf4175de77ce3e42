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

#include "engine/engine.h"

/* With two backends' names, and the one to forget, which must have all that its witnesses know.
 */
#define SAME_IDENTITY                                                                 \
    "backends %s and %s have copies of one database; run micro-seq recover --forget " \
    "--backend %s, and then micro-seq move"

struct leftover {
    const char *prefix;
    size_t from; /* backends */
    size_t to;
    int64_t sequence;
    int64_t new_sequence; /* in `to`, or -1 if that has no such row */
    bool is_fenced;       /* in `from` */
    bool is_settled;      /* `to` has taken over */
};

struct round {
    const struct config *config;
    struct engine *const
        *engines;  /* for each backend, started and neither held nor foreign; or NULL */
    bool shuts;    /* every leftover, so that it can be carried over */
    bool abandons; /* the backends that are no longer configured */
    bool dry_run;

    bool is_complete;
    struct seq_error error; /* why it failed, or is not complete */
    GArray *leftovers;      /* by prefix */
    struct arena arena;
};

enum seq_outcome round_run(struct round *round);
void round_clear(struct round *round);

#endif
