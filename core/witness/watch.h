/*
 * A *watch* is a witness's record of one database at one address. It has an id of its own on that
 * database's roster, and marks of its own, so a clone never alters what is known of its original.
 * It is two metas: one that seldom changes, and its *progress*, which each commit rewrites. On the
 * thread of the transaction.
 */
#ifndef SEQ_WITNESS_WATCH_H
#define SEQ_WITNESS_WATCH_H

#include "witness/lines.h"
#include "witness/roster.h"
#include "witness/store.h"

struct progress {
    const char *id; /* the watch's */

    /* Commits are numbered. A number is above all that the watch had seen, of any other too. */
    int64_t confirmed; /* the last that is known to have happened */
    int64_t prepared;  /* the last that was about to */
    int64_t dropped;   /* the last that is known not to have */
    const char *batch; /* the marks of `prepared` until it is one or the other; else NULL */

    enum usage {
        USED_NEVER = 0,
        USED_BEFORE_CONVERSION = 1, /* from a text file, and not since */
        USED_SINCE = 2,
    } usage; /* the numbers are stored */
    enum coverage coverage;
    const char *cursor; /* where the copying of the database goes on, or NULL if it is complete */
    const char *next_cursor; /* the same once `prepared` has happened */
    const char *bulk_change; /* the database's, when the copying began */
    const char *hold;        /* the last that the watch has seen, or NULL */
};

/* Where the copying of a database begins. */
#define CURSOR_START ""

struct watch {
    int64_t number;
    const char *identity; /* the database's */
    const char *address;
    const char *backend;
    const char *share; /* its territory_table(), as text; or NULL */
    int64_t reshares;  /* how often that has changed */
    struct lines lines;
    /*
     * As of its last comparison with the other watches, or NULL: their `digest`, and as JSON each
     * partner's last commit by its watch's number.
     */
    const char *compared;
    const char *heard;
    const char *fingerprint; /* the witness's own, when the watch began */
    const char *roster;      /* see roster_remember() */
    struct progress progress;
};

/* Asks for a watch's progress, and reads it after the next search. Without any, its id is NULL. */
void progress_ask(struct txn *kept, int64_t number);
struct progress progress_of(struct txn *kept, int64_t number, struct arena *arena);
void progress_save(struct txn *kept, int64_t number, const struct progress *progress);

static inline int64_t progress_last_commit(const struct progress *progress)
{
    return MAX(progress->prepared, progress->confirmed);
}

/* How many of a watch's commits the database has. Its roster must have been read. */
int64_t watch_count(const struct txn *txn, const struct watch *watch);

static inline bool watch_is_later(const struct watch *watch, const struct watch *other)
{
    return !other || watch->progress.confirmed > other->progress.confirmed;
}

/* The number for a watch that is added to these. */
int64_t watches_next_number(const GPtrArray *watches);

/* Reads every watch into a new array that `txn` owns. A closed or NULL witness has none. */
enum seq_outcome watches_read(struct txn *txn, struct witness *witness, GPtrArray **watches);

/*
 * Stores a watch, and if it `is_new` its progress too. It is SEQ_CONFLICT if a new one's number has
 * been taken meanwhile.
 */
enum seq_outcome watch_save(struct txn *kept, const struct watch *watch, bool is_new);

#endif
