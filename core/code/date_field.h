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
    char spelling[sizeof "{yyyy+9999}"]; /* with its braces */
    enum date_part part;
    unsigned shortest; /* in characters */
    unsigned longest;
    int min; /* of its value */
    int max;
    int offset;               /* that another era adds to the year */
    bool may_be_hidden;       /* by a variable that a series declares with its name */
    const char *const *names; /* that it prints for its values from 1; NULL if it prints digits */
};

/* Reads the field that `text` starts with. */
bool date_field_at(const char *text, struct date_field *field);

/* Where the first field is spelt in `text`, or NULL. */
const char *date_field_in(const char *text, struct date_field *field);

/* Whether it always prints the same number of digits. */
static inline bool date_field_is_regular(const struct date_field *field)
{
    return !field->names && field->shortest == field->longest;
}

/* What it stands for on a date. That is below its `min` for a year before its era. */
int date_field_value(const struct date_field *field, const int date[DATE_PARTS]);

struct date_text {
    char text[12];
};

struct date_text date_field_print(const struct date_field *field, int value);

/* The value that prints as these `length` bytes, or -1. */
int date_field_read(const struct date_field *field, const char *text, size_t length,
                    bool ignores_case);

#endif
