/* What the threads of one process share about a backend's database. Any thread. */
#ifndef SEQ_TXN_DATABASE_H
#define SEQ_TXN_DATABASE_H

#include "txn/gate.h"
#include "txn/recent_rows.h"

enum guard {
    GUARD_OVERLAP,
    GUARD_WENT_BACK,
    GUARD_REROUTED,
    GUARD_COUNT,
};

struct txn;
typedef enum seq_outcome peer_work(struct txn *peer, void *context);

/*
 * Lets a transaction read another backend, outside any transaction there. `read` blocks, and gives
 * `work` an empty working copy. It does nothing if that backend is down.
 */
struct peers {
    void (*read)(void *context, size_t backend, peer_work *work, void *work_context);
    void *context;
};

struct database {
    const struct config *config;
    size_t backend;     /* an index into the configuration's */
    struct peers peers; /* set by the owner, if there are other backends */
    struct gate gate;
    struct recent_rows recent;
    _Atomic int64_t guard_events[GUARD_COUNT];

    _Atomic bool has_handed_over; /* the marks of any witness's file to a shared witness */

    /* As the last write transaction found it. */
    _Atomic bool is_held;
    _Atomic bool is_foreign;  /* see witness/verdict.h */
    _Atomic bool has_routing; /* or may have; see txn/territory.h */
    _Atomic bool has_tickets; /* a gapless draw has been made or tried */
    _Atomic bool witness_is_down;
    _Atomic int64_t undecided;        /* gapless draws */
    _Atomic int64_t oldest_undecided; /* Unix time in microseconds, or 0 */

    pthread_mutex_t awaited_lock;
    struct seq_error awaited; /* the witnesses that a hold waits for, or empty */

    /* Requests to other threads, which clear them. */
    _Atomic bool must_drop_cache;
    _Atomic bool must_route;
    _Atomic bool must_settle; /* gapless commits, at the writer's next idle moment */
};

void database_init(struct database *database, const struct config *config, size_t backend);
void database_clear(struct database *database);

/* `awaited` may be NULL. */
void database_set_awaited(struct database *database, const char *awaited);
struct seq_error database_awaited(struct database *database);

static inline const struct backend_config *database_backend(const struct database *database)
{
    return &database->config->backends[database->backend];
}

#endif
