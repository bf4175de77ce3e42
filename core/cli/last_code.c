#include "cli/last_code.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "sequence/actions.h"
#include "series/resolve.h"
#include "series/stored.h"

static enum seq_outcome read_stored(struct direct *first, struct job *job, const char **stored)
{
    struct connection *connection = &first->engine.connection;
    if (!connection->store)
        TRY(connection_open(connection, OPEN_READ));
    AUTO_TXN txn;
    txn_init(&txn, &first->database, connection);
    const struct meta_state *meta =
        txn_ask_meta(&txn, META_SERIES, scope_add(&txn.arena, job->scope, job->ask.series));
    TRY(txn_search(&txn));
    *stored = arena_strdup(&job->arena, meta_value(meta));
    return SEQ_DONE;
}

static bool resolve(struct invocation *call, struct job *job)
{
    struct direct *first = invocation_backends(call);
    const char *stored = NULL;
    bool is_in_file = config_find_series(call->config, job->ask.series) != NULL;
    enum seq_outcome outcome =
        *job->scope || !is_in_file ? read_stored(first, job, &stored) : SEQ_DONE;
    if (outcome != SEQ_DONE && outcome != SEQ_MISSING)
        return job_fail(job, SEQ_UNAVAILABLE, "backend %s: %s", call->config->backends[0].name,
                        first->engine.connection.error.message);
    if (!stored && !is_in_file)
        return series_resolve(NULL, job);
    struct definition definition;
    bool good = definition_open(&definition, job, job->ask.series, stored) &&
                series_resolve(definition.series, job);
    definition_close(&definition);
    return good;
}

static bool rewrite(struct invocation *call, json_t *object, struct job *job)
{
    const char *tenant = json_text_at(&job->arena, object, "tenant");
    job->file = config_hold(call->config);
    job->scope =
        scope_of_tenant(&job->arena, tenant && text_is_name(tenant, TENANT_MAX) ? tenant : NULL);
    job->ask.series = json_text_at(&job->arena, object, "series");
    job->ask.edit.code = json_text_at(&job->arena, object, "code");
    if (!job->ask.series || !job->ask.edit.code)
        return job_fail(job, SEQ_INVALID, "series and code go together, each as text");
    if (json_object_get(object, "prefix") || json_object_get(object, "sequence"))
        return job_fail(job, SEQ_INVALID,
                        "give prefix and sequence, or series and code, but not both");
    if (!resolve(call, job))
        return false;
    json_object_del(object, "series");
    json_object_del(object, "code");
    json_object_update_new(object, json_pack("{ss sI}", "prefix", unscoped(job->ask.prefix),
                                             "sequence", (json_int_t)job->ask.edit.sequence));
    return true;
}

bool last_code_resolve(struct invocation *call, const char *line, size_t length, char **resolved,
                       struct seq_error *error)
{
    bool may_be = strstr(line, "\"code\"") || strstr(line, "\"series\"");
    json_auto_t *object = may_be ? json_loadb(line, length, JSON_REJECT_DUPLICATES, NULL) : NULL;
    *resolved = NULL;
    if (g_strcmp0(json_string_value(json_object_get(object, "type")), "sequence") != 0 ||
        (!json_object_get(object, "code") && !json_object_get(object, "series")))
        return true;
    struct job job;
    job_init(&job, &action_advance);
    if (rewrite(call, object, &job))
        *resolved = json_dumps(object, JSON_COMPACT);
    else
        error_set(error, "%s", job.answer.message);
    job_clear(&job);
    return *resolved != NULL;
}
