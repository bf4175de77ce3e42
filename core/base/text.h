/* Questions about text. All but text_to_integer() and text_is_digits() need valid UTF-8. */
#ifndef SEQ_BASE_TEXT_H
#define SEQ_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In characters, as in the original's columns. */
enum {
    PREFIX_MAX = 63,
    SEQ_NAME_MAX = 127,
    REMARK_MAX = 255,
    KEY_MAX = 255,
    AUTHOR_MAX = 31,
};

/* Finds what is left of `text` without Unicode white space at either end. */
const char *text_trim(const char *text, size_t *length);

bool text_is_blank(const char *text);
bool text_has_control(const char *text);
bool text_is_longer(const char *text, size_t characters);

/* One or more ASCII digits and nothing else. */
bool text_is_digits(const char *text);

/* The length of `text` without its trailing ASCII digits. */
size_t text_stem_length(const char *text);

/* A decimal integer that fits, with an optional sign. */
bool text_to_integer(const char *text, int64_t *number);

/* `*` stands for any text and `?` for one character. A NULL glob matches everything. */
bool text_matches(const char *glob, const char *text);

#endif
