/* SQLite, in write-ahead mode with a flush at every commit. */
#include "sqlite/native.h"

#include <errno.h>
#include <sys/stat.h>

struct file {
    struct native native;
    const char *path;
    ino_t inode; /* as it was opened */
    int64_t waiting_since;
    bool tuned; /* for writing */
};

static enum seq_outcome execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    struct file *file = store->own;
    return native_run(&file->native, store, each, context, error);
}

/* SQLite's own handler sleeps so long that a busy neighbour would keep the file for good. */
static int wait_for_lock(void *context, int tries)
{
    const struct seq_store *store = context;
    struct file *file = store->own;
    int64_t now = g_get_monotonic_time();
    if (tries == 0)
        file->waiting_since = now;
    int64_t waited = now - file->waiting_since;
    g_usleep((gulong)g_random_int_range(50, waited < 100000 ? 500 : 5000));
    return !store->interrupted && (store->migrating || waited < store_lock_wait_ms(store) * 1000);
}

static void interrupt(struct seq_store *store)
{
    const struct file *file = store->own;
    file->native.interrupt(file->native.db);
}

static enum seq_outcome connect_file(struct seq_store *store, struct seq_error *error)
{
    const char *path = seq_setting(store->settings, "path");
    struct stat status;
    if (!store->access.may_create && stat(path, &status) != 0 && errno == ENOENT)
        return sql_fail(error, SEQ_MISSING, "%s does not exist", path);
    struct file *file = store->own = g_new0(struct file, 1);
    file->path = path;
    return native_open(&file->native, store, path, store->access.may_create, error);
}

static void release(struct seq_store *store)
{
    struct file *file = store->own;
    native_close(&file->native);
    g_free(file);
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static enum seq_outcome set_pragmas(struct seq_store *store, struct seq_error *error)
{
    TRY(sql_do(store, "PRAGMA journal_mode = WAL", error));
    TRY(sql_do(store, "PRAGMA synchronous = FULL", error));
    return sql_do(store, "PRAGMA case_sensitive_like = ON", error);
}

static enum seq_outcome prepare(struct seq_store *store, struct seq_error *error)
{
    struct file *file = store->own;
    file->inode = inode_of(file->path);
    file->native.busy_handler(file->native.db, wait_for_lock, store);

    /* The switch to WAL does not wait for locks by itself. */
    enum seq_outcome outcome = SEQ_LOCKED;
    for (int tries = 0; outcome == SEQ_LOCKED && tries < 50; tries++) {
        g_usleep((gulong)tries * 200);
        outcome = set_pragmas(store, error);
    }
    return outcome == SEQ_DONE ? outcome
                               : sql_fail(error, outcome, "%s: %s", file->path, error->message);
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    /* Commits to a file that has lost its name would be gone at the next start. */
    struct file *file = store->own;
    if (file->inode == 0 || inode_of(file->path) != file->inode)
        return sql_fail(error, SEQ_LOST, "%s has been removed or replaced", file->path);
    if (mode == SEQ_WRITE && !file->tuned) {
        /* Random keys dirty the same pages again and again, which a rarer checkpoint copies once.
         */
        TRY(sql_do(store, "PRAGMA wal_autocheckpoint = 10000", error));
        TRY(sql_do(store, "PRAGMA cache_size = -16384", error));
        file->tuned = true;
    }
    return sql_do(store, mode == SEQ_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

static enum seq_outcome begin_migration(struct seq_store *store, struct seq_error *error)
{
    return begin(store, SEQ_WRITE, error);
}

/* SQLite has no conditional DDL, but the file to attach is an expression. */
static void script_unless(GString *script, const char *done, const char *change)
{
    g_autoptr(GString) attached = g_string_new(change);
    g_string_replace(attached, "micro_seq_ledger", "target.micro_seq_ledger", 1);
    g_string_append_printf(
        script,
        "-- Changes this database, or a dummy in memory if it has the change already.\n"
        "ATTACH (SELECT CASE WHEN (\n    %s\n"
        ") THEN ':memory:' ELSE file END FROM pragma_database_list WHERE name = 'main') AS "
        "target;\n"
        "CREATE TABLE IF NOT EXISTS target.micro_seq_ledger (id);\n"
        "%s;\n"
        "DETACH target;\n",
        done, attached->str);
}

static const struct dialect sqlite = {
    .database = SQLITE,
    .dbi_name = "sqlite3",
    .connect = connect_file,
    .prepare = prepare,
    .begin = begin,
    .release = release,
    .execute = execute,
    .interrupt = interrupt,
    .begin_migration = begin_migration,
    .script_unless = script_unless,
    .count_table = "SELECT COUNT(*) FROM sqlite_master WHERE name = $t",
    .id_type = "INTEGER PRIMARY KEY",
    .exact_type = "TEXT",
    .long_type = "TEXT",
    .time_type = "TEXT",
    .table_options = "",
    .chunk = 1, /* so that the text of a prepared statement never changes */
    .now = "CURRENT_TIMESTAMP",
    .time_as_text = "$s",
    .exact_text = "$s",
    .for_update = "",
    .use_primary_key = "",
    .use_ledger_index = " INDEXED BY micro_seq_ledger_$s",
    .has_on_conflict = true,
    .has_partial_indexes = true,
};

static const struct seq_option options[] = {{"path", SEQ_OPTION_PATH, true}, {0}};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    const char *path = seq_setting(settings, "path");
    if (!g_str_has_suffix(path, "/:memory:") && !g_file_test(path, G_FILE_TEST_IS_DIR))
        return NULL;
    sql_fail(error, SEQ_FAILED, "expected the path of a file, since counters must last");
    return "path";
}

static char *address(const struct seq_settings *settings)
{
    return g_canonicalize_filename(seq_setting(settings, "path"), NULL);
}

DEFINE_DRIVER(sqlite, options, check, address);
