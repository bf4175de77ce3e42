/* Listing a row's entries: as a page, or as a stretch of an export. */
#include "engine/action.h"
#include "engine/guards/neighbours.h"
#include "engine/guards/register.h"
#include "engine/keys.h"
#include "engine/ledger/entries.h"
#include "engine/rules.h"

static bool has_kind(const GPtrArray *entries, const char *kind)
{
    for (guint i = 0; i < entries->len; i++)
        if (entry_is(entries->pdata[i], kind))
            return true;
    return false;
}

/* Sets `number` to that of the job's code if the row gave it out, and else to 0. */
static enum seq_outcome find_number(struct loader *loader, const struct job *job,
                                    const struct row_state *row, int64_t *number)
{
    struct parsed_code code;
    *number = 0;
    if (!ledger_parse(&loader->sheet.arena, job, row, job->ask.code, &code))
        return SEQ_DONE;
    TRY(loader_find_covering(loader, row->row.prefix, code.number, code.number, NULL));
    *number = ledger_issued(&loader->sheet, row, &code) ? code.number : 0;
    return SEQ_DONE;
}

/*
 * A row that was advanced past another's codes has them in a jump, so one that drew it comes first.
 */
static enum seq_outcome find_row_of_code(struct loader *loader, const struct job *job,
                                         struct row_state **found)
{
    struct sheet *sheet = &loader->sheet;
    shapes_ask(sheet, job->scope);
    TRY(loader_search(loader));
    neighbours_ask_for_code(loader, job->scope, job->ask.code);
    TRY(neighbours_load(loader));
    for (guint i = 0; i < sheet->rows->len; i++) {
        struct row_state *row = sheet->rows->pdata[i];
        int64_t number = 0;
        if (job_covers(job, row->row.prefix) &&
            config_rule(sheet->config, row->row.prefix).backend == sheet->backend)
            TRY(find_number(loader, job, row, &number));
        if (number > 0 && sheet->covering->len > 0 &&
            (!*found || has_kind(sheet->covering, "draw")))
            *found = row;
    }
    return SEQ_DONE;
}

/* Returns false if that leaves no number at all. */
static bool narrow(struct seq_ledger_filter *filter, int64_t first, int64_t last)
{
    filter->last = filter->first > 0 ? MIN(filter->last, last) : last;
    filter->first = MAX(filter->first, first);
    return first > 0 && filter->first <= filter->last;
}

/* The receipts lead to the numbers, which unlike the keys have an index. */
static enum seq_outcome narrow_to_key(struct loader *loader, const struct job *job,
                                      struct row_state *row, struct seq_ledger_filter *filter)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (filter->first > 0 || !has_schema_2(&loader->sheet.traits))
        return SEQ_DONE;
    TRY(keys_trace(loader, job, row, keys));
    for (guint i = 0; i < keys->len; i++) {
        const struct seq_key *key = keys->pdata[i];
        filter->first = filter->first > 0 ? MIN(filter->first, key->first) : key->first;
        filter->last = MAX(filter->last, key->first + (key->count - 1));
    }
    return SEQ_DONE;
}

static void add_entry(void *context, const struct seq_ledger_entry *entry)
{
    struct job *job = context;
    ((struct entry_view *)job->answer.views)[job->answer.count++] = entry_view_of(job, entry);
}

static enum seq_outcome list(struct loader *loader, struct job *job, struct row_state *row,
                             int64_t *total)
{
    const struct request *ask = &job->ask;
    struct seq_ledger_filter filter = {.size = sizeof filter,
                                       .prefix = row->row.prefix,
                                       .key = ask->key,
                                       .kind = ask->kind,
                                       .from = ask->from,
                                       .to = ask->to,
                                       .open = ask->open,
                                       .window = job_window(job)};
    int64_t number = 0;
    if (ask->code)
        TRY(find_number(loader, job, row, &number));
    if ((ask->code && !narrow(&filter, number, number)) ||
        (ask->number != ABSENT && !narrow(&filter, ask->number, ask->number)))
        return SEQ_DONE;
    if (ask->key)
        TRY(narrow_to_key(loader, job, row, &filter));
    job->answer.views = arena_new(&job->arena, struct entry_view, (size_t)ask->page_size);
    return connection_list_entries(loader->connection, &filter, add_entry, job, total);
}

/* Leaves `row` NULL once it has failed the job, or where no row here has its code. */
static enum seq_outcome find_row(struct loader *loader, struct job *job, struct row_state **row)
{
    if (job->ask.prefix) {
        struct row_state *named = sheet_row(&loader->sheet, job->ask.prefix);
        *row = job_may_use(job, named->row.prefix) ? named : NULL;
        return SEQ_DONE;
    }
    TRY(find_row_of_code(loader, job, row));
    job->answer.asks_next_backend = !*row && !job->ask.backend &&
                                    loader->sheet.backend + 1 < loader->sheet.config->backend_count;
    return SEQ_DONE;
}

static enum seq_outcome read_page(struct loader *loader, struct job *job)
{
    struct row_state *row = NULL;
    TRY(find_row(loader, job, &row));
    return row ? list(loader, job, row, &job->answer.total) : SEQ_DONE;
}

/* An empty file would look like the ledger of a year in which nothing was drawn. */
static enum seq_outcome read_stretch(struct loader *loader, struct job *job)
{
    struct row_state *row = NULL;
    TRY(find_row(loader, job, &row));
    if (row && row->live)
        return list(loader, job, row, NULL);
    if (row)
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
    else if (!job_failed(job) && !job->answer.asks_next_backend)
        job_fail(job, SEQ_NOT_FOUND, "no ledger has this code");
    return SEQ_DONE;
}

const struct action action_ledger = {.worker = WORKER_SEARCHER, .answer = read_page};
const struct action action_ledger_export = {.worker = WORKER_SEARCHER, .answer = read_stretch};
