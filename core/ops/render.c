#include "ops/render.h"

#include "backend/backend.h"
#include "ops/records.h"

static struct seq_value code_at(struct job *job, int64_t index)
{
    const struct answer *answer = &job->answer;
    return (struct seq_value){
        .kind = SEQ_TEXT, .text = code_format(&job->arena, &answer->form, answer->first + index)};
}

struct seq_value render_code(const struct backends *backends G_GNUC_UNUSED,
                             const struct seq_field *result G_GNUC_UNUSED, struct job *job)
{
    return code_at(job, 0);
}

struct seq_value render_codes(const struct backends *backends G_GNUC_UNUSED,
                              const struct seq_field *result G_GNUC_UNUSED, struct job *job)
{
    struct seq_value *codes = arena_new(&job->arena, struct seq_value, (size_t)job->answer.count);
    for (int64_t i = 0; i < job->answer.count; i++)
        codes[i] = code_at(job, i);
    return value_of_list(codes, (size_t)job->answer.count);
}

struct seq_value render_number(const struct backends *backends G_GNUC_UNUSED,
                               const struct seq_field *result G_GNUC_UNUSED, struct job *job)
{
    return (struct seq_value){.kind = SEQ_NUMBER,
                              .number = job->answer.first + (job->answer.count - 1)};
}

struct seq_value render_nothing(const struct backends *backends G_GNUC_UNUSED,
                                const struct seq_field *result G_GNUC_UNUSED,
                                struct job *job G_GNUC_UNUSED)
{
    return (struct seq_value){.kind = SEQ_NULL};
}

struct seq_value render_record(const struct backends *backends G_GNUC_UNUSED,
                               const struct seq_field *result, struct job *job)
{
    return field_record(result->members, job->answer.views, &job->arena);
}

struct seq_value render_records(const struct backends *backends G_GNUC_UNUSED,
                                const struct seq_field *result, struct job *job)
{
    return records_of(result->members[0], job->answer.views, (size_t)job->answer.count,
                      &job->arena);
}

struct seq_value render_page(const struct backends *backends, const struct seq_field *result,
                             struct job *job)
{
    const struct seq_field *list = result->members[field_find(result->members, "records")];
    struct page_view page = {job->ask.list.page, job->ask.list.page_size, job_window(job).offset,
                             job->answer.total, render_records(backends, list, job)};
    return field_record(result->members, &page, &job->arena);
}

/* A tenant learns neither how busy the others are, nor what the database says of them. */
struct seq_value render_backends(const struct backends *backends, const struct seq_field *result,
                                 struct job *job)
{
    const struct config *config = backends->config;
    struct backend_view *views = job->answer.views =
        arena_new(&job->arena, struct backend_view, config->backend_count);
    for (size_t i = 0; i < config->backend_count; i++) {
        struct backend_status status = backend_status(backends->each[i]);
        const char *problem = job->caller.tenant ? "the log says why" : status.problem.message;
        views[job->answer.count++] = (struct backend_view){
            .name = config->backends[i].name,
            .driver = config->backends[i].driver_name,
            .up = status.up,
            .waiting = job->caller.tenant ? 0 : status.waiting,
            .problem = status.up ? NULL : arena_strdup(&job->arena, problem),
            .schema = status.schema > 0 ? status.schema : ABSENT,
            .held = status.database->is_held || status.database->is_foreign,
            .awaited = job->caller.tenant || !*status.awaited.message
                           ? NULL
                           : arena_strdup(&job->arena, status.awaited.message),
        };
    }
    return render_records(backends, result, job);
}

struct seq_value render_token(const struct backends *backends G_GNUC_UNUSED,
                              const struct seq_field *result, struct job *job)
{
    const struct caller *caller = &job->caller;
    struct token_view view = {caller->name, role_names[caller->role],
                              caller->match ? caller->match : "*", caller->tenant};
    return field_record(result->members, &view, &job->arena);
}
