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

struct database {
    const struct config *config;
    size_t backend; /* an index into the configuration's */
    struct gate gate;
    struct recent_rows recent;
    _Atomic int64_t guard_events[GUARD_COUNT];

    _Atomic bool has_handed_over; /* the marks of any witness's file to a shared witness */

    /* As the last write transaction found it. */
    _Atomic bool is_held;
    _Atomic bool is_foreign;  /* see witness/verdict.h */
    _Atomic bool has_routing; /* or may have; see txn/territory.h */
    _Atomic bool witness_is_down;

    /* Requests to other threads, which clear them. */
    _Atomic bool must_drop_cache;
    _Atomic bool must_route;
};

void database_init(struct database *database, const struct config *config, size_t backend);
void database_clear(struct database *database);

static inline const struct backend_config *database_backend(const struct database *database)
{
    return &database->config->backends[database->backend];
}

#endif
