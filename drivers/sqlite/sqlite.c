/*
 * SQLite. libdbi opens the file, but statements go to SQLite's own sqlite3_exec(): libdbi's driver
 * parses their text, literals included, and hangs or crashes on ordinary words.
 */
#include "dbi/dialect.h"

#include <sys/stat.h>

/* SQLite's primary result codes. */
enum {
    BUSY = 5,
    LOCKED = 6,
    READONLY = 8,
    INTERRUPT = 9,
    IOERR = 10,
    FULL = 13,
    CANTOPEN = 14,
};

typedef int row_callback(void *context, int count, char **values, char **names);

struct native {
    int (*exec)(void *db, const char *sql, row_callback *each, void *context, char **message);
    int (*changes)(void *db);
    const char *(*errmsg)(void *db);
    void (*interrupt)(void *db);
    int (*busy_handler)(void *db, int (*wait)(void *context, int tries), void *context);

    const char *path;
    struct stat file; /* as it was opened */
    int64_t waiting_since;
};

struct receiver {
    cells_fn *each;
    void *context;
};

static int pass_row(void *context, int count, char **values, char **names G_GNUC_UNUSED)
{
    const struct receiver *receiver = context;
    struct cell cells[MAX_CELLS];
    for (int i = 0; i < MIN(count, MAX_CELLS); i++)
        cells[i] = (struct cell){.null = !values[i], .text = values[i]};
    receiver->each(receiver->context, cells);
    return 0;
}

static enum seq_outcome classify(int code)
{
    switch (code) {
    case BUSY:
    case LOCKED:
        return SEQ_LOCKED;
    case READONLY:
    case FULL:
        return SEQ_REFUSED;
    case INTERRUPT:
    case IOERR:
    case CANTOPEN:
        return SEQ_LOST;
    default:
        return SEQ_FAILED;
    }
}

static enum seq_outcome execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    const struct native *native = store->own;
    void *db = store_native(store);
    int code = native->exec(db, store->sql->str, each ? pass_row : NULL,
                            &(struct receiver){each, context}, NULL);
    if (code != 0)
        return store_fail(error, classify(code), "%s", native->errmsg(db));
    store->affected = native->changes(db);
    return SEQ_DONE;
}

/* SQLite's own handler sleeps so long that a busy neighbour would keep the file for good. */
static int wait_for_lock(void *context, int tries)
{
    const struct seq_store *store = context;
    struct native *native = store->own;
    int64_t now = g_get_monotonic_time();
    if (tries == 0)
        native->waiting_since = now;
    int64_t waited = now - native->waiting_since;
    g_usleep((gulong)g_random_int_range(50, waited < 100000 ? 500 : 5000));
    return !store->interrupted && waited < store_lock_wait_ms(store) * 1000;
}

static void interrupt(struct seq_store *store)
{
    ((const struct native *)store->own)->interrupt(store_native(store));
}

static bool configure(struct seq_store *store, const struct seq_settings *settings,
                      struct seq_error *error G_GNUC_UNUSED)
{
    g_autofree char *folder = g_path_get_dirname(seq_setting(settings, "path"));
    g_autofree char *name = g_path_get_basename(seq_setting(settings, "path"));
    dbi_conn_set_option(store->connection, "sqlite3_dbdir", folder);
    dbi_conn_set_option(store->connection, "dbname", name);

    struct native *native = store->own = g_new0(struct native, 1);
    native->path = seq_setting(settings, "path");
#define FIND(name) \
    native->name = (__typeof__(native->name))store_native_function(store, "sqlite3_" #name)
    FIND(exec);
    FIND(changes);
    FIND(errmsg);
    FIND(interrupt);
    FIND(busy_handler);
#undef FIND
    return true;
}

static enum seq_outcome prepare(struct seq_store *store, struct seq_error *error)
{
    struct native *native = store->own;
    stat(native->path, &native->file);
    native->busy_handler(store_native(store), wait_for_lock, store);

    /* The switch to WAL does not wait for locks by itself. */
    enum seq_outcome outcome = SEQ_LOCKED;
    for (int tries = 0; outcome == SEQ_LOCKED && tries < 50; tries++) {
        g_usleep((gulong)tries * 200);
        outcome = sql_do(store,
                         "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
                         "PRAGMA case_sensitive_like = ON; PRAGMA empty_result_callbacks = OFF",
                         error);
    }
    return outcome == SEQ_DONE ? outcome
                               : store_fail(error, outcome, "%s: %s", native->path, error->message);
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    /* Commits to a file that has lost its name would be gone at the next start. */
    const struct native *native = store->own;
    struct stat file;
    if (stat(native->path, &file) != 0 || file.st_ino != native->file.st_ino)
        return store_fail(error, SEQ_LOST, "%s has been removed or replaced", native->path);
    return sql_do(store, mode == SEQ_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

static void quote(GString *sql, const char *text)
{
    sql_quote(sql, text, "'");
}

static const struct dialect sqlite = {
    .dbi_name = "sqlite3",
    .configure = configure,
    .prepare = prepare,
    .begin = begin,
    .quote = quote,
    .execute = execute,
    .interrupt = interrupt,
    .id_type = "INTEGER PRIMARY KEY",
    .exact_type = "TEXT",
    .time_type = "TEXT",
    .table_options = "",
    .key_table_options = " WITHOUT ROWID",
    .before_schema = "BEGIN IMMEDIATE",
    .now = "CURRENT_TIMESTAMP",
    .time_as_text = "$s",
    .exact_text = "$s",
    .for_update = "",
    .has_on_conflict = true,
};

static const struct seq_option options[] = {{"path", SEQ_OPTION_PATH, true}, {0}};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    const char *path = seq_setting(settings, "path");
    if (!g_str_has_suffix(path, "/:memory:") && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    store_fail(error, SEQ_FAILED, "expected the path of a file, since counters must last");
    return "path";
}

DEFINE_DRIVER(sqlite, options, check);
