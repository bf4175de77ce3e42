#include "ops/render.h"

#include "ops/records.h"
#include "ops/service.h"

static struct seq_value list_of(const struct seq_value *items, int64_t count)
{
    return (struct seq_value){.kind = SEQ_LIST, .items = items, .count = (size_t)count};
}

static struct seq_value code_at(struct job *job, int64_t index)
{
    const struct answer *answer = &job->answer;
    return (struct seq_value){
        .kind = SEQ_TEXT, .text = code_format(&job->arena, &answer->form, answer->first + index)};
}

struct seq_value render_code(struct service *service G_GNUC_UNUSED, size_t backend G_GNUC_UNUSED,
                             struct job *job)
{
    return code_at(job, 0);
}

struct seq_value render_codes(struct service *service G_GNUC_UNUSED, size_t backend G_GNUC_UNUSED,
                              struct job *job)
{
    struct seq_value *codes = arena_new(&job->arena, struct seq_value, (size_t)job->answer.count);
    for (int64_t i = 0; i < job->answer.count; i++)
        codes[i] = code_at(job, i);
    return list_of(codes, job->answer.count);
}

struct seq_value render_number(struct service *service G_GNUC_UNUSED, size_t backend G_GNUC_UNUSED,
                               struct job *job)
{
    return (struct seq_value){.kind = SEQ_NUMBER,
                              .number = job->answer.first + (job->answer.count - 1)};
}

struct seq_value render_nothing(struct service *service G_GNUC_UNUSED, size_t backend G_GNUC_UNUSED,
                                struct job *job G_GNUC_UNUSED)
{
    return (struct seq_value){.kind = SEQ_NULL};
}

static struct seq_value record_at(const struct service *service, size_t backend, struct job *job,
                                  int64_t index)
{
    if (job->answer.entries)
        return field_record(entry_shape.members, &job->answer.entries[index], &job->arena);
    struct row_record record = {job->answer.rows[index], service->config->backends[backend].name};
    return field_record(row_shape.members, &record, &job->arena);
}

struct seq_value render_record(struct service *service, size_t backend, struct job *job)
{
    return record_at(service, backend, job, 0);
}

struct seq_value render_records(struct service *service, size_t backend, struct job *job)
{
    struct seq_value *records = arena_new(&job->arena, struct seq_value, (size_t)job->answer.count);
    for (int64_t i = 0; i < job->answer.count; i++)
        records[i] = record_at(service, backend, job, i);
    return list_of(records, job->answer.count);
}

struct seq_value render_page(struct service *service, size_t backend, struct job *job)
{
    const struct request *ask = &job->ask;
    struct page_record head = {ask->current, ask->size, (ask->current - 1) * ask->size,
                               job->answer.total};
    struct seq_value page = field_record(row_page_shape.members, &head, &job->arena);
    struct seq_value *records = (struct seq_value *)&page.items[page.count - 1];
    *records = render_records(service, backend, job);
    records->name = "records";
    return page;
}

struct seq_value render_backends(struct service *service, size_t backend G_GNUC_UNUSED,
                                 struct job *job)
{
    size_t count = service->config->backend_count;
    struct seq_value *records = arena_new(&job->arena, struct seq_value, count);
    for (size_t i = 0; i < count; i++) {
        struct backend *each = service->backends[i];
        struct seq_error problem;
        bool up = backend_is_up(each, &problem);
        struct backend_record record = {each->config->name, each->config->driver_name, up,
                                        each->waiting,
                                        up ? NULL : arena_strdup(&job->arena, problem.message)};
        records[i] = field_record(backend_shape.members, &record, &job->arena);
    }
    return list_of(records, (int64_t)count);
}

struct seq_value render_token(struct service *service G_GNUC_UNUSED, size_t backend G_GNUC_UNUSED,
                              struct job *job)
{
    struct token_record record = {job->by, role_names[job->role], job->match ? job->match : "*"};
    return field_record(token_shape.members, &record, &job->arena);
}
