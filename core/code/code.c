#include "code/code.h"

#include "base/scope.h"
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

const char *code_find_check(const char *tail, const struct check_digit **check)
{
    for (; (tail = strchr(tail, '{')); tail++)
        if ((*check = check_digit_at(tail)))
            return tail;
    return NULL;
}

/* Replaces the spelling of a check with its digits, which are always fewer. */
static void fill_in_check(char *code, char *tail)
{
    const struct check_digit *check = NULL;
    char *place = (char *)code_find_check(tail, &check);
    if (!place || date_field_in(code))
        return;
    const char *rest = place + strlen(check->spelling);
    memmove(place + check->digits, rest, strlen(rest) + 1);
    check_digit_print(check, code, (size_t)(place - code), place);
}

char *code_format(struct arena *arena, const struct code_form *form, int64_t number)
{
    size_t digits = (size_t)code_digits(number, form->width);
    char *code = arena_alloc(arena, strlen(form->head) + digits + strlen(form->tail) + 1);
    char *counter = g_stpcpy(code, form->head);
    for (size_t i = digits; i-- > 0; number /= 10)
        counter[i] = (char)('0' + number % 10);
    if (*form->tail) {
        g_stpcpy(counter + digits, form->tail);
        fill_in_check(code, counter + digits);
    }
    return code;
}

struct code_form code_form_of(struct arena *arena, const char *prefix, int64_t width)
{
    prefix = unscoped(prefix);
    const char *counter = strstr(prefix, CODE_COUNTER);
    if (!counter)
        return (struct code_form){prefix, "", width};
    return (struct code_form){arena_strndup(arena, prefix, (size_t)(counter - prefix)),
                              counter + strlen(CODE_COUNTER), width};
}

/* Reads the code as these parts, with a counter of `digits` digits. */
static bool parse_as(struct arena *arena, const struct layout *layout, const char *code,
                     size_t digits, struct code_form *form, int64_t *number)
{
    *form = (struct code_form){"", "", (int64_t)digits};
    const char **side = &form->head;
    for (const struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        size_t length = part->kind == PART_COUNTER ? digits : part->length;
        if (part->kind != PART_COUNTER && g_str_has_prefix(code, part->text))
            length = strlen(part->text);
        else if (part->kind == PART_TEXT || strspn(code, G_CSET_DIGITS) < length)
            return false;

        const char *printed = arena_strndup(arena, code, length);
        code += length;
        if (part->kind != PART_COUNTER)
            *side = arena_concat(arena, *side, part->check ? part->text : printed, NULL);
        else if (text_to_integer(printed, number))
            side = &form->tail;
        else
            return false;
    }
    return !*code;
}

bool code_parse(struct arena *arena, const char *prefix, const char *code, struct code_form *form,
                int64_t *number)
{
    struct layout layout = layout_of(arena, unscoped(prefix));
    /*
     * A field that stands as it is spelt is longer than its digits, and leaves the counter fewer.
     */
    for (size_t length = strlen(code); length > layout.fixed_length; length--)
        if (parse_as(arena, &layout, code, length - layout.fixed_length, form, number))
            return strcmp(code_format(arena, form, *number), code) == 0;
    return false;
}
