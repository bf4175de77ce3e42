/* Showing one row, and a page of them. */
#include "base/scope.h"
#include "engine/action.h"
#include "engine/engine.h"
#include "engine/rules.h"
#include "engine/series/stored.h"

static void decide_info(struct sheet *sheet, struct job *job)
{
    find_existing(sheet, job);
}

/* Fills the loader's empty sheet with the filter's rows, in its order, and their details. */
static enum seq_outcome load_rows(struct loader *loader, const struct seq_row_filter *filter,
                                  int64_t *total)
{
    struct sheet *sheet = &loader->sheet;
    TRY(DRIVER_CALL(loader->connection, rows_list, filter, sheet_add_row, sheet, total));
    for (guint i = 0; i < sheet->rows->len; i++)
        details_ask(sheet, ((const struct row_state *)sheet->rows->pdata[i])->row.prefix);
    return loader_search(loader);
}

static enum seq_outcome read_plain_page(struct loader *loader, struct job *job,
                                        const struct seq_row_filter *filter)
{
    struct row_view *views = job->answer.views;
    TRY(load_rows(loader, filter, &job->answer.total));
    for (guint i = 0; i < loader->sheet.rows->len; i++)
        views[job->answer.count++] = row_view_of(&loader->sheet, job, loader->sheet.rows->pdata[i]);
    return SEQ_DONE;
}

/* For the filters that a database cannot apply. It keeps only the ids of the rows that pass. */
struct sieve {
    const struct job *job;
    const struct series *series; /* or NULL */
    GArray *ids;
};

static bool passes(struct sheet *sheet, const struct sieve *sieve, struct row_state *row)
{
    const struct job *job = sieve->job;
    if (sieve->series && !series_owns(sieve->series, job->selection.date, job->selection.values,
                                      unscoped(row->row.prefix)))
        return false;
    return job->ask.min_fullness == ABSENT ||
           row_fullness(sheet, job, row) >= job->ask.min_fullness;
}

static enum seq_outcome sift_stretch(struct loader *loader, struct sieve *sieve,
                                     struct seq_row_filter *filter, bool *more)
{
    TRY(load_rows(loader, filter, NULL));
    const GPtrArray *rows = loader->sheet.rows;
    for (guint i = 0; i < rows->len; i++) {
        struct row_state *row = rows->pdata[i];
        filter->window.after = row->row.id;
        if (passes(&loader->sheet, sieve, row))
            g_array_append_val(sieve->ids, row->row.id);
    }
    *more = rows->len == filter->window.limit;
    return SEQ_DONE;
}

static enum seq_outcome sift(const struct loader *parent, struct sieve *sieve,
                             struct seq_row_filter filter)
{
    filter.window = (struct seq_window){.ascending = true, .limit = PAGE_MAX};
    enum seq_outcome outcome = SEQ_DONE;
    for (bool more = true; more && outcome == SEQ_DONE;) {
        struct loader loader;
        loader_init(&loader, parent->engine, parent->connection);
        outcome = sift_stretch(&loader, sieve, &filter, &more);
        loader_clear(&loader);
    }
    return outcome;
}

static enum seq_outcome read_sifted_page(struct loader *loader, struct job *job,
                                         const struct series *series,
                                         const struct seq_row_filter *filter)
{
    struct sheet *sheet = &loader->sheet;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    TRY(sift(loader, &(struct sieve){job, series, ids}, *filter));

    int64_t newest = (int64_t)ids->len - 1 - filter->window.offset;
    int64_t oldest = MAX(newest - filter->window.limit + 1, 0);
    for (int64_t i = newest; i >= oldest; i--)
        loader_ask_id(loader, g_array_index(ids, int64_t, i));
    TRY(loader_search(loader));
    for (guint i = 0; i < sheet->rows->len; i++)
        details_ask(sheet, ((const struct row_state *)sheet->rows->pdata[i])->row.prefix);
    TRY(loader_search(loader));

    struct row_view *views = job->answer.views;
    job->answer.total = ids->len;
    for (int64_t i = newest; i >= oldest; i--) {
        struct row_state *row = sheet_row_by_id(sheet, g_array_index(ids, int64_t, i));
        if (row)
            views[job->answer.count++] = row_view_of(sheet, job, row);
    }
    return SEQ_DONE;
}

static enum seq_outcome read_series_page(struct loader *loader, struct job *job,
                                         struct seq_row_filter *filter)
{
    struct definition definition;
    enum seq_outcome outcome = SEQ_DONE;
    if (definition_open(&definition, job, job->ask.series, job->selection.stored)) {
        const struct piece *first = definition.series->pattern.pieces;
        if (!filter->prefix_glob && first->kind == PIECE_TEXT) /* spares reading most other rows */
            filter->prefix_glob = arena_concat(&job->arena, first->text, "*", NULL);
        outcome = read_sifted_page(loader, job, definition.series, filter);
    }
    definition_close(&definition);
    return outcome;
}

static enum seq_outcome read_page(struct loader *loader, struct job *job)
{
    const struct request *ask = &job->ask;
    const struct seq_traits *traits = &loader->sheet.traits;
    struct seq_row_filter filter = {
        .size = sizeof filter,
        .prefix_has = ask->prefix_has,
        .seq_name_has = ask->seq_name,
        .prefix_glob = job->caller.match,
        .sequence = ask->sequence == ABSENT ? NULL : &ask->sequence,
        .code_length = ask->code_length == ABSENT ? NULL : &ask->code_length,
        .window = job_window(job),
        .scope = has_schema_2(traits) && traits->exact ? job->scope : NULL,
    };
    job->answer.views = arena_new(&job->arena, struct row_view, (size_t)ask->page_size);
    if (ask->series)
        return read_series_page(loader, job, &filter);
    return ask->min_fullness == ABSENT ? read_plain_page(loader, job, &filter)
                                       : read_sifted_page(loader, job, NULL, &filter);
}

const struct action action_info = {
    .worker = WORKER_READER, .decide = decide_info, .answer = answer_with_row};
const struct action action_page = {
    .worker = WORKER_SEARCHER, .lists_rows = true, .answer = read_page};
