/*
 * One connection to a database, through its driver. One thread at a time uses it, but any thread
 * may interrupt it.
 */
#ifndef SEQ_TXN_CONNECTION_H
#define SEQ_TXN_CONNECTION_H

#include "base/json.h"
#include "base/parse_cache.h"
#include "config/model.h"

#include <pthread.h>

struct connection {
    const struct backend_config *config;
    const struct seq_driver *driver;
    pthread_mutex_t lock;    /* keeps `store` from changing during an interrupt */
    struct seq_store *store; /* NULL while closed */
    struct seq_traits traits;
    struct seq_error error;     /* why the last call failed */
    struct parse_cache *parsed; /* the metas that it has read; or NULL */
    bool defers_flush;          /* as in struct seq_access */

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

/* Calls one of the driver's slots, supplying its first and its last argument. */
#define DRIVER_CALL(connection, slot, ...) \
    (connection)->driver->slot((connection)->store, __VA_ARGS__, &(connection)->error)

/* What opening may do to the database. Each allows what those before it do. */
enum open_mode {
    OPEN_READ,
    OPEN_MIGRATE,
    OPEN_CREATE,
};

/* A closed connection. */
void connection_init(struct connection *connection, const struct backend_config *config);

/* Connects in place of any former connection. If that fails, the connection is closed. */
enum seq_outcome connection_open(struct connection *connection, enum open_mode mode);

/* These two accept a closed connection. */
void connection_interrupt(struct connection *connection);
void connection_close(struct connection *connection);

void connection_progress(struct connection *connection);

enum seq_outcome connection_begin(struct connection *connection, enum seq_mode mode);
enum seq_outcome connection_commit(struct connection *connection);
/* Ends the transaction, keeping `error`. Returns `outcome`, or SEQ_LOST if it cannot be ended. */
enum seq_outcome connection_rollback(struct connection *connection, enum seq_outcome outcome);

#endif
