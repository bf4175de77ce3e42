#include "config/series_edit.h"

#include "base/scope.h"
#include "config/automaton.h"
#include "config/likeness.h"

static const struct backend_config *backend_of(struct arena *arena, const struct config *config,
                                               const char *scope, const struct series *series)
{
    struct code_form form;
    const char *prefix = scope_add(arena, scope, series_sample(arena, series, scope, &form));
    return &config->backends[config_rule(config, prefix).backend];
}

/* Going on above the old counter avoids the old codes only where codes rise with their numbers. */
static bool scrambles_into_old_codes(const struct series *before, const struct series *after)
{
    if (!before->pattern.counter.is_scrambled && !after->pattern.counter.is_scrambled)
        return false;
    int64_t budget = LIKENESS_BUDGET;
    g_autoptr(Automaton) old_codes = automaton_of_codes(before, before->pattern.width, &budget);
    g_autoptr(Automaton) new_codes = automaton_of_codes(after, after->pattern.width, &budget);
    return automaton_meets(old_codes, new_codes, &budget);
}

const char *series_objection(struct arena *arena, const struct config *config, const char *scope,
                             const struct series *before, const struct series *after)
{
    const struct backend_config *backend = backend_of(arena, config, scope, after);
    if (after->flaw && (!before || g_strcmp0(before->flaw, after->flaw) != 0))
        return after->flaw;
    if (after->gapless && !backend_takes_tickets(backend))
        return arena_printf(arena, "series %s is in backend %s, but needs " NEEDS_TICKETS,
                            after->name, backend->name);
    if (!before || strcmp(before->signature, after->signature) == 0)
        return NULL;
    if (backend_of(arena, config, scope, before) != backend)
        return arena_printf(
            arena,
            "the rules would send the new sequences of series %s to backend %s, where its count "
            "could not go on; give it a rule that matches both forms",
            after->name, backend->name);
    if (scrambles_into_old_codes(before, after))
        return arena_printf(arena,
                            "the new form of series %s could print its old codes, since one of the "
                            "two is scrambled; give it another text or length",
                            after->name);
    return NULL;
}

const char *rule_objection(struct arena *arena, const struct config *config)
{
    for (const struct rule *rule = config->rules; rule < config->rules + config->rule_count;
         rule++) {
        const struct series *series = config_find_series(config, rule->match);
        int64_t budget = LIKENESS_BUDGET;
        if (series && !likeness_matches(series, rule->match, &budget) && budget > 0)
            return arena_printf(arena,
                                "the rule with match: %s does nothing for the series of that name, "
                                "since rules match prefixes; write match: \"%s*\"",
                                rule->match, series_lead(series));
    }
    return NULL;
}
