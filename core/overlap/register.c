#include "overlap/register.h"

#include "base/scope.h"
#include "base/text.h"

struct shape {
    const char *text;
    struct layout layout; /* of `text`, but with each stretch's length in characters */
    const struct shape *next;
};

/* A tenant's, in a working copy: those that were read, and any that it has added. */
struct shapes {
    const struct shape *first;
};

static const char *shape_of(struct arena *arena, const char *prefix)
{
    struct layout layout = layout_of(arena, prefix);
    g_autoptr(GString) shape = g_string_new(NULL);
    for (const struct part *part = layout.parts; part < layout.parts + layout.count; part++) {
        if (part->kind == PART_TEXT)
            g_string_append_printf(shape, "%ld", g_utf8_strlen(part->text, -1));
        else
            g_string_append(shape, part->text);
    }
    return arena_strdup(arena, shape->str);
}

static const struct shape *new_shape(struct arena *arena, const char *text,
                                     const struct shape *next)
{
    struct shape *shape = arena_new(arena, struct shape, 1);
    *shape = (struct shape){text, layout_of(arena, text), next};
    struct layout *layout = &shape->layout;
    layout->fixed_length = 0;
    for (struct part *part = layout->parts; part < layout->parts + layout->count; part++) {
        if (part->kind == PART_TEXT)
            part->length =
                (size_t)MIN(g_ascii_strtoull(part->text, NULL, 10), CODE_MAX_STORED_WIDTH);
        layout->fixed_length += part->length;
    }
    return shape;
}

/* The record holds one shape a line. */
static const void *parse_shapes(struct arena *arena, const char *text)
{
    const struct shape *first = NULL;
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        first = new_shape(arena, arena_strndup(arena, text, (size_t)(end - text)), first);
    return first;
}

static struct shapes *shapes_of(struct txn *txn, const char *scope)
{
    struct meta_state *record = txn_meta(txn, META_SHAPES, scope);
    if (!record->parsed)
        record->parsed =
            arena_copy(&txn->arena, &(struct shapes){txn_parse(txn, record, parse_shapes)});
    return record->parsed;
}

void shapes_ask(struct txn *txn, const char *prefix)
{
    txn_ask_meta(txn, META_SHAPES, scope_of(&txn->arena, prefix));
}

/* Returns NULL for a prefix without {n}. */
static const struct shape *find_or_add_shape(struct txn *txn, const char *prefix)
{
    if (!counter_in(unscoped(prefix), NULL) || !g_utf8_validate(prefix, -1, NULL))
        return NULL;
    struct shapes *shapes = shapes_of(txn, scope_of(&txn->arena, prefix));
    const char *text = shape_of(&txn->arena, prefix);
    const struct shape *shape = shapes->first;
    while (shape && strcmp(shape->text, text) != 0)
        shape = shape->next;
    return shape ? shape : (shapes->first = new_shape(&txn->arena, text, shapes->first));
}

void shapes_consider(struct txn *txn, const char *prefix)
{
    find_or_add_shape(txn, prefix);
}

static bool has_line(const char *text, const char *line)
{
    for (const char *start = text; (start = strstr(start, line)); start++)
        if (start == text || start[-1] == '\n')
            return true;
    return false;
}

static void shapes_keep(struct txn *txn, const char *prefix)
{
    const struct shape *shape = find_or_add_shape(txn, prefix);
    if (!shape)
        return;
    struct meta_state *record = txn_meta(txn, META_SHAPES, scope_of(&txn->arena, prefix));
    const char *stored = record->meta.value ? record->meta.value : "";
    const char *line = arena_concat(&txn->arena, shape->text, "\n", NULL);
    if (!has_line(stored, line))
        txn_put_meta(txn, record, arena_concat(&txn->arena, stored, line, NULL));
}

void shapes_keep_tenant(struct txn *txn, const char *scope)
{
    struct meta_state *record = txn_meta(txn, META_SHAPES, scope);
    if (*scope && !record->meta.value)
        txn_put_meta(txn, record, "");
}

bool shapes_exist(struct txn *txn, const char *scope)
{
    return shapes_of(txn, scope)->first != NULL;
}

/* Cuts a template into the parts of a shape. */
struct cutting {
    const struct layout *shape;
    const char **characters; /* where each of the template's starts, and where the last ends */
    size_t length;           /* in characters */
    bool ignores_case;
    overlap_ask_fn *ask;
    void *context;
};

/* The characters that one part takes, and the cut before. */
struct cut {
    size_t start;
    size_t end;
    const struct cut *before;
};

static void ask_for_prefix(const struct cutting *cutting, const struct cut *cut)
{
    g_autoptr(GString) prefix = g_string_new(NULL);
    for (size_t i = cutting->shape->count; i-- > 0; cut = cut->before) {
        const struct part *part = &cutting->shape->parts[i];
        const char *start = cutting->characters[cut->start];
        if (part->kind == PART_TEXT)
            g_string_prepend_len(prefix, start, cutting->characters[cut->end] - start);
        else
            g_string_prepend(prefix, part->text);
    }
    g_autofree char *low = template_bound(prefix->str, false);
    g_autofree char *high = template_bound(prefix->str, true);
    cutting->ask(cutting->context, low, strcmp(low, high) != 0 ? high : NULL);
}

/* Asks for each prefix of the shape whose parts from `index` on print what follows `last`. */
static void cut_rest(const struct cutting *cutting, size_t index, const struct cut *last)
{
    size_t start = last->end;
    size_t left = cutting->length - start;
    if (index == cutting->shape->count) {
        if (left == 0)
            ask_for_prefix(cutting, last);
        return;
    }
    const struct part *part = &cutting->shape->parts[index];
    if (part->kind == PART_TEXT) {
        if (part->length <= left)
            cut_rest(cutting, index + 1, &(struct cut){start, start + part->length, last});
        return;
    }
    for (size_t length = MAX(part->length, 1);
         length <= MIN(part->longest, left) &&
         part_fits(part, cutting->characters[start], length, cutting->ignores_case);
         length++)
        cut_rest(cutting, index + 1, &(struct cut){start, start + length, last});
}

void shapes_ask_rows(struct txn *txn, const char *scope, const char *template, overlap_ask_fn *ask,
                     void *context)
{
    size_t length = (size_t)g_utf8_strlen(template, -1);
    const char **characters = g_new(const char *, length + 1);
    characters[0] = template;
    for (size_t i = 0; i < length; i++)
        characters[i + 1] = g_utf8_next_char(characters[i]);

    struct cutting cutting = {NULL, characters, length, !txn->traits.exact, ask, context};
    for (const struct shape *shape = shapes_of(txn, scope)->first; shape; shape = shape->next) {
        cutting.shape = &shape->layout;
        if (length >= shape->layout.fixed_length)
            cut_rest(&cutting, 0, &(struct cut){0});
    }
    g_free(characters);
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

static struct meta_state *alias_of(struct txn *txn, const char *as_seen, const char *prefix)
{
    return txn_meta(txn, META_ALIAS, as_seen ? as_seen : prefix);
}

void alias_ask(struct txn *txn, const char *as_seen, const char *prefix)
{
    txn_ask_meta(txn, META_ALIAS, as_seen ? as_seen : prefix);
    if (as_seen)
        txn_ask_row(txn, as_seen, NULL);
}

enum seq_outcome alias_load(struct txn *txn, const struct job *job)
{
    alias_ask(txn, job->terms.prefix_as_seen, job->ask.prefix);
    TRY(txn_search(txn));
    const char *spelt = alias_of(txn, job->terms.prefix_as_seen, job->ask.prefix)->meta.value;
    if (spelt)
        txn_ask_row(txn, spelt, NULL);
    return txn_search(txn);
}

bool alias_check(struct txn *txn, struct job *job)
{
    const char *as_seen = job->terms.prefix_as_seen;
    const char *const spellings[] = {as_seen, alias_of(txn, as_seen, job->ask.prefix)->meta.value};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        const struct row_state *other = spellings[i] ? txn_find_row(txn, spellings[i]) : NULL;
        if (other && other->live)
            return job_fail(
                job, SEQ_OVERLAP,
                "%s exists, and this one differs from it only in invisible "
                "characters, white space or how its accents are encoded; draw from that "
                "one, or create this one first",
                job_covers(job, other->row.prefix)
                    ? arena_concat(&txn->arena, "prefix ", other->row.prefix, NULL)
                    : "another prefix");
    }
    return true;
}

void register_row(struct txn *txn, const char *as_seen, const char *prefix)
{
    shapes_keep_tenant(txn, scope_of(&txn->arena, prefix));
    shapes_keep(txn, prefix);
    if (as_seen && g_strcmp0(alias_of(txn, as_seen, prefix)->meta.value, prefix) != 0)
        txn_put_meta(txn, alias_of(txn, as_seen, prefix), prefix);
}

void register_ask(struct txn *txn, const char *prefix)
{
    const char *as_seen = prefix_as_seen(&txn->arena, prefix);
    shapes_ask(txn, prefix);
    if (as_seen)
        txn_ask_meta(txn, META_ALIAS, as_seen);
}

void register_prefix(struct txn *txn, const char *prefix)
{
    register_row(txn, prefix_as_seen(&txn->arena, prefix), prefix);
}
