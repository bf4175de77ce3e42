/* Listing the tenants. The job visits each backend in turn, and the last makes the page. */
#include "base/scope.h"
#include "base/text.h"
#include "engine/action.h"
#include "engine/guards/register.h"

static void add_tenant(void *context, const struct seq_meta *record)
{
    struct job *job = context;
    struct arena arena = {0};
    const char *name = scope_tenant(&arena, record->name);
    if (name && text_contains(name, job->ask.name) &&
        (!*job->scope || strcmp(record->name, job->scope) == 0))
        g_ptr_array_add(job->tenants, g_strdup(name));
    arena_clear(&arena);
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

static void make_page(struct job *job)
{
    GPtrArray *names = job->tenants;
    struct tenant_view *views = job->answer.views =
        arena_new(&job->arena, struct tenant_view, (size_t)job->ask.page_size);
    g_ptr_array_sort(names, compare_names);
    for (guint i = 0; i < names->len; i++)
        if ((i == 0 || strcmp(names->pdata[i], names->pdata[i - 1]) != 0) && job_page_takes(job))
            views[job->answer.count++].name = names->pdata[i];
}

/* Each tenant that has a row or a series in a backend has a record of shapes there. */
static enum seq_outcome read_tenants(struct loader *loader, struct job *job)
{
    const struct sheet *sheet = &loader->sheet;
    if (!job->tenants)
        job->tenants = g_ptr_array_new_with_free_func(g_free);
    struct seq_meta_filter filter = {
        .size = sizeof filter, .kind = META_SHAPES, .limit = INT32_MAX};
    TRY(connection_list_metas(loader->connection, &filter, add_tenant, job));
    job->answer.asks_next_backend = sheet->backend + 1 < sheet->config->backend_count;
    if (!job->answer.asks_next_backend)
        make_page(job);
    return SEQ_DONE;
}

const struct action action_tenants = {
    .worker = WORKER_SEARCHER, .on_series = true, .answer = read_tenants};
