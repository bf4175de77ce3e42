/* Questions about text. Those that go by characters need valid UTF-8. */
#ifndef SEQ_BASE_TEXT_H
#define SEQ_BASE_TEXT_H

#include "base/arena.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In characters, as in the original's columns. */
enum {
    PREFIX_MAX = 63,
    SEQ_NAME_MAX = 127,
    REMARK_MAX = 255,
    TENANT_MAX = 63,
    KEY_MAX = 255,
    AUTHOR_MAX = 31,
};

/* Either may be NULL, which equals only itself. */
static inline bool text_equals(const char *one, const char *other)
{
    return g_strcmp0(one, other) == 0;
}

/* Finds what is left of `text` without Unicode white space at either end. */
const char *text_trim(const char *text, size_t *length);

bool text_is_blank(const char *text);
bool text_has_control(const char *text);
bool text_is_longer(const char *text, size_t characters);

/* Whether any bytes are 1 to `characters` printable characters, and not only white space. */
bool text_is_name(const char *text, size_t characters);

/* `text` as the eye takes it: in NFC, without invisible characters. It may be `text` itself. */
const char *text_as_seen(struct arena *arena, const char *text);

/* Whether it is so already, and trimmed too; which AS_SEEN says in a message. */
bool text_is_as_seen(const char *text);
#define AS_SEEN "in NFC, without invisible characters or white space at its ends"

/* Without case and accents, much as the original's table compares. */
const char *text_fold(struct arena *arena, const char *text);

/* Whether `part` is NULL or occurs in `text`, ignoring ASCII case. */
bool text_contains(const char *text, const char *part);

/* One or more ASCII digits and nothing else. */
bool text_is_digits(const char *text);

/* The length of `text` without its trailing ASCII digits. */
size_t text_stem_length(const char *text);

/* A decimal integer that fits, with an optional sign. */
bool text_to_integer(const char *text, int64_t *number);

/* The reverse, for the paths on which printf would be too slow. */
struct integer_text {
    char text[sizeof "-9223372036854775808"];
};

struct integer_text text_of_integer(int64_t number);

/* "true" or "1", "false" or "0", in any case. */
bool text_to_flag(const char *text, bool *flag);

/* `*` stands for any text and `?` for one character. A NULL glob matches everything. */
bool text_matches(const char *glob, const char *text);

/* For sorting an array of pointers to texts by their bytes. */
int text_compare_pointers(const void *one, const void *other);

#endif
