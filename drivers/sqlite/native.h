/*
 * SQLite's own functions, from the library that libdbi loaded. libdbi's driver has no prepared
 * statements, hangs or crashes on ordinary words in their text, and creates any file that it opens.
 */
#ifndef SEQ_SQLITE_NATIVE_H
#define SEQ_SQLITE_NATIVE_H

#include "dbi/store.h"

enum {
    LOG_BYTES_MAX = 80 * 1000 * 1000 /* of pages; a longer log is checkpointed */
};

/* Lives as long as its store, on the store's thread. Only `interrupt` is for other threads. */
struct native {
    int (*open_v2)(const char *path, void **db, int flags, const char *vfs);
    int (*close)(void *db);
    int (*db_config)(void *db, int option, ...);
    const char *(*db_filename)(void *db, const char *name);
    int (*db_readonly)(void *db, const char *name);
    int (*file_control)(void *db, const char *name, int operation, void *argument);
    int (*wal_checkpoint_v2)(void *db, const char *name, int mode, int *frames, int *copied);
    void *(*wal_hook)(void *db, int (*committed)(void *, void *, const char *, int), void *context);
    int (*get_autocommit)(void *db);
    int (*prepare_v2)(void *db, const char *sql, int length, void **statement, const char **rest);
    int (*bind_int64)(void *statement, int index, int64_t number);
    int (*bind_text)(void *statement, int index, const char *text, int length, GDestroyNotify free);
    int (*step)(void *statement);
    int (*column_count)(void *statement);
    int (*column_type)(void *statement, int index);
    int64_t (*column_int64)(void *statement, int index);
    const unsigned char *(*column_text)(void *statement, int index);
    int (*reset)(void *statement);
    int (*finalize)(void *statement);
    int (*changes)(void *db);
    const char *(*errmsg)(void *db);
    void (*interrupt)(void *db);
    int (*busy_handler)(void *db, int (*wait)(void *context, int tries), void *context);

    void *db;
    GHashTable *statements; /* prepared, by their text */
    const char *last_sql;   /* the newest of those, which a group repeats for each draw */
    void *last_statement;
    int commits_since_checkpoint;
    int64_t page_size; /* in bytes; the owner sets it */
};

/* Whatever the outcome, native_close() must follow. */
enum seq_outcome native_open(struct native *native, const struct seq_store *store, const char *path,
                             struct seq_error *error);
void native_close(struct native *native, bool may_checkpoint);

/* Whether the database's path no longer leads to the file that was opened. */
bool native_has_moved(const struct native *native);

/* Copies the whole log into the database, and cuts it to nothing. */
enum seq_outcome native_empty_log(const struct native *native, struct seq_error *error);

/* Runs the store's statement with its values. */
enum seq_outcome native_run(struct native *native, struct seq_store *store, cells_fn *each,
                            void *context, struct seq_error *error);

#endif
