/*
 * One connection to a backend, and the only place that calls its driver. It hides whether the
 * tables and the driver are those of schema 1 or 2. One thread at a time.
 */
#ifndef SEQ_ENGINE_CONNECTION_H
#define SEQ_ENGINE_CONNECTION_H

#include "config/model.h"

struct connection {
    const struct backend_config *config;
    const struct seq_driver *driver;
    struct seq_store *store; /* NULL while closed */
    struct seq_traits traits;
    struct seq_error error; /* why the last call failed */

    /* Long work calls this between its steps, to be given more time. May be NULL. */
    void (*on_progress)(struct connection *connection);
};

/* Returns from the calling function unless `call` gives SEQ_DONE. */
#define TRY(call)                           \
    do {                                    \
        enum seq_outcome outcome_ = (call); \
        if (outcome_ != SEQ_DONE)           \
            return outcome_;                \
    } while (0)

/* What opening may do to the database. Each allows what those before it do. */
enum license {
    MAY_ONLY_READ,
    MAY_MIGRATE,
    MAY_CREATE,
};

/* Old tables and an old driver are the same case to the core, and this is its one test. */
static inline bool has_schema_2(const struct seq_traits *traits)
{
    return traits->schema >= 2;
}

/* Says why `what` cannot be had without schema 2, and the way out. */
void connection_explain_schema(const struct connection *connection, const char *what,
                               struct seq_error *error);

/* Where the database is, in `arena`. */
const char *connection_address(const struct backend_config *config, struct arena *arena);

/* A closed connection. */
void connection_init(struct connection *connection, const struct backend_config *config);

/* A connection is fit for use after both. Only the second can be interrupted. */
enum seq_outcome connection_open(struct connection *connection, enum license license);
enum seq_outcome connection_inspect(struct connection *connection);
/* Both, in place of any former connection; it is closed if they fail. */
enum seq_outcome connection_reopen(struct connection *connection, enum license license);
void connection_interrupt(struct connection *connection); /* from any thread */
void connection_close(struct connection *connection);     /* accepts a closed one */
void connection_progress(struct connection *connection);

enum seq_outcome connection_begin(struct connection *connection, enum seq_mode mode);
enum seq_outcome connection_commit(struct connection *connection);
/* Ends the transaction, keeping `error`. Returns `outcome`, or SEQ_LOST if it cannot be ended. */
enum seq_outcome connection_rollback(struct connection *connection, enum seq_outcome outcome);

/*
 * Calls a slot of release 1.0, or one that only schema 2 gets to, without its first and last
 * argument.
 */
#define DRIVER_CALL(connection, slot, ...) \
    (connection)->driver->slot((connection)->store, __VA_ARGS__, &(connection)->error)

/* On schema 1 there are no small records: this finds none. */
enum seq_outcome connection_list_metas(struct connection *connection,
                                       const struct seq_meta_filter *filter, seq_meta_fn *found,
                                       void *context);

/* On schema 1 these drop what its entries lack, and the filter can only have a key or numbers. */
enum seq_outcome connection_list_entries(struct connection *connection,
                                         const struct seq_ledger_filter *filter,
                                         seq_ledger_fn *found, void *context, int64_t *total);
enum seq_outcome connection_append_entries(struct connection *connection, const GPtrArray *entries);
enum seq_outcome connection_ledger_ends(struct connection *connection, const char *const *prefixes,
                                        size_t count, struct seq_ledger_end *ends);

#endif
