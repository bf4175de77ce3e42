/*
 * The date fields of a series' pattern. One that does not start a new row is *open*: it stands in
 * the row's prefix as it is spelt, as {MM} does in R2026{MM}-{n}. Pure.
 */
#ifndef SEQ_CODE_DATE_FIELD_H
#define SEQ_CODE_DATE_FIELD_H

#include <stdbool.h>
#include <stddef.h>

enum date_part {
    DATE_FISCAL_START,
    DATE_FISCAL_END,
    DATE_YEAR,
    DATE_MONTH,
    DATE_DAY,
    DATE_HOUR,
    DATE_QUARTER,
    DATE_WEEK,
    DATE_WEEK_YEAR,
    DATE_DAY_OF_YEAR,
    DATE_PARTS,
};

struct date_field {
    const char *spelling; /* with its braces */
    enum date_part part;
    unsigned digits;
    int min; /* of what it prints */
    int max;
    bool may_be_hidden; /* by a variable that a series declares with its name */
};

/* The field that `text` starts with, or NULL. */
const struct date_field *date_field_at(const char *text);

/* Where the first field is spelt in `text`, or NULL. */
const char *date_field_in(const char *text);

#endif
