/* Reading series, with the warnings of how each stands to the others that its tenant can use. */
#include "series/stored.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "config/likeness.h"
#include "series/actions.h"

bool series_fail_unusable(struct job *job, const char *name, const char *stored, const char *reason)
{
    json_auto_t *settings = json_object_from(stored);
    if (!json_object_get(settings, "pattern"))
        return job_fail(job, SEQ_INTERNAL,
                        "the record of series %s in micro_seq_meta is damaged; define it again",
                        name);
    return job_fail(job, SEQ_INVALID, "the stored series %s cannot be used here: %s", name, reason);
}

bool definition_open(struct definition *definition, struct job *job, const char *name,
                     const char *stored)
{
    struct series *parsed = stored ? arena_new(&job->arena, struct series, 1) : NULL;
    *definition =
        (struct definition){stored ? parsed : config_find_series(job->file, name), parsed};
    if (!stored)
        return definition->series ||
               job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", name);
    json_auto_t *settings = json_object_from(stored);
    struct seq_error error;
    return series_from_json(&job->arena, name, settings, parsed, &error) ||
           series_fail_unusable(job, name, stored, error.message);
}

void definition_close(struct definition *definition)
{
    if (definition->parsed)
        series_clear(definition->parsed);
}

/* One of the series that a tenant can use. */
struct offer {
    const char *name;
    const struct seq_meta *stored; /* NULL if the file has it */
    struct definition definition;  /* opened when it is first needed */
    bool broken;
};

static void clear_offer(void *offer)
{
    definition_close(&((struct offer *)offer)->definition);
}

static int compare_offers(const void *one, const void *other)
{
    return strcmp(((const struct offer *)one)->name, ((const struct offer *)other)->name);
}

/* A tenant's own series hides the file's of that name. Without a tenant, the file's comes first. */
static enum seq_outcome list_offers(struct txn *txn, struct job *job, GArray *offers)
{
    GPtrArray *records = NULL;
    TRY(txn_list_scope(txn, META_SERIES, job->scope, &records));
    g_array_set_clear_func(offers, clear_offer);

    g_autoptr(GHashTable) stored = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < records->len; i++) {
        const struct meta_state *record = records->pdata[i];
        struct offer offer = {.name = unscoped(record->meta.name), .stored = &record->meta};
        if (meta_value(record) && (*job->scope || !config_find_series(job->file, offer.name))) {
            g_array_append_val(offers, offer);
            g_hash_table_add(stored, (void *)offer.name);
        }
    }
    for (size_t i = 0; i < job->file->series_count; i++) {
        struct offer offer = {.name = job->file->series[i].name};
        if (!g_hash_table_contains(stored, offer.name))
            g_array_append_val(offers, offer);
    }
    g_array_sort(offers, compare_offers);
    return SEQ_DONE;
}

/* One series that this server cannot read, for a zone that it lacks, must not hide the others. */
static const struct series *open_offer(struct job *job, struct offer *offer)
{
    if (!offer->definition.series) {
        struct answer answer = job->answer;
        offer->broken = !definition_open(&offer->definition, job, offer->name,
                                         offer->stored ? offer->stored->value : NULL);
        job->answer = answer;
    }
    return offer->broken ? NULL : offer->definition.series;
}

/* A token with a `match` sees only the series that have a row which it may use. */
static void drop_forbidden(struct job *job, GArray *offers)
{
    for (guint i = offers->len; job_is_confined(job) && i-- > 0;) {
        const struct series *series = open_offer(job, &g_array_index(offers, struct offer, i));
        int64_t budget = LIKENESS_BUDGET;
        if (!series || !likeness_matches(series, job->caller.match, &budget))
            g_array_remove_index(offers, i);
    }
}

static struct series_view view_of(struct job *job, struct offer *offer)
{
    const struct series *series = open_offer(job, offer);
    struct series_view view = {.series = *offer->definition.series,
                               .source = offer->stored ? "stored" : "file",
                               .version = ABSENT,
                               .example =
                                   series ? series_example(&job->arena, series, job->scope) : NULL,
                               .tenant = job->ask.tenant};
    view.series.zone = NULL;
    view.series.max_length = view.series.max_length > 0 ? view.series.max_length : ABSENT;
    if (!series)
        view.warnings =
            (struct warnings){{"this server cannot use its settings; define it again"}, 1};
    if (offer->stored) {
        json_auto_t *json = json_object_from(offer->stored->value);
        view.version = offer->stored->version;
        view.update_by = json_text_at(&job->arena, json, "updateBy");
        view.update_time = json_text_at(&job->arena, json, "updateTime");
    }
    return view;
}

/* The offers that can be read, with a NULL for each that is too long to be read within a budget. */
static GPtrArray *open_for_comparing(struct job *job, GArray *offers)
{
    GPtrArray *all = g_ptr_array_new();
    int64_t bytes_left = LIKENESS_BUDGET;
    for (guint i = 0; i < offers->len; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        bool must_parse = offer->stored && !offer->definition.series;
        bytes_left -= must_parse ? (int64_t)strlen(offer->stored->value) : 0;
        if (must_parse && bytes_left < 0)
            g_ptr_array_add(all, NULL);
        else if (open_offer(job, offer))
            g_ptr_array_add(all, (void *)offer->definition.series);
    }
    return all;
}

/* Gives the job's views their warnings. `shown` has the offer of each. */
static void add_warnings(struct job *job, GArray *offers, const GPtrArray *shown)
{
    g_autoptr(GPtrArray) all = open_for_comparing(job, offers);
    struct series_view *views = job->answer.views;
    int64_t left = LIKENESS_BUDGET;
    for (guint i = 0; i < shown->len; i++) {
        const struct series *series = open_offer(job, shown->pdata[i]);
        int64_t budget = left / (shown->len - i);
        left -= budget;
        if (series)
            views[i].warnings =
                likeness_warnings(&job->arena, series, (const void *)all->pdata, all->len, &budget);
        left += MAX(budget, 0);
    }
}

static enum seq_outcome read_info(struct txn *txn, struct job *job)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    TRY(list_offers(txn, job, offers));
    drop_forbidden(job, offers);
    guint index = 0;
    if (!g_array_binary_search(offers, &(struct offer){.name = job->ask.name}, compare_offers,
                               &index)) {
        job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.name);
        return SEQ_DONE;
    }
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    g_ptr_array_add(shown, &g_array_index(offers, struct offer, index));
    struct series_view *view = job->answer.views = arena_new(&job->arena, struct series_view, 1);
    *view = view_of(job, shown->pdata[0]);
    add_warnings(job, offers, shown);
    return SEQ_DONE;
}

static enum seq_outcome read_page(struct txn *txn, struct job *job)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    TRY(list_offers(txn, job, offers));
    drop_forbidden(job, offers);
    struct series_view *views = job->answer.views =
        arena_new(&job->arena, struct series_view, (size_t)job->ask.list.page_size);
    for (guint i = 0; i < offers->len; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        if (!text_contains(offer->name, job->ask.name) || !job_page_takes(job))
            continue;
        struct series_view view = view_of(job, offer);
        views[job->answer.count++] = view;
        g_ptr_array_add(shown, offer);
    }
    add_warnings(job, offers, shown);
    return SEQ_DONE;
}

void series_answer_defined(struct job *job, const struct seq_meta *stored)
{
    struct offer offer = {.name = job->ask.name, .stored = stored};
    struct series_view view = view_of(job, &offer);
    job->answer.views = memcpy(arena_new(&job->arena, struct series_view, 1), &view, sizeof view);
    struct code_form form;
    if (open_offer(job, &offer))
        job->selection.sample =
            scope_add(&job->arena, job->scope,
                      series_sample(&job->arena, offer.definition.series, job->scope, &form));
    clear_offer(&offer);
}

/* The definition is the one in the job's answer, which a dry run has not stored. */
static enum seq_outcome add_warnings_to_defined(struct txn *txn, struct job *job)
{
    struct series_view *view = job->first_answer->views;
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    TRY(list_offers(txn, job, offers));
    guint index = 0;
    if (g_array_binary_search(offers, &(struct offer){.name = job->ask.name}, compare_offers,
                              &index))
        g_array_remove_index(offers, index);
    g_autoptr(GPtrArray) all = open_for_comparing(job, offers);
    view->warnings = likeness_warnings(&job->arena, &view->series, (const void *)all->pdata,
                                       all->len, &(int64_t){LIKENESS_BUDGET});
    return SEQ_DONE;
}

/* Answers with the stored settings as text, or with NULL. */
static enum seq_outcome fetch(struct txn *txn, struct job *job)
{
    const struct meta_state *record = txn_ask_meta(txn, META_SERIES, job->ask.name);
    TRY(txn_search(txn));
    job->answer.views = arena_strdup(&job->arena, meta_value(record));
    return SEQ_DONE;
}

const struct action action_series_info = {
    .worker = WORKER_SEARCHER, .on_series = true, .answer = read_info};
/* It goes to the backend of the selection's sample. */
static const struct action action_series_forecast = {
    .worker = WORKER_READER, .on_series = true, .forecasts = true};
const struct action action_series_warnings = {.then = &action_series_forecast,
                                              .worker = WORKER_SEARCHER,
                                              .on_series = true,
                                              .answer = add_warnings_to_defined};
const struct action action_series_page = {
    .params = PARAMS_LIST, .worker = WORKER_SEARCHER, .on_series = true, .answer = read_page};
const struct action action_series_fetch = {
    .worker = WORKER_READER, .on_series = true, .answer = fetch};
