/* Listing the entries of a row, or of a series' rows: as a page, or as a stretch of an export. */
#include "ledger/actions.h"
#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "series/selection.h"
#include "txn/entry.h"
#include "txn/row.h"
#include "txn/spans.h"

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

/* The entries that one backend adds to a page. */
struct listing {
    struct job *job;
    GArray *views;
    int64_t total;
    int64_t cutoff; /* Unix time after which entries are left out, or NEVER */
    int64_t newer;  /* how many of those have been seen */
};

static bool is_too_new(const struct listing *listing, const struct seq_entry *entry)
{
    g_autoptr(GDateTime) time =
        listing->cutoff != NEVER ? g_date_time_new_from_iso8601(entry->time, NULL) : NULL;
    return time && g_date_time_to_unix(time) > listing->cutoff;
}

static void add_entry(void *context, const struct seq_entry *entry)
{
    struct listing *listing = context;
    struct entry_view view = entry_view_of(listing->job, entry);
    if (!is_too_new(listing, entry))
        g_array_append_val(listing->views, view);
}

static void count_newer(void *context, const struct seq_entry *entry)
{
    struct listing *listing = context;
    listing->newer += is_too_new(listing, entry);
}

/* Entries get newer with their ids, so those that `olderThan` leaves out come first. */
static enum seq_outcome find_newer(struct txn *txn, struct listing *listing,
                                   struct seq_entry_filter filter)
{
    listing->newer = 0;
    filter.window = (struct seq_window){.after = filter.window.after, .limit = PAGE_MAX};
    for (; listing->cutoff != NEVER && listing->newer == filter.window.offset;
         filter.window.offset += PAGE_MAX)
        TRY(DRIVER_CALL(txn->connection, ledger_list, &filter, count_newer, listing, NULL));
    return SEQ_DONE;
}

static enum seq_outcome add_open_ranges(struct txn *txn, struct job *job, const char *prefix,
                                        struct entry_view *view)
{
    const struct seq_entry *draw = &view->entry;
    GPtrArray *covering = NULL;
    if (!entry_is(draw, "draw") || draw->open <= 0)
        return SEQ_DONE;
    if (draw->open <= draw->last - draw->first)
        TRY(txn_find_covering(txn, prefix, draw->first, draw->last, NULL, &covering));
    g_autoptr(GArray) settled = covering ? spans_of(covering, "confirm", "void") : spans_new();
    g_autoptr(GArray) open = spans_gaps(settled, draw->first, draw->last);
    struct span_view *ranges = arena_new(&job->arena, struct span_view, open->len);
    struct parsed_code code;
    bool is_read = code_parse(&txn->arena, prefix, draw->first_code, &code.form, &code.number);
    for (guint i = 0; i < open->len; i++) {
        struct span span = span_at(open, i);
        ranges[i] = (struct span_view){
            span.first, span.last, is_read ? code_format(&job->arena, &code.form, span.first) : "",
            is_read ? code_format(&job->arena, &code.form, span.last) : ""};
    }
    view->open_ranges = ranges;
    view->open_range_count = open->len;
    return SEQ_DONE;
}

static bool is_page(const struct job *job)
{
    return job->action == &action_ledger;
}

static enum seq_outcome list_row(struct txn *txn, struct listing *listing, struct row_state *row,
                                 struct seq_window window)
{
    struct job *job = listing->job;
    const struct list_params *ask = &job->ask.list;
    struct seq_entry_filter filter = {.prefix = row->row.prefix,
                                      .key = job->ask.key,
                                      .kind = ask->kind,
                                      .from = ask->from,
                                      .to = ask->to,
                                      .open = ask->open,
                                      .window = window};
    int64_t number = 0;
    if (ask->code)
        TRY(find_number(txn, job, row, &number, &(GPtrArray *){NULL}));
    if ((ask->code && !narrow(&filter, number, number)) ||
        (ask->number != ABSENT && !narrow(&filter, ask->number, ask->number)))
        return SEQ_DONE;
    if (job->ask.key)
        TRY(narrow_to_key(txn, job, row, &filter));

    int64_t total = 0;
    guint before = listing->views->len;
    TRY(find_newer(txn, listing, filter));
    filter.window.offset += window.ascending ? 0 : listing->newer;
    TRY(DRIVER_CALL(txn->connection, ledger_list, &filter, add_entry, listing,
                    is_page(job) ? &total : NULL));
    listing->total += MAX(total - listing->newer, 0);
    for (guint i = before; is_page(job) && i < listing->views->len; i++)
        TRY(add_open_ranges(txn, job, row->row.prefix,
                            &g_array_index(listing->views, struct entry_view, i)));
    return SEQ_DONE;
}

static int compare_ids(const void *one, const void *other)
{
    int64_t a = ((const struct entry_view *)one)->entry.id;
    int64_t b = ((const struct entry_view *)other)->entry.id;
    return (a > b) - (a < b);
}

/* Only within one backend do ids say which entry is the later. */
static int compare_times(const void *one, const void *other)
{
    int order = strcmp(((const struct entry_view *)one)->entry.time,
                       ((const struct entry_view *)other)->entry.time);
    return order != 0 ? order : compare_ids(one, other);
}

/* Keeps what can still be on the page or before it. */
static void sort_and_trim(GArray *views, struct seq_window window, GCompareFunc compare)
{
    g_array_sort(views, compare);
    guint excess = (guint)MAX((int64_t)views->len - window.offset - window.limit, 0);
    g_array_remove_range(views, window.ascending ? views->len - excess : 0, excess);
}

static void answer_with_page(struct job *job, const GArray *views, struct seq_window window)
{
    struct entry_view *page = job->answer.views =
        arena_new(&job->arena, struct entry_view, views->len);
    for (int64_t i = window.offset; i < views->len; i++)
        page[job->answer.count++] =
            g_array_index(views, struct entry_view, window.ascending ? i : views->len - 1 - i);
}

static struct listing new_listing(const struct txn *txn, struct job *job, GArray *views)
{
    int64_t age = 0;
    bool has_cutoff =
        job->ask.list.older_than && clock_parse_duration(job->ask.list.older_than, &age);
    return (struct listing){
        .job = job, .views = views, .cutoff = has_cutoff ? txn->now - age / SECOND : NEVER};
}

static enum seq_outcome list_series(struct txn *txn, struct job *job)
{
    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(struct entry_view));
    struct listing listing = new_listing(txn, job, views);
    struct seq_window window = job_window(job);
    GArray *selected = NULL;
    TRY(selection_load(txn, job, &selected));
    job->answer.asks_next_backend = job_next_backend(job, txn->backend) > 0;
    bool is_alone = selected->len == 1 && !job->gathered && !job->answer.asks_next_backend;
    struct seq_window of_each = is_alone ? window
                                         : (struct seq_window){window.ascending, window.after, 0,
                                                               window.offset + window.limit};
    window.offset = is_alone ? 0 : window.offset;
    for (guint i = 0; i < selected->len; i++) {
        TRY(list_row(txn, &listing, g_array_index(selected, struct selected, i).row, of_each));
        sort_and_trim(views, window, compare_ids);
    }

    if (selected->len > 0 && job->gathered && window.ascending) {
        job_fail(job, SEQ_INVALID,
                 "series %s has sequences in several backends, which number their entries apart; "
                 "give backend",
                 job->ask.series);
    } else if (selected->len > 0) {
        bool mixes_backends = job->gathered != NULL;
        g_array_append_vals(job_gathered(job, sizeof(struct entry_view)), views->data, views->len);
        sort_and_trim(job->gathered, window, mixes_backends ? compare_times : compare_ids);
        job->gathered_total += listing.total;
    }
    job->answer.total = job->gathered_total;
    if (job->gathered)
        answer_with_page(job, job->gathered, window);
    else if (!is_page(job) && !job->answer.asks_next_backend && !job_failed(job))
        job_fail(job, SEQ_NOT_FOUND, "series %s has no sequence in that period", job->ask.series);
    return SEQ_DONE;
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
    job->answer.asks_next_backend = !*row && job_next_backend(job, txn->backend) > 0;
    return SEQ_DONE;
}

static enum seq_outcome read_entries(struct txn *txn, struct job *job)
{
    if (job->selection.sample)
        return list_series(txn, job);
    struct row_state *row = NULL;
    TRY(find_row(txn, job, &row));
    /* An empty export would look like the ledger of a year in which nothing was drawn. */
    if (!is_page(job) && row && !row->live)
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
    else if (!is_page(job) && !row && !job_failed(job) && !job->answer.asks_next_backend)
        job_fail(job, SEQ_NOT_FOUND, "no ledger has this code");
    if (!row || job_failed(job))
        return SEQ_DONE;

    g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(struct entry_view));
    struct listing listing = new_listing(txn, job, views);
    TRY(list_row(txn, &listing, row, job_window(job)));
    job->answer.total = listing.total;
    answer_with_page(job, views, (struct seq_window){.ascending = true});
    return SEQ_DONE;
}

const struct action action_ledger = {
    .worker = WORKER_SEARCHER, .params = PARAMS_LIST, .spans_series = true, .answer = read_entries};
const struct action action_ledger_export = {
    .worker = WORKER_SEARCHER, .params = PARAMS_LIST, .spans_series = true, .answer = read_entries};
