/*
 * The lines of a witness's file, whose fields are separated by tabs. Pure.
 *
 *     m PREFIX DATABASE COMMITS COUNTER WIDTH EDITS [WIDTHS REACHED]    a mark
 *     i and the same fields                                             an intent
 *     c DATABASE COMMITS                                                a count of commits
 *     d JSON                                                            a database
 */
#ifndef SEQ_WITNESS_LINES_H
#define SEQ_WITNESS_LINES_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* The widths that a row had before its present one. None printed a number above `reached`. */
struct past_widths {
    int64_t bits; /* one for each width below PAST_WIDTH_BITS */
    int64_t reached;
};

enum {
    PAST_WIDTH_BITS = 63
};

/*
 * A row as this installation last committed it. A prefix has one mark, wherever it is routed.
 *
 * An *intent* is a mark that is written before its commit, and dropped when the true mark follows.
 * One that remains may or may not have taken effect, so it counts only after a known restore.
 */
struct mark {
    const char *prefix;
    int64_t database; /* the number that this witness gives it */
    int64_t commits;  /* the database's count at the time, which puts late lines in order */
    int64_t sequence;
    int64_t width;
    int64_t edits; /* how often the prefix had been taken back on purpose by then */
    struct past_widths past;
    bool is_intent;
};

typedef bool mark_test_fn(void *context, const struct mark *mark);

/* A database that the witness has been used with. */
struct witnessed {
    int64_t number;
    const char *identity;
    const char *address;
    const char *backend;
    int64_t commits;
    int64_t intended;   /* the count that the latest intent would give it; not in its line */
    int64_t recoveries; /* how many the database had been through when it was last seen */
    const char *others; /* the other witnesses that it listed: a JSON object of names by id */
};

/* Each appends one whole line. */
void line_append_mark(GString *text, const struct mark *mark);
void line_append_commits(GString *text, int64_t database, int64_t commits);
void line_append_database(GString *text, const struct witnessed *database);

/* These return false for a line of another kind, or a damaged one. The first leaves the prefix. */
bool line_read_mark(const char *line, struct mark *mark);
bool line_read_commits(const char *line, int64_t *database, int64_t *commits);
bool line_read_database(const char *line, struct arena *arena, struct witnessed *database);

/* A mark's prefix, and the start of a line that compares as that prefix's mark does. */
const char *line_prefix(struct arena *arena, const char *line);
char *line_key(const char *prefix); /* free with g_free() */

/* Orders the lines of marks and intents by their prefixes alone. */
int line_compare(const char *one, const char *other);

#endif
