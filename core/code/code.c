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

int64_t code_form_digits(const struct code_form *form, int64_t number)
{
    return form->counter ? (int64_t)form->counter->length : code_digits(number, form->width);
}

struct code_form code_form_copy(struct arena *arena, const struct code_form *form)
{
    struct counter *counter = form->counter ? arena_copy(arena, form->counter) : NULL;
    if (counter)
        counter->secret = arena_strdup(arena, counter->secret);
    return (struct code_form){arena_strdup(arena, form->head), arena_strdup(arena, form->tail),
                              form->width, counter};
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
    if (!place || date_field_in(code, &(struct date_field){0}))
        return;
    const char *rest = place + strlen(check->spelling);
    memmove(place + check->digits, rest, strlen(rest) + 1);
    check_digit_print(check, code, (size_t)(place - code), place);
}

char *code_format(struct arena *arena, const struct code_form *form, int64_t number)
{
    size_t digits = (size_t)code_form_digits(form, number);
    char *code = arena_alloc(arena, strlen(form->head) + digits + strlen(form->tail) + 1);
    char *counter = g_stpcpy(code, form->head);
    if (form->counter)
        counter_print(form->counter, number, counter);
    for (size_t i = digits; !form->counter && i-- > 0; number /= 10)
        counter[i] = (char)('0' + number % 10);
    if (*form->tail) {
        g_stpcpy(counter + digits, form->tail);
        fill_in_check(code, counter + digits);
    }
    return code;
}

const struct counter *code_counter_of(struct arena *arena, const char *prefix)
{
    struct counter counter;
    if (!counter_in(unscoped(prefix), &counter) || counter.length == 0)
        return NULL;
    counter.secret = prefix;
    return arena_copy(arena, &counter);
}

struct code_form code_form_of(struct arena *arena, const char *prefix, int64_t width)
{
    struct counter counter;
    const char *own = unscoped(prefix);
    const char *field = counter_in(own, &counter);
    if (!field)
        return (struct code_form){own, "", width};
    return (struct code_form){
        arena_strndup(arena, own, (size_t)(field - own)), field + counter.spelt_length,
        counter.length > 0 ? (int64_t)counter.length : width, code_counter_of(arena, prefix)};
}

struct parsing {
    struct arena *arena;
    struct code_form *form;
    int64_t *number;
};

static bool take_split(const struct layout *layout, const char *code, const size_t *ends,
                       void *context)
{
    const struct parsing *parsing = context;
    struct code_form *form = parsing->form;
    const char **side = &form->head;
    *form = (struct code_form){"", "", 0};
    for (size_t i = 0, start = 0; i < layout->count; start = ends[i++]) {
        const struct part *part = &layout->parts[i];
        const char *printed = arena_strndup(parsing->arena, code + start, ends[i] - start);
        if (part->kind != PART_COUNTER) {
            if (part->date && part->date->names && *printed != '{' &&
                date_field_read(part->date, printed, strlen(printed), false) < 0)
                return false;
            *side = arena_concat(parsing->arena, *side, part->check ? part->text : printed, NULL);
            continue;
        }
        if (part->counter ? (*parsing->number = counter_read(part->counter, printed, false)) < 0
                          : !text_to_integer(printed, parsing->number))
            return false;
        form->width = (int64_t)strlen(printed);
        form->counter = part->counter;
        side = &form->tail;
    }
    return strcmp(code_format(parsing->arena, form, *parsing->number), code) == 0;
}

bool code_parse(struct arena *arena, const char *prefix, const char *code, struct code_form *form,
                int64_t *number)
{
    struct layout layout = layout_of(arena, prefix);
    return layout_split(&layout, code, true, take_split, &(struct parsing){arena, form, number});
}
