/*
 * The sheet: the working copy of one attempt at a transaction. Loading fills it from the database,
 * deciding changes it, and saving writes the changes back. It owns all that it points to, except
 * the configuration and strings from the jobs, which outlive it. One thread.
 */
#ifndef SEQ_ENGINE_SHEET_H
#define SEQ_ENGINE_SHEET_H

#include "engine/connection.h"
#include "engine/job.h"
#include "witness/lines.h"

/* What is known of a prefix from outside its row. Loaded only for the rows that jobs name. */
struct row_history {
    bool loaded;
    int64_t floor;       /* numbers up to here were given out, whatever the counter says */
    int64_t floor_width; /* the width that they had, or 0 if that is not known */
    bool below_mark;     /* the floor is this database's own mark */
    struct mark mark; /* from whichever database; zeroed if there is none, or an edit outdates it */
    int64_t database; /* the number that marks from this one carry, or 0 without a witness */
    int64_t edits;    /* how often it is known to have been taken back; see floors_adopt() */
    bool ledger_loaded;
    struct seq_ledger_end ledger;

    /* The same prefix may have got further in another backend, or in a database of the past. */
    const char *misrouted_in; /* that backend, or NULL */
    int64_t misrouted_at;
    const char *foreign_in; /* that database, for people; or NULL */
    struct mark foreign;
};

/* What the jobs have done to a row. */
struct row_outcome {
    bool used;       /* a job got as far as looking at the counter */
    bool changed;    /* the version has been raised, or the row is new */
    bool edited;     /* a column other than the counter may have changed too */
    bool taken_back; /* the prefix was lowered, renamed or deleted on purpose */
    bool given_back; /* the cache returned numbers */
    bool vouched;    /* the witness is to mark it even though it has not changed */
    bool forget_keys;
    bool went_back;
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
    struct row_history history;
    struct row_outcome outcome;
};

/* A small record, or the place of one: then its version is 0 and its value NULL. */
struct meta_state {
    struct seq_meta meta;
    bool changed;
    void *parsed; /* for whoever knows this kind */
};

struct receipt {
    struct seq_key key;
    bool changed;
};

/* The numbers of one row that a confirm, a void or a rewind is about. */
struct subject {
    struct row_state *row;
    int64_t first;
    int64_t last;
    struct code_form first_form;
    struct code_form last_form;
};

/* The draws of a bunch all look up the same things, so each leaves them here for the next. */
struct at_hand {
    const char *prefix; /* of the job that is being decided; compared by its address */
    struct row_state *row;
    bool as_spelt;         /* the row's own prefix is exactly that */
    struct search *search; /* for neighbours */
};

struct sheet {
    struct arena arena;
    const struct config *config;
    size_t backend;
    struct seq_traits traits;
    int64_t now; /* Unix time */
    struct timestamp now_text;
    bool dirty;         /* there is something to save */
    bool excludes_1_0;  /* the tables are to refuse release 1.0 from this commit on */
    bool has_refusals;  /* of a job */
    const char *damage; /* names the first meta that could not be read; nothing may then be saved */
    struct at_hand at_hand;

    GPtrArray *rows;
    GHashTable *rows_by_spelling;
    GHashTable *rows_by_id;
    GPtrArray *metas;
    GHashTable *metas_by_name;
    GHashTable *receipts;
    struct database_state *database; /* see database_state() */
    GHashTable *searches;            /* for neighbours, by prefix; see guards/neighbours.h */
    GTree *rows_in_order;            /* see sheet_rows_in_order() */
    guint rows_ordered;

    struct subject subject;
    GPtrArray *covering; /* the stored entries that hold the numbers in question, oldest first */
    GHashTable *settled; /* the stored draws whose `open` has changed, by id */
    GPtrArray *entries;  /* to append */
};

void sheet_init(struct sheet *sheet, const struct config *config, size_t backend,
                const struct seq_traits *traits);

/* Accepts a zeroed sheet, and leaves one. */
void sheet_clear(struct sheet *sheet);

/*
 * The driver's callbacks, whose context is the sheet. What the sheet has already is left as it is.
 */
void sheet_add_row(void *sheet, const struct seq_row *row, const char *spelling);
void sheet_add_meta(void *sheet, const struct seq_meta *meta);
void sheet_add_key(void *sheet, const struct seq_key *key);

/* The state of a prefix that was searched for. If no row matched, it is not live. */
struct row_state *sheet_row(struct sheet *sheet, const char *prefix);

/* These return NULL if the sheet has none. The id may be that of a deleted row. */
struct row_state *sheet_find_row(const struct sheet *sheet, const char *prefix);
struct row_state *sheet_row_by_id(const struct sheet *sheet, int64_t id);
struct receipt *sheet_receipt(const struct sheet *sheet, const char *scope, const char *key);

/* The rows by their prefixes, for finding those of a range. */
GTree *sheet_rows_in_order(struct sheet *sheet);

/* Naming a small record for the first time also asks for it: it is read by the next search. */
struct meta_state *sheet_meta(struct sheet *sheet, const char *kind, const char *name);

/* Makes the row exist, or raises its version: once a transaction. */
void sheet_change(struct sheet *sheet, struct row_state *row);

/* Sets a small record, or removes it with NULL. On schema 1 it lasts only as long as the sheet. */
void sheet_put_meta(struct sheet *sheet, struct meta_state *state, const char *value);

void sheet_note_damage(struct sheet *sheet, const struct meta_state *state);

/* Files a receipt, in place of any with the same scope and key. */
void sheet_put_key(struct sheet *sheet, const struct seq_key *key);

void sheet_append_entry(struct sheet *sheet, const struct seq_ledger_entry *entry);

static inline const char *sheet_backend_name(const struct sheet *sheet)
{
    return sheet->config->backends[sheet->backend].name;
}

/* The highest number that the row is known to have given out. */
static inline int64_t row_reached(const struct row_state *row)
{
    return MAX(row->row.sequence, row->history.floor);
}

static inline bool row_has_entries(const struct row_state *row)
{
    return row->history.ledger.top >= 0;
}

#endif
