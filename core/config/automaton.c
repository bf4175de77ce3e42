#include "config/automaton.h"

#include "base/text.h"

/* What a node or a visited position costs, beside the single step of a link or a comparison. */
enum {
    ALLOCATION_STEPS = 8
};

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
    size_t piece;    /* that is being added */
    int64_t *budget; /* while it is being built */
};

static struct node *node_at(const struct automaton *automaton, const void *index)
{
    return &g_array_index(automaton->nodes, struct node, GPOINTER_TO_UINT(index));
}

/* The functions below take the nodes that a path may have reached, and return where it gets to. */

static void link_all(const struct automaton *automaton, const GSList *from, void *to)
{
    for (; from && --*automaton->budget > 0; from = from->next) {
        struct node *node = node_at(automaton, from->data);
        node->next = g_slist_prepend(node->next, to);
    }
}

static GSList *add_one(struct automaton *automaton, GSList *from, gunichar low, gunichar high)
{
    void *index = GUINT_TO_POINTER(automaton->nodes->len);
    struct node node = {.low = low, .high = high, .piece = automaton->piece};
    g_array_append_val(automaton->nodes, node);
    *automaton->budget -= ALLOCATION_STEPS;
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
    for (; *text && *automaton->budget > 0; text = g_utf8_next_char(text)) {
        if (is_glob && *text == '*')
            from = g_slist_concat(add_many(automaton, g_slist_copy(from), 0, G_MAXUINT32), from);
        else if (is_glob && *text == '?')
            from = add_one(automaton, from, 0, G_MAXUINT32);
        else
            from = add_one(automaton, from, g_utf8_get_char(text), g_utf8_get_char(text));
    }
    return from;
}

/* Adds sorted values, whose first `offset` bytes have been read. Equal starts share their nodes. */
static GSList *add_values(struct automaton *automaton, const GSList *from,
                          const char *const *values, size_t count, size_t offset)
{
    GSList *reached = NULL;
    for (size_t first = 0, end = 0; first<count && * automaton->budget> 0; first = end) {
        const char *rest = values[first] + offset;
        gunichar next = g_utf8_get_char(rest);
        while (end < count && g_utf8_get_char(values[end] + offset) == next)
            end++;
        GSList *ends = g_slist_copy((GSList *)from);
        if (next) {
            g_autoptr(GSList) node = add_one(automaton, ends, next, next);
            ends = add_values(automaton, node, values + first, end - first,
                              (size_t)(g_utf8_next_char(rest) - values[first]));
        }
        reached = g_slist_concat(ends, reached);
    }
    return reached;
}

static GSList *add_variable(struct automaton *automaton, GSList *from,
                            const struct variable *variable)
{
    if (!variable->values) /* a value is never empty */
        return strcmp(variable->glob, "*") == 0 ? add_many(automaton, from, 0, G_MAXUINT32)
                                                : add_text(automaton, from, variable->glob, true);
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (const char *const *value = variable->values; *value; value++)
        if (!text_is_longer(*value, PREFIX_MAX))
            g_ptr_array_add(sorted, (void *)*value);
    g_ptr_array_sort(sorted, text_compare_pointers);
    *automaton->budget -= ALLOCATION_STEPS * (int64_t)sorted->len;
    GSList *reached = add_values(automaton, from, (const void *)sorted->pdata, sorted->len, 0);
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
    if (field->names) {
        GSList *reached = NULL;
        for (int i = 0; i < field->max; i++)
            reached = g_slist_concat(
                add_text(automaton, g_slist_copy(from), field->names[i], false), reached);
        g_slist_free(from);
        return reached;
    }
    if (!date_field_is_regular(field))
        return add_many(automaton, from, '0', '9');
    int unit = (int)code_largest((int64_t)field->longest - 1) + 1;
    from = add_one(automaton, from, (gunichar)('0' + field->min / unit),
                   (gunichar)('0' + field->max / unit));
    return add_digits(automaton, from, field->longest - 1);
}

static GSList *add_mask(struct automaton *automaton, GSList *from, const char *mask)
{
    for (; *mask; mask++) {
        GSList *digits = *mask != 'A' ? add_one(automaton, g_slist_copy(from), '0', '9') : NULL;
        GSList *letters = *mask != '#' ? add_one(automaton, g_slist_copy(from), 'A', 'Z') : NULL;
        g_slist_free(from);
        from = g_slist_concat(digits, letters);
    }
    return from;
}

static GSList *add_piece(struct automaton *automaton, GSList *from, const struct series *series,
                         int64_t width)
{
    const struct piece *piece = &series->pattern.pieces[automaton->piece];
    switch (piece->kind) {
    case PIECE_VARIABLE:
        return add_variable(automaton, from, &series->variables[piece->variable]);
    case PIECE_COUNTER:
        return series->pattern.counter.length > 0
                   ? add_mask(automaton, from, series->pattern.counter.mask)
                   : add_counter(automaton, from, (size_t)width);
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

static struct automaton *automaton_new(int64_t *budget, GSList **reached)
{
    struct automaton *automaton = g_new(struct automaton, 1);
    *automaton = (struct automaton){g_array_new(FALSE, TRUE, sizeof(struct node)), 0, budget};
    g_array_set_clear_func(automaton->nodes, clear_node);
    *reached = add_one(automaton, NULL, 0, 0);
    return automaton;
}

static struct automaton *finish(struct automaton *automaton, GSList *reached)
{
    for (const GSList *each = reached; each; each = each->next)
        node_at(automaton, each->data)->ends = true;
    g_slist_free(reached);
    return automaton;
}

struct automaton *automaton_of_codes(const struct series *series, int64_t width, int64_t *budget)
{
    GSList *reached = NULL;
    struct automaton *automaton = automaton_new(budget, &reached);
    for (; automaton->piece < series->pattern.count; automaton->piece++)
        reached = add_piece(automaton, reached, series, width);
    return finish(automaton, reached);
}

struct automaton *automaton_of_prefixes(const struct series *series, int64_t *budget)
{
    const struct pattern *pattern = &series->pattern;
    GSList *reached = NULL;
    struct automaton *automaton = automaton_new(budget, &reached);
    for (; automaton->piece < pattern->count - pattern_is_plain(pattern); automaton->piece++) {
        const struct piece *piece = &pattern->pieces[automaton->piece];
        bool varies = piece->kind == PIECE_VARIABLE ||
                      (piece->kind == PIECE_DATE && !pattern_leaves_open(pattern, piece));
        reached = varies ? add_piece(automaton, reached, series, 0)
                         : add_text(automaton, reached, piece->text, false);
    }
    return finish(automaton, reached);
}

struct automaton *automaton_of_glob(const char *glob, int64_t *budget)
{
    GSList *reached = NULL;
    struct automaton *automaton = automaton_new(budget, &reached);
    return finish(automaton, add_text(automaton, reached, glob, true));
}

void automaton_free(struct automaton *automaton)
{
    g_array_unref(automaton->nodes);
    g_free(automaton);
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
    /* Both steps keep distinct keys distinct. They spread the low bits, which GLib hashes. */
    key *= UINT64_C(0x9E3779B97F4A7C15);
    key ^= key >> 32;
    if (g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
        g_array_append_val(to_do, position);
}

bool automaton_meets(const struct automaton *one, const struct automaton *other, int64_t *budget)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) to_do = g_array_new(FALSE, FALSE, sizeof(struct position));
    visit(seen, to_do, (struct position){.parted = one != other});
    for (guint i = 0; i<to_do->len && * budget> 0; i++) {
        struct position at = g_array_index(to_do, struct position, i);
        if (at.parted && node_at(one, at.one)->ends && node_at(other, at.other)->ends)
            return true;
        for (const GSList *a = node_at(one, at.one)->next; a && *budget > 0; a = a->next) {
            for (const GSList *b = node_at(other, at.other)->next; b; b = b->next) {
                const struct node *x = node_at(one, a->data);
                const struct node *y = node_at(other, b->data);
                bool both_read = x->low <= y->high && y->low <= x->high;
                *budget -= both_read ? ALLOCATION_STEPS : 1;
                if (both_read)
                    visit(seen, to_do,
                          (struct position){a->data, b->data, at.parted || x->piece != y->piece});
            }
        }
    }
    return false;
}
