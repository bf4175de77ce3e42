/* Listing the tenants. The job visits each backend in turn, and the last makes the page. */
#include "base/scope.h"
#include "base/text.h"
#include "overlap/register.h"
#include "series/actions.h"

static void add_tenant(void *context, const struct seq_meta *record)
{
    struct job *job = context;
    struct tenant_view tenant = {scope_tenant(&job->arena, record->name)};
    if (tenant.name && text_contains(tenant.name, job->ask.name) &&
        (!*job->scope || strcmp(record->name, job->scope) == 0))
        g_array_append_val(job->gathered, tenant);
}

static void make_page(struct job *job)
{
    g_array_sort(job->gathered, text_compare_pointers);
    const struct tenant_view *all = (const void *)job->gathered->data;
    struct tenant_view *views = job->answer.views =
        arena_new(&job->arena, struct tenant_view, (size_t)job->ask.list.page_size);
    for (guint i = 0; i < job->gathered->len; i++)
        if ((i == 0 || strcmp(all[i].name, all[i - 1].name) != 0) && job_page_takes(job))
            views[job->answer.count++] = all[i];
}

static void note_found(void *found, const struct seq_row *row G_GNUC_UNUSED,
                       const char *spelling G_GNUC_UNUSED)
{
    *(bool *)found = true;
}

/* A token with a `match` sees only the tenants that have a sequence which it may use. */
static enum seq_outcome drop_forbidden(struct txn *txn, struct job *job, guint first)
{
    for (guint i = job->gathered->len; i-- > first;) {
        bool found = false;
        struct seq_row_filter filter = {
            .prefix_glob = job->caller.match,
            .window = {.limit = 1},
            .scope = scope_of_tenant(&txn->arena,
                                     g_array_index(job->gathered, struct tenant_view, i).name)};
        TRY(DRIVER_CALL(txn->connection, rows_list, &filter, note_found, &found, NULL));
        if (!found)
            g_array_remove_index_fast(job->gathered, i);
    }
    return SEQ_DONE;
}

/* Each tenant that has a row or a series in a backend has a record of shapes there. */
static enum seq_outcome read_tenants(struct txn *txn, struct job *job)
{
    struct seq_meta_filter filter = {.kind = META_SHAPES, .limit = INT32_MAX};
    guint known = job_gathered(job, sizeof(struct tenant_view))->len;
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
