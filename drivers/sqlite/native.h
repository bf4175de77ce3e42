/*
 * Running statements on the connection that libdbi opened, through SQLite's own functions: libdbi's
 * driver has no prepared statements, and hangs or crashes on ordinary words in their text.
 */
#ifndef SEQ_SQLITE_NATIVE_H
#define SEQ_SQLITE_NATIVE_H

#include "dbi/dialect.h"

/* Lives as long as its store, on the store's thread. Only `interrupt` is for other threads. */
struct native {
    int (*prepare_v2)(void *db, const char *sql, int length, void **statement, const char **rest);
    int (*bind_int64)(void *statement, int index, int64_t number);
    int (*bind_text)(void *statement, int index, const char *text, int length, GDestroyNotify free);
    int (*step)(void *statement);
    int (*column_count)(void *statement);
    const unsigned char *(*column_text)(void *statement, int index);
    int (*reset)(void *statement);
    int (*finalize)(void *statement);
    int (*changes)(void *db);
    const char *(*errmsg)(void *db);
    void (*interrupt)(void *db);
    int (*busy_handler)(void *db, int (*wait)(void *context, int tries), void *context);

    GHashTable *statements; /* prepared, by their text */
};

void native_init(struct native *native, const struct seq_store *store);

/* Must come before the connection is closed. */
void native_clear(struct native *native);

/* Runs the store's statement with its values. */
enum seq_outcome native_run(struct native *native, struct seq_store *store, cells_fn *each,
                            void *context, struct seq_error *error);

#endif
