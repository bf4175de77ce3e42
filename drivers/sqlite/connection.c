#include "sqlite/connection.h"

#include "sqlite/files.h"
#include "sqlite/memo.h"
#include "sqlite/native.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

struct connection {
    struct native native;
    struct files files;
    struct memo memo;
    bool opened;    /* `files` is set */
    bool attached;  /* SQLite has opened the log, and `files` knows which */
    bool read_only; /* so it needs no turn at the lock file, and may be unable to create it */
    bool in_place;  /* when its turn began, the folder showed that no file has changed */
    int64_t waiting_since; /* for locks, in the statement at hand or while attaching; or 0 */
};

/* SQLite's own handler sleeps so long that a busy neighbour would keep the file for good. */
static int wait_for_lock(void *context, int tries G_GNUC_UNUSED)
{
    const struct seq_store *store = context;
    struct connection *connection = store->own;
    int64_t now = g_get_monotonic_time();
    if (connection->waiting_since == 0)
        connection->waiting_since = now;
    int64_t waited = now - connection->waiting_since;
    int64_t left = store_lock_wait_ms(store) * 1000 - waited;
    if (store->interrupted || left <= 0)
        return false;
    int64_t pause = g_random_int_range(50, waited < 100000 ? 500 : 5000);
    g_usleep((gulong)MIN(pause, left));
    return true;
}

static enum seq_outcome fail_file(const char *path, struct seq_error *error)
{
    return sql_fail(error, SEQ_REFUSED, "%s: %s", path, g_strerror(errno));
}

static enum seq_outcome take_turn(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    while (!connection->read_only && !files_lock(&connection->files, &connection->in_place)) {
        if (errno != EWOULDBLOCK)
            return fail_file(connection->files.paths[FILE_LOCK], error);
        if (!wait_for_lock(store, 0))
            return sql_fail(error, SEQ_LOCKED, "database is locked");
    }
    return SEQ_DONE;
}

/*
 * A log that was removed, or left behind by a move, holds the newest commits, and only the open
 * descriptors still lead from it to its database. Until they are saved the outcome is not SEQ_LOST,
 * so that the core keeps the connection and tries again.
 */
static enum seq_outcome save_log(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    TRY(take_turn(store, error));
    if (connection->read_only || !files_must_save_log(&connection->files))
        return SEQ_DONE;
    TRY(native_empty_log(&connection->native, error));
    files_log_saved(&connection->files);
    return SEQ_DONE;
}

static enum seq_outcome check_files(struct seq_store *store, struct seq_error *error)
{
    const struct connection *connection = store->own;
    const char *changed = files_changed(&connection->files);
    if (!changed)
        return SEQ_DONE;
    enum seq_outcome outcome = save_log(store, error) == SEQ_LOCKED ? SEQ_LOCKED : SEQ_LOST;
    return sql_fail(error, outcome, "%s has been removed or replaced", changed);
}

static bool starts_writing(const char *sql)
{
    return g_str_has_prefix(sql, "BEGIN IMMEDIATE") || g_str_has_prefix(sql, "INSERT") ||
           g_str_has_prefix(sql, "UPDATE") || g_str_has_prefix(sql, "DELETE");
}

/* Another program may checkpoint a backend's file at any time, but none opens a witness. */
static bool may_need_record(const struct seq_store *store)
{
    const struct connection *connection = store->own;
    return !store->access.defers_flush || connection->native.commits_since_checkpoint == 0 ||
           connection->files.written.size == 0;
}

static enum seq_outcome run_guarded(struct seq_store *store, cells_fn *each, void *context,
                                    struct seq_error *error)
{
    struct connection *connection = store->own;
    struct native *native = &connection->native;
    if (native->get_autocommit(native->db)) {
        bool writes = starts_writing(store->sql->str);
        if (writes)
            TRY(take_turn(store, error));
        if (!writes || !connection->in_place)
            TRY(check_files(store, error));
    }
    TRY(native_run(native, store, each, context, error));
    connection->memo.is_outdated |= native->has_run_trigger;
    /* Failing to note a checkpoint must not make the commit count as failed. */
    if (connection->files.locked && native->get_autocommit(native->db) && may_need_record(store))
        files_record(&connection->files);
    return SEQ_DONE;
}

/* The turn lasts as long as the transaction, which SQLite itself ends after some errors. */
static void end_turn(struct connection *connection)
{
    if (connection->native.get_autocommit(connection->native.db))
        files_unlock(&connection->files);
}

enum seq_outcome sqlite_execute(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error)
{
    struct connection *connection = store->own;
    if (!connection->attached)
        return native_run(&connection->native, store, each, context, error);
    connection->waiting_since = 0;
    enum seq_outcome outcome = run_guarded(store, each, context, error);
    end_turn(connection);
    return outcome;
}

/*
 * Writes the log's pages anew, into the database, where a failed flush may have left some of them
 * off the disk. It waits for no lock: whoever has one has the log open, and is told of the failure.
 */
static void rewrite_log(struct seq_store *store)
{
    struct connection *connection = store->own;
    struct seq_error ignored;
    connection->waiting_since = g_get_monotonic_time() - store_lock_wait_ms(store) * 1000;
    if (take_turn(store, &ignored) == SEQ_DONE &&
        native_empty_log(&connection->native, &ignored) == SEQ_DONE)
        files_record(&connection->files);
}

enum seq_outcome sqlite_flush(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    connection->waiting_since = 0;
    files_note_folder(&connection->files);
    enum seq_outcome outcome = check_files(store, error);
    if (outcome == SEQ_DONE && connection->native.flush_errno != 0)
        rewrite_log(store);
    end_turn(connection);
    TRY(outcome);
    if (native_flush(&connection->native))
        return SEQ_DONE;
    return sql_fail(error, SEQ_REFUSED, "cannot flush %s: %s", connection->files.paths[FILE_WAL],
                    g_strerror(errno));
}

void sqlite_interrupt(struct seq_store *store)
{
    const struct connection *connection = store->own;
    connection->native.interrupt(connection->native.db);
}

/* SQLite takes an empty file for a new database, and deletes the log that it finds beside it. */
static enum seq_outcome check_exists(const char *path, struct seq_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT ? sql_fail(error, SEQ_MISSING, "%s does not exist", path) : SEQ_DONE;
    return status.st_size == 0 ? sql_fail(error, SEQ_MISSING, "%s is empty", path) : SEQ_DONE;
}

/* This opens only the database's own file. The first statement opens the log. */
enum seq_outcome sqlite_connect(struct seq_store *store, struct seq_error *error)
{
    const char *path = seq_setting(store->settings, "path");
    if (!store->access.may_create)
        TRY(check_exists(path, error));
    else if (!files_create(path))
        return sql_fail(error, SEQ_LOST, "cannot create %s: %s", path, g_strerror(errno));
    struct connection *connection = store->own = g_new0(struct connection, 1);
    struct native *native = &connection->native;
    TRY(native_open(native, store, path, error));
    native->busy_handler(native->db, wait_for_lock, store);
    files_init(&connection->files, path, native->db_filename(native->db, "main"));
    connection->opened = true;
    connection->read_only = native->db_readonly(native->db, "main") == 1;
    const struct file_id *id = &connection->files.ids[FILE_DATABASE];
    g_snprintf(store->fingerprint, sizeof store->fingerprint, "%" PRIu64 ":%" PRIu64, id->born,
               id->inode);
    /* A store that defers its flushes is there to be written. */
    if (connection->read_only && store->access.defers_flush)
        return sql_fail(error, SEQ_REFUSED, "%s is read-only for this user", path);
    return SEQ_DONE;
}

static enum seq_outcome clear_way_for_log(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    struct files *files = &connection->files;
    const char *wal = files->paths[FILE_WAL];
    if (connection->read_only || files_judge_log(files) == LOG_RECORDED)
        return SEQ_DONE;
    TRY(take_turn(store, error));
    if (native_has_moved(&connection->native))
        return sql_fail(error, SEQ_LOST, "it has been removed or replaced");

    enum log_state state = files_judge_log(files);
    if (state == LOG_UNSAVED)
        return sql_fail(error, SEQ_LOCKED,
                        "its -wal or -shm file has been removed, and a running program has yet to "
                        "save the commits that it held");
    if (state != LOG_FOREIGN)
        return SEQ_DONE;
    sql_fail(&store->warning, SEQ_DONE, "%s has been replaced; the old file's log is now %s.stale",
             files->paths[FILE_DATABASE], wal);
    return files_set_log_aside(files) ? SEQ_DONE : fail_file(wal, error);
}

static enum seq_outcome open_log(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    /*
     * Only a new file takes this. Each random key sends a whole page to the log. A larger page
     * cache is slower, since SQLite goes through all of it after a commit that splits pages.
     */
    TRY(sql_do(store, "PRAGMA page_size = 1024", error));

    /* The switch to WAL does not wait for locks by itself. */
    enum seq_outcome outcome;
    do
        outcome = sql_do(store, "PRAGMA journal_mode = WAL", error);
    while (outcome == SEQ_LOCKED && wait_for_lock(store, 0));
    TRY(outcome);
    sql_add(store, "PRAGMA synchronous = $s", store->access.defers_flush ? "NORMAL" : "FULL");
    TRY(sql_run(store, NULL, NULL, error));
    /* A long reader makes the log grow. The twentieth is room for the headers of its pages. */
    g_string_printf(store->sql, "PRAGMA journal_size_limit = %" PRId64,
                    connection->native.log_bytes_max / 20 * 21);
    TRY(sql_run(store, NULL, NULL, error));
    TRY(sql_do(store, "PRAGMA case_sensitive_like = ON", error));
    sql_add(store, "PRAGMA page_size");
    TRY(sql_number(store, &connection->native.page_size, error));
    return sql_do(store, "PRAGMA schema_version", error); /* a first read creates the log */
}

static enum seq_outcome attach(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    struct files *files = &connection->files;
    TRY(clear_way_for_log(store, error));
    TRY(open_log(store, error));
    native_gather_writes(&connection->native);
    if (!files_adopt(files) && !connection->read_only) {
        TRY(take_turn(store, error));
        files_record(files); /* fails on a full disk, where reading must still work */
    }
    if (store->access.defers_flush) /* the last store may have ended after a failed flush */
        rewrite_log(store);
    connection->attached = true;
    return SEQ_DONE;
}

enum seq_outcome sqlite_prepare(struct seq_store *store, struct seq_error *error)
{
    struct connection *connection = store->own;
    enum seq_outcome outcome = attach(store, error);
    files_unlock(&connection->files);
    if (outcome == SEQ_DONE)
        return outcome;
    return sql_fail(error, outcome, "%s: %s", connection->files.paths[FILE_DATABASE],
                    error->message);
}

enum seq_outcome sqlite_begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    return sql_do(store, mode == SEQ_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", error);
}

/* The last connection to close checkpoints, and removes whatever log then has the name. */
void sqlite_release(struct seq_store *store)
{
    struct connection *connection = store->own;
    struct seq_error ignored;
    connection->waiting_since = 0;
    bool may_checkpoint = connection->attached && take_turn(store, &ignored) == SEQ_DONE &&
                          check_files(store, &ignored) == SEQ_DONE;
    native_close(&connection->native, may_checkpoint);
    if (may_checkpoint && connection->files.locked)
        files_tidy(&connection->files);
    if (connection->opened)
        files_clear(&connection->files);
    memo_clear(&connection->memo);
    g_free(connection);
}

struct memo *sqlite_memo(const struct seq_store *store)
{
    return &((struct connection *)store->own)->memo;
}
