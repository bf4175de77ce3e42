/* How a number prints: text, the number padded with zeros and never cut, and more text. Pure. */
#ifndef SEQ_CODE_CODE_H
#define SEQ_CODE_CODE_H

#include "code/layout.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    CODE_DEFAULT_WIDTH = 4,
    CODE_MAX_WIDTH = 32,         /* that a caller may ask for */
    CODE_MAX_STORED_WIDTH = 255, /* that a row made by other hands may have */
    CODE_MAX_DIGITS = 19,        /* of INT64_MAX */
};

/* The strings are borrowed. The tail may hold the spelling of one check digit. */
struct code_form {
    const char *head;
    const char *tail;
    int64_t width;
    const struct counter *counter; /* NULL unless it has a mask, which then says the width */
};

/* A copy with all that it points to in `arena`. */
struct code_form code_form_copy(struct arena *arena, const struct code_form *form);

/* `number` is not negative, and fits any mask. */
char *code_format(struct arena *arena, const struct code_form *form, int64_t number);

/* Where in a form's tail its check is spelt, or NULL. */
const char *code_find_check(const char *tail, const struct check_digit **check);

/* The form of a row's codes. Open date fields stay as they are spelt, and then so does a check. */
struct code_form code_form_of(struct arena *arena, const char *prefix, int64_t width);

/* The counter of the row with this prefix, which it borrows; NULL unless that has a mask. */
const struct counter *code_counter_of(struct arena *arena, const char *prefix);

/*
 * Takes apart a code of the row with this prefix, or returns false. An open date field matches
 * its digits, or its own spelling. The form's width is that of the digits found.
 */
bool code_parse(struct arena *arena, const char *prefix, const char *code, struct code_form *form,
                int64_t *number);

/* The highest number that prints in `width` digits, or INT64_MAX. */
int64_t code_largest(int64_t width);

/* How many digits `number` prints as. */
int64_t code_digits(int64_t number, int64_t width);

/* How many characters `number` prints as in this form. */
int64_t code_form_digits(const struct code_form *form, int64_t number);

#endif
