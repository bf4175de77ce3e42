/* A series' pattern, such as "INV-{branch}-{yyyy}-{n:5}": parsing it and filling it in. Pure. */
#ifndef SEQ_CODE_PATTERN_H
#define SEQ_CODE_PATTERN_H

#include "code/code.h"

#include <micro-seq/status.h>

enum piece_kind {
    PIECE_TEXT,
    PIECE_COUNTER,
    PIECE_DATE,
    PIECE_VARIABLE,
    PIECE_CHECK,
};

struct piece {
    enum piece_kind kind;
    const char *text;               /* for a field, its spelling in a prefix; NULL for a variable */
    const struct date_field *field; /* PIECE_DATE */
    size_t variable;                /* PIECE_VARIABLE: an index into the declared names */
};

struct pattern {
    struct piece *pieces;
    size_t count;
    int64_t width;
    unsigned printed; /* a bit for each date_part that it prints */
    unsigned period;  /* ... and for those of them that start a new row */
    bool has_check;
    struct counter counter; /* without its secret */
};

enum restart {
    RESTART_YEARLY,
    RESTART_MONTHLY,
    RESTART_DAILY,
    RESTART_NEVER,
    RESTART_QUARTERLY,
    RESTART_WEEKLY,
};

/* `text` may be any bytes. The pattern lives in `arena`. Every printed date part starts a row. */
SEQ_MUST_CHECK bool pattern_parse(struct arena *arena, const char *text,
                                  const char *const *variables, size_t variable_count,
                                  struct pattern *pattern, struct seq_error *error);

/* Narrows the period. Fails where the pattern does not print enough to tell periods apart. */
SEQ_MUST_CHECK bool pattern_restart(struct pattern *pattern, enum restart restart,
                                    struct seq_error *error);

/* Whether the piece is a date field that changes within one row. */
bool pattern_leaves_open(const struct pattern *pattern, const struct piece *piece);

/* Whether its rows have a prefix without {n}: just the text that the counter follows. */
bool pattern_is_plain(const struct pattern *pattern);

/*
 * Returns the row's prefix, and the form of its codes, both in `arena`. A scrambled form depends on
 * the tenant's `scope`.
 */
const char *pattern_render(struct arena *arena, const struct pattern *pattern,
                           const int date[DATE_PARTS], const char *const *values, const char *scope,
                           struct code_form *form);

#endif
