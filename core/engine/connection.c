#include "engine/connection.h"

#include "base/clock.h"
#include "base/error.h"

void connection_explain_schema(const struct connection *connection, const char *what,
                               struct seq_error *error)
{
    const struct backend_config *config = connection->config;
    if (driver_is_current(connection->driver))
        error_set(
            error,
            "%s needs schema 2, but backend %s has the tables of release 1.0; start a server "
            "whose account may change them, or have the output of `micro-seq schema %s` applied",
            what, config->name, config->driver_name);
    else
        error_set(error,
                  "%s needs schema 2, but the driver of backend %s was built for release 1.0; "
                  "install a newer one, and have the output of `micro-seq schema %s` applied",
                  what, config->name, config->driver_name);
}

const char *connection_address(const struct backend_config *config, struct arena *arena)
{
    g_autofree char *address =
        driver_is_current(config->driver) ? config->driver->address(&config->settings) : NULL;
    g_autofree char *valid = g_utf8_make_valid(address ? address : config->name, -1);
    return arena_concat(arena, config->driver_name, ":", valid, NULL);
}

void connection_init(struct connection *connection, const struct backend_config *config)
{
    *connection = (struct connection){.config = config, .driver = config->driver};
}

enum seq_outcome connection_open(struct connection *connection, enum license license)
{
    const struct seq_settings *settings = &connection->config->settings;
    struct seq_access access = {sizeof access, connection->config->timeout / MILLISECOND,
                                license >= MAY_CREATE, license >= MAY_MIGRATE};
    connection->traits = (struct seq_traits){0};
    if (driver_is_current(connection->driver))
        return connection->driver->connect(settings, &access, &connection->store,
                                           &connection->error);
    return connection->driver->open(settings, access.timeout_ms, &connection->store,
                                    &connection->error);
}

enum seq_outcome connection_inspect(struct connection *connection)
{
    struct seq_traits traits = {.size = sizeof traits};
    TRY(DRIVER_CALL(connection, inspect, &traits));
    traits.schema = driver_is_current(connection->driver) ? MAX(traits.schema, 1) : 1;
    if (traits.created && !connection->traits.created)
        log_write(LOG_WARN, "backend %s had no tables, so they were created",
                  connection->config->name);
    connection->traits = traits;
    return SEQ_DONE;
}

enum seq_outcome connection_reopen(struct connection *connection, enum license license)
{
    connection_close(connection);
    enum seq_outcome outcome = connection_open(connection, license);
    if (outcome == SEQ_DONE)
        outcome = connection_inspect(connection);
    if (outcome != SEQ_DONE)
        connection_close(connection);
    return outcome;
}

void connection_interrupt(struct connection *connection)
{
    connection->driver->interrupt(connection->store);
}

void connection_close(struct connection *connection)
{
    if (connection->store)
        connection->driver->close(connection->store);
    connection->store = NULL;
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

enum seq_outcome connection_list_metas(struct connection *connection,
                                       const struct seq_meta_filter *filter, seq_meta_fn *found,
                                       void *context)
{
    return has_schema_2(&connection->traits)
               ? DRIVER_CALL(connection, metas_list, filter, found, context)
               : SEQ_DONE;
}

struct widening {
    seq_ledger_fn *found;
    void *context;
};

static void widen_entry(void *context, const struct seq_entry *old)
{
    const struct widening *widening = context;
    struct seq_ledger_entry entry = {.size = sizeof entry, .base = *old, .open = INT64_MIN};
    widening->found(widening->context, &entry);
}

enum seq_outcome connection_list_entries(struct connection *connection,
                                         const struct seq_ledger_filter *filter,
                                         seq_ledger_fn *found, void *context, int64_t *total)
{
    if (has_schema_2(&connection->traits))
        return DRIVER_CALL(connection, ledger_list, filter, found, context, total);
    struct seq_entry_filter old = {sizeof old,    filter->prefix, filter->key,
                                   filter->first, filter->last,   filter->window};
    struct widening widening = {found, context};
    return DRIVER_CALL(connection, entries_list, &old, widen_entry, &widening, total);
}

enum seq_outcome connection_append_entries(struct connection *connection, const GPtrArray *entries)
{
    const struct seq_ledger_entry *const *each = (const void *)entries->pdata;
    if (has_schema_2(&connection->traits))
        return DRIVER_CALL(connection, ledger_append, each, entries->len);
    g_autofree struct seq_entry *old = g_new(struct seq_entry, entries->len);
    for (guint i = 0; i < entries->len; i++)
        old[i] = each[i]->base;
    return DRIVER_CALL(connection, entries_append, old, entries->len);
}

enum seq_outcome connection_ledger_ends(struct connection *connection, const char *const *prefixes,
                                        size_t count, struct seq_ledger_end *ends)
{
    if (has_schema_2(&connection->traits))
        return DRIVER_CALL(connection, ledger_ends, prefixes, count, ends);
    g_autofree int64_t *tops = g_new0(int64_t, count);
    TRY(DRIVER_CALL(connection, entries_top, prefixes, count, tops));
    for (size_t i = 0; i < count; i++)
        ends[i] = (struct seq_ledger_end){.top = tops[i]};
    return SEQ_DONE;
}
