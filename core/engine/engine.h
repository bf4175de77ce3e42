/*
 * An engine runs one thread's transactions on a backend, over connections of its own to the
 * database and the witness. Every call blocks, and a failure leaves its cause in
 * `connection.error`. Only engine_interrupt() and engine_flush() are for other threads.
 */
#ifndef SEQ_ENGINE_ENGINE_H
#define SEQ_ENGINE_ENGINE_H

#include "witness/sync.h"

struct engine {
    struct connection connection; /* first, so that the two convert */
    struct database *database;
    struct post post; /* its witness is NULL if that is off */

    /* What engine_sync() last saw. While the stamp stays, there is nothing new to look at. */
    bool is_synced;
    char *stamp;
    char *identity;
    int64_t cache_epoch;
    bool has_territory; /* see txn/territory.h */
    bool agrees_on_routing;

    struct depth depth; /* of the next engine_sync() */
};

void engine_init(struct engine *engine, struct database *database);
void engine_clear(struct engine *engine);

/* Connects to the database, but creates none that the witness knows to have existed. */
enum seq_outcome engine_connect(struct engine *engine, enum open_mode mode);

/* Syncing does this by itself. */
enum seq_outcome engine_open_witness(struct engine *engine, enum open_mode mode);
void engine_close_witness(struct engine *engine);

/* Whether the witness has seen a backend in use, or cannot tell. It needs no connection to that. */
bool engine_may_have_existed(const struct config *config, size_t backend);

void engine_interrupt(struct engine *engine);
void engine_flush(struct engine *engine);

/*
 * The steps of a write transaction, which run afresh at each attempt. All but `decide` may be NULL.
 */
struct work {
    void (*ask)(struct txn *txn, void *context); /* for what the first search is to read */
    enum seq_outcome (*decide)(struct txn *txn, struct commit *commit, void *context);
    enum seq_outcome (*answer)(struct txn *txn, void *context); /* once all is saved */
    void (*publish)(struct txn *txn, void *context);            /* once it has taken effect */
    void *context;
};

/*
 * A transaction through the witness. If it finds that engine_sync() is needed, it writes nothing
 * and clears `is_synced`. It repeats after conflicts until `deadline`.
 */
enum seq_outcome engine_try(struct engine *engine, const struct work *work, int64_t deadline);

/*
 * The same for work that has no queue to go back to: it syncs, and waits for locks, as it needs to.
 */
enum seq_outcome engine_transact(struct engine *engine, const struct work *work);

/*
 * A transaction that does not pass through the witness. If it changes what the witness keeps, it
 * must call state_note_bulk_change().
 */
enum seq_outcome engine_transact_unwitnessed(struct engine *engine, const struct work *work);

/* Acts on the witness's verdict, until the two are in step. `order` and `result` may be NULL. */
enum seq_outcome engine_sync(struct engine *engine, const struct sync_order *order,
                             struct sync_result *result);

/* Whether the witness has yet to copy some of the database, and may do so now. */
bool engine_must_copy(const struct engine *engine);
enum seq_outcome engine_copy_stretch(struct engine *engine);
enum seq_outcome engine_copy_rest(struct engine *engine);

/*
 * For work that only reads: sets `objection` unless the database is known to be current, and else
 * empties it. It writes nothing, and needs no engine_sync().
 */
enum seq_outcome engine_inspect(struct engine *engine, struct depth depth, bool names_witnesses,
                                struct seq_error *objection);

#endif
