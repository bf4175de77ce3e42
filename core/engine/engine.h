/*
 * The engine of one backend. It serves jobs over a connection that the calling thread owns, and
 * blocks while the database works. Any thread may read; one at a time writes.
 */
#ifndef SEQ_ENGINE_ENGINE_H
#define SEQ_ENGINE_ENGINE_H

#include "engine/guards/misrouted.h"
#include "engine/guards/recent_rows.h"
#include "engine/loader.h"
#include "engine/txn.h"
#include "witness/witness.h"

enum guard {
    GUARD_OVERLAP,
    GUARD_WENT_BACK,
    GUARD_REROUTED,
    GUARD_COUNT,
};

/* How the database stood when recovery_catch_up() last looked. The texts are the writer's. */
struct standing {
    char *identity;
    char *state; /* the text of the database's own record */
    int64_t state_version;
    char *witness_id;
    _Atomic int64_t number; /* that the witness gives the database, or 0 */
    _Atomic bool held;
    _Atomic bool has_predecessor; /* the witness knows a database whose place this one has taken */
    char *suspect; /* the last prefix that stood below its mark though no commit was missing */
    int64_t suspect_mark;
    int64_t cache_epoch;
    _Atomic int64_t failed_commit; /* the count that our last would have had, had it not failed */
    bool has_checked_import; /* an unfinished one is warned of only once, as the process starts */
    bool cache_is_stale;     /* set here, and cleared by whoever empties the cache */
};

struct engine {
    const struct config *config;
    size_t backend;
    struct misrouted *misrouted; /* these two are borrowed, and may be NULL */
    struct witness *witness;
    struct txn_gate gate;
    struct recent_rows recent;
    struct standing standing;
    _Atomic int64_t guard_events[GUARD_COUNT];
    struct log_throttle went_back_log;
};

void engine_init(struct engine *engine, const struct config *config, size_t backend,
                 struct misrouted *misrouted, struct witness *witness);
void engine_clear(struct engine *engine);

static inline const struct backend_config *engine_backend(const struct engine *engine)
{
    return &engine->config->backends[engine->backend];
}

/*
 * Serves one job, or any number that share, in one transaction. Their answers count only after
 * SEQ_DONE, and only if the group's verdict is GROUP_SERVED.
 */
enum seq_outcome engine_write(struct engine *engine, struct connection *connection,
                              struct group *group, int64_t deadline);

/* The same for the core's own jobs, which have no queue to go back to; see txn_run_patiently(). */
enum seq_outcome engine_write_patiently(struct engine *engine, struct connection *connection,
                                        struct group *group);

/* Serves one job that only reads. */
enum seq_outcome engine_read(struct engine *engine, struct connection *connection, struct job *job);

/*
 * For the core's own work: a transaction that runs `work` on an empty sheet, and then saves it. It
 * waits for locks as txn_run_patiently() does.
 */
enum seq_outcome engine_transact(struct engine *engine, struct connection *connection,
                                 enum seq_outcome (*work)(struct loader *loader, void *context),
                                 void *context);

/* Removes some expired keys, and says whether there may be more. */
enum seq_outcome engine_sweep(struct engine *engine, struct connection *connection, bool *more);

/* What a backend shows of its engine. */
struct engine_figures {
    int64_t retries;
    int64_t guard_events[GUARD_COUNT];
    int64_t near_ceiling;
    bool held;
};

struct engine_figures engine_figures(const struct engine *engine);

#endif
