#include "engine/overlap.h"

#include "base/code.h"
#include "base/text.h"

#include <string.h>

/* Narrows `run` to the numbers that print in exactly `digits` digits. False if none is left. */
static bool narrow(struct run *run, int64_t digits)
{
    if (digits < MAX(run->width, 1) || (digits > run->width && digits > CODE_MAX_DIGITS))
        return false;
    if (digits > run->width)
        run->first = MAX(run->first, code_largest(digits - 1) + 1);
    run->last = MIN(run->last, code_largest(digits));
    return run->first <= run->last;
}

/* The number that `digits` followed by `zeros` zeros make. False if it does not fit. */
static bool shift(const char *digits, int64_t zeros, int64_t *number)
{
    if (!text_to_integer(digits, number))
        return false;
    for (; zeros > 0; zeros--)
        if (__builtin_mul_overflow(*number, 10, number))
            return false;
    return true;
}

/* Renumbers `other` as the prefix with the trailing digits `own` would count the same codes. */
static bool translate(struct run *other, const char *own, int64_t own_digits)
{
    const char *theirs = other->prefix + text_stem_length(other->prefix);
    size_t own_length = strlen(own);
    size_t their_length = strlen(theirs);
    int64_t their_digits = own_digits + (int64_t)own_length - (int64_t)their_length;
    if (own_length == their_length || strncmp(own, theirs, MIN(own_length, their_length)) != 0 ||
        !narrow(other, their_digits))
        return false;

    int64_t offset = 0;
    if (own_length > their_length) {
        if (!shift(own + their_length, own_digits, &offset))
            return false;
        offset = -offset;
    } else if (!shift(theirs + own_length, their_digits, &offset)) {
        return false;
    }
    if (__builtin_add_overflow(other->last, offset, &other->last))
        other->last = INT64_MAX;
    return !__builtin_add_overflow(other->first, offset, &other->first);
}

bool overlap_find(const struct run *own, const struct run *other, struct run *clash)
{
    const char *trailing = own->prefix + text_stem_length(own->prefix);
    for (int64_t digits = code_digits(own->first, own->width);
         digits <= code_digits(own->last, own->width); digits++) {
        struct run taken = *other;
        if (!translate(&taken, trailing, digits))
            continue;
        *clash = (struct run){own->prefix, own->width, MAX(taken.first, own->first), taken.last};
        if (narrow(clash, digits) && clash->first <= own->last)
            return true;
    }
    return false;
}

/* Asks for each start of `text` that is longer than `shortest` and shorter than the whole. */
static void ask_starts(char *text, size_t shortest, overlap_ask_fn *ask, void *context)
{
    for (size_t length = strlen(text); length-- > shortest;) {
        text[length] = '\0';
        ask(context, text, NULL);
    }
}

void overlap_ask_shorter(const char *prefix, overlap_ask_fn *ask, void *context)
{
    g_autofree char *text = g_strdup(prefix);
    ask_starts(text, MAX(text_stem_length(prefix), 1), ask, context);
}

/* A start of any code in the run starts its first code, or lies between that and its last. */
void overlap_ask_longer(const struct run *run, overlap_ask_fn *ask, void *context)
{
    struct arena arena = {0};
    struct code_form form = {run->prefix, "", run->width};
    for (int64_t digits = code_digits(run->first, run->width);
         digits <= code_digits(run->last, run->width); digits++) {
        struct run part = *run;
        if (!narrow(&part, digits))
            continue;
        char *first = code_format(&arena, &form, part.first);
        if (part.first / 10 != part.last / 10)
            ask(context, first, code_format(&arena, &form, part.last));
        ask_starts(first, strlen(run->prefix) + 1, ask, context);
    }
    arena_clear(&arena);
}
