/*
 * The loader fills a sheet. Its users first ask for all that they need and then search, so that a
 * whole group costs a few statements. One thread.
 */
#ifndef SEQ_ENGINE_LOADER_H
#define SEQ_ENGINE_LOADER_H

#include "engine/sheet.h"

struct engine;
struct job;

/* Jobs in a row that need the same things loaded. With one busy prefix, that is the whole group. */
struct bunch {
    struct job *first;
    int64_t demand; /* the numbers that they all draw */
    bool has_keys;
    struct bunch *next;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_IN_BUNCH(job, bunch)                                                            \
    for (struct job *job = (bunch)->first; job != ((bunch)->next ? (bunch)->next->first : NULL); \
         job = job->next)
/* NOLINTEND(bugprone-macro-parentheses) */

struct loader {
    struct engine *engine;
    struct connection *connection;
    struct sheet sheet;
    struct bunch *bunches; /* in the group's order */

    /* The next search. */
    GHashTable *asked; /* also the prefixes of earlier ones */
    GPtrArray *prefixes;
    GArray *ranges;
    GArray *ids;
    guint metas_read;

    GPtrArray *foreign; /* neighbours whose marks are to be read; see floors_find_foreign() */
};

/* With an empty sheet. Clearing accepts a zeroed loader, and leaves one. */
void loader_init(struct loader *loader, struct engine *engine, struct connection *connection);
void loader_clear(struct loader *loader);

/* Asks for the live rows from `low` to `high`, or for just `low` if that is NULL. */
void loader_ask(struct loader *loader, const char *low, const char *high);
void loader_ask_id(struct loader *loader, int64_t id);

/* Reads the rows and small records that have been asked for since the last search, if any. */
enum seq_outcome loader_search(struct loader *loader);

/* Reads every small record of a kind whose name starts with `scope`, and appends their states. */
enum seq_outcome loader_list_metas(struct loader *loader, const char *kind, const char *scope,
                                   GPtrArray *states);

/* Reads the receipts of these keys, an array of struct seq_key. */
enum seq_outcome loader_find_keys(struct loader *loader, const GArray *wanted);

/* Reads where the ledger of each of these rows ends, unless the sheet knows. */
enum seq_outcome loader_find_ledger_ends(struct loader *loader, const GPtrArray *rows);

enum {
    COVERING_MAX = 500000
};

/* Fills the sheet's `covering`, with at most COVERING_MAX entries. `kind` may be NULL. */
enum seq_outcome loader_find_covering(struct loader *loader, const char *prefix, int64_t first,
                                      int64_t last, const char *kind);

#endif
