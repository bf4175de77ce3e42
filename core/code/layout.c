#include "code/layout.h"

#include "base/text.h"

#include <string.h>

/* Returns false where `text` starts with no field that may stand here. */
static bool field_at(const char *text, bool after_counter, struct part *part)
{
    const struct date_field *date = date_field_at(text);
    const struct check_digit *check = after_counter ? check_digit_at(text) : NULL;
    if (date)
        *part = (struct part){PART_DATE, date->spelling, date->digits, .date = date};
    else if (check)
        *part = (struct part){PART_CHECK, check->spelling, check->digits, .check = check};
    else if (!after_counter && g_str_has_prefix(text, CODE_COUNTER))
        *part = (struct part){.kind = PART_COUNTER, .text = CODE_COUNTER};
    else
        return false;
    return true;
}

static void add_part(struct layout *layout, struct part part)
{
    layout->parts[layout->count++] = part;
    layout->fixed_length += part.length;
    layout->has_open_date |= part.kind == PART_DATE;
    layout->has_check |= part.kind == PART_CHECK;
}

static void add_text(struct arena *arena, struct layout *layout, const char *start, const char *end)
{
    size_t length = (size_t)(end - start);
    if (length > 0)
        add_part(layout,
                 (struct part){.text = arena_strndup(arena, start, length), .length = length});
}

struct layout layout_of(struct arena *arena, const char *prefix)
{
    bool has_fields = strstr(prefix, CODE_COUNTER) != NULL;
    size_t braces = 0;
    for (const char *p = prefix; (p = strchr(p, '{')); p++)
        braces++;
    struct layout layout = {.parts = arena_new(arena, struct part, 2 * braces + 2)};

    bool after_counter = false;
    for (const char *brace = prefix; has_fields && (brace = strchr(brace, '{')); brace++) {
        struct part field;
        if (!field_at(brace, after_counter, &field))
            continue;
        add_text(arena, &layout, prefix, brace);
        add_part(&layout, field);
        after_counter |= field.kind == PART_COUNTER;
        prefix = brace + strlen(field.text);
    }
    add_text(arena, &layout, prefix, prefix + strlen(prefix));
    if (!has_fields)
        add_part(&layout, (struct part){.kind = PART_COUNTER, .text = CODE_COUNTER});
    return layout;
}

void layout_fold(struct arena *arena, struct layout *layout)
{
    for (struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        if (part->kind != PART_TEXT)
            continue;
        part->text = text_fold(arena, part->text);
        layout->fixed_length += strlen(part->text) - part->length;
        part->length = strlen(part->text);
    }
}
