/*
 * What one witness file says, without holding it all in memory. One thread at a time.
 *
 * The file has a header, the databases and intents, the marks *sorted* by prefix, and then a *tail*
 * to which lines are appended. Only the tail's marks are kept in memory, and the others are found
 * by binary search. Before the tail grows large, the two are merged into a new file.
 */
#ifndef SEQ_WITNESS_CONTENTS_H
#define SEQ_WITNESS_CONTENTS_H

#include "witness/lines.h"

#include <micro-seq/status.h>

#include <stdio.h>
#include <sys/types.h>

/* The line that a step of the binary search has read, or NULL; and where it ends. */
struct probe {
    char *line;
    off_t end;
};

struct contents {
    char *id;     /* NULL while no file has been read */
    FILE *stream; /* stays with that file, even once another has taken its name */
    ino_t inode;
    off_t sorted_start;
    off_t sorted_end;
    struct probe *probes; /* the first steps of all searches, which are the same: a binary heap */
    off_t end;            /* of the last whole line that has been read */
    GTree *tail;          /* the latest line of each prefix */
    GTree *intents;       /* the lines of those that no mark has followed */
    GPtrArray *databases; /* of struct witnessed, the one seen last at the end */
    struct arena arena;   /* owns the databases */
    char *line;           /* for getline() */
    size_t room;
};

void contents_init(struct contents *contents);
void contents_clear(struct contents *contents);

/* Reads the file at `path` in place of what was known. On failure nothing changes. */
SEQ_MUST_CHECK bool contents_load(struct contents *contents, const char *path,
                                  struct seq_error *error);

/* Takes in the lines that lie between `end` and `size`, or those in `text`, just written there. */
void contents_read_to(struct contents *contents, off_t size);
void contents_take(struct contents *contents, const char *text, size_t length);

/* NULL if no database has the number. */
struct witnessed *contents_database(const struct contents *contents, int64_t number);

bool contents_find(struct contents *contents, const char *prefix, struct mark *mark);

/* Passes on the line of each mark after this prefix, in order, for as long as `each` says true. */
void contents_each(struct contents *contents, const char *after,
                   bool (*each)(void *context, const char *line), void *context);
void contents_each_intent(const struct contents *contents,
                          bool (*each)(void *context, const char *line), void *context);

/* Whether it is time to merge the tail into the sorted marks. */
bool contents_needs_rewrite(const struct contents *contents);

/* Writes a whole file without a tail, and without the marks that `drops`, which may be NULL. */
void contents_write(struct contents *contents, FILE *out, mark_test_fn *drops, void *context);

#endif
