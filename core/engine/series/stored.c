/* Reading series, with the warnings of how each stands to the others that its tenant can use. */
#include "engine/series/stored.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "config/likeness.h"
#include "engine/action.h"

enum {
    COMPARED_MAX = 1000 /* a series is compared with no more others than this */
};

bool definition_open(struct definition *definition, struct job *job, const char *name,
                     const char *stored)
{
    *definition = (struct definition){.series = stored ? &definition->parsed
                                                       : config_find_series(job->file, name)};
    if (!stored)
        return definition->series ||
               job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", name);
    json_auto_t *settings = json_object_from(stored);
    struct seq_error error;
    return series_from_json(&job->arena, name, settings, &definition->parsed, &error) ||
           job_fail(job, SEQ_INVALID, "the stored series %s cannot be used here: %s", name,
                    error.message);
}

void definition_close(struct definition *definition)
{
    series_clear(&definition->parsed);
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
static enum seq_outcome list_offers(struct loader *loader, struct job *job, GArray *offers)
{
    struct sheet *sheet = &loader->sheet;
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    TRY(loader_list_metas(loader, META_SERIES, job->scope, records));
    g_array_set_clear_func(offers, clear_offer);
    /* The sheet also has what a dry run has only pretended to store. */
    for (guint i = 0; i < sheet->metas->len; i++) {
        const struct seq_meta *meta = &((const struct meta_state *)sheet->metas->pdata[i])->meta;
        struct offer offer = {.name = unscoped(meta->name), .stored = meta};
        if (strcmp(meta->kind, META_SERIES) == 0 && meta->value &&
            (*job->scope || !config_find_series(job->file, offer.name)))
            g_array_append_val(offers, offer);
    }
    for (size_t i = 0; i < job->file->series_count; i++) {
        struct offer offer = {.name = job->file->series[i].name};
        if (!*job->scope ||
            !sheet_meta(sheet, META_SERIES, scope_add(&sheet->arena, job->scope, offer.name))
                 ->meta.value)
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

static void add_warning(struct series_view *view, const char *warning)
{
    if (warning)
        view->warnings[view->warning_count++] = warning;
}

static void describe_use(struct job *job, GArray *offers, struct offer *offer,
                         struct series_view *view)
{
    guint compared = MIN(offers->len, COMPARED_MAX);
    const struct series *series = open_offer(job, offer);
    view->warnings = arena_new(&job->arena, const char *, compared + 1);
    if (!series) {
        add_warning(view, "this server cannot use its settings; define it again");
        return;
    }
    view->example = series_example(&job->arena, series);
    add_warning(view, likeness_to_itself(&job->arena, series));
    for (guint i = 0; i < compared; i++) {
        struct offer *other = &g_array_index(offers, struct offer, i);
        if (other != offer && open_offer(job, other))
            add_warning(view, likeness_of_pair(&job->arena, series, other->definition.series));
    }
}

static struct series_view view_of(struct job *job, GArray *offers, struct offer *offer)
{
    struct series_view view = {
        .source = offer->stored ? "stored" : "file", .version = ABSENT, .tenant = job->ask.tenant};
    describe_use(job, offers, offer, &view);
    view.series = *offer->definition.series;
    view.series.zone = NULL;
    view.series.max_length = view.series.max_length > 0 ? view.series.max_length : ABSENT;
    if (offer->stored) {
        json_auto_t *json = json_object_from(offer->stored->value);
        view.version = offer->stored->version;
        view.update_by = json_text_at(&job->arena, json, "updateBy");
        view.update_time = json_text_at(&job->arena, json, "updateTime");
    }
    return view;
}

enum seq_outcome series_answer(struct loader *loader, struct job *job)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    TRY(list_offers(loader, job, offers));
    guint index = 0;
    if (!g_array_binary_search(offers, &(struct offer){.name = job->ask.name}, compare_offers,
                               &index)) {
        job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.name);
        return SEQ_DONE;
    }
    struct series_view *view = job->answer.views = arena_new(&job->arena, struct series_view, 1);
    *view = view_of(job, offers, &g_array_index(offers, struct offer, index));
    return SEQ_DONE;
}

static enum seq_outcome read_page(struct loader *loader, struct job *job)
{
    g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct offer));
    TRY(list_offers(loader, job, offers));
    struct series_view *views = job->answer.views =
        arena_new(&job->arena, struct series_view, (size_t)job->ask.page_size);
    for (guint i = 0; i < offers->len; i++) {
        struct offer *offer = &g_array_index(offers, struct offer, i);
        if (!text_contains(offer->name, job->ask.name) || !job_page_takes(job))
            continue;
        struct series_view view = view_of(job, offers, offer);
        views[job->answer.count++] = view;
    }
    return SEQ_DONE;
}

/* Answers with the stored settings as text, or with NULL. */
static enum seq_outcome fetch(struct loader *loader, struct job *job)
{
    const struct meta_state *record = sheet_meta(&loader->sheet, META_SERIES, job->ask.name);
    TRY(loader_search(loader));
    job->answer.views = arena_strdup(&job->arena, record->meta.value);
    return SEQ_DONE;
}

const struct action action_series_info = {
    .worker = WORKER_SEARCHER, .on_series = true, .answer = series_answer};
const struct action action_series_page = {
    .worker = WORKER_SEARCHER, .on_series = true, .answer = read_page};
const struct action action_series_fetch = {
    .worker = WORKER_READER, .on_series = true, .answer = fetch};
