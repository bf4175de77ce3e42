#include "code/layout.h"

#include "base/scope.h"
#include "base/text.h"

#include <string.h>

/*
 * Returns false where `text` starts with no field that may stand here. `prefix` is the whole, with
 * its scope.
 */
static bool field_at(struct arena *arena, const char *prefix, const char *text, bool after_counter,
                     struct part *part)
{
    struct date_field date;
    struct counter counter;
    const struct check_digit *check = after_counter ? check_digit_at(text) : NULL;
    if (date_field_at(text, &date)) {
        const struct date_field *kept = arena_copy(arena, &date);
        *part = (struct part){PART_DATE, kept->spelling, date.shortest, date.longest, .date = kept};
    } else if (check) {
        *part = (struct part){PART_CHECK, check->spelling, check->digits, check->digits,
                              .check = check};
    } else if (!after_counter && counter_at(text, &counter, NULL)) {
        counter.secret = prefix;
        *part = (struct part){PART_COUNTER, arena_strndup(arena, text, counter.spelt_length),
                              counter.length};
        part->longest = counter.length > 0 ? counter.length : SIZE_MAX;
        part->counter = counter.length > 0 ? arena_copy(arena, &counter) : NULL;
    } else {
        return false;
    }
    return true;
}

static void add_part(struct layout *layout, struct part part)
{
    layout->parts[layout->count++] = part;
    layout->fixed_length += part.length;
    layout->has_open_date |= part.kind == PART_DATE;
    layout->has_check |= part.kind == PART_CHECK;
    layout->is_irregular |= part.counter || (part.date && !date_field_is_regular(part.date));
}

static void add_text(struct arena *arena, struct layout *layout, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    if (length > 0)
        add_part(layout, (struct part){.text = arena_strndup(arena, start, length),
                                       .length = length,
                                       .longest = length});
}

struct layout layout_of(struct arena *arena, const char *stored)
{
    const char *prefix = unscoped(stored);
    bool has_fields = counter_in(prefix, NULL) != NULL;
    size_t braces = 0;
    for (const char *p = prefix; (p = strchr(p, '{')); p++)
        braces++;
    struct layout layout = {.parts = arena_new(arena, struct part, 2 * braces + 2),
                            .ends = arena_new(arena, size_t, 2 * braces + 2)};

    bool after_counter = false;
    for (const char *brace = prefix; has_fields && (brace = strchr(brace, '{')); brace++) {
        struct part field;
        if (!field_at(arena, stored, brace, after_counter, &field))
            continue;
        add_text(arena, &layout, prefix, brace);
        add_part(&layout, field);
        after_counter |= field.kind == PART_COUNTER;
        prefix = brace + strlen(field.text);
    }
    add_text(arena, &layout, prefix, prefix + strlen(prefix));
    if (!has_fields)
        add_part(&layout,
                 (struct part){.kind = PART_COUNTER, .text = CODE_COUNTER, .longest = SIZE_MAX});
    return layout;
}

void layout_fold(struct arena *arena, struct layout *layout)
{
    for (struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        if (part->kind != PART_TEXT)
            continue;
        part->text = text_fold(arena, part->text);
        layout->fixed_length += strlen(part->text) - part->length;
        part->length = part->longest = strlen(part->text);
    }
    layout->ignores_case = true;
}

/* Whether a template's character can be one of these. */
static bool may_be_among(char character, const char *characters, bool ignores_case)
{
    if (character == ANY_DIGIT || character == ANY_CHARACTER)
        if (strpbrk(characters, G_CSET_DIGITS))
            return true;
    if (character == ANY_LETTER || character == ANY_CHARACTER)
        return strpbrk(characters, ignores_case ? G_CSET_A_2_Z G_CSET_a_2_z : G_CSET_A_2_Z) != NULL;
    return character && (strchr(characters, character) ||
                         (ignores_case && (strchr(characters, g_ascii_toupper(character)) ||
                                           strchr(characters, g_ascii_tolower(character)))));
}

bool part_fits(const struct part *part, const char *template, size_t length, bool ignores_case)
{
    for (size_t i = 0; i < length; i++) {
        const char own[] = {(char)(part->kind == PART_TEXT ? part->text[i] : '\0'), '\0'};
        const char *characters = *own            ? own
                                 : part->counter ? counter_alphabet(part->counter->mask[i])
                                 : part->date && part->date->names ? G_CSET_A_2_Z
                                                                   : G_CSET_DIGITS;
        if (!may_be_among(template[i], characters, ignores_case))
            return false;
    }
    return true;
}

struct splitting {
    const struct layout *layout;
    const char *template;
    size_t length;
    bool takes_spellings;
    layout_split_fn *accepts;
    void *context;
};

/* `needed` is the least that this part and the later ones take. */
static bool split_from(const struct splitting *splitting, size_t index, size_t offset,
                       size_t needed)
{
    const struct layout *layout = splitting->layout;
    const char *rest = splitting->template + offset;
    if (index == layout->count)
        return !*rest &&
               splitting->accepts(layout, splitting->template, layout->ends, splitting->context);
    if (splitting->length - offset < needed)
        return false;

    const struct part *part = &layout->parts[index];
    size_t room = MIN(part->longest, splitting->length - offset - (needed - part->length));
    for (size_t length = MAX(part->length, 1);
         length <= room && part_fits(part, rest, length, layout->ignores_case); length++)
        if (split_from(splitting, index + 1, layout->ends[index] = offset + length,
                       needed - part->length))
            return true;
    return splitting->takes_spellings && (part->date || part->check) &&
           g_str_has_prefix(rest, part->text) &&
           split_from(splitting, index + 1, layout->ends[index] = offset + strlen(part->text),
                      needed - part->length);
}

bool layout_split(const struct layout *layout, const char *template, bool takes_spellings,
                  layout_split_fn *accepts, void *context)
{
    return split_from(
        &(struct splitting){layout, template, strlen(template), takes_spellings, accepts, context},
        0, 0, layout->fixed_length);
}
