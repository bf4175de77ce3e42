/* What a round of routing is to do, and what it has found. On the thread of its engines. */
#ifndef SEQ_TRANSFER_ROUND_H
#define SEQ_TRANSFER_ROUND_H

#include "engine/engine.h"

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
    /* For each backend, one that is started and neither held nor foreign; or NULL. */
    struct engine *const *engines;
    bool shuts;    /* every leftover, so that it can be carried over */
    bool abandons; /* the backends that are no longer configured */
    bool dry_run;

    bool is_complete;
    bool awaits_consent;    /* to abandon one */
    struct seq_error error; /* why it failed, or is not complete */
    GArray *leftovers;      /* by prefix */
    struct arena arena;
};

#endif
