/* The date fields of a series' pattern. They also appear in prefixes, left standing. */
#ifndef SEQ_BASE_DATE_FIELD_H
#define SEQ_BASE_DATE_FIELD_H

#include <stddef.h>

enum date_part {
    DATE_FISCAL_START,
    DATE_FISCAL_END,
    DATE_YEAR,
    DATE_MONTH,
    DATE_DAY,
    DATE_HOUR,
    DATE_PARTS,
};

struct date_field {
    const char *spelling; /* with its braces */
    enum date_part part;
    size_t digits;
};

/* The field that `text` starts with, or NULL. */
const struct date_field *date_field_at(const char *text);

#endif
