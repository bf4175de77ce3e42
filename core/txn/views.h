/* What users see of rows, entries, audits and series. Prefixes here have no scope. */
#ifndef SEQ_TXN_VIEWS_H
#define SEQ_TXN_VIEWS_H

#include "base/arena.h"
#include "config/likeness.h"

#include <micro-seq/driver.h>

/* A number that the caller did not give, or that a record does not have. */
#define ABSENT INT64_MIN

/* What a draw would get after a dry run. All NULL otherwise. */
struct forecast {
    const char *next;
    const char *refusal; /* the name of an error */
    const char *message;
};

typedef void forecast_fn(void *context, const char *prefix, const struct forecast *forecast);

struct row_view {
    struct seq_row row;
    const char *backend;
    const char *tenant;
    int64_t fullness;
    const char *overflow;
    bool ledger;
    int64_t max;
    const char *valid_until;
    bool closed;
    const char *series;
    int64_t left;
    const char *gapless;
    struct forecast forecast;
};

/* The numbers from `first` to `last`. */
struct span {
    int64_t first;
    int64_t last;
};

struct span_view {
    int64_t first;
    int64_t last;
    const char *first_code;
    const char *last_code;
};

struct entry_view {
    struct seq_entry entry;
    const char *tenant;
    const struct span_view *open_ranges;
    size_t open_range_count;
};

struct range_view {
    const char *state;
    int64_t first;
    int64_t last;
    const char *reason;
};

/*
 * Where several entries hold a number, a void counts before a confirm, and that before the latest
 * of the others.
 */
enum number_state {
    NUMBER_UNACCOUNTED,
    NUMBER_SKIPPED,
    NUMBER_LOST,
    NUMBER_RELEASED,
    NUMBER_OPEN,
    NUMBER_CONFIRMED,
    NUMBER_VOIDED,
    NUMBER_STATES,
};

struct audit_view {
    const char *prefix;
    const char *tenant;
    int64_t sequence;
    int64_t since;
    int64_t counts[NUMBER_STATES];
    struct range_view *ranges;
    size_t range_count;
    bool more;
    bool complete;
    bool intact;
    const char *problem;
    const char *head;
    int64_t unsealed;
    const char *values;                 /* of a series' variables, as in struct member; or NULL */
    bool has_earlier_head;              /* the chain passes through the one that was given */
    const struct audit_view *sequences; /* of a series */
    size_t sequence_count;
};

struct parse_view {
    const char *code; /* as it was printed */
    const char *series;
    const char *values; /* as in struct member */
    const char *prefix;
    int64_t number;
    bool drawn;
    const char *state;
    const char *backend;
    const char *tenant;
    int rank; /* of several that fit, the highest wins */
};

struct series_view {
    struct series series; /* without its zone; `max_length` may be ABSENT */
    const char *source;
    int64_t version;
    const char *update_by;
    const char *update_time;
    const char *example;
    struct warnings warnings;
    struct forecast forecast;
    const char *tenant;
};

struct tenant_view {
    const char *name;
};

#endif
