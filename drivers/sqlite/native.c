#include "sqlite/native.h"

/* SQLite's primary result codes. */
enum {
    OK = 0,
    BUSY = 5,
    LOCKED = 6,
    READONLY = 8,
    INTERRUPT = 9,
    IOERR = 10,
    FULL = 13,
    CANTOPEN = 14,
    ROW = 100,
    DONE = 101,
};

/* Its other constants. */
enum {
    TYPE_INTEGER = 1,
    OPEN_READWRITE = 0x2,
    OPEN_NOMUTEX = 0x8000,
    DBCONFIG_NO_CKPT_ON_CLOSE = 1006,
    FCNTL_HAS_MOVED = 20,
    CHECKPOINT_PASSIVE = 0,
    CHECKPOINT_TRUNCATE = 3,
};

enum {
    STATEMENTS_MAX = 64, /* only the filters of a page come in more shapes */
    LOG_COMMITS_MAX = 500,
};

static void find_functions(struct native *native, const struct seq_store *store)
{
#define FIND(name) \
    native->name = (__typeof__(native->name))store_native_function(store, "sqlite3_" #name)
    FIND(open_v2);
    FIND(close);
    FIND(db_config);
    FIND(db_filename);
    FIND(db_readonly);
    FIND(file_control);
    FIND(wal_checkpoint_v2);
    FIND(wal_hook);
    FIND(get_autocommit);
    FIND(prepare_v2);
    FIND(bind_int64);
    FIND(bind_text);
    FIND(step);
    FIND(column_count);
    FIND(column_type);
    FIND(column_int64);
    FIND(column_text);
    FIND(reset);
    FIND(finalize);
    FIND(changes);
    FIND(errmsg);
    FIND(interrupt);
    FIND(busy_handler);
#undef FIND
}

/*
 * Large commits dirty the same pages again and again, and a rare checkpoint copies each once. Small
 * ones want a short log: a flush takes twice as long while the file still grows.
 */
static int checkpoint_if_due(void *context, void *db, const char *name, int log_pages)
{
    struct native *native = context;
    if (++native->commits_since_checkpoint >= LOG_COMMITS_MAX ||
        log_pages * native->page_size >= LOG_BYTES_MAX) {
        native->commits_since_checkpoint = 0;
        native->wal_checkpoint_v2(db, name, CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return OK; /* the commit stands, whatever became of the checkpoint */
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
    int flags = OPEN_READWRITE | OPEN_NOMUTEX;
    if (native->open_v2(path, &native->db, flags, NULL) != OK)
        return sql_fail(error, SEQ_LOST, "%s: %s", path, native->errmsg(native->db));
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
        native->db_config(native->db, DBCONFIG_NO_CKPT_ON_CLOSE, !may_checkpoint, NULL);
    native->close(native->db);
}

bool native_has_moved(const struct native *native)
{
    int moved = 0;
    native->file_control(native->db, "main", FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

/* Leaves the statement for `sql` in `last_statement`. */
static int prepare(struct native *native, const char *sql)
{
    if (native->last_sql && strcmp(native->last_sql, sql) == 0)
        return OK;
    if (g_hash_table_lookup_extended(native->statements, sql, (void **)&native->last_sql,
                                     &native->last_statement))
        return OK;

    native->last_sql = NULL;
    if (g_hash_table_size(native->statements) == STATEMENTS_MAX)
        g_hash_table_foreach_remove(native->statements, finalize, native);
    int code = native->prepare_v2(native->db, sql, -1, &native->last_statement, NULL);
    if (code == OK)
        g_hash_table_insert(native->statements, g_strdup(sql), native->last_statement);
    return code;
}

static int bind_values(const struct native *native, void *statement, const GArray *values)
{
    int code = OK;
    for (int i = 0; code == OK && i < (int)values->len; i++) {
        const struct cell *value = &g_array_index(values, struct cell, i);
        code = value->text || value->null
                   ? native->bind_text(statement, i + 1, value->text, -1, NULL)
                   : native->bind_int64(statement, i + 1, value->number);
    }
    return code;
}

static void pass_row(const struct native *native, void *statement, cells_fn *each, void *context)
{
    struct cell cells[MAX_CELLS];
    for (int i = MIN(native->column_count(statement), MAX_CELLS); i-- > 0;) {
        if (native->column_type(statement, i) == TYPE_INTEGER) {
            cells[i] = (struct cell){.number = native->column_int64(statement, i)};
            continue;
        }
        const char *text = (const char *)native->column_text(statement, i);
        cells[i] = (struct cell){.null = !text, .text = text};
    }
    each(context, cells);
}

static enum seq_outcome fail(const struct native *native, int code, struct seq_error *error)
{
    const char *message = native->errmsg(native->db);
    switch (code) {
    case BUSY:
    case LOCKED:
        return sql_fail(error, SEQ_LOCKED, "%s", message);
    case READONLY:
    case FULL:
        return sql_fail(error, SEQ_REFUSED, "%s", message);
    case INTERRUPT:
    case IOERR:
    case CANTOPEN:
        return sql_fail(error, SEQ_LOST, "%s", message);
    default:
        return sql_fail(error, SEQ_FAILED, "%s", message);
    }
}

enum seq_outcome native_empty_log(const struct native *native, struct seq_error *error)
{
    int code = native->wal_checkpoint_v2(native->db, "main", CHECKPOINT_TRUNCATE, NULL, NULL);
    return code == OK ? SEQ_DONE : fail(native, code, error);
}

enum seq_outcome native_run(struct native *native, struct seq_store *store, cells_fn *each,
                            void *context, struct seq_error *error)
{
    int code = prepare(native, store->sql->str);
    void *statement = native->last_statement;
    if (code != OK || (code = bind_values(native, statement, store->values)) != OK)
        return fail(native, code, error);

    while ((code = native->step(statement)) == ROW)
        if (each)
            pass_row(native, statement, each, context);
    enum seq_outcome outcome = code == DONE ? SEQ_DONE : fail(native, code, error);
    store->affected = native->changes(native->db);
    native->reset(statement);
    return outcome;
}
