/* A row's prefix, taken apart into what its codes print: R2026{MM}-{n} has four parts. Pure. */
#ifndef SEQ_CODE_LAYOUT_H
#define SEQ_CODE_LAYOUT_H

#include "base/arena.h"
#include "code/check_digit.h"
#include "code/counter.h"
#include "code/date_field.h"

/* A *template* is a text that stands for several codes, with these in place of some characters. */
#define ANY_DIGIT '\x01'
#define ANY_LETTER '\x02'
#define ANY_CHARACTER '\x03' /* a digit or a letter */
#define WILDCARDS "\x01\x02\x03"

enum part_kind {
    PART_TEXT,
    PART_COUNTER,
    PART_DATE,
    PART_CHECK,
};

struct part {
    enum part_kind kind;
    const char *text; /* for a field, its spelling */
    size_t length;    /* the fewest bytes that it prints; 0 for a counter without a mask */
    size_t longest;
    const struct date_field *date;
    const struct check_digit *check;
    const struct counter *counter; /* NULL unless it has a mask */
};

struct layout {
    struct part *parts;
    size_t count;
    size_t fixed_length; /* the sum of their `length` */
    bool has_open_date;
    bool has_check;
    bool is_irregular; /* it has a mask, or a date field that is not a fixed number of digits */
    bool ignores_case;
    size_t *ends; /* room for layout_split() */
};

/* A prefix without a counter's field is plain text, which the counter follows. */
struct layout layout_of(struct arena *arena, const char *prefix);

/* For a table that ignores case and accents: replaces each text as text_fold() does. */
void layout_fold(struct arena *arena, struct layout *layout);

/*
 * Whether a field can print the first `length` bytes of a template, judging by their kinds alone.
 */
bool part_fits(const struct part *part, const char *template, size_t length, bool ignores_case);

/* `ends` has the offset at which each part ends. Returning true ends the search. */
typedef bool layout_split_fn(const struct layout *layout, const char *template, const size_t *ends,
                             void *context);

/*
 * Tries each way in which the parts fit a template. With `takes_spellings`, a field may also stand
 * as it is spelt. Returns whether `accepts` has returned true.
 */
bool layout_split(const struct layout *layout, const char *template, bool takes_spellings,
                  layout_split_fn *accepts, void *context);

#endif
