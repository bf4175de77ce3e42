/*
 * A prefix's details: what is known of it beyond the columns of mdm_sequence, which is
 * never altered. They are a meta, which most prefixes do not have. Pure.
 */
#ifndef SEQ_TXN_DETAILS_H
#define SEQ_TXN_DETAILS_H

#include "base/texts.h"
#include "txn/txn.h"

#define META_DETAILS "details"

struct limits {
    int64_t max;             /* or ABSENT */
    const char *valid_until; /* or NULL */
    bool closed;
    int64_t opened_at; /* when `closed` was last removed on purpose, or 0 */
    int64_t set_at;    /* Unix time in microseconds, or 0: an import keeps the newer limits */
};

/* The row printed the numbers up to `reached` at this width, before it got another. */
struct former_width {
    int64_t width;
    int64_t reached;
};

/*
 * How often a prefix was lowered or given up on purpose. A counter may stand below a witness's mark
 * only if such an edit was made after the mark.
 */
struct edit_counts {
    int64_t made;    /* the number of the last edit that this database has */
    int64_t known;   /* the same, or that of a later one which a restore has lost */
    int64_t as_read; /* `made`, before this transaction */
};

struct details {
    struct edit_counts edits; /* they outlast the row */
    int64_t start;            /* the first number of the row */
    int64_t kept; /* numbers up to here may have been used elsewhere, so no rewind goes below */
    int64_t reuse_above; /* a gapless number up to here is never drawn again; see released.h */
    bool ledger;         /* these four were asked for by a series, or the third by a rule */
    bool refuse_overflow;
    enum gapless gapless;
    int64_t max_length;
    const char *latest_day; /* of a draw through a series, or NULL */
    bool cached; /* a server has reserved a block of it, whatever the rules of others say */
    struct limits limits;
    const struct former_width *widths; /* other transactions may share the array */
    size_t width_count;
    struct texts series;     /* the names of those that have drawn from it */
    struct texts key_scopes; /* of those that have done so with a key and a ledger */
};

#define NO_DETAILS ((struct details){.start = 1, .limits = {.max = ABSENT}})

/* Asks for a prefix's details, which the two below may use after the next search. */
void details_ask(struct txn *txn, const char *prefix);
struct details *details_of(struct txn *txn, const char *prefix);
struct details *row_details(struct txn *txn, struct row_state *row);

/* Call after changing them. */
void details_save(struct txn *txn, const char *prefix);

/* Returns whether that changed anything. */
bool details_add_width(struct arena *arena, struct details *details, struct former_width former);

/* For a counter that is lowered with force: the numbers above it count as never printed. */
void details_cut(struct arena *arena, struct details *details, int64_t sequence);

/*
 * Takes over from `other` whatever keeps codes from repeating, and the newer limits. Its edits
 * become known, but were not made here.
 */
void details_merge(struct arena *arena, struct details *details, const struct details *other);

/* The form in which they are stored and exported. Reading is false if the JSON has another form. */
json_t *details_to_json(const struct details *details);
bool details_from_json(struct arena *arena, json_t *json, struct details *details,
                       struct seq_error *error);

static inline bool limits_are_set(const struct limits *limits)
{
    return limits->max != ABSENT || limits->valid_until || limits->closed;
}

#endif
