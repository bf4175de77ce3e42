/* Listing the tenants. The job visits each backend in turn, and the last makes the page. */
#include "base/scope.h"
#include "base/text.h"
#include "overlap/register.h"
#include "series/actions.h"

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

static void make_page(struct job *job)
{
    GPtrArray *names = job->tenants;
    struct tenant_view *views = job->answer.views =
        arena_new(&job->arena, struct tenant_view, (size_t)job->ask.list.page_size);
    g_ptr_array_sort(names, text_compare_pointers);
    for (guint i = 0; i < names->len; i++)
        if ((i == 0 || strcmp(names->pdata[i], names->pdata[i - 1]) != 0) && job_page_takes(job))
            views[job->answer.count++].name = names->pdata[i];
}

static void note_found(void *found, const struct seq_row *row G_GNUC_UNUSED,
                       const char *spelling G_GNUC_UNUSED)
{
    *(bool *)found = true;
}

/* A token with a `match` sees only the tenants that have a sequence which it may use. */
static enum seq_outcome drop_forbidden(struct txn *txn, struct job *job, guint first)
{
    for (guint i = job->tenants->len; i-- > first;) {
        bool found = false;
        struct seq_row_filter filter = {.prefix_glob = job->caller.match,
                                        .window = {.limit = 1},
                                        .scope =
                                            scope_of_tenant(&txn->arena, job->tenants->pdata[i])};
        TRY(DRIVER_CALL(txn->connection, rows_list, &filter, note_found, &found, NULL));
        if (!found)
            g_ptr_array_remove_index_fast(job->tenants, i);
    }
    return SEQ_DONE;
}

/* Each tenant that has a row or a series in a backend has a record of shapes there. */
static enum seq_outcome read_tenants(struct txn *txn, struct job *job)
{
    if (!job->tenants)
        job->tenants = g_ptr_array_new_with_free_func(g_free);
    struct seq_meta_filter filter = {.kind = META_SHAPES, .limit = INT32_MAX};
    guint known = job->tenants->len;
    TRY(DRIVER_CALL(txn->connection, metas_list, &filter, add_tenant, job));
    if (job_is_confined(job) && !job->caller.tenant)
        TRY(drop_forbidden(txn, job, known));
    job->answer.asks_next_backend = txn->backend + 1 < txn->config->backend_count;
    if (!job->answer.asks_next_backend)
        make_page(job);
    return SEQ_DONE;
}

const struct action action_tenants = {
    .params = PARAMS_LIST, .worker = WORKER_SEARCHER, .on_series = true, .answer = read_tenants};
