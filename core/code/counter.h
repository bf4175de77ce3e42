/*
 * The field that stands for the counter in the prefix of a row that only a series can draw from. It
 * is {n} for decimal digits, or has a *mask*, as {n:AA###} and {n:XXXXXX:scramble=WORD} do. Pure.
 */
#ifndef SEQ_CODE_COUNTER_H
#define SEQ_CODE_COUNTER_H

#include <micro-seq/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CODE_COUNTER "{n}"
#define SCRAMBLE_OPTION ":scramble="

struct counter {
    size_t spelt_length; /* of the whole field */
    char mask[20];   /* '#' is a digit, 'A' a letter, 'X' one of Crockford's 32; empty for {n} */
    size_t length;   /* of the mask */
    int64_t largest; /* the last number that fits the mask */
    bool is_scrambled;
    const char *secret; /* then the row's prefix with its scope, which its owner sets; borrowed */
};

/* Reads the field that `text` starts with. `error` may be NULL. */
bool counter_at(const char *text, struct counter *counter, struct seq_error *error);

/* Where the first such field is spelt in `text`, or NULL. `counter` may be NULL. */
const char *counter_in(const char *text, struct counter *counter);

/* The characters that a mask allows at one place, in their order. */
const char *counter_alphabet(char place);

/*
 * These two are for a counter with a mask. The first writes as many characters as that has, and no
 * NUL.
 */
void counter_print(const struct counter *counter, int64_t number, char *characters);

/*
 * Returns -1 if they do not fit. `as_typed` takes lower case, and O for 0 and I or L for 1 where it
 * can.
 */
int64_t counter_read(const struct counter *counter, const char *characters, bool as_typed);

#endif
