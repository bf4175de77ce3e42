/* Listing a row's entries: as a page, or as a stretch of an export. */
#include "ledger/actions.h"
#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "txn/entry.h"
#include "txn/row.h"

static bool has_kind(const GPtrArray *entries, const char *kind)
{
    for (guint i = 0; i < entries->len; i++)
        if (entry_is(entries->pdata[i], kind))
            return true;
    return false;
}

/* Sets `number` to that of the job's code if the row gave it out, and else to 0. */
static enum seq_outcome find_number(struct txn *txn, const struct job *job,
                                    const struct row_state *row, int64_t *number,
                                    GPtrArray **covering)
{
    struct parsed_code code;
    *number = 0;
    if (!entry_parse_code(&txn->arena, job, row, job->ask.list.code, &code))
        return SEQ_DONE;
    TRY(txn_find_covering(txn, row->row.prefix, code.number, code.number, NULL, covering));
    *number = entries_issued(txn, *covering, row, &code) ? code.number : 0;
    return SEQ_DONE;
}

/*
 * A row that was advanced past another's codes has them in a jump, so one that drew it comes first.
 */
static enum seq_outcome find_row_of_code(struct txn *txn, const struct job *job,
                                         struct row_state **found)
{
    shapes_ask(txn, job->scope);
    TRY(txn_search(txn));
    neighbours_ask_for_code(txn, job->scope, job->ask.list.code);
    TRY(rows_load_details(txn));
    for (guint i = 0; i < txn->rows->len; i++) {
        struct row_state *row = txn->rows->pdata[i];
        int64_t number = 0;
        GPtrArray *covering = NULL;
        if (job_covers(job, row->row.prefix) &&
            config_rule(txn->config, row->row.prefix).backend == txn->backend)
            TRY(find_number(txn, job, row, &number, &covering));
        if (number > 0 && covering->len > 0 && (!*found || has_kind(covering, "draw")))
            *found = row;
    }
    return SEQ_DONE;
}

/* Returns false if that leaves no number at all. */
static bool narrow(struct seq_entry_filter *filter, int64_t first, int64_t last)
{
    filter->last = filter->first > 0 ? MIN(filter->last, last) : last;
    filter->first = MAX(filter->first, first);
    return first > 0 && filter->first <= filter->last;
}

/* The receipts lead to the numbers, which unlike the keys have an index. */
static enum seq_outcome narrow_to_key(struct txn *txn, const struct job *job, struct row_state *row,
                                      struct seq_entry_filter *filter)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (filter->first > 0)
        return SEQ_DONE;
    TRY(keys_trace(txn, job, row, keys));
    for (guint i = 0; i < keys->len; i++) {
        const struct seq_key *key = keys->pdata[i];
        filter->first = filter->first > 0 ? MIN(filter->first, key->first) : key->first;
        filter->last = MAX(filter->last, key->first + (key->count - 1));
    }
    return SEQ_DONE;
}

static void add_entry(void *context, const struct seq_entry *entry)
{
    struct job *job = context;
    ((struct entry_view *)job->answer.views)[job->answer.count++] = entry_view_of(job, entry);
}

static enum seq_outcome list(struct txn *txn, struct job *job, struct row_state *row,
                             int64_t *total)
{
    const struct request *ask = &job->ask;
    struct seq_entry_filter filter = {.prefix = row->row.prefix,
                                      .key = ask->key,
                                      .kind = ask->list.kind,
                                      .from = ask->list.from,
                                      .to = ask->list.to,
                                      .open = ask->list.open,
                                      .window = job_window(job)};
    int64_t number = 0;
    if (ask->list.code)
        TRY(find_number(txn, job, row, &number, &(GPtrArray *){NULL}));
    if ((ask->list.code && !narrow(&filter, number, number)) ||
        (ask->list.number != ABSENT && !narrow(&filter, ask->list.number, ask->list.number)))
        return SEQ_DONE;
    if (ask->key)
        TRY(narrow_to_key(txn, job, row, &filter));
    job->answer.views = arena_new(&job->arena, struct entry_view, (size_t)ask->list.page_size);
    return DRIVER_CALL(txn->connection, ledger_list, &filter, add_entry, job, total);
}

/* Leaves `row` NULL once it has failed the job, or where no row here has its code. */
static enum seq_outcome find_row(struct txn *txn, struct job *job, struct row_state **row)
{
    if (job->ask.prefix) {
        struct row_state *named = txn_row(txn, job->ask.prefix);
        *row = job_may_use(job, named->row.prefix) ? named : NULL;
        return SEQ_DONE;
    }
    TRY(find_row_of_code(txn, job, row));
    job->answer.asks_next_backend =
        !*row && !job->ask.backend && txn->backend + 1 < txn->config->backend_count;
    return SEQ_DONE;
}

static enum seq_outcome read_page(struct txn *txn, struct job *job)
{
    struct row_state *row = NULL;
    TRY(find_row(txn, job, &row));
    return row ? list(txn, job, row, &job->answer.total) : SEQ_DONE;
}

/* An empty file would look like the ledger of a year in which nothing was drawn. */
static enum seq_outcome read_stretch(struct txn *txn, struct job *job)
{
    struct row_state *row = NULL;
    TRY(find_row(txn, job, &row));
    if (row && row->live)
        return list(txn, job, row, NULL);
    if (row)
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
    else if (!job_failed(job) && !job->answer.asks_next_backend)
        job_fail(job, SEQ_NOT_FOUND, "no ledger has this code");
    return SEQ_DONE;
}

const struct action action_ledger = {
    .params = PARAMS_LIST, .worker = WORKER_SEARCHER, .answer = read_page};
const struct action action_ledger_export = {
    .params = PARAMS_LIST, .worker = WORKER_SEARCHER, .answer = read_stretch};
