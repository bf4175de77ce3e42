/* The check digits that a pattern may print after its counter. Pure. */
#ifndef SEQ_CODE_CHECK_DIGIT_H
#define SEQ_CODE_CHECK_DIGIT_H

#include <stddef.h>

struct check_digit {
    const char *spelling; /* with its braces */
    size_t digits;
    unsigned (*value)(const char *text, size_t length); /* of all that the code prints before it */
};

/* The check that `text` starts with, or NULL. */
const struct check_digit *check_digit_at(const char *text);

/* Writes the check of the first `length` bytes of `code` to `digits`, without a NUL. */
void check_digit_print(const struct check_digit *check, const char *code, size_t length,
                       char *digits);

#endif
