/* Connections and transactions. */
#include "dbi/dialect.h"

#include <dbi/dbi-dev.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

/* Never shut down, since that would end the MySQL client for the whole process. */
static dbi_inst instance;

/* libdbi keeps its connections in a list that it does not lock. */
static pthread_mutex_t instance_lock = PTHREAD_MUTEX_INITIALIZER;

enum seq_outcome store_fail(struct seq_error *error, enum seq_outcome outcome, const char *format,
                            ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *valid = g_utf8_make_valid(g_strstrip(g_strdelimit(message, "\n\t", ' ')), -1);
    g_utf8_strncpy(error->message, valid, sizeof error->message / 4 - 1);
    return outcome;
}

int64_t store_lock_wait_ms(const struct seq_store *store)
{
    return MIN(store->timeout_ms / 4, 1000);
}

void *store_native(const struct seq_store *store)
{
    return ((dbi_conn_t *)store->connection)->connection;
}

native_fn *store_native_function(const struct seq_store *store, const char *name)
{
    union {
        void *object;
        native_fn *function;
    } found = {dlsym(((dbi_conn_t *)store->connection)->driver->dlhandle, name)};
    if (!found.object)
        g_error("libdbi's %s driver lacks %s", store->dialect->dbi_name, name);
    return found.function;
}

static dbi_conn new_connection(const char *driver)
{
    pthread_mutex_lock(&instance_lock);
    if (!instance)
        dbi_initialize_r(NULL, &instance);
    dbi_conn connection = instance ? dbi_conn_new_r(driver, instance) : NULL;
    pthread_mutex_unlock(&instance_lock);
    return connection;
}

static enum seq_outcome connect_store(struct seq_store *store, const struct seq_settings *settings,
                                      struct seq_error *error)
{
    const struct dialect *dialect = store->dialect;
    if (!(store->connection = new_connection(dialect->dbi_name)))
        return store_fail(error, SEQ_FAILED,
                          "libdbi has no %s driver; install it (libdbd-%s on Debian) and restart",
                          dialect->dbi_name, dialect->dbi_name);
    if (!dialect->configure(store, settings, error))
        return SEQ_FAILED;
    if (dbi_conn_connect(store->connection) < 0) {
        const char *message = NULL;
        const char *path = seq_setting(settings, "path");
        dbi_conn_error(store->connection, &message);
        return store_fail(error, SEQ_LOST, "%s%s%s", path ? path : "", path ? ": " : "",
                          message ? message : "cannot connect");
    }
    if (!dialect->interrupt &&
        (store->socket = fcntl(dbi_conn_get_socket(store->connection), F_DUPFD_CLOEXEC, 0)) < 0)
        return store_fail(error, SEQ_LOST, "no file descriptor is left");
    return SEQ_DONE;
}

static void clear_value(void *value)
{
    g_free((char *)((struct cell *)value)->text);
}

enum seq_outcome store_open(const struct dialect *dialect, const struct seq_settings *settings,
                            int64_t timeout_ms, struct seq_store **store, struct seq_error *error)
{
    struct seq_store *opened = g_new(struct seq_store, 1);
    *opened = (struct seq_store){.dialect = dialect,
                                 .settings = settings,
                                 .timeout_ms = timeout_ms,
                                 .socket = -1,
                                 .sql = g_string_new(NULL),
                                 .values = g_array_new(FALSE, FALSE, sizeof(struct cell)),
                                 .query = g_string_new(NULL),
                                 .now = dialect->now};
    g_array_set_clear_func(opened->values, clear_value);
    enum seq_outcome outcome = connect_store(opened, settings, error);
    if (outcome == SEQ_DONE)
        *store = opened;
    else
        store_close(opened);
    return outcome;
}

void store_close(struct seq_store *store)
{
    if (store->own)
        store->dialect->release(store->own);
    if (store->connection) {
        pthread_mutex_lock(&instance_lock);
        dbi_conn_close(store->connection);
        pthread_mutex_unlock(&instance_lock);
    }
    if (store->socket >= 0)
        close(store->socket);
    g_string_free(store->sql, TRUE);
    g_array_unref(store->values);
    g_string_free(store->query, TRUE);
    g_free(store);
}

/* Nothing else frees a client that waits for a frozen server. */
void store_interrupt(struct seq_store *store)
{
    store->interrupted = true;
    if (store->dialect->interrupt)
        store->dialect->interrupt(store);
    else
        shutdown(store->socket, SHUT_RDWR);
}

enum seq_outcome store_begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    TRY(store->dialect->begin(store, mode, error));
    store->in_transaction = true;
    store->writing = mode == SEQ_WRITE;
    store->has_written |= store->writing;
    return SEQ_DONE;
}

enum seq_outcome store_commit(struct seq_store *store, struct seq_error *error)
{
    if (store->interrupted)
        return store_fail(error, SEQ_LOST, "interrupted");
    store->warned = false;
    enum seq_outcome outcome = sql_do(store, "COMMIT", error);
    store->in_transaction = outcome != SEQ_DONE;
    store->writing = false;

    if (outcome == SEQ_DONE && store->warned)
        return store_fail(error, SEQ_UNKNOWN,
                          "it came with a warning, and may not have reached the standby");

    /* A server can report an error and have committed all the same, as when it shuts down. */
    bool in_process = store->dialect->interrupt != NULL;
    bool certain = outcome == SEQ_DONE || outcome == SEQ_CONFLICT ||
                   (in_process && (outcome == SEQ_LOCKED || outcome == SEQ_REFUSED));
    return certain ? outcome : SEQ_UNKNOWN;
}

enum seq_outcome store_rollback(struct seq_store *store, struct seq_error *error)
{
    bool open = store->in_transaction;
    store->in_transaction = store->writing = false;
    return open ? sql_do(store, "ROLLBACK", error) : SEQ_DONE;
}
