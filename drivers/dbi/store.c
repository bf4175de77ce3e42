/* Connections and transactions. */
#include "dbi/store.h"

#include <dbi/dbi-dev.h>

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* Never shut down, since that would end the MySQL client for the whole process. */
static dbi_inst instance;

/* libdbi keeps its connections in a list that it does not lock. */
static pthread_mutex_t instance_lock = PTHREAD_MUTEX_INITIALIZER;

int64_t store_lock_wait_ms(const struct seq_store *store)
{
    return MIN(store->access.timeout_ms / 4, 1000);
}

void *store_native(const struct seq_store *store)
{
    return ((dbi_conn_t *)store->connection)->connection;
}

static void *native_symbol(const struct seq_store *store, const char *name)
{
    return dlsym(((dbi_conn_t *)store->connection)->driver->dlhandle, name);
}

bool store_has_native_function(const struct seq_store *store, const char *name)
{
    return native_symbol(store, name) != NULL;
}

native_fn *store_native_function(const struct seq_store *store, const char *name)
{
    union {
        void *object;
        native_fn *function;
    } found = {native_symbol(store, name)};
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

enum seq_outcome store_open(const struct dialect *dialect, const struct seq_settings *settings,
                            const struct seq_access *access, struct seq_store **store,
                            struct seq_error *error)
{
    dbi_conn connection = new_connection(dialect->dbi_name);
    if (!connection)
        return sql_fail(error, SEQ_FAILED,
                        "libdbi has no %s driver; install it (libdbd-%s on Debian) and restart",
                        dialect->dbi_name, dialect->dbi_name);

    struct seq_store *opened = g_new(struct seq_store, 1);
    *opened = (struct seq_store){.dialect = dialect,
                                 .settings = settings,
                                 .access = *access,
                                 .connection = connection,
                                 .socket = -1,
                                 .sql = g_string_new(NULL),
                                 .values = g_array_new(FALSE, FALSE, sizeof(struct cell)),
                                 .copies = g_ptr_array_new_with_free_func(g_free),
                                 .query = g_string_new(NULL),
                                 .readers = g_array_new(FALSE, FALSE, sizeof(struct reader)),
                                 .now = dialect->now};
    enum seq_outcome outcome = dialect->connect(opened, error);
    if (outcome == SEQ_DONE)
        *store = opened;
    else
        store_close(opened);
    return outcome;
}

void store_close(struct seq_store *store)
{
    if (store->own)
        store->dialect->release(store);
    pthread_mutex_lock(&instance_lock);
    dbi_conn_close(store->connection);
    pthread_mutex_unlock(&instance_lock);
    if (store->socket >= 0)
        close(store->socket);
    g_string_free(store->sql, TRUE);
    g_array_unref(store->values);
    g_ptr_array_unref(store->copies);
    g_string_free(store->query, TRUE);
    g_array_unref(store->readers);
    g_free(store);
}

/* Only shutting its socket down frees a client that waits for a frozen server. */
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
    if (store->writing && !store->now)
        strftime(store->began_at, sizeof store->began_at, "%F %T",
                 gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    return SEQ_DONE;
}

static bool server_has_left(const struct seq_store *store)
{
    struct pollfd watched = {.fd = store->socket, .events = POLLRDHUP};
    return store->socket >= 0 && poll(&watched, 1, 0) > 0;
}

/*
 * Once COMMIT is on its way, a lost connection leaves the outcome open. So it is looked for first.
 */
enum seq_outcome store_commit(struct seq_store *store, struct seq_error *error)
{
    if (store->interrupted)
        return sql_fail(error, SEQ_LOST, "interrupted");
    if (server_has_left(store))
        return sql_fail(error, SEQ_LOST, "the server closed the connection");
    store->warned = store->stopped_early = false;
    enum seq_outcome outcome = sql_do(store, "COMMIT", error);
    store->in_transaction = outcome != SEQ_DONE;
    store->writing = false;

    if (outcome == SEQ_DONE && store->warned)
        return sql_fail(error, SEQ_UNKNOWN,
                        "it came with a warning, and may not have reached the standby");

    /* A server can report an error and have committed all the same, as when it shuts down. */
    bool in_process = store->dialect->interrupt != NULL;
    bool certain = outcome == SEQ_DONE || outcome == SEQ_CONFLICT || store->stopped_early ||
                   (in_process && (outcome == SEQ_LOCKED || outcome == SEQ_REFUSED));
    return certain ? outcome : SEQ_UNKNOWN;
}

enum seq_outcome store_rollback(struct seq_store *store, struct seq_error *error)
{
    /* What was held back is dropped. If that includes the BEGIN, nothing is left to undo. */
    bool open = store->in_transaction && !g_str_has_prefix(store->query->str, "BEGIN");
    sql_drop_held(store);
    store->writing = false;
    enum seq_outcome outcome = open ? sql_do(store, "ROLLBACK", error) : SEQ_DONE;
    store->in_transaction = open && outcome != SEQ_DONE;
    return outcome;
}
