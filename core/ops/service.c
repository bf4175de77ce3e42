#include "ops/service.h"

#include "base/clock.h"
#include "ops/access.h"
#include "ops/params.h"

#include <inttypes.h>

const int64_t duration_bounds[HISTOGRAM_BOUNDS] = {100,   250,   500,    1000,   2500,    5000,
                                                   10000, 25000, 100000, 250000, 1000000, 5000000};

struct call {
    struct job job; /* first, so that the two convert */
    const struct op *op;
    size_t backend;
    int64_t started;
    bool chinese;
    void (*done)(void *context, const struct seq_reply *reply);
    void *context;
};

struct service *service_open(struct config *config, const char *caller, struct outlet outlet)
{
    struct service *service = g_new0(struct service, 1);
    service->config = service->with_series = service->with_tokens = config;
    service->caller = arena_strdup(&config->arena, caller);
    service->strays = strays_new(config);
    service->backends = g_new(struct backend *, config->backend_count);
    for (size_t i = 0; i < config->backend_count; i++)
        service->backends[i] = backend_open(config, i, service->strays, outlet);

    /* Long enough that a healthy backend is never seen as down, yet no dead one stops the start. */
    int64_t deadline = clock_now() + SECOND;
    for (size_t i = 0; i < config->backend_count; i++)
        backend_await(service->backends[i], deadline);
    return service;
}

/* Frees what `slot` held, unless that is still in use. */
static void replace(struct service *service, struct config **slot, struct config *config)
{
    struct config *former = *slot;
    *slot = config;
    if (former != service->config && former != service->with_series &&
        former != service->with_tokens)
        config_free(former);
}

void service_reload(struct service *service, struct config *config, bool series)
{
    replace(service, &service->with_tokens, config);
    if (series)
        replace(service, &service->with_series, config);
}

void service_close(struct service *service)
{
    for (size_t i = 0; i < service->config->backend_count; i++)
        backend_close(service->backends[i]);
    strays_free(service->strays);
    service_reload(service, service->config, true);
    config_free(service->config);
    g_free(service->backends);
    g_free(service);
}

static bool admit(const struct service *service, struct call *call, const char *credential)
{
    struct job *job = &call->job;
    const struct token *token = NULL;
    struct seq_error error;
    enum seq_status status = access_check(service->with_tokens, credential, call->op->roles,
                                          call->op->face.name, &token, &error);
    if (status != SEQ_OK)
        return job_fail(job, status, "%s", error.message);
    /* Copies, since a reload may free the token. */
    job->by = token ? arena_strdup(&job->arena, token->name) : service->caller;
    job->role = token ? token->role : ROLE_ADMIN;
    job->match = token ? arena_strdup(&job->arena, token->match) : NULL;
    return true;
}

static bool route(const struct service *service, struct call *call)
{
    struct job *job = &call->job;
    if (call->op->naming != BY_NOTHING && job->ask.id == ABSENT) {
        if (!job_may_use(job, job->ask.prefix))
            return false;
        job->rule = config_rule(service->config, job->ask.prefix);
        call->backend = job->rule->backend;
    }
    return !job->ask.backend ||
           config_find_backend(service->config, job->ask.backend, &call->backend) ||
           job_fail(job, SEQ_INVALID, "backend must be the name of a configured one, not \"%s\"",
                    job->ask.backend);
}

static void log_edit(const struct service *service, const struct call *call)
{
    const struct job *job = &call->job;
    const struct seq_row *row = job->answer.rows;
    g_autoptr(GString) what = g_string_new(NULL);
    if (!row) {
        g_string_append(what, job->ask.code);
    } else {
        if (strcmp(job->answer.former_prefix, row->prefix) != 0)
            g_string_append_printf(what, "%s to ", job->answer.former_prefix);
        g_string_append_printf(what, "%s id=%" PRId64 " sequence=%" PRId64 " codeLength=%" PRId64,
                               row->prefix, row->id, row->sequence, row->code_length);
    }
    g_string_append_printf(what, " backend=%s%s", service->config->backends[call->backend].name,
                           job->ask.force ? " force=true" : "");
    if (row && row->sequence != job->answer.former_sequence)
        g_string_append_printf(what, " formerSequence=%" PRId64, job->answer.former_sequence);
    log_write(LOG_INFO, "edit by %s: %s %s", job->by ? job->by : "anonymous", call->op->face.name,
              what->str);
}

static const char *message_for(const struct call *call)
{
    const struct answer *answer = &call->job.answer;
    if (!call->chinese)
        return answer->message;
    if (strcmp(answer->message, NO_PREFIX) == 0)
        return "prefix 不能为空";
    const char *chinese = status_in_chinese(answer->status);
    return chinese ? chinese : answer->message;
}

static void answer(struct service *service, struct call *call, int64_t now)
{
    struct job *job = &call->job;
    struct seq_reply reply = {.status = job->answer.status};
    if (reply.status != SEQ_OK) {
        reply.message = message_for(call);
        log_write(LOG_DEBUG, "%s refused as %s: %s", call->op->face.name,
                  status_describe(reply.status)->name, job->answer.message);
    } else {
        reply.value = call->op->render(service, call->backend, job);
        if (!job_shares(job) && !job_reads(job))
            log_edit(service, call);
    }
    service->requests[op_index(call->op)][reply.status]++;
    histogram_add(&service->durations[op_index(call->op)], duration_bounds, now - call->started);

    call->done(call->context, &reply);
    arena_clear(&job->arena);
    g_free(call);
}

void service_answer(struct service *service, struct jobs *jobs)
{
    int64_t now = clock_now();
    for (struct job *job; (job = jobs_pop(jobs));) {
        job_prefetch(jobs->first);
        service->unanswered--;
        answer(service, (struct call *)job, now);
    }
}

static size_t reply_size(const struct job *job)
{
    const size_t envelope = 256;
    const size_t record = 1024;
    if (job->kind == JOB_DRAW)
        return envelope + (size_t)job->ask.size * (strlen(job->ask.prefix) + CODE_MAX_WIDTH);
    return envelope +
           record * (job->kind == JOB_PAGE || job->kind >= JOB_LEDGER ? (size_t)job->ask.size : 1);
}

size_t service_submit(struct service *service, const struct seq_call *request)
{
    struct call *call = g_new(struct call, 1);
    struct job *job = &call->job;
    call->op = op_of(request->op);
    call->backend = 0;
    call->started = clock_now();
    call->chinese = request->prefers_chinese || service->config->chinese;
    call->done = request->done;
    call->context = request->context;
    job_init(job, call->op->kind);

    if (admit(service, call, request->credential) &&
        params_read(service->with_series, call->op, request->params, request->param_count, job) &&
        route(service, call) && !call->op->local) {
        size_t size = reply_size(job);
        service->unanswered++;
        if (!backend_submit(service->backends[call->backend], job, call->started))
            return size;
        service->unanswered--;
    }
    answer(service, call, call->started);
    return 0;
}

void service_wake(struct service *service)
{
    for (size_t i = 0; i < service->config->backend_count; i++)
        backend_wake(service->backends[i]);
}

enum seq_status service_ready(struct service *service, const char *backend, struct seq_error *error)
{
    size_t index = 0;
    if (backend && !config_find_backend(service->config, backend, &index)) {
        error_set(error, "backend must be the name of a configured one, not \"%s\"", backend);
        return SEQ_NOT_FOUND;
    }
    /* The probe needs no token, so it does not pass on what the database said. */
    struct seq_error problem;
    for (size_t i = 0; i < service->config->backend_count; i++)
        if ((!backend || i == index) && backend_is_up(service->backends[i], &problem))
            return SEQ_OK;
    error_set(error, backend ? "backend %s is down; the log says why" : "%s; the log says why",
              backend ? backend : "every backend is down");
    return SEQ_UNAVAILABLE;
}
