/*
 * Where a draw's numbers may begin, besides just above its row's counter. The series here edit and
 * adopt each other's rows at random, so this is only a bound; bills.c has the exact rule.
 */
#include "round.h"

static bool add_starts(GArray *counters, const struct series *all)
{
    bool any_was_edited = false;
    for (const struct series *series = all; series < all + SERIES; series++) {
        int64_t counter = series->start - 1;
        if (series->pattern)
            g_array_append_val(counters, counter);
        any_was_edited |= series->was_edited;
    }
    return any_was_edited;
}

GArray *counters_to_follow(const struct round *round, const struct draw *draw, const char *prefix,
                           const GArray *rows)
{
    GArray *counters = g_array_new(FALSE, FALSE, sizeof(int64_t));
    bool may_carry = draw->series && draw->series->was_edited;
    if (!draw->series) {
        may_carry |= add_starts(counters, round->in_file);
        may_carry |= add_starts(counters, round->stored[draw->tenant]);
    }
    for (guint i = 0; may_carry && i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        if (row->tenant == draw->tenant && g_strcmp0(row->prefix, prefix) != 0)
            g_array_append_val(counters, row->reached);
    }
    return counters;
}

bool is_near_miss(struct round *round, const char *target)
{
    AUTO_REPLY info = look(round, 0, text("info %s", target));
    if (info.value)
        return false;
    AUTO_REPLY trial = look(round, 0, text("advance %s sequence=1 dryRun=true", target));
    return trial.status == SEQ_INVALID && strstr(trial.error.message, "or create it");
}
