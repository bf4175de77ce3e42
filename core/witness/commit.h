/*
 * How a commit passes through the witness. The database's lock orders the writers:
 *
 *     BEGIN; load; decide
 *     prepare    settle the last batch; stop if the database is behind; store this batch as pending
 *     save; COMMIT
 *     confirm    turn the batch into marks; only then may a reply leave
 *
 * A batch that a crash leaves pending is settled by the next commit, so it causes no gap.
 *
 * A *rival*, such as the old database beside a new one, does not share that lock. So a commit is
 * prepared only if the database has each rival's last commit, or has been compared with it. Of a
 * partner's commits, only those to the same prefixes count. On the thread of the transaction.
 */
#ifndef SEQ_WITNESS_COMMIT_H
#define SEQ_WITNESS_COMMIT_H

#include "witness/assess.h"

/* The watch through which an engine commits. */
struct post {
    struct witness *witness;
    int64_t number; /* 0 until there is one */
    char *id;
    char *cursor; /* as in its progress, when that was last read */

    /* Of the other watches, when the database was last assessed. */
    GArray *rivals;
    GArray *partners;
    GPtrArray *identities;
    int64_t last_commit; /* of any */
    int64_t next_watch;  /* the number that a new one would get */

    struct txn kept; /* the witness's working copy, from preparing to confirming */
};

/* Takes the database's own watch. `watches` are all that it has just been assessed against. */
void post_take(struct post *post, const struct assessment *found, const GPtrArray *watches);
void post_clear(struct post *post);

/* Whether the witness had a watch of that database, and so has compared this one with it. */
bool post_has_watched(const struct post *post, const char *identity);

/* One commit on its way. Starts zeroed. */
struct commit {
    bool repairs; /* it makes up for what the database lacks, so nothing is checked */
    bool copies;  /* it exposes what lies between the post's cursor and the next */
    const char *next_cursor;

    int64_t number;
    enum {
        FOUND_NOTHING,
        FOUND_OTHER_COUNT, /* the database lacks a commit, or the watches have changed */
        FOUND_LOW_COUNTER,
        FOUND_PARTNER_AHEAD,
    } finding;
};

/* Asks for the database's count of the post's commits. */
void commit_ask(const struct post *post, struct txn *txn);

/*
 * Checks all that `txn` has read against the witness. If that finds nothing and `txn` is dirty, it
 * stores the pending batch and raises the count in `txn`.
 */
enum seq_outcome commit_prepare(struct post *post, struct txn *txn, struct commit *commit);

/* For after COMMIT. Any failure is SEQ_UNKNOWN, since the numbers must then go to nobody. */
enum seq_outcome commit_confirm(struct post *post, struct txn *txn, const struct commit *commit);

/* Exposes the next stretch of the database, for a commit that `copies`. */
enum seq_outcome commit_copy_stretch(const struct post *post, struct txn *txn,
                                     struct commit *commit);

#endif
