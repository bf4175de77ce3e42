/* The jobs of one transaction. It belongs to the worker that has taken them. */
#ifndef SEQ_ENGINE_GROUP_H
#define SEQ_ENGINE_GROUP_H

#include "txn/job.h"

struct group {
    struct jobs jobs;
    /*
     * Appends jobs that have come since, and may share the transaction, but need no probe. The
     * first call may wait briefly for more. May be NULL.
     */
    void (*admit)(struct group *group);

    /*
     * Set by the engine. Unless the group was served, nothing was written and it must come again.
     */
    enum {
        GROUP_SERVED,
        GROUP_MUST_SPLIT, /* a prefix at a time */
        GROUP_MUST_SYNC,  /* after engine_sync() */
    } verdict;
};

#endif
