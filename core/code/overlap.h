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

/* Narrows a run to the numbers that print in exactly `digits` digits. False if none is left. */
bool code_run_narrow(struct code_run *run, int64_t digits);

/*
 * A variable's value may spell a date field, which then looks like an open one in the prefix. This
 * is the form as rows with {n} would have to print it: with any digits in place of such a spelling.
 */
struct code_form form_for_open_rows(struct arena *arena, struct code_form form);

/* A template that fits every code of a narrowed run, or of any run whose counter has a mask. */
char *code_run_template(struct arena *arena, const struct code_run *run);

/* False only if no code of the template has been printed. */
bool overlap_is_possible(const char *template, const struct printed *printed);

/* Whether the numbers of a run have to be tried one by one against this layout. */
static inline bool overlap_is_slow(const struct code_form *form, const struct layout *layout)
{
    return form->counter || layout->is_irregular;
}

/* The first number of the run whose code has been printed, or 0. */
int64_t overlap_first(const struct code_run *run, const struct printed *printed);

/* Given such a number, the one after which the form's codes of that length may be free again. */
int64_t overlap_last(const struct code_form *form, int64_t first, const struct printed *printed);

/* `high` is NULL to ask for the one prefix `low`. The strings last for the call. */
typedef void overlap_ask_fn(void *context, const char *low, const char *high);

/*
 * Asks for each prefix without {n} that could print a code from `first` to `last`, of one length.
 */
void overlap_ask_plain(const char *first, const char *last, overlap_ask_fn *ask, void *context);

/* The same for the codes of a template whose wildcards begin at `offset`. */
void overlap_ask_template(const char *template, size_t offset, overlap_ask_fn *ask, void *context);

/* The lowest or the highest text that fits a template. Free it with g_free(). */
char *template_bound(const char *template, bool highest);

#endif
