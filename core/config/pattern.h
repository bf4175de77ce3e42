/* A series' pattern, such as "INV-{branch}-{yyyy}-{n:5}": parsing it and filling it in. Pure. */
#ifndef SEQ_CONFIG_PATTERN_H
#define SEQ_CONFIG_PATTERN_H

#include "base/code.h"
#include "base/date_field.h"

#include <micro-seq/status.h>

enum piece_kind {
    PIECE_TEXT,
    PIECE_COUNTER,
    PIECE_DATE,
    PIECE_VARIABLE,
};

struct piece {
    enum piece_kind kind;
    const char *text;               /* PIECE_TEXT */
    const struct date_field *field; /* PIECE_DATE */
    size_t variable;                /* PIECE_VARIABLE: an index into the declared names */
};

struct pattern {
    struct piece *pieces;
    size_t count;
    int64_t width;
    unsigned printed; /* a bit for each date_part that it prints */
    unsigned period;  /* ... and for those of them that open a new row */
};

enum restart {
    RESTART_YEARLY,
    RESTART_MONTHLY,
    RESTART_DAILY,
    RESTART_NEVER,
};

/* `text` may be any bytes. The pattern lives in `arena`. Every printed date part opens a row. */
SEQ_MUST_CHECK bool pattern_parse(struct arena *arena, const char *text,
                                  const char *const *variables, size_t variable_count,
                                  struct pattern *pattern, struct seq_error *error);

/* Narrows the period. Fails where the pattern does not print enough to tell periods apart. */
SEQ_MUST_CHECK bool pattern_restart(struct pattern *pattern, enum restart restart,
                                    struct seq_error *error);

/* Returns the row's prefix, and the form of its codes, both in `arena`. */
const char *pattern_render(struct arena *arena, const struct pattern *pattern,
                           const int date[DATE_PARTS], const char *const *values,
                           struct code_form *form);

#endif
