/* What users see of rows, entries, audits and series. Prefixes here have no scope. */
#ifndef SEQ_TXN_VIEWS_H
#define SEQ_TXN_VIEWS_H

#include "base/arena.h"
#include "config/likeness.h"

#include <micro-seq/driver.h>

/* A number that the caller did not give, or that a record does not have. */
#define ABSENT INT64_MIN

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
};

struct entry_view {
    struct seq_entry entry;
    const char *tenant;
};

struct range_view {
    const char *state;
    int64_t first;
    int64_t last;
    const char *reason;
};

/*
 * From the weakest to the strongest: where entries of several kinds hold a number, the last wins.
 */
enum number_state {
    NUMBER_UNACCOUNTED,
    NUMBER_SKIPPED,
    NUMBER_LOST,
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
};

struct series_view {
    struct series series; /* without its zone; `max_length` may be ABSENT */
    const char *source;
    int64_t version;
    const char *update_by;
    const char *update_time;
    const char *example;
    struct warnings warnings;
    const char *tenant;
};

struct tenant_view {
    const char *name;
};

#endif
