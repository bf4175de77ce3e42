/* Which row a code belongs to, and so whether a refusal as `overlap` was needed. */
#include "round.h"

static bool is_same_row(const struct row *one, const struct row *other)
{
    return one->tenant == other->tenant && g_strcmp0(one->prefix, other->prefix) == 0;
}

bool row_covers(const struct row *row, int64_t reached, const char *code)
{
    return strncmp(row->prefix, code, strcspn(row->prefix, "{")) == 0 &&
           model_covers(model_form_of_row(row->prefix), row->width, reached, code);
}

const char *find_rival(const struct round *round, const GArray *rows, const struct row *own,
                       const char *code, const char *message)
{
    const GArray *lists[] = {rows, round->former_widths};
    for (size_t k = 0; k < (round->widths_are_vague ? 1 : 2); k++) {
        for (guint i = 0; i < lists[k]->len; i++) {
            const struct row *row = &g_array_index(lists[k], struct row, i);
            if (row->tenant == own->tenant && !is_same_row(row, own) &&
                row_covers(row, row->reached, code) &&
                (!message || strstr(message, text(" %s ", row->prefix))))
                return row->prefix;
        }
    }
    return NULL;
}

/* The first number up to `last` whose code belongs to the row that the refusal names; or 0. */
static int64_t find_clash(const struct round *round, const GArray *rows, const struct draw *draw,
                          const struct row *own, int64_t last, const char *message)
{
    for (int64_t number = own->reached + 1; number <= last; number++)
        if (find_rival(round, rows, own, model_print(draw->form, own->width, number), message))
            return number;
    return 0;
}

int64_t judge_overlap(struct round *round, const struct draw *draw, const char *prefix,
                      const char *message, const GArray *before, const GArray *after)
{
    const struct row new = {draw->tenant, prefix, draw->width, draw->start - 1};
    const struct row *was = rows_find(before, draw->tenant, prefix);
    const struct row *is = rows_find(after, draw->tenant, prefix);
    int64_t clash =
        was ? 0 : find_clash(round, after, draw, &new, new.reached + draw->size, message);
    if (!clash && is) {
        /* Another draw of the group may have made or moved the row, before this one or after it. */
        const struct row from = {is->tenant, prefix, is->width, was ? was->reached : 0};
        clash = find_clash(round, after, draw, &from, is->reached + draw->size, message);
    }
    /* The row may have been about to go on from elsewhere, so no advice can be held to a number. */
    bool may_clash = false;
    g_autoptr(GArray) counters = counters_to_follow(round, draw, prefix, after);
    for (guint i = 0; !clash && !may_clash && i < counters->len; i++) {
        /* A new row has this draw's width, unless another draw of the group has made it first. */
        const int64_t widths[] = {was ? was->width : draw->width, is ? is->width : draw->width};
        for (size_t k = 0; k < G_N_ELEMENTS(widths); k++) {
            const struct row from = {draw->tenant, prefix, widths[k],
                                     g_array_index(counters, int64_t, i)};
            may_clash |=
                find_clash(round, after, draw, &from, from.reached + draw->size, message) > 0;
        }
    }
    DEMAND(round, clash || may_clash || round->widths_are_vague, "a needless refusal of %s: %s",
           draw->target, message);
    round->tally->refusals++;
    return clash;
}

void forgive_above(struct round *round, const struct row *row, int64_t sequence)
{
    forgive_range(round, row, sequence);
    for (guint i = 0; i < round->former_widths->len; i++) {
        const struct row *former = &g_array_index(round->former_widths, struct row, i);
        if (is_same_row(former, row))
            forgive_range(round, former, sequence);
    }
}

void cut_former_widths(struct round *round, const struct row *row, int64_t sequence)
{
    for (guint i = 0; i < round->former_widths->len; i++) {
        struct row *former = &g_array_index(round->former_widths, struct row, i);
        if (is_same_row(former, row))
            former->reached = MIN(former->reached, sequence);
    }
}
