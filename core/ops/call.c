/* The way of one call: token, parameters, series, backend, reply. */
#include "base/scope.h"
#include "base/text.h"
#include "config/config.h"
#include "ops/access.h"
#include "ops/codes.h"
#include "ops/edit_log.h"
#include "ops/params.h"
#include "ops/service.h"
#include "sequence/actions.h"
#include "series/actions.h"
#include "series/resolve.h"

enum {
    SMALL_REPLY = 16 * 1024 /* is never refused for want of memory */
};

struct call {
    struct job job;      /* first, so that the two convert */
    const struct op *op; /* NULL for the catalog's fetch of a series */
    size_t backend;
    int64_t reserved; /* of the service's reply_bytes */
    bool chinese;
    bool takes_codes;
    void (*done)(void *context, const struct seq_reply *reply);
    void (*queued)(void *context);
    void *context;
};

static struct call *call_new(struct service *service, const struct op *op,
                             const struct action *action, int64_t started)
{
    struct call *call = g_new(struct call, 1);
    job_init(&call->job, action);
    call->job.started = started;
    call->op = op;
    call->backend = 0;
    call->reserved = 0;
    service->unanswered++;
    return call;
}

static void call_free(struct service *service, struct call *call)
{
    service->unanswered--;
    if (call->reserved > 0)
        service->reply_bytes -= call->reserved;
    job_clear(&call->job);
    g_free(call);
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

static bool prints_later(const struct call *call, int64_t count)
{
    return call->takes_codes && count > CODES_AT_ONCE && call->op->action == &action_draw &&
           call->op->descriptor.result->kind == SEQ_LIST;
}

static void reply_to(struct service *service, struct call *call, int64_t now)
{
    struct job *job = &call->job;
    const struct op *op = call->op;
    if (job->first_answer) {
        job->answer = *job->first_answer;
        job->action = op->action;
    }
    struct seq_reply reply = {.status = job->answer.status, .replayed = job->answer.replayed};
    bool edits = op->action && job_writes(job) && !op->action->shares;

    if (job_failed(job)) {
        reply.message = message_for(call);
        log_write(LOG_DEBUG, "%s refused as %s: %s", op->descriptor.name,
                  status_describe(reply.status)->name, job->answer.message);
    } else if (prints_later(call, job->answer.count)) {
        reply.value = value_of_list(NULL, (size_t)job->answer.count);
        reply.codes = codes_new(&job->answer);
    } else {
        reply.value = op->render(&(struct backends){service->config, service->backends},
                                 op->descriptor.result, job);
        if (edits)
            edit_log(op, job, service->config->backends[call->backend].name);
    }
    struct op_figures *figures = &service->figures[op_index(op)];
    figures->requests[reply.status]++;
    histogram_add(&figures->durations, duration_bounds, now - job->started);

    call->done(call->context, &reply);
    call_free(service, call);
}

static bool route(const struct service *service, struct call *call)
{
    struct job *job = &call->job;
    const struct config *config = service->config;
    const struct selection *selection = &job->selection;
    bool names_row = job->ask.prefix && job->ask.id == ABSENT;
    if (names_row && !job_may_use(job, job->ask.prefix))
        return false;
    /* A change goes where the rules send it, whatever else is asked. */
    if (job_writes(job) && (names_row || selection->sample))
        job->ask.backend = NULL;
    if (names_row && (!selection->sample || selection->period)) {
        job->rule = config_rule(config, job->ask.prefix);
        job->has_rule = true;
        call->backend = job->rule.backend;
    } else if (selection->sample && job->action->lists_rows) {
        call->backend = config_rule(config, selection->sample).backend;
    } else if (selection->sample) {
        call->backend = selection->backends[0] ? 0 : job_next_backend(job, 0);
    } else if (!job->action->on_series && (job->ask.id != ABSENT || job->action->lists_rows)) {
        config_tenant_backend(config, job->scope, &call->backend);
    }
    if (!job->ask.backend)
        return true;
    return config_find_backend(config, job->ask.backend, &call->backend) ||
           job_fail(job, SEQ_INVALID, "backend must be the name of a configured one, not \"%s\"",
                    job->ask.backend);
}

static void send_to_backend(struct service *service, struct call *call)
{
    if (job_failed(&call->job) || backend_submit(service->backends[call->backend], &call->job))
        reply_to(service, call, call->job.started);
}

static void dispatch(struct service *service, struct call *call)
{
    if (!job_failed(&call->job))
        route(service, call);
    if (call->queued)
        call->queued(call->context);
    send_to_backend(service, call);
}

static void receive_fetch(struct service *service, struct call *fetch);

static void follow_catalog(struct service *service, struct catalog_moves *moves)
{
    for (struct job *job; (job = jobs_pop(&moves->resolved));)
        dispatch(service, (struct call *)job);
    if (!moves->to_fetch)
        return;
    struct call *fetch = call_new(service, NULL, &action_series_fetch, clock_now());
    fetch->job.ask.name = arena_strdup(&fetch->job.arena, moves->to_fetch);
    g_free(moves->to_fetch);
    if (backend_submit(service->backends[0], &fetch->job))
        receive_fetch(service, fetch);
}

static void receive_fetch(struct service *service, struct call *fetch)
{
    struct catalog_moves moves = {0};
    catalog_receive(&service->catalog, service->with_series, &fetch->job, &moves);
    call_free(service, fetch);
    bool has_work = moves.resolved.first || moves.to_fetch;
    follow_catalog(service, &moves);
    if (has_work)
        service_wake(service);
}

/* Sends a job on to its next backend or action, and is false if it has none. */
static bool send_on(struct service *service, struct call *call, int64_t now)
{
    struct job *job = &call->job;
    const struct action *then = job->action->then;
    if (job_failed(job))
        return false;
    if (then && (!then->forecasts || job->ask.dry_run)) {
        job->first_answer =
            job->first_answer ? job->first_answer : arena_copy(&job->arena, &job->answer);
        job->action = then;
        if (then->forecasts)
            call->backend = config_rule(service->config, job->selection.sample).backend;
    } else if (job->answer.asks_next_backend) {
        call->backend = job_next_backend(job, call->backend);
    } else {
        return false;
    }
    job->started = now;
    send_to_backend(service, call);
    service_wake(service);
    return true;
}

void service_answer(struct service *service, struct jobs *jobs)
{
    int64_t now = clock_now();
    for (struct job *job; (job = jobs_pop(jobs));) {
        struct call *call = (struct call *)job;
        if (job->action->on_series && job_writes(job))
            catalog_forget(&service->catalog, scope_add(&job->arena, job->scope, job->ask.name));
        if (!call->op)
            receive_fetch(service, call);
        else if (!send_on(service, call, now))
            reply_to(service, call, now);
    }
}

static bool admit(const struct service *service, struct call *call, const char *credential,
                  unsigned roles)
{
    struct job *job = &call->job;
    const struct token *token = NULL;
    struct seq_error error;
    enum seq_status status = access_check(service->with_tokens, credential, roles,
                                          call->op->descriptor.name, &token, &error);
    if (status != SEQ_OK)
        return job_fail(job, status, "%s", error.message);
    job->caller = (struct caller){.name = service->caller, .role = ROLE_ADMIN};
    if (token) /* copies, since a reload may free the token */
        job->caller = (struct caller){arena_strdup(&job->arena, token->name), token->role,
                                      arena_strdup(&job->arena, token->match),
                                      arena_strdup(&job->arena, token->tenant)};
    return true;
}

static bool read_call(const struct service *service, struct call *call,
                      const struct seq_call *request)
{
    const struct op *op = call->op;
    struct job *job = &call->job;
    return admit(service, call, request->credential, op->roles | op->roles_when_open) &&
           params_read(op, request->params, request->param_count, job) &&
           (!op->roles_when_open || job->ask.list.open ||
            admit(service, call, request->credential, op->roles));
}

/* An upper estimate, in bytes. */
static size_t reply_size(const struct job *job)
{
    const size_t envelope = 256;
    const size_t record = 1024;
    if (job->action->draws)
        return envelope +
               (size_t)job->ask.draw.count *
                   ((job->ask.prefix ? strlen(job->ask.prefix) : PREFIX_MAX) + CODE_MAX_WIDTH);
    return envelope +
           record * (size_t)(job->action->params == PARAMS_LIST ? job->ask.list.page_size : 1);
}

static bool reserve_memory(struct service *service, struct call *call, size_t size)
{
    struct job *job = &call->job;
    if (size <= SMALL_REPLY)
        return true;
    call->reserved =
        job->action->draws && prints_later(call, job->ask.draw.count) ? SMALL_REPLY : (int64_t)size;
    service->reply_bytes += call->reserved;
    return service->reply_bytes <= service->reply_bytes_max ||
           job_fail(job, SEQ_BUSY,
                    "too many large replies are waiting to be read; nothing was spent, so try "
                    "again, or ask for less");
}

size_t service_submit(struct service *service, const struct seq_call *request, int64_t arrived)
{
    const struct op *op = op_of(request->op);
    struct call *call = call_new(service, op, op->action, arrived);
    struct job *job = &call->job;
    call->chinese = request->prefers_chinese || service->config->chinese;
    call->takes_codes = request->takes_codes;
    call->done = request->done;
    call->queued = request->queued;
    call->context = request->context;
    if (!read_call(service, call, request) || !op->action ||
        !reserve_memory(service, call, reply_size(job))) {
        reply_to(service, call, job->started);
        return 0;
    }

    size_t size = reply_size(job);
    job->file = config_hold(service->with_series);
    /* Only a tenant's own series can hide one of the file's. */
    const struct series *series = job->ask.series && !*job->scope
                                      ? config_find_series(service->with_series, job->ask.series)
                                      : NULL;
    if (series)
        series_resolve(series, job);
    if (series || !job->ask.series) {
        dispatch(service, call);
    } else {
        struct catalog_moves moves = {0};
        catalog_resolve(&service->catalog, service->with_series,
                        backend_is_up(service->backends[0]), job, &moves);
        follow_catalog(service, &moves);
    }
    return size;
}

void service_wake(struct service *service)
{
    for (size_t i = 0; i < service->config->backend_count; i++)
        backend_wake(service->backends[i]);
}
