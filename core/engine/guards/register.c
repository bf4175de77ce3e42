#include "engine/guards/register.h"

#include "base/scope.h"
#include "base/text.h"

#define META_ALIAS "alias"

struct shape {
    const char *text;
    struct layout layout; /* of `text`, but with each stretch's length in characters */
    bool stored;
    struct shape *next;
};

struct shapes {
    struct shape *first;
};

static const char *shape_of(struct arena *arena, const char *prefix)
{
    struct layout layout = layout_of(arena, unscoped(prefix));
    g_autoptr(GString) shape = g_string_new(NULL);
    for (const struct part *part = layout.parts; part < layout.parts + layout.count; part++) {
        if (part->kind == PART_TEXT)
            g_string_append_printf(shape, "%ld", g_utf8_strlen(part->text, -1));
        else
            g_string_append(shape, part->text);
    }
    return arena_strdup(arena, shape->str);
}

static struct shape *add_shape(struct arena *arena, struct shapes *shapes, const char *text)
{
    struct shape *shape = arena_new(arena, struct shape, 1);
    *shape = (struct shape){.text = text, .layout = layout_of(arena, text), .next = shapes->first};
    struct layout *layout = &shape->layout;
    layout->fixed_length = 0;
    for (struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        if (part->kind == PART_TEXT)
            part->length =
                (size_t)MIN(g_ascii_strtoull(part->text, NULL, 10), CODE_MAX_STORED_WIDTH);
        layout->fixed_length += part->length;
    }
    return shapes->first = shape;
}

/* The record holds one shape a line. */
static struct shapes *shapes_of(struct sheet *sheet, const char *scope)
{
    struct meta_state *record = sheet_meta(sheet, META_SHAPES, scope);
    if (record->parsed)
        return record->parsed;
    record->parsed = arena_new(&sheet->arena, struct shapes, 1);
    for (const char *line = record->meta.value, *end; line && (end = strchr(line, '\n'));
         line = end + 1)
        add_shape(&sheet->arena, record->parsed,
                  arena_strndup(&sheet->arena, line, (size_t)(end - line)))
            ->stored = true;
    return record->parsed;
}

void shapes_ask(struct sheet *sheet, const char *prefix)
{
    sheet_meta(sheet, META_SHAPES, scope_of(&sheet->arena, prefix));
}

/* Returns NULL for a prefix without {n}. */
static struct shape *find_or_add_shape(struct sheet *sheet, const char *prefix)
{
    if (!strstr(unscoped(prefix), CODE_COUNTER) || !g_utf8_validate(prefix, -1, NULL))
        return NULL;
    struct shapes *shapes = shapes_of(sheet, scope_of(&sheet->arena, prefix));
    const char *text = shape_of(&sheet->arena, prefix);
    struct shape *shape = shapes->first;
    while (shape && strcmp(shape->text, text) != 0)
        shape = shape->next;
    return shape ? shape : add_shape(&sheet->arena, shapes, text);
}

void shapes_consider(struct sheet *sheet, const char *prefix)
{
    find_or_add_shape(sheet, prefix);
}

void shapes_keep(struct sheet *sheet, const char *prefix)
{
    struct shape *shape = find_or_add_shape(sheet, prefix);
    if (!shape || shape->stored)
        return;
    struct meta_state *record = sheet_meta(sheet, META_SHAPES, scope_of(&sheet->arena, prefix));
    sheet_put_meta(sheet, record,
                   arena_concat(&sheet->arena, record->meta.value ? record->meta.value : "",
                                shape->text, "\n", NULL));
    shape->stored = true;
}

void shapes_keep_tenant(struct sheet *sheet, const char *scope)
{
    struct meta_state *record = sheet_meta(sheet, META_SHAPES, scope);
    if (*scope && !record->meta.value)
        sheet_put_meta(sheet, record, "");
}

bool shapes_exist(struct sheet *sheet, const char *scope)
{
    return shapes_of(sheet, scope)->first != NULL;
}

/* Makes `prefix` the one of this shape that prints the mask, or returns false. */
static bool cut(const struct layout *shape, const char *mask, size_t characters, GString *prefix)
{
    if (characters <= shape->fixed_length)
        return false;
    g_string_truncate(prefix, 0);
    for (const struct part *part = shape->parts; part < shape->parts + shape->count; part++) {
        size_t length =
            part->kind == PART_COUNTER ? characters - shape->fixed_length : part->length;
        const char *end = g_utf8_offset_to_pointer(mask, (glong)length);
        if (part->kind == PART_TEXT)
            g_string_append_len(prefix, mask, end - mask);
        else if (strspn(mask, (const char[]){'0', '1', '2', '3', '4', '5', '6', '7', '8', '9',
                                             ANY_DIGIT, '\0'}) >= length)
            g_string_append(prefix, part->text);
        else
            return false;
        mask = end;
    }
    return true;
}

void shapes_ask_rows(struct sheet *sheet, const char *scope, const char *mask, overlap_ask_fn *ask,
                     void *context)
{
    static const char any_digit[] = {ANY_DIGIT, '\0'};
    size_t characters = (size_t)g_utf8_strlen(mask, -1);
    g_autoptr(GString) prefix = g_string_new(NULL);
    for (const struct shape *shape = shapes_of(sheet, scope)->first; shape; shape = shape->next) {
        if (!cut(&shape->layout, mask, characters, prefix))
            continue;
        g_autofree char *high = strchr(prefix->str, ANY_DIGIT)
                                    ? g_strdelimit(g_strdup(prefix->str), any_digit, '9')
                                    : NULL;
        ask(context, g_strdelimit(prefix->str, any_digit, '0'), high);
    }
}

const char *prefix_as_seen(struct arena *arena, const char *prefix)
{
    const char *own = unscoped(prefix);
    if (g_str_is_ascii(own) || !g_utf8_validate(own, -1, NULL))
        return NULL;
    const char *seen = text_as_seen(arena, own);
    if (strcmp(seen, own) == 0)
        return NULL;
    size_t length = 0;
    seen = text_trim(seen, &length);
    return scope_add(arena, scope_of(arena, prefix), arena_strndup(arena, seen, length));
}

static struct meta_state *alias_of(struct sheet *sheet, const char *as_seen, const char *prefix)
{
    return sheet_meta(sheet, META_ALIAS, as_seen ? as_seen : prefix);
}

void alias_ask(struct loader *loader, const char *as_seen, const char *prefix)
{
    alias_of(&loader->sheet, as_seen, prefix);
    if (as_seen)
        loader_ask(loader, as_seen, NULL);
}

enum seq_outcome alias_load(struct loader *loader, const struct job *job)
{
    alias_ask(loader, job->terms.prefix_as_seen, job->ask.prefix);
    TRY(loader_search(loader));
    const char *spelt =
        alias_of(&loader->sheet, job->terms.prefix_as_seen, job->ask.prefix)->meta.value;
    if (spelt)
        loader_ask(loader, spelt, NULL);
    return loader_search(loader);
}

bool alias_check(struct sheet *sheet, struct job *job)
{
    const char *as_seen = job->terms.prefix_as_seen;
    const char *const spellings[] = {as_seen,
                                     alias_of(sheet, as_seen, job->ask.prefix)->meta.value};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        const struct row_state *other = spellings[i] ? sheet_find_row(sheet, spellings[i]) : NULL;
        if (other && other->live)
            return job_fail(
                job, SEQ_OVERLAP,
                "%s exists, and this one differs from it only in invisible "
                "characters, white space or how its accents are encoded; draw from that "
                "one, or create this one first",
                job_covers(job, other->row.prefix)
                    ? arena_concat(&sheet->arena, "prefix ", other->row.prefix, NULL)
                    : "another prefix");
    }
    return true;
}

void register_row(struct sheet *sheet, const char *as_seen, const char *prefix)
{
    shapes_keep_tenant(sheet, scope_of(&sheet->arena, prefix));
    shapes_keep(sheet, prefix);
    if (as_seen && g_strcmp0(alias_of(sheet, as_seen, prefix)->meta.value, prefix) != 0)
        sheet_put_meta(sheet, alias_of(sheet, as_seen, prefix), prefix);
}
