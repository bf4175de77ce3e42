#include "base/code.h"

#include "base/date_field.h"
#include "base/text.h"

#include <string.h>

int64_t code_largest(int64_t width)
{
    if (width >= CODE_MAX_DIGITS)
        return INT64_MAX;
    int64_t largest = 0;
    while (width-- > 0)
        largest = largest * 10 + 9;
    return largest;
}

int64_t code_digits(int64_t number, int64_t width)
{
    int64_t digits = 1;
    while ((number /= 10) > 0)
        digits++;
    return MAX(digits, width);
}

char *code_format(struct arena *arena, const struct code_form *form, int64_t number)
{
    size_t digits = (size_t)code_digits(number, form->width);
    char *code = arena_alloc(arena, strlen(form->head) + digits + strlen(form->tail) + 1);
    char *counter = g_stpcpy(code, form->head);
    for (size_t i = digits; i-- > 0; number /= 10)
        counter[i] = (char)('0' + number % 10);
    g_stpcpy(counter + digits, form->tail);
    return code;
}

struct code_form code_form_of(struct arena *arena, const char *prefix, int64_t width)
{
    const char *counter = strstr(prefix, CODE_COUNTER);
    if (!counter)
        return (struct code_form){prefix, "", width};
    return (struct code_form){arena_strndup(arena, prefix, (size_t)(counter - prefix)),
                              counter + strlen(CODE_COUNTER), width};
}

/* Returns what follows `pattern` at the start of `code`, or NULL. */
static const char *skip_match(const char *pattern, const char *code, bool has_fields)
{
    while (*pattern) {
        const struct date_field *field = has_fields ? date_field_at(pattern) : NULL;
        if (field && strspn(code, "0123456789") >= field->digits) {
            pattern += strlen(field->spelling);
            code += field->digits;
        } else if (*pattern++ != *code++) {
            return NULL;
        }
    }
    return code;
}

bool code_parse(struct arena *arena, const char *prefix, const char *code, struct code_form *form,
                int64_t *number)
{
    struct code_form row = code_form_of(arena, prefix, 0);
    bool has_fields = strstr(prefix, CODE_COUNTER) != NULL;
    const char *counter = skip_match(row.head, code, has_fields);
    if (!counter)
        return false;

    /* The tail may start with digits of its own, so try each place where the counter could end. */
    for (size_t digits = strspn(counter, "0123456789"); digits > 0; digits--) {
        const char *end = skip_match(row.tail, counter + digits, has_fields);
        if (end && !*end) {
            *form = (struct code_form){arena_strndup(arena, code, (size_t)(counter - code)),
                                       counter + digits, (int64_t)digits};
            return text_to_integer(arena_strndup(arena, counter, digits), number);
        }
    }
    return false;
}
