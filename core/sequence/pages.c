/* Showing one row, and a page of them. */
#include "base/scope.h"
#include "sequence/actions.h"
#include "series/selection.h"
#include "series/stored.h"
#include "txn/row.h"

static void decide_info(struct txn *txn, struct job *job)
{
    find_existing(txn, job);
}

/* Fills an empty working copy with the filter's rows, in its order, and their details. */
static enum seq_outcome load_rows(struct txn *txn, const struct seq_row_filter *filter,
                                  int64_t *total)
{
    TRY(DRIVER_CALL(txn->connection, rows_list, filter, txn_add_row, txn, total));
    return rows_load_details(txn);
}

static enum seq_outcome read_plain_page(struct txn *txn, struct job *job,
                                        const struct seq_row_filter *filter)
{
    struct row_view *views = job->answer.views;
    TRY(load_rows(txn, filter, &job->answer.total));
    for (guint i = 0; i < txn->rows->len; i++)
        views[job->answer.count++] = row_view_of(txn, job, txn->rows->pdata[i]);
    return SEQ_DONE;
}

/* For the filters that a database cannot apply. It keeps only the ids of the rows that pass. */
struct sieve {
    const struct job *job;
    const struct series *series; /* or NULL */
    GHashTable *used; /* then the prefixes that it has drawn from under another pattern */
    GArray *ids;
};

static bool series_gives(const struct job *job, const struct series *series, const char *prefix)
{
    const struct selection *selection = &job->selection;
    return series_owns(series, selection->period ? selection->period->date : NULL,
                       selection->values, unscoped(prefix));
}

static bool passes(struct txn *txn, const struct sieve *sieve, struct row_state *row)
{
    const struct job *job = sieve->job;
    if (sieve->series && !series_gives(job, sieve->series, row->row.prefix) &&
        !(g_hash_table_contains(sieve->used, row->row.prefix) &&
          texts_have(&row_details(txn, row)->series, job->ask.series)))
        return false;
    return job->ask.list.min_fullness == ABSENT ||
           row_fullness(txn, job, row) >= job->ask.list.min_fullness;
}

static enum seq_outcome sift_stretch(struct txn *txn, struct sieve *sieve,
                                     struct seq_row_filter *filter, bool *more)
{
    TRY(load_rows(txn, filter, NULL));
    const GPtrArray *rows = txn->rows;
    for (guint i = 0; i < rows->len; i++) {
        struct row_state *row = rows->pdata[i];
        filter->window.after = row->row.id;
        if (passes(txn, sieve, row))
            g_array_append_val(sieve->ids, row->row.id);
    }
    *more = rows->len == filter->window.limit;
    return SEQ_DONE;
}

static enum seq_outcome sift(const struct txn *parent, struct sieve *sieve,
                             struct seq_row_filter filter)
{
    /*
     * Each stretch that is found by prefix has to be sorted out of all matches, so those are long.
     */
    filter.by_prefix = sieve->series != NULL;
    filter.window = (struct seq_window){.ascending = true,
                                        .limit = filter.by_prefix ? 20 * PAGE_MAX : PAGE_MAX};
    enum seq_outcome outcome = SEQ_DONE;
    for (bool more = true; more && outcome == SEQ_DONE;) {
        struct txn txn;
        txn_init(&txn, parent->database, parent->connection);
        outcome = sift_stretch(&txn, sieve, &filter, &more);
        txn_clear(&txn);
    }
    return outcome;
}

static enum seq_outcome read_sifted_page(struct txn *txn, struct job *job,
                                         const struct series *series, GHashTable *used,
                                         const struct seq_row_filter *filter)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    TRY(sift(txn, &(struct sieve){job, series, used, ids}, *filter));

    int64_t newest = (int64_t)ids->len - 1 - filter->window.offset;
    int64_t oldest = MAX(newest - filter->window.limit + 1, 0);
    for (int64_t i = newest; i >= oldest; i--)
        txn_ask_id(txn, g_array_index(ids, int64_t, i));
    TRY(rows_load_details(txn));

    struct row_view *views = job->answer.views;
    job->answer.total = ids->len;
    for (int64_t i = newest; i >= oldest; i--) {
        struct row_state *row = txn_row_by_id(txn, g_array_index(ids, int64_t, i));
        if (row)
            views[job->answer.count++] = row_view_of(txn, job, row);
    }
    return SEQ_DONE;
}

static enum seq_outcome read_series_page(struct txn *txn, struct job *job,
                                         struct seq_row_filter *filter)
{
    GPtrArray *uses = NULL;
    TRY(uses_list(txn, scope_add(&txn->arena, job->scope, job->ask.series), &uses));
    struct definition definition;
    enum seq_outcome outcome = SEQ_DONE;
    if (definition_open(&definition, job, job->ask.series, job->selection.stored)) {
        g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < uses->len; i++) {
            const struct use *use = uses->pdata[i];
            if (use_is_selected(use, &job->selection) &&
                !series_gives(job, definition.series, use->prefix))
                g_hash_table_add(used, (void *)use->prefix);
        }
        if (!filter->prefix_glob &&
            g_hash_table_size(used) == 0) /* spares reading most other rows */
            filter->prefix_glob =
                arena_concat(&job->arena, series_lead(definition.series), "*", NULL);
        outcome = read_sifted_page(txn, job, definition.series, used, filter);
    }
    definition_close(&definition);
    return outcome;
}

static enum seq_outcome read_page(struct txn *txn, struct job *job)
{
    const struct request *ask = &job->ask;
    struct seq_row_filter filter = {
        .prefix_has = ask->list.prefix_has,
        .seq_name_has = ask->seq_name,
        .prefix_glob = job->caller.match,
        .sequence = ask->list.sequence == ABSENT ? NULL : &ask->list.sequence,
        .code_length = ask->list.code_length == ABSENT ? NULL : &ask->list.code_length,
        .window = job_window(job),
        .scope = txn->traits.exact ? job->scope : NULL,
    };
    job->answer.views = arena_new(&job->arena, struct row_view, (size_t)ask->list.page_size);
    if (ask->series)
        return read_series_page(txn, job, &filter);
    return ask->list.min_fullness == ABSENT ? read_plain_page(txn, job, &filter)
                                            : read_sifted_page(txn, job, NULL, NULL, &filter);
}

const struct action action_info = {
    .worker = WORKER_READER, .decide = decide_info, .answer = answer_with_row};
const struct action action_page = {
    .params = PARAMS_LIST, .worker = WORKER_SEARCHER, .lists_rows = true, .answer = read_page};
