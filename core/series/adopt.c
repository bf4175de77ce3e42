#include "series/adopt.h"

#include "base/scope.h"
#include "base/text.h"
#include "series/known.h"
#include "series/resolve.h"
#include "series/uses.h"

/* The first series that gives a prefix, or NULL. */
static const struct series *find_owner(struct arena *arena, const GPtrArray *all, const char *scope,
                                       const char *prefix, struct reading *reading)
{
    for (guint i = 0; i < all->len; i++)
        if (series_read(arena, all->pdata[i], scope, prefix, READ_PREFIX, NULL, reading))
            return all->pdata[i];
    return NULL;
}

/*
 * The prefix with the punctuation that the series has before its counter, if it gives that; else
 * NULL.
 */
static const char *repunctuated(struct arena *arena, const struct series *series, const char *scope,
                                const char *prefix)
{
    const struct pattern *pattern = &series->pattern;
    if (!pattern_is_plain(pattern))
        return NULL;
    const struct piece *last = &pattern->pieces[pattern->count - 2];
    const char *ending =
        last->kind == PIECE_TEXT ? last->text + without_end_punctuation(last->text) : "";
    const char *meant = arena_concat(
        arena, arena_strndup(arena, prefix, without_end_punctuation(prefix)), ending, NULL);
    return series_read(arena, series, scope, meant, READ_PREFIX, NULL, &(struct reading){0}) ? meant
                                                                                             : NULL;
}

/* The text before the counter, for a series whose rows have more in their prefixes. */
static const char *whole_prefix(struct arena *arena, const struct series *series, const char *scope,
                                const char *prefix)
{
    struct code_form form;
    const char *sample = series_sample(arena, series, scope, &form);
    size_t length = without_end_punctuation(form.head);
    return length > 0 && length == without_end_punctuation(prefix) &&
                   strncmp(prefix, form.head, length) == 0
               ? sample
               : NULL;
}

static const char *near_miss(struct job *job, const struct series *series)
{
    struct arena *arena = &job->arena;
    const char *prefix = unscoped(job->ask.prefix);
    const char *advice = "; or create it, if it is to be a sequence of its own";
    if (strcmp(prefix, series->name) == 0)
        return arena_printf(
            arena, "there is no sequence %s, but a series of that name; did you mean series=%s?",
            prefix, prefix);
    if (job->action->params != PARAMS_EDIT)
        return NULL;
    if (series_read(arena, series, job->scope, prefix, READ_CODE, NULL, &(struct reading){0}))
        return arena_printf(arena,
                            "%s is a code of series %s, and no prefix; give series=%s code=%s%s",
                            prefix, series->name, series->name, prefix, advice);
    if (strcmp(prefix, series->texts.pattern) == 0)
        return arena_printf(arena,
                            "%s is the pattern of series %s, and no prefix; give series=%s%s",
                            prefix, series->name, series->name, advice);
    const char *meant = pattern_is_plain(&series->pattern)
                            ? repunctuated(arena, series, job->scope, prefix)
                            : whole_prefix(arena, series, job->scope, prefix);
    return meant ? arena_printf(arena,
                                "there is no sequence %s, but series %s draws from \"%s\"; give "
                                "that as the prefix%s",
                                prefix, series->name, meant, advice)
                 : NULL;
}

/* A token with a `match` learns nothing of a series that it cannot use. */
static bool may_know(struct job *job, const struct series *series)
{
    return !job_is_confined(job) ||
           likeness_matches(series, job->caller.match, &(int64_t){LIKENESS_BUDGET / 100});
}

enum seq_outcome series_adopt(struct txn *txn, struct job *job)
{
    GPtrArray *all = NULL;
    struct reading reading;
    TRY(known_series(txn, job->file, job->scope, unscoped(job->ask.prefix), &all));
    const struct series *owner =
        find_owner(&job->arena, all, job->scope, unscoped(job->ask.prefix), &reading);
    for (guint i = 0; !owner && !job->terms.near_miss && i < all->len; i++)
        job->terms.near_miss = may_know(job, all->pdata[i]) ? near_miss(job, all->pdata[i]) : NULL;
    if (!owner)
        return SEQ_DONE;

    struct terms own = job->terms;
    if (!series_apply(owner, job, reading.values, &reading.period))
        job->terms = own;
    else if (job->action->draws && job->ask.draw.length != ABSENT && !job->terms.form.counter)
        job->terms.form.width = own.form.width;
    return SEQ_DONE;
}

enum seq_outcome series_untrim(struct txn *txn, struct job *job)
{
    const char *untrimmed = job->ask.untrimmed;
    GPtrArray *all = NULL;
    TRY(known_series(txn, job->file, job->scope, unscoped(untrimmed), &all));
    struct rule rule = config_rule(txn->config, untrimmed);
    if (rule.backend != txn->backend ||
        !find_owner(&job->arena, all, job->scope, unscoped(untrimmed), &(struct reading){0}))
        return SEQ_DONE;
    job->ask.prefix = untrimmed;
    job->rule = rule;
    job->terms.form = code_form_of(&job->arena, untrimmed, job->terms.form.width);
    return SEQ_DONE;
}

struct claim {
    struct job job; /* only to carry the member */
    struct row_state *row;
    GDate first;
    GDate last;
};

/* A row cannot have drawn for a day long after it last changed. */
static void clip_to_last_change(struct claim *claim)
{
    const char *time =
        claim->row->row.update_time ? claim->row->row.update_time : claim->row->row.create_time;
    g_autofree char *text = time ? g_strndup(time, strlen("2026-08-30")) : NULL;
    GDate changed = {0};
    if (text && clock_parse_day(text, &changed)) {
        g_date_clamp(&changed, &claim->first, &claim->last);
        claim->last = changed;
    }
}

static enum seq_outcome find_claims(struct txn *txn, struct row_state *row, GPtrArray *claims)
{
    static const struct action claiming = {0};
    const char *scope = scope_of(&txn->arena, row->row.prefix);
    GPtrArray *all = NULL;
    TRY(known_series(txn, txn->config, scope, unscoped(row->row.prefix), &all));
    for (guint i = 0; i < all->len; i++) {
        const struct series *series = all->pdata[i];
        struct reading reading;
        if (texts_have(&row_details(txn, row)->series, series->name) ||
            !series_read(&txn->arena, series, scope, unscoped(row->row.prefix), READ_PREFIX, NULL,
                         &reading))
            continue;
        struct claim *claim = arena_new(&txn->arena, struct claim, 1);
        *claim = (struct claim){.row = row, .first = reading.first, .last = reading.last};
        job_init(&claim->job, &claiming);
        txn_keep(txn, NULL, &claim->job, (GDestroyNotify)job_clear);
        claim->job.scope = scope;
        clip_to_last_change(claim);
        if (series_apply(series, &claim->job, reading.values, &reading.period)) {
            uses_ask(txn, &claim->job);
            g_ptr_array_add(claims, claim);
        }
    }
    return SEQ_DONE;
}

enum seq_outcome series_claim_rows(struct txn *txn)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new();
    TRY(rows_load_details(txn));
    for (guint i = 0; i < txn->rows->len; i++)
        TRY(find_claims(txn, txn->rows->pdata[i], claims));
    TRY(txn_search(txn));
    for (guint i = 0; i < claims->len; i++) {
        const struct claim *claim = claims->pdata[i];
        uses_claim(txn, &claim->job, claim->row, &claim->first, &claim->last);
    }
    return SEQ_DONE;
}
