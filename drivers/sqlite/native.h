/*
 * SQLite's own functions, from the library that libdbi loaded. libdbi's driver has no prepared
 * statements, hangs or crashes on ordinary words in their text, and creates any file that it opens.
 */
#ifndef SEQ_SQLITE_NATIVE_H
#define SEQ_SQLITE_NATIVE_H

#include "dbi/store.h"
#include "sqlite/gather.h"

#include <sqlite3.h>

/* clang-format off */
#define NATIVE_FUNCTIONS(X)                                                                  \
    X(open_v2) X(close) X(db_config) X(db_filename) X(db_readonly) X(file_control)           \
    X(wal_checkpoint_v2) X(wal_hook) X(get_autocommit) X(prepare_v2) X(bind_int64)           \
    X(bind_text) X(step) X(column_count) X(column_type) X(column_int64) X(column_text)       \
    X(reset) X(finalize) X(changes) X(total_changes) X(errmsg) X(interrupt) X(busy_handler)
/* clang-format on */

#define DECLARE_NATIVE(name) __typeof__(sqlite3_##name) *(name);

/* Lives as long as its store, on the store's thread. Only `interrupt` is for other threads. */
struct native {
    NATIVE_FUNCTIONS(DECLARE_NATIVE)

    sqlite3 *db;
    GHashTable *statements; /* prepared, by their text */
    const char *last_sql;   /* the newest of those, which a group repeats for each draw */
    sqlite3_stmt *last_statement;
    struct gather gather;
    bool has_run_trigger; /* that changed something, in the last statement */
    int64_t page_size;    /* in bytes; the owner sets it */

    /* A checkpoint is due when the log has this many bytes of pages, or this many commits. */
    int64_t log_bytes_max;
    int64_t log_commits_max;
    int64_t commits_since_checkpoint;
    int flush_errno; /* of a flush that failed, also within a checkpoint; or 0 */
};

/* Whatever the outcome, native_close() must follow. */
enum seq_outcome native_open(struct native *native, const struct seq_store *store, const char *path,
                             struct seq_error *error);
void native_close(struct native *native, bool may_checkpoint);

/* Follows the statement that has opened the log. */
void native_gather_writes(struct native *native);

/* Whether the database's path no longer leads to the file that was opened. */
bool native_has_moved(const struct native *native);

/* Copies the whole log into the database, flushes that, and cuts the log to nothing. */
enum seq_outcome native_empty_log(struct native *native, struct seq_error *error);

/*
 * Puts the log on the disk, or sets errno. The system reports a lost write only once, and does not
 * repeat it, so after a failure this keeps failing until native_empty_log() has succeeded.
 */
bool native_flush(struct native *native);

/* Runs the store's statement with its values. */
enum seq_outcome native_run(struct native *native, struct seq_store *store, cells_fn *each,
                            void *context, struct seq_error *error);

#endif
