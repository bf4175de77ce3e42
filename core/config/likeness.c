/*
 * A pattern becomes an automaton that reads the codes it can print. Two can print alike if one text
 * takes both automata to their ends; a pattern meets itself if two different paths can.
 */
#include "config/likeness.h"

/* Reads one character from `low` to `high`. Node 0 is the start, and reads nothing. */
struct node {
    gunichar low;
    gunichar high;
    size_t piece;
    GSList *next; /* indexes of nodes */
    bool ends;
};

struct automaton {
    GArray *nodes;
    size_t piece; /* that is being added */
};

static struct node *node_at(const struct automaton *automaton, const void *index)
{
    return &g_array_index(automaton->nodes, struct node, GPOINTER_TO_UINT(index));
}

/* The functions below take the nodes that a path may have reached, and return where it gets to. */

static void link_all(const struct automaton *automaton, const GSList *from, void *to)
{
    for (; from; from = from->next) {
        struct node *node = node_at(automaton, from->data);
        node->next = g_slist_prepend(node->next, to);
    }
}

static GSList *add_one(struct automaton *automaton, GSList *from, gunichar low, gunichar high)
{
    void *index = GUINT_TO_POINTER(automaton->nodes->len);
    struct node node = {.low = low, .high = high, .piece = automaton->piece};
    g_array_append_val(automaton->nodes, node);
    link_all(automaton, from, index);
    g_slist_free(from);
    return g_slist_prepend(NULL, index);
}

/* One or more. */
static GSList *add_many(struct automaton *automaton, GSList *from, gunichar low, gunichar high)
{
    GSList *reached = add_one(automaton, from, low, high);
    link_all(automaton, reached, reached->data);
    return reached;
}

static GSList *add_digits(struct automaton *automaton, GSList *from, size_t count)
{
    while (count-- > 0)
        from = add_one(automaton, from, '0', '9');
    return from;
}

static GSList *add_text(struct automaton *automaton, GSList *from, const char *text, bool is_glob)
{
    for (; *text; text = g_utf8_next_char(text)) {
        if (is_glob && *text == '*')
            from = g_slist_concat(add_many(automaton, g_slist_copy(from), 0, G_MAXUINT32), from);
        else if (is_glob && *text == '?')
            from = add_one(automaton, from, 0, G_MAXUINT32);
        else
            from = add_one(automaton, from, g_utf8_get_char(text), g_utf8_get_char(text));
    }
    return from;
}

static GSList *add_variable(struct automaton *automaton, GSList *from,
                            const struct variable *variable)
{
    if (!variable->values) /* a value is never empty */
        return strcmp(variable->glob, "*") == 0 ? add_many(automaton, from, 0, G_MAXUINT32)
                                                : add_text(automaton, from, variable->glob, true);
    GSList *reached = NULL;
    for (const char *const *value = variable->values; *value; value++)
        reached = g_slist_concat(add_text(automaton, g_slist_copy(from), *value, false), reached);
    g_slist_free(from);
    return reached;
}

/* Its width in digits; or more, and then with no zero in front. */
static GSList *add_counter(struct automaton *automaton, GSList *from, size_t width)
{
    GSList *wider = add_one(automaton, g_slist_copy(from), '1', '9');
    wider = add_many(automaton, add_digits(automaton, wider, width - 1), '0', '9');
    return g_slist_concat(wider, add_digits(automaton, from, width));
}

static GSList *add_date(struct automaton *automaton, GSList *from, const struct date_field *field)
{
    int unit = (int)code_largest((int64_t)field->digits - 1) + 1;
    from = add_one(automaton, from, (gunichar)('0' + field->min / unit),
                   (gunichar)('0' + field->max / unit));
    return add_digits(automaton, from, field->digits - 1);
}

static GSList *add_piece(struct automaton *automaton, GSList *from, const struct series *series)
{
    const struct piece *piece = &series->pattern.pieces[automaton->piece];
    switch (piece->kind) {
    case PIECE_VARIABLE:
        return add_variable(automaton, from, &series->variables[piece->variable]);
    case PIECE_COUNTER:
        return add_counter(automaton, from, (size_t)series->pattern.width);
    case PIECE_DATE:
        return add_date(automaton, from, piece->field);
    case PIECE_CHECK:
        return add_digits(automaton, from, check_digit_at(piece->text)->digits);
    default:
        return add_text(automaton, from, piece->text, false);
    }
}

static void clear_node(void *node)
{
    g_slist_free(((struct node *)node)->next);
}

static struct automaton automaton_of(const struct series *series)
{
    struct automaton automaton = {g_array_new(FALSE, TRUE, sizeof(struct node)), 0};
    g_array_set_clear_func(automaton.nodes, clear_node);
    GSList *reached = add_one(&automaton, NULL, 0, 0);
    for (; automaton.piece < series->pattern.count; automaton.piece++)
        reached = add_piece(&automaton, reached, series);
    for (const GSList *each = reached; each; each = each->next)
        node_at(&automaton, each->data)->ends = true;
    g_slist_free(reached);
    return automaton;
}

/* Where one text has led in two automata, and whether they have read it as different pieces. */
struct position {
    const void *one;
    const void *other;
    bool parted;
};

static void visit(GHashTable *seen, GArray *to_do, struct position position)
{
    uint64_t key = (uint64_t)GPOINTER_TO_UINT(position.one) << 33 |
                   (uint64_t)GPOINTER_TO_UINT(position.other) << 1 | position.parted;
    key *=
        UINT64_C(0x9E3779B97F4A7C15); /* odd, so keys stay distinct; it only spreads the hashes */
    if (g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
        g_array_append_val(to_do, position);
}

static bool can_meet(const struct series *one_series, const struct series *other_series)
{
    struct automaton one = automaton_of(one_series);
    struct automaton other = automaton_of(other_series);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) to_do = g_array_new(FALSE, FALSE, sizeof(struct position));
    visit(seen, to_do, (struct position){.parted = one_series != other_series});

    bool met = false;
    for (guint i = 0; !met && i < to_do->len; i++) {
        struct position at = g_array_index(to_do, struct position, i);
        met = at.parted && node_at(&one, at.one)->ends && node_at(&other, at.other)->ends;
        for (const GSList *a = node_at(&one, at.one)->next; a; a = a->next) {
            for (const GSList *b = node_at(&other, at.other)->next; b; b = b->next) {
                const struct node *x = node_at(&one, a->data);
                const struct node *y = node_at(&other, b->data);
                if (x->low <= y->high && y->low <= x->high)
                    visit(seen, to_do,
                          (struct position){a->data, b->data, at.parted || x->piece != y->piece});
            }
        }
    }
    g_array_unref(one.nodes);
    g_array_unref(other.nodes);
    return met;
}

/* The prefix of a row, with each variable as a star and each date field of the period by name. */
static const char *row_outline(struct arena *arena, const struct pattern *pattern)
{
    const char *outline = "";
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count;
         piece++)
        outline = arena_concat(arena, outline, pattern_leaves_open(pattern, piece) ? "open" : "",
                               piece->kind == PIECE_VARIABLE ? "*" : piece->text, NULL);
    return outline;
}

const char *likeness_of_pair(struct arena *arena, const struct series *one,
                             const struct series *other)
{
    /* Rows do not mind widths, so two series share one even where their codes differ in length. */
    struct series at_one_width = *other;
    at_one_width.pattern.width = one->pattern.width;
    if (strcmp(row_outline(arena, &one->pattern), row_outline(arena, &other->pattern)) == 0 &&
        can_meet(one, &at_one_width))
        return arena_printf(arena,
                            "series %s and %s share a counter, so the numbers of each have gaps; "
                            "give each a text of its own",
                            one->name, other->name);
    if (!can_meet(one, other))
        return NULL;
    return arena_printf(arena,
                        "series %s and %s can print alike, so they may share a counter or be "
                        "refused as overlap; give each a text of its own",
                        one->name, other->name);
}

const char *likeness_to_itself(struct arena *arena, const struct series *series)
{
    if (series->variable_count == 0 || !can_meet(series, series))
        return NULL;
    return arena_printf(arena,
                        "series %s can print one code for different vars, so they may share a "
                        "counter or be refused as overlap; put a separator after each variable",
                        series->name);
}
