/* The driver in memory: connections, transactions, faults and the descriptor. */
#include "fake_store.h"

#include <time.h>

enum seq_outcome fake_fail(struct seq_error *error, enum seq_outcome outcome, const char *message)
{
    g_strlcpy(error->message, message, sizeof error->message);
    return outcome;
}

/* Call it without the lock. */
static enum seq_outcome intercept(struct fake *database, enum fake_call call,
                                  struct seq_error *error)
{
    enum seq_outcome outcome = database->intercept ? database->intercept(database, call) : SEQ_DONE;
    return outcome == SEQ_DONE ? SEQ_DONE : fake_fail(error, outcome, "failed to order");
}

static enum seq_outcome meet_fault(struct seq_store *store, enum fake_call call,
                                   struct seq_error *error)
{
    struct fake *database = store->database;
    const struct fake_fault fault = database->fault;
    if (!(fault.calls & call) || (fault.prefix && !store->wrote_faulty_row) ||
        (fault.times > 0 && database->strikes >= fault.times))
        return SEQ_DONE;

    database->strikes++;
    while (fault.blocks && database->fault.blocks && !store->interrupted)
        pthread_cond_wait(&fake_changed, &fake_lock);
    if (store->interrupted)
        return fake_fail(error, call == FAKE_COMMIT ? SEQ_UNKNOWN : SEQ_LOST, "interrupted");
    return fault.outcome == SEQ_DONE ? SEQ_DONE
                                     : fake_fail(error, fault.outcome, "failed to order");
}

static enum seq_outcome take_step(struct seq_store *store, enum fake_call call,
                                  struct seq_error *error)
{
    struct fake *database = store->database;
    if (store->interrupted)
        return fake_fail(error, SEQ_LOST, "interrupted");
    if (store->power_cuts != database->power_cuts)
        return fake_fail(error, SEQ_LOST, "the power was cut");
    if (store->mode == SEQ_WRITE && (call == FAKE_BEGIN || store->in_transaction) &&
        store->inspected && store->fingerprint != database->fingerprint)
        return fake_fail(error, SEQ_LOST, "the database was replaced");
    if (++database->steps == database->fail_at)
        return fake_fail(error, database->failure, "failed to order");
    if (database->table.missing)
        return fake_fail(error, SEQ_MISSING, "the tables in memory do not exist");
    return meet_fault(store, call, error);
}

static void refresh_view(struct seq_store *store)
{
    fake_table_clear(&store->view);
    store->view = fake_table_copy(&store->database->table);
}

static enum seq_outcome await_turn(struct seq_store *store, struct seq_error *error)
{
    struct fake *database = store->database;
    int64_t end = g_get_real_time() + store->access.timeout_ms * 1000 / 5;
    const struct timespec deadline = {end / G_USEC_PER_SEC, end % G_USEC_PER_SEC * 1000};
    while (database->writer && database->writer != store) {
        if (store->interrupted)
            return fake_fail(error, SEQ_LOST, "interrupted");
        if (database->intercept ||
            pthread_cond_timedwait(&fake_changed, &fake_lock, &deadline) != 0)
            return fake_fail(error, SEQ_LOCKED, "another writer holds the lock");
    }
    database->writer = store;
    return SEQ_DONE;
}

static enum seq_outcome check_unchanged(const struct seq_store *store, struct seq_error *error)
{
    return store->isolated && store->database->commits != store->commits_at_begin
               ? fake_fail(error, SEQ_CONFLICT, "another transaction committed first")
               : SEQ_DONE;
}

enum seq_outcome fake_enter(struct seq_store *store, enum fake_call call, struct seq_error *error)
{
    CHECK(intercept(store->database, call, error));
    LOCKED;
    CHECK(take_step(store, call, error));
    if (call == FAKE_WRITE && store->isolated && store->database->first_write_locks) {
        CHECK(await_turn(store, error));
        CHECK(check_unchanged(store, error));
    }
    if (!store->isolated)
        refresh_view(store);
    return SEQ_DONE;
}

void fake_will_write(struct seq_store *store, const char *prefix)
{
    LOCKED;
    store->wrote_faulty_row |= g_strcmp0(prefix, store->database->fault.prefix) == 0;
}

static void install_view(struct seq_store *store)
{
    fake_merge_tickets(store);
    fake_install(store->database, &store->view, store->access.defers_flush);
}

enum seq_outcome fake_wrote(struct seq_store *store)
{
    LOCKED;
    if (!store->isolated)
        install_view(store);
    return SEQ_DONE;
}

static const char *database_name(const struct seq_settings *settings)
{
    const char *database = seq_setting(settings, "database");
    const char *path = seq_setting(settings, "path");
    if (database || !path)
        return database ? database : seq_setting(settings, "name");
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static enum seq_outcome open_store(const struct seq_settings *settings,
                                   const struct seq_access *access, struct seq_store **store,
                                   struct seq_error *error)
{
    const char *name = database_name(settings);
    struct seq_store opened = {.database = name ? fake_named(name) : &fake, .access = *access};
    CHECK(intercept(opened.database, FAKE_CONNECT, error));
    LOCKED;
    opened.database->connects++;
    CHECK(meet_fault(&opened, FAKE_CONNECT, error));
    opened.power_cuts = opened.database->power_cuts;
    *store = g_memdup2(&opened, sizeof opened);
    return SEQ_DONE;
}

static void end_transaction(struct seq_store *store)
{
    struct fake *database = store->database;
    database->open_transactions -= store->in_transaction;
    store->in_transaction = store->isolated = store->wrote_faulty_row = false;
    g_slist_free(g_steal_pointer(&store->removed_tickets));
    if (database->writer == store) {
        database->writer = NULL;
        pthread_cond_broadcast(&fake_changed);
    }
}

static void close_store(struct seq_store *store)
{
    LOCKED;
    end_transaction(store);
    fake_table_clear(&store->view);
    g_free(store);
}

static void interrupt(struct seq_store *store)
{
    LOCKED;
    store->interrupted = true;
    pthread_cond_broadcast(&fake_changed);
}

static enum seq_outcome inspect(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error)
{
    struct fake *database = store->database;
    CHECK(intercept(database, FAKE_CONNECT, error));
    LOCKED;
    CHECK(meet_fault(store, FAKE_CONNECT, error));
    if (store->inspected)
        return fake_fail(error, SEQ_FAILED, "the store has already been inspected");
    bool creates = database->table.missing;
    if (creates && !store->access.may_create)
        return fake_fail(error, SEQ_MISSING, "the tables in memory do not exist");
    if (creates)
        fake_install(database, &(struct fake_table){0}, false);
    store->inspected = true;
    store->fingerprint = database->fingerprint;

    *traits = (struct seq_traits){.serializable = !database->admits_no_isolation,
                                  .exact = true,
                                  .remote = database->is_remote,
                                  .max_sequence = INT64_MAX,
                                  .max_version = INT64_MAX,
                                  .schema = 3,
                                  .created = creates,
                                  .fingerprint = store->fingerprint};
    return SEQ_DONE;
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    struct fake *database = store->database;
    CHECK(intercept(database, FAKE_BEGIN, error));
    LOCKED;
    if (store->in_transaction)
        return fake_fail(error, SEQ_FAILED, "a transaction is already open");
    store->mode = mode;
    CHECK(take_step(store, FAKE_BEGIN, error));
    if (mode == SEQ_WRITE && database->writers_queue)
        CHECK(await_turn(store, error));

    refresh_view(store);
    store->in_transaction = true;
    store->isolated = !database->lacks_isolation;
    store->commits_at_begin = database->commits;
    database->open_transactions++;
    database->most_open_transactions =
        MAX(database->most_open_transactions, database->open_transactions);
    return SEQ_DONE;
}

static enum seq_outcome install(struct seq_store *store, struct seq_error *error)
{
    LOCKED;
    enum seq_outcome outcome = take_step(store, FAKE_COMMIT, error);
    if (outcome != SEQ_DONE && outcome != SEQ_UNKNOWN)
        return outcome;
    CHECK(check_unchanged(store, error));
    if (store->isolated)
        install_view(store);
    end_transaction(store);
    return outcome;
}

static enum seq_outcome commit(struct seq_store *store, struct seq_error *error)
{
    CHECK(intercept(store->database, FAKE_COMMIT, error));
    CHECK(install(store, error));
    return intercept(store->database, FAKE_COMMITTED, error);
}

static enum seq_outcome rollback(struct seq_store *store, struct seq_error *error G_GNUC_UNUSED)
{
    LOCKED;
    end_transaction(store);
    return SEQ_DONE;
}

static enum seq_outcome flush(struct seq_store *store, struct seq_error *error)
{
    CHECK(intercept(store->database, FAKE_FLUSH, error));
    LOCKED;
    CHECK(take_step(store, FAKE_FLUSH, error));
    fake_make_durable(store->database);
    return SEQ_DONE;
}

static char *schema(void)
{
    return strdup("-- Tables in memory need no statements.\n");
}

static char *address(const struct seq_settings *settings)
{
    const char *name = database_name(settings);
    return strdup(name ? name : "fake");
}

static const struct seq_option options[] = {{"name", SEQ_OPTION_TEXT, false},
                                            {"database", SEQ_OPTION_TEXT, false},
                                            {"path", SEQ_OPTION_TEXT, false},
                                            {NULL}};

const struct seq_driver fake_driver = {
    .module = {SEQ_DRIVER_ABI, options, NULL},
    .schema = schema,
    .address = address,
    .open = open_store,
    .close = close_store,
    .interrupt = interrupt,
    .inspect = inspect,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .flush = flush,
    .rows_find = fake_rows_find,
    .rows_list = fake_rows_list,
    .rows_insert = fake_rows_insert,
    .rows_update = fake_rows_update,
    .keys_find = fake_keys_find,
    .keys_list = fake_keys_list,
    .keys_put = fake_keys_put,
    .keys_forget = fake_keys_forget,
    .keys_expire = fake_keys_expire,
    .metas_list = fake_metas_list,
    .metas_put = fake_metas_put,
    .ledger_list = fake_ledger_list,
    .ledger_append = fake_ledger_append,
    .ledger_settle = fake_ledger_settle,
    .ledger_ends = fake_ledger_ends,
    .tickets_probe = fake_tickets_probe,
    .tickets_list = fake_tickets_list,
    .tickets_claim = fake_tickets_claim,
    .tickets_remove = fake_tickets_remove,
};

/* The same descriptor, by the name that the core looks for in driver-memory.so. */
extern const struct seq_driver seq_driver __attribute__((alias("fake_driver")));
