/* A row's prefix, taken apart into what its codes print: R2026{MM}-{n} has four parts. Pure. */
#ifndef SEQ_CODE_LAYOUT_H
#define SEQ_CODE_LAYOUT_H

#include "base/arena.h"
#include "code/check_digit.h"
#include "code/date_field.h"

/* Stands for the counter in the prefix of a row that only a series can draw from. */
#define CODE_COUNTER "{n}"

enum part_kind {
    PART_TEXT,
    PART_COUNTER,
    PART_DATE,
    PART_CHECK,
};

struct part {
    enum part_kind kind;
    const char *text; /* for a field, its spelling */
    size_t length;    /* how many bytes it prints; 0 for the counter */
    const struct date_field *date;
    const struct check_digit *check;
};

struct layout {
    struct part *parts;
    size_t count;
    size_t fixed_length; /* of all parts but the counter */
    bool has_open_date;
    bool has_check;
};

/* `prefix` has no scope. One without {n} is plain text, which the counter follows. */
struct layout layout_of(struct arena *arena, const char *prefix);

/* For a table that ignores case and accents: replaces each text as text_fold() does. */
void layout_fold(struct arena *arena, struct layout *layout);

#endif
