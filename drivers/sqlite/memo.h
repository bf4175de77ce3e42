/*
 * A store remembers the rows and metas that its write transactions have read or written, and those
 * that they found absent. A draw looks up about ten, and changes one. The memo is dropped whenever
 * SQLite drops its own page cache, which is when another connection has committed, so its answers
 * are always the database's. On the store's thread.
 */
#ifndef SEQ_SQLITE_MEMO_H
#define SEQ_SQLITE_MEMO_H

#include "dbi/store.h"

/* Starts zeroed. */
struct memo {
    GHashTable *items;
    size_t bytes;
    int64_t data_version; /* SQLite changes it when another connection commits */
    bool has_uncommitted; /* the store has written since its last commit */
    bool is_outdated;     /* someone's trigger has written in one of its transactions */
};

void memo_clear(struct memo *memo);

/* The driver's slots, which call the shared ones of the same names. */
#define DECLARE_MEMO_SLOT(name) __typeof__(store_##name) memo_##name;
MEMO_SLOTS(DECLARE_MEMO_SLOT)

#define FILL_MEMO_SLOT(name) .name = memo_##name,

#endif
