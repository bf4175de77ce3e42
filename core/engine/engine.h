/*
 * The engine of one backend. It serves jobs over a link that the calling thread owns, and blocks
 * while the database works. Any number of threads may call it.
 */
#ifndef SEQ_ENGINE_ENGINE_H
#define SEQ_ENGINE_ENGINE_H

#include "engine/job.h"
#include "engine/memory.h"
#include "engine/strays.h"
#include "engine/txn.h"

enum guard {
    GUARD_OVERLAP,
    GUARD_WENT_BACK,
    GUARD_REROUTED,
    GUARD_COUNT,
};

struct engine {
    const struct config *config;
    size_t backend;
    struct strays *strays; /* borrowed */
    struct txn_gate gate;
    struct memory memory;
    _Atomic int64_t guard_events[GUARD_COUNT];
};

void engine_init(struct engine *engine, const struct config *config, size_t backend,
                 struct strays *strays);
void engine_clear(struct engine *engine);

/*
 * Serves one edit, or any number of jobs that share, in one transaction. Their answers count only
 * after SEQ_DONE. SEQ_LOCKED also asks for a group to be tried again a prefix at a time.
 */
enum seq_outcome engine_write(struct engine *engine, struct link *link, struct group *group,
                              int64_t deadline);

/* Serves one job that only reads. */
enum seq_outcome engine_read(struct engine *engine, struct link *link, struct job *job);

/* Removes some expired keys, and says whether there may be more. */
enum seq_outcome engine_sweep(struct engine *engine, struct link *link, bool *more);

#endif
