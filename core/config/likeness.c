#include "config/likeness.h"

#include "base/log.h"
#include "config/automaton.h"

/* Whether the two patterns give the same rows wherever their variables agree. */
static bool have_same_outline(const struct pattern *one, const struct pattern *other)
{
    for (size_t i = 0; one->count == other->count && i < one->count; i++) {
        const struct piece *a = &one->pieces[i];
        const struct piece *b = &other->pieces[i];
        if (g_strcmp0(a->text, b->text) != 0 ||
            pattern_leaves_open(one, a) != pattern_leaves_open(other, b))
            return false;
    }
    return one->count == other->count;
}

/* Most series differ in their first text, which settles the matter without a search. */
static bool start_differently(const struct series *one, const struct series *other)
{
    const struct piece *a = one->pattern.pieces;
    const struct piece *b = other->pattern.pieces;
    return a->kind == PIECE_TEXT && b->kind == PIECE_TEXT && !g_str_has_prefix(a->text, b->text) &&
           !g_str_has_prefix(b->text, a->text);
}

/* What there is to say of two series, after their names; or NULL. */
static const char *compare(const struct series *one, const struct automaton *codes,
                           const struct series *other, int64_t *budget)
{
    /* Rows do not mind widths, so two series share one even where their codes differ in length. */
    if (have_same_outline(&one->pattern, &other->pattern)) {
        g_autoptr(Automaton) at_one_width = automaton_of_codes(other, one->pattern.width, budget);
        if (automaton_meets(codes, at_one_width, budget))
            return "share a counter, so the numbers of each have gaps";
    }
    g_autoptr(Automaton) other_codes = automaton_of_codes(other, other->pattern.width, budget);
    return automaton_meets(codes, other_codes, budget)
               ? "can print alike, so they may share a counter or be refused as overlap"
               : NULL;
}

struct warnings likeness_warnings(struct arena *arena, const struct series *series,
                                  const struct series *const *others, size_t count, int64_t *budget)
{
    struct warnings warnings = {0};
    g_autoptr(Automaton) codes = automaton_of_codes(series, series->pattern.width, budget);
    bool meets_itself = series->variable_count > 0 && automaton_meets(codes, codes, budget);
    size_t unchecked = series->variable_count > 0 && !meets_itself && *budget <= 0;
    if (series->flaw)
        warnings.texts[warnings.count++] = arena_strdup(arena, series->flaw);
    if (meets_itself)
        warnings.texts[warnings.count++] =
            arena_printf(arena,
                         "series %s can print one code for different vars, so they may share a "
                         "counter or be refused as overlap; put a separator after each variable",
                         series->name);

    size_t more = 0;
    for (const struct series *const *other = others; other < others + count; other++) {
        if (*other == series || (*other && start_differently(series, *other)))
            continue;
        const char *finding = *other && *budget > 0 ? compare(series, codes, *other, budget) : NULL;
        if (!finding)
            unchecked += !*other || *budget <= 0;
        else if (warnings.count == WARNINGS_SHOWN)
            more++;
        else
            warnings.texts[warnings.count++] =
                arena_printf(arena, "series %s and %s %s; give each a text of its own",
                             series->name, (*other)->name, finding);
    }
    if (more > 0)
        warnings.texts[warnings.count++] =
            arena_printf(arena, "series %s has %zu more such warnings", series->name, more);
    if (unchecked > 0)
        warnings.texts[warnings.count++] = arena_printf(
            arena, "series %s may have %zu more warnings, which would take too long to find",
            series->name, unchecked);
    return warnings;
}

void likeness_log(const struct series *series, size_t count)
{
    const struct series **all = g_new(const struct series *, count);
    for (size_t i = 0; i < count; i++)
        all[i] = &series[i];
    int64_t left = LIKENESS_BUDGET;
    for (size_t i = 0; i < count; i++) {
        struct arena arena = {0};
        int64_t budget = left / 2;
        left -= budget;
        struct warnings warnings = likeness_warnings(&arena, all[i], all + i, count - i, &budget);
        left += MAX(budget, 0);
        for (size_t j = 0; j < warnings.count; j++)
            log_write(LOG_WARN, "%s", warnings.texts[j]);
        arena_clear(&arena);
    }
    g_free(all);
}

bool likeness_matches(const struct series *series, const char *glob, int64_t *budget)
{
    g_autoptr(Automaton) prefixes = automaton_of_prefixes(series, budget);
    g_autoptr(Automaton) matches = automaton_of_glob(glob, budget);
    return automaton_meets(prefixes, matches, budget);
}
