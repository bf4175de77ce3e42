#include "sqlite/native.h"

#include <errno.h>

enum {
    STATEMENTS_MAX = 64 /* only the filters of a page come in more shapes */
};

static void find_functions(struct native *native, const struct seq_store *store)
{
#define FIND(name) \
    native->name = (__typeof__(native->name))store_native_function(store, "sqlite3_" #name);
    NATIVE_FUNCTIONS(FIND)
#undef FIND
}

/*
 * Large commits dirty the same pages again and again, and a rare checkpoint copies each once. Small
 * ones want a short log: a flush takes twice as long while the file still grows. That hardly counts
 * where few commits are flushed.
 */
static void limit_log(struct native *native, bool defers_flush)
{
    native->log_bytes_max = defers_flush ? 8000000 : 80000000;
    native->log_commits_max = defers_flush ? INT64_MAX : 500;
}

static int checkpoint_if_due(void *context, sqlite3 *db, const char *name, int log_pages)
{
    struct native *native = context;
    if (++native->commits_since_checkpoint >= native->log_commits_max ||
        log_pages * native->page_size >= native->log_bytes_max) {
        native->commits_since_checkpoint = 0;
        if (native->wal_checkpoint_v2(db, name, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL) ==
            SQLITE_IOERR)
            native->flush_errno = EIO;
    }
    return SQLITE_OK; /* the commit stands, whatever became of the checkpoint */
}

/* Reading a whole statement to hash it would cost more than comparing the few of one length. */
static guint hash_by_length(const void *sql)
{
    return (guint)strlen(sql);
}

enum seq_outcome native_open(struct native *native, const struct seq_store *store, const char *path,
                             struct seq_error *error)
{
    find_functions(native, store);
    native->statements = g_hash_table_new_full(hash_by_length, g_str_equal, g_free, NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (native->open_v2(path, &native->db, flags, NULL) != SQLITE_OK)
        return sql_fail(error, SEQ_LOST, "%s: %s", path, native->errmsg(native->db));
    limit_log(native, store->access.defers_flush);
    native->wal_hook(native->db, checkpoint_if_due, native);
    return SEQ_DONE;
}

static gboolean finalize(void *sql G_GNUC_UNUSED, void *statement, void *context)
{
    ((const struct native *)context)->finalize(statement);
    return TRUE;
}

void native_close(struct native *native, bool may_checkpoint)
{
    g_hash_table_foreach_remove(native->statements, finalize, native);
    g_hash_table_unref(native->statements);
    if (native->db)
        native->db_config(native->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, !may_checkpoint, NULL);
    native->close(native->db);
    gather_clear(&native->gather);
}

/* NULL unless it is open. */
static sqlite3_file *log_file(const struct native *native)
{
    sqlite3_file *log = NULL;
    native->file_control(native->db, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    return log && log->pMethods ? log : NULL;
}

void native_gather_writes(struct native *native)
{
    sqlite3_file *log = log_file(native);
    if (log)
        gather_attach(&native->gather, log);
}

bool native_has_moved(const struct native *native)
{
    int moved = 0;
    native->file_control(native->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

/* Leaves the statement for `sql` in `last_statement`. */
static int prepare(struct native *native, const char *sql)
{
    if (native->last_sql && strcmp(native->last_sql, sql) == 0)
        return SQLITE_OK;
    if (g_hash_table_lookup_extended(native->statements, sql, (void **)&native->last_sql,
                                     (void **)&native->last_statement))
        return SQLITE_OK;

    native->last_sql = NULL;
    if (g_hash_table_size(native->statements) == STATEMENTS_MAX)
        g_hash_table_foreach_remove(native->statements, finalize, native);
    int code = native->prepare_v2(native->db, sql, -1, &native->last_statement, NULL);
    if (code == SQLITE_OK)
        g_hash_table_insert(native->statements, g_strdup(sql), native->last_statement);
    return code;
}

static int bind_values(const struct native *native, sqlite3_stmt *statement, const GArray *values)
{
    int code = SQLITE_OK;
    for (int i = 0; code == SQLITE_OK && i < (int)values->len; i++) {
        const struct cell *value = &g_array_index(values, struct cell, i);
        code = value->text || value->null
                   ? native->bind_text(statement, i + 1, value->text, -1, NULL)
                   : native->bind_int64(statement, i + 1, value->number);
    }
    return code;
}

static void pass_row(const struct native *native, sqlite3_stmt *statement, cells_fn *each,
                     void *context)
{
    struct cell cells[MAX_CELLS];
    for (int i = MIN(native->column_count(statement), MAX_CELLS); i-- > 0;) {
        if (native->column_type(statement, i) == SQLITE_INTEGER) {
            cells[i] = (struct cell){.number = native->column_int64(statement, i)};
            continue;
        }
        cells[i] = text_cell((const char *)native->column_text(statement, i));
    }
    each(context, cells);
}

static enum seq_outcome fail(const struct native *native, int code, struct seq_error *error)
{
    const char *message = native->errmsg(native->db);
    switch (code) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return sql_fail(error, SEQ_LOCKED, "%s", message);
    case SQLITE_READONLY:
    case SQLITE_FULL:
        return sql_fail(error, SEQ_REFUSED, "%s", message);
    case SQLITE_INTERRUPT:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return sql_fail(error, SEQ_LOST, "%s", message);
    default:
        return sql_fail(error, SEQ_FAILED, "%s", message);
    }
}

enum seq_outcome native_empty_log(struct native *native, struct seq_error *error)
{
    int code =
        native->wal_checkpoint_v2(native->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    if (code == SQLITE_OK)
        native->flush_errno = 0;
    else if (code == SQLITE_IOERR && native->flush_errno == 0)
        native->flush_errno = EIO;
    return code == SQLITE_OK ? SEQ_DONE : fail(native, code, error);
}

bool native_flush(struct native *native)
{
    sqlite3_file *log = log_file(native);
    errno = 0;
    if (native->flush_errno == 0 &&
        (!log || log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK))
        native->flush_errno = errno != 0 ? errno : EIO;
    errno = native->flush_errno;
    return native->flush_errno == 0;
}

enum seq_outcome native_run(struct native *native, struct seq_store *store, cells_fn *each,
                            void *context, struct seq_error *error)
{
    int code = prepare(native, store->sql->str);
    sqlite3_stmt *statement = native->last_statement;
    if (code != SQLITE_OK || (code = bind_values(native, statement, store->values)) != SQLITE_OK)
        return fail(native, code, error);

    if (strcmp(store->sql->str, "COMMIT") == 0)
        gather_begin(&native->gather);
    unsigned changes_before = (unsigned)native->total_changes(native->db);
    while ((code = native->step(statement)) == SQLITE_ROW)
        if (each)
            pass_row(native, statement, each, context);
    gather_end(&native->gather);
    enum seq_outcome outcome = code == SQLITE_DONE ? SEQ_DONE : fail(native, code, error);
    store->affected = native->changes(native->db);
    native->has_run_trigger =
        (unsigned)native->total_changes(native->db) - changes_before > store->affected;
    native->reset(statement);
    return outcome;
}
