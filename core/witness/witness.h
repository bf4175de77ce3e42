/*
 * The witness: a record, outside every database, of how far this installation has counted. Any
 * number of processes may share its file. It only keeps records; engine/guards/recovery.c decides
 * what follows from them. Any thread, and calls may block on the disk.
 *
 * Every function accepts a NULL witness, which knows nothing and keeps nothing.
 */
#ifndef SEQ_WITNESS_WITNESS_H
#define SEQ_WITNESS_WITNESS_H

#include "witness/lines.h"

struct witness;

/* Reads the file if there is one, and creates nothing. A NULL path gives NULL. */
struct witness *witness_open(const char *path);
void witness_close(struct witness *witness);

/* Takes in what other processes have written since. */
void witness_follow(struct witness *witness);

/* Creates the file if need be, and warns where it cannot be written. */
void witness_prepare(struct witness *witness);

/* False while the file cannot be written. */
bool witness_is_up(struct witness *witness);

/* Its random id, or NULL if it has no file. The second is for people: host and path. */
const char *witness_id(struct witness *witness, struct arena *arena);
const char *witness_name(const struct witness *witness);

/*
 * Finds the database last seen with this number, address, backend name and identity, of which any
 * may be 0 or NULL to match all. Its text goes into `arena`.
 */
bool witness_find_database(struct witness *witness, const struct witnessed *wanted,
                           struct arena *arena, struct witnessed *found);

/* Records a database, and returns its number; or 0 if it is new and cannot be written. */
int64_t witness_note_database(struct witness *witness, const struct witnessed *database);

/* How many commits of this witness a database has. */
struct commit_counts {
    int64_t confirmed; /* at least these */
    int64_t intended;  /* if the commit of every intent has taken effect; 0 without one */
};

/* Of the database with that number. */
struct commit_counts witness_commits(struct witness *witness, int64_t database);

/* Returns false where the prefix has no mark. The mark's prefix is the caller's. */
bool witness_find_mark(struct witness *witness, const char *prefix, struct mark *mark);

/* Fills `marks` with up to `limit` of those whose prefixes come after this one, in that order. */
size_t witness_list_marks(struct witness *witness, const char *after, struct arena *arena,
                          struct mark *marks, size_t limit);

/* The intents that no mark has followed. They are few, and all go into `arena`. */
struct mark *witness_list_intents(struct witness *witness, struct arena *arena, size_t *count);

/*
 * Appends the marks and, unless `commits` is 0, the database's count of commits. They reach the
 * operating system before this returns, and the disk within a second.
 */
void witness_record(struct witness *witness, const struct mark *marks, size_t count,
                    int64_t database, int64_t commits);

/*
 * Drops the marks for which `drops` is true. Returns how many, or -1 if the file cannot be written.
 */
int64_t witness_forget(struct witness *witness, mark_test_fn *drops, void *context);

#endif
