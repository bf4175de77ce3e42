/*
 * The working copy of one attempt at a transaction. `load` fills it from the database, `decide`
 * changes it, and `store` writes the changes back. It owns all that it points to, except the
 * configuration and strings from the jobs, which outlive it. One thread.
 */
#ifndef SEQ_ENGINE_SHEET_H
#define SEQ_ENGINE_SHEET_H

#include "engine/job.h"

/* A row, or the place of one that does not exist yet. */
struct line {
    struct seq_row row;    /* as decided so far */
    struct seq_row stored; /* as read */
    bool is_stored;
    bool live;
    int64_t twin;          /* the id of another live row with this prefix, or 0 */
    struct line *family;   /* the first line whose prefix differs at most in trailing digits */
    struct line *relative; /* the next such line */

    /* Known only for the lines that jobs name. */
    bool named;
    bool ledger_read;
    int64_t demand;     /* how many numbers they ask for in all */
    int64_t floor;      /* numbers up to here were given out, whatever the counter says */
    int64_t lost_width; /* of the row that a restore took away, or 0 */
    int64_t ledger_top; /* as from the driver's entries_top */
    const char *rival;  /* another backend that has this prefix, or NULL */
    int64_t rival_sequence;

    /* What was decided. */
    bool used;    /* a job got as far as looking at the counter */
    bool changed; /* the version has been raised, or the row is new */
    bool edited;  /* in more than its counter */
    bool forget_keys;
    bool went_back;
    bool near_ceiling;
};

struct receipt {
    struct seq_key key;
    bool changed;
};

struct sheet {
    struct arena arena;
    const struct config *config;
    size_t backend;
    struct seq_traits traits;
    int64_t now; /* Unix time */

    GPtrArray *lines;
    GHashTable *by_spelling;
    GHashTable *by_id;
    GHashTable *families;
    GHashTable *receipts;
    GArray *covering; /* stored entries that hold the numbers in question */
    GArray *entries;  /* to append */
};

void sheet_init(struct sheet *sheet, const struct config *config, size_t backend,
                const struct seq_traits *traits);

/* Accepts a zeroed sheet, and leaves one. */
void sheet_clear(struct sheet *sheet);

/* A seq_row_fn and a seq_key_fn, whose context is the sheet. */
void sheet_add_row(void *sheet, const struct seq_row *row, const char *spelling);
void sheet_add_key(void *sheet, const struct seq_key *key);

/* The line for a prefix that was searched for. If no row matched, it is not live. */
struct line *sheet_line(struct sheet *sheet, const char *prefix);

/* NULL if no row, live or deleted, has the id. */
struct line *sheet_line_by_id(const struct sheet *sheet, int64_t id);

/* NULL if there is none. */
struct receipt *sheet_receipt(const struct sheet *sheet, const char *scope, const char *key);

/* Makes the line's row exist, or raises its version: once a transaction. */
void sheet_change(const struct sheet *sheet, struct line *line);

/* The job's rule, made as strict as that of the spelling which the row has. */
struct rule sheet_rule(const struct sheet *sheet, const struct job *job, const struct line *line);

/* Copies the row that the job names, by id or else by prefix, into its answer. */
void sheet_answer_with_row(struct sheet *sheet, struct job *job);

/* The highest number that the line is known to have given out. */
static inline int64_t line_reached(const struct line *line)
{
    return MAX(line->row.sequence, line->floor);
}

/* The width that this job's draw would print at. */
static inline int64_t line_width(const struct line *line, const struct job *job)
{
    if (line->live)
        return line->row.code_length;
    return line->lost_width ? line->lost_width : job->form.width;
}

#endif
