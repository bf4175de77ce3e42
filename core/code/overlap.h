/*
 * Overlap: two rows that print the same code, as A1 with 0001 and A with 10001 do. This is the
 * arithmetic; neighbours.h finds the rows to apply it to. Pure.
 */
#ifndef SEQ_CODE_OVERLAP_H
#define SEQ_CODE_OVERLAP_H

#include "code/code.h"

/* The codes of one form for the numbers from `first` to `last`. */
struct code_run {
    struct code_form form;
    int64_t first;
    int64_t last;
};

/* What a row counts as having printed: 1 to `last` at a width, on each date that it leaves open. */
struct printed {
    const struct layout *layout;
    int64_t width;
    int64_t last;
};

/* In a mask, which stands for several codes, this is any digit. */
#define ANY_DIGIT '\x01'

/* Narrows a run to the numbers that print in exactly `digits` digits. False if none is left. */
bool code_run_narrow(struct code_run *run, int64_t digits);

/*
 * A variable's value may spell a date field, which then looks like an open one in the prefix. This
 * is the form as rows with {n} would have to print it: with any digits in place of such a spelling.
 */
struct code_form form_for_open_rows(struct arena *arena, struct code_form form);

/* A mask that fits every code of a narrowed run. */
char *code_run_mask(struct arena *arena, const struct code_run *run);

/* The first number of the run whose code has been printed, or 0. */
int64_t overlap_first(const struct code_run *run, const struct printed *printed);

/* Given such a number, the one after which the form's codes of that length are free again. */
int64_t overlap_last(const struct code_form *form, int64_t first, const struct printed *printed);

/* `high` is NULL to ask for the one prefix `low`. The strings last for the call. */
typedef void overlap_ask_fn(void *context, const char *low, const char *high);

/*
 * Asks for each prefix without {n} that could print a code from `first` to `last`, of one length.
 */
void overlap_ask_plain(const char *first, const char *last, overlap_ask_fn *ask, void *context);

#endif
