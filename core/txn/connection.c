#include "txn/connection.h"

#include "base/clock.h"

void connection_init(struct connection *connection, const struct backend_config *config)
{
    *connection = (struct connection){
        .config = config, .driver = config->driver, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static struct seq_store *exchange_store(struct connection *connection, struct seq_store *store)
{
    pthread_mutex_lock(&connection->lock);
    struct seq_store *former = connection->store;
    connection->store = store;
    pthread_mutex_unlock(&connection->lock);
    return former;
}

enum seq_outcome connection_open(struct connection *connection, enum open_mode mode)
{
    struct seq_access access = {.timeout_ms = connection->config->timeout / MILLISECOND,
                                .may_create = mode >= OPEN_CREATE,
                                .may_migrate = mode >= OPEN_MIGRATE,
                                .defers_flush = connection->defers_flush};
    struct seq_store *store = NULL;
    connection_close(connection);
    connection->traits = (struct seq_traits){0};
    TRY(connection->driver->open(&connection->config->settings, &access, &store,
                                 &connection->error));
    exchange_store(connection, store);
    enum seq_outcome outcome = DRIVER_CALL(connection, inspect, &connection->traits);
    if (outcome != SEQ_DONE)
        connection_close(connection);
    return outcome;
}

void connection_interrupt(struct connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    if (connection->store)
        connection->driver->interrupt(connection->store);
    pthread_mutex_unlock(&connection->lock);
}

void connection_close(struct connection *connection)
{
    struct seq_store *store = exchange_store(connection, NULL);
    if (store)
        connection->driver->close(store);
    g_clear_pointer(&connection->parsed, parse_cache_release);
}

void connection_progress(struct connection *connection)
{
    if (connection->on_progress)
        connection->on_progress(connection);
}

enum seq_outcome connection_begin(struct connection *connection, enum seq_mode mode)
{
    return DRIVER_CALL(connection, begin, mode);
}

enum seq_outcome connection_commit(struct connection *connection)
{
    return connection->driver->commit(connection->store, &connection->error);
}

enum seq_outcome connection_rollback(struct connection *connection, enum seq_outcome outcome)
{
    struct seq_error second;
    struct seq_error *error = outcome == SEQ_DONE ? &connection->error : &second;
    if (connection->driver->rollback(connection->store, error) == SEQ_DONE ||
        outcome == SEQ_UNKNOWN)
        return outcome;
    return SEQ_LOST;
}
