#include "series/selection.h"

#include "base/scope.h"
#include "series/closures.h"
#include "series/resolve.h"
#include "series/stored.h"
#include "series/uses.h"

enum {
    STRETCH = 20000
};

struct wanted {
    const char *prefix;
    const char *values;
    bool is_within;
    bool needs_claim; /* its use may be that of a row which has been deleted */
};

struct sieve {
    struct txn *txn;
    const struct job *job;
    const struct series *series;
    GArray *wanted;
    int64_t count;
    int64_t last_id;
};

static void sift_row(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct sieve *sieve = context;
    struct arena *arena = &sieve->txn->arena;
    const struct selection *selection = &sieve->job->selection;
    struct reading reading;
    sieve->count++;
    sieve->last_id = row->id;
    if (!row->prefix ||
        !series_owns(sieve->series, selection->period ? selection->period->date : NULL,
                     selection->values, unscoped(row->prefix)))
        return;
    bool is_read = series_read(arena, sieve->series, sieve->job->scope, unscoped(row->prefix),
                               READ_PREFIX, selection->values, &reading);
    struct wanted wanted = {
        arena_strdup(arena, row->prefix),
        is_read ? series_named_values(arena, sieve->series, reading.values) : "", true, false};
    g_array_append_val(sieve->wanted, wanted);
}

static enum seq_outcome want_by_pattern(struct txn *txn, struct job *job, GArray *wanted)
{
    if (job->member && job->selection.period) {
        g_array_append_vals(wanted,
                            &(struct wanted){job->ask.prefix, job->member->values, true, false}, 1);
        return SEQ_DONE;
    }
    struct definition definition;
    enum seq_outcome outcome = SEQ_DONE;
    if (definition_open(&definition, job, job->ask.series, job->selection.stored)) {
        struct sieve sieve = {txn, job, definition.series, wanted, STRETCH, 0};
        struct seq_row_filter filter = {
            .prefix_glob = arena_concat(&txn->arena, series_lead(definition.series), "*", NULL),
            .scope = txn->traits.exact ? job->scope : NULL,
            .by_prefix = true};
        while (outcome == SEQ_DONE && sieve.count == STRETCH) {
            filter.window =
                (struct seq_window){.ascending = true, .after = sieve.last_id, .limit = STRETCH};
            sieve.count = 0;
            outcome = DRIVER_CALL(txn->connection, rows_list, &filter, sift_row, &sieve, NULL);
        }
    }
    definition_close(&definition);
    return outcome;
}

bool use_is_selected(const struct use *use, const struct selection *selection)
{
    const struct period *period = selection->period;
    if (!values_include(use->values, selection->named_values))
        return false;
    /* An hour is finer than a use's days, but the present pattern finds its own row. */
    return !period || (days_in_period(use->days, period).inside > 0 &&
                       !(period->parts & 1U << DATE_HOUR &&
                         g_strcmp0(use->signature, selection->signature) == 0));
}

static enum seq_outcome want_by_use(struct txn *txn, const struct job *job, GArray *wanted)
{
    const struct selection *selection = &job->selection;
    GPtrArray *uses = NULL;
    TRY(uses_list(txn,
                  job->member ? job->member->lineage
                              : scope_add(&txn->arena, job->scope, job->ask.series),
                  &uses));
    for (guint i = 0; i < uses->len; i++) {
        const struct use *use = uses->pdata[i];
        if (!use_is_selected(use, selection))
            continue;
        bool is_within =
            !selection->period || days_in_period(use->days, selection->period).outside == 0;
        g_array_append_vals(wanted, &(struct wanted){use->prefix, use->values, is_within, true}, 1);
    }
    return SEQ_DONE;
}

static int compare_ids(const void *one, const void *other)
{
    int64_t a = ((const struct selected *)one)->row->row.id;
    int64_t b = ((const struct selected *)other)->row->row.id;
    return (a > b) - (a < b);
}

enum seq_outcome selection_load(struct txn *txn, struct job *job, GArray **selected)
{
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct wanted));
    *selected = txn_keep(txn, NULL, g_array_new(FALSE, FALSE, sizeof(struct selected)),
                         (GDestroyNotify)g_array_unref);
    TRY(want_by_pattern(txn, job, wanted));
    TRY(want_by_use(txn, job, wanted));
    for (guint i = 0; i < wanted->len; i++)
        row_ask(txn, g_array_index(wanted, struct wanted, i).prefix);
    TRY(rows_load_details(txn));

    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < wanted->len; i++) {
        const struct wanted *each = &g_array_index(wanted, struct wanted, i);
        struct row_state *row = txn_row(txn, each->prefix);
        bool is_here =
            job->ask.backend || config_rule(txn->config, each->prefix).backend == txn->backend;
        if (row->live && is_here && job_covers(job, row->row.prefix) &&
            (!each->needs_claim || texts_have(&row_details(txn, row)->series, job->ask.series)) &&
            g_hash_table_add(seen, row))
            g_array_append_vals(*selected, &(struct selected){row, each->values, each->is_within},
                                1);
    }
    g_array_sort(*selected, compare_ids);
    return SEQ_DONE;
}
