/* SQLite, in write-ahead mode with a flush at every commit. */
#include "sqlite/native.h"

#include <sys/stat.h>

struct file {
    struct native native;
    const char *path;
    ino_t inode; /* as it was opened */
    int64_t waiting_since;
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
    return !store->interrupted && waited < store_lock_wait_ms(store) * 1000;
}

static void interrupt(struct seq_store *store)
{
    const struct file *file = store->own;
    file->native.interrupt(store_native(store));
}

static bool configure(struct seq_store *store, const struct seq_settings *settings,
                      struct seq_error *error G_GNUC_UNUSED)
{
    struct file *file = store->own = g_new0(struct file, 1);
    file->path = seq_setting(settings, "path");
    native_init(&file->native, store);

    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *name = g_path_get_basename(file->path);
    dbi_conn_set_option(store->connection, "sqlite3_dbdir", folder);
    dbi_conn_set_option(store->connection, "dbname", name);
    return true;
}

static void release(void *own)
{
    struct file *file = own;
    native_clear(&file->native);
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
    file->native.busy_handler(store_native(store), wait_for_lock, store);

    /* The switch to WAL does not wait for locks by itself. */
    enum seq_outcome outcome = SEQ_LOCKED;
    for (int tries = 0; outcome == SEQ_LOCKED && tries < 50; tries++) {
        g_usleep((gulong)tries * 200);
        outcome = set_pragmas(store, error);
    }
    return outcome == SEQ_DONE ? outcome
                               : store_fail(error, outcome, "%s: %s", file->path, error->message);
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    /* Commits to a file that has lost its name would be gone at the next start. */
    const struct file *file = store->own;
    if (file->inode == 0 || inode_of(file->path) != file->inode)
        return store_fail(error, SEQ_LOST, "%s has been removed or replaced", file->path);
    return sql_do(store, mode == SEQ_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

static const struct dialect sqlite = {
    .dbi_name = "sqlite3",
    .configure = configure,
    .prepare = prepare,
    .begin = begin,
    .release = release,
    .execute = execute,
    .interrupt = interrupt,
    .id_type = "INTEGER PRIMARY KEY",
    .exact_type = "TEXT",
    .time_type = "TEXT",
    .table_options = "",
    .before_schema = "BEGIN IMMEDIATE",
    .chunk = 1, /* so that the text of a prepared statement never changes */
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
