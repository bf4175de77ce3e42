/*
 * The working copy of one attempt at a transaction. Loading fills it from the database, deciding
 * changes it, and saving writes the changes back. It owns all that it points to, except the
 * configuration and strings from the jobs, which outlive it. One thread.
 *
 * Using a row, a meta or a ledger's end that was not loaded is a *fault*, and so is a meta that
 * cannot be read. Nothing is saved after a fault, so a forgotten read cannot turn a guard off.
 */
#ifndef SEQ_TXN_TXN_H
#define SEQ_TXN_TXN_H

#include "txn/database.h"
#include "txn/job.h"

/* What the jobs have done to a row. */
struct row_outcome {
    bool used;    /* a job got as far as looking at the counter */
    bool changed; /* the version has been raised, or the row is new */
    bool edited;  /* a column other than the counter may have changed too */
    bool exposed; /* an answer reveals numbers that it gave before, so the witness must have them */
    bool forget_keys;
    bool near_ceiling;
};

/* A row, or the place of one that does not exist yet. */
struct row_state {
    struct seq_row row;    /* as decided so far */
    struct seq_row stored; /* as read */
    bool is_stored;
    bool live;
    int64_t twin;            /* the id of another live row with this prefix, or 0 */
    int64_t demand;          /* how many numbers the group's jobs ask of it */
    struct details *details; /* see row_details() */
    bool ledger_loaded;
    struct seq_ledger_end ledger;
    struct row_outcome outcome;
};

/* A meta, or the place of one: then its version is 0 and its value NULL. */
struct meta_state {
    struct seq_meta meta;
    bool loaded;
    bool changed;
    bool exposed; /* the witness is to have it even though it has not changed */
    void *parsed; /* for whoever knows this kind */
};

struct receipt {
    struct seq_key key;
    bool changed;
};

struct txn {
    struct arena arena;
    struct database *database;
    struct connection *connection;
    const struct config *config;
    size_t backend;
    struct seq_traits traits;
    int64_t now;               /* Unix time */
    struct timestamp now_text; /* see txn_now_text() */
    bool is_routed;            /* the database may have a territory and fences */
    bool dirty;                /* there is something to commit */
    bool discarded;            /* it is to be rolled back whatever has changed */
    const char *fault;         /* the first, for a message; or NULL */

    GPtrArray *rows;
    GHashTable *rows_by_spelling;
    GHashTable *rows_by_id;
    GTree *rows_in_order; /* see txn_rows_in_order() */
    guint rows_ordered;
    GPtrArray *metas;
    GHashTable *metas_by_name;
    struct meta_state *last_metas[16]; /* that txn_meta() gave, by their kinds' first letters */
    GHashTable *receipts;
    GHashTable *settled; /* the stored draws whose `open` has changed, by id */
    GPtrArray *entries;  /* to append */

    /* All that has been asked for, and how much of each has been searched for; see txn/load.h. */
    GPtrArray *prefixes;
    GHashTable *prefix_places; /* from each to its index, plus one */
    GArray *ranges;
    GArray *ids;
    GArray *keys; /* these two are emptied by each search, and may be NULL */
    GPtrArray *ledger_ends;
    struct {
        guint prefixes;
        guint ranges;
        guint ids;
        guint metas;
    } searched;

    struct parse_cache *parsed; /* the connection's, once txn_parse() has needed it */
    struct scratch *scratch;
    struct scratch *owned_scratch; /* the few of those that can be looked up */
};

void txn_init(struct txn *txn, struct database *database, struct connection *connection);

/* Accepts a zeroed working copy, and leaves one. */
void txn_clear(struct txn *txn);

/* Declares a working copy that is cleared when it goes out of scope. */
#define AUTO_TXN __attribute__((cleanup(txn_clear))) struct txn

/*
 * A feature's own state, which lasts as long as the working copy. `owner` is the address of one of
 * its statics. The first returns NULL until the second has been called. `release` may be NULL.
 */
void *txn_scratch(const struct txn *txn, const void *owner);
void *txn_keep(struct txn *txn, const void *owner, void *state, GDestroyNotify release);

/* An empty array that the working copy owns. */
static inline GPtrArray *txn_new_array(struct txn *txn)
{
    return txn_keep(txn, NULL, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

/* `now` as RFC 3339 has it. */
const char *txn_now_text(struct txn *txn);

void txn_fault(struct txn *txn, const char *format, ...) G_GNUC_PRINTF(2, 3);
void txn_fault_damaged(struct txn *txn, const struct meta_state *state);

/*
 * The driver's callbacks, whose context is the working copy. What that has already stays as it is.
 */
void txn_add_row(void *txn, const struct seq_row *row, const char *spelling);
void txn_add_meta(void *txn, const struct seq_meta *meta);
void txn_add_key(void *txn, const struct seq_key *key);

/* The state of a prefix that was searched for. If no row matched, it is not live. */
struct row_state *txn_row(struct txn *txn, const char *prefix);

/* These return NULL if the working copy has none. The id may be that of a deleted row. */
struct row_state *txn_find_row(const struct txn *txn, const char *prefix);
struct row_state *txn_row_by_id(const struct txn *txn, int64_t id);
struct receipt *txn_receipt(const struct txn *txn, const char *scope, const char *key);

/* The rows by their prefixes, for finding those of a range. */
GTree *txn_rows_in_order(struct txn *txn);

/* The first has the next search read a meta. The second is for a meta that has been read. */
struct meta_state *txn_ask_meta(struct txn *txn, const char *kind, const char *name);
struct meta_state *txn_meta(struct txn *txn, const char *kind, const char *name);

/* Has the prefix that a row has been renamed to find that row. */
void txn_respell(struct txn *txn, struct row_state *row);

/* Makes the row exist, or raises its version: once a transaction. */
void txn_change(struct txn *txn, struct row_state *row);

/* Sets a meta, or removes it with NULL. The value must last as long as the working copy. */
void txn_put_meta(struct txn *txn, struct meta_state *state, const char *value);

/*
 * A meta that the witness keeps is never removed, but emptied, so that its version goes on rising
 * and tells which of two copies is the newer. This is its value, or NULL if it is absent or empty.
 */
static inline const char *meta_value(const struct meta_state *state)
{
    return state->meta.value && *state->meta.value ? state->meta.value : NULL;
}

/*
 * What `parse` makes of a meta's value, or of "" if it has none. Other transactions share the
 * result, so nothing in it may be changed. It lasts as long as the working copy.
 */
const void *txn_parse(struct txn *txn, const struct meta_state *state, parse_fn *parse);

/* Files a receipt, in place of any with the same scope and key. */
void txn_put_key(struct txn *txn, const struct seq_key *key);

void txn_append_entry(struct txn *txn, const struct seq_entry *entry);

static inline const char *txn_backend_name(const struct txn *txn)
{
    return database_backend(txn->database)->name;
}

/* The highest number that the row has given out. Its ledger may know of more than its counter. */
static inline int64_t row_reached(const struct row_state *row)
{
    return row->ledger.top > 0 ? MAX(row->row.sequence, row->ledger.top) : row->row.sequence;
}

static inline bool row_has_entries(const struct row_state *row)
{
    return row->ledger.top >= 0;
}

#endif
