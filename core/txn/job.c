#include "txn/job.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "config/config.h"

const struct member *member_copy(struct arena *arena, const struct member *member)
{
    if (!member)
        return NULL;
    struct member *copy = arena_copy(arena, member);
    const char **const texts[] = {&copy->series,   &copy->signature,       &copy->flaw,
                                  &copy->values,   &copy->lineage,         &copy->use,
                                  &copy->closures, &copy->legacy_key_scope};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = arena_strdup(arena, *texts[i]);
    return copy;
}

void job_init(struct job *job, const struct action *action)
{
    *job = (struct job){.action = action,
                        .scope = "",
                        .ask.id = ABSENT,
                        .terms = {.form = {"", "", CODE_DEFAULT_WIDTH}, .start = 1},
                        .arena = {(char *)job->space, sizeof job->space, NULL}};
    enum params params = action ? action->params : PARAMS_NONE;
    if (params == PARAMS_DRAW)
        job->ask.draw = (struct draw_params){.count = ABSENT, .length = ABSENT};
    else if (params == PARAMS_EDIT)
        job->ask.edit = (struct edit_params){
            .version = ABSENT, .sequence = ABSENT, .code_length = ABSENT, .sort = ABSENT};
    else if (params == PARAMS_LIST)
        job->ask.list = (struct list_params){.page = ABSENT,
                                             .page_size = ABSENT,
                                             .after = ABSENT,
                                             .sequence = ABSENT,
                                             .code_length = ABSENT,
                                             .min_fullness = ABSENT,
                                             .number = ABSENT};
    else if (params == PARAMS_DEFINE)
        job->ask.define.version = ABSENT;
}

void job_clear(struct job *job)
{
    config_release(job->file);
    g_clear_pointer(&job->gathered, g_array_unref);
    arena_clear(&job->arena);
}

bool job_fail(struct job *job, enum seq_status status, const char *format, ...)
{
    struct seq_error error;
    va_list args;
    va_start(args, format);
    error_vset(&error, format, args);
    va_end(args);
    scope_hide(error.message);
    job->answer.status = status;
    job->answer.message = arena_strdup(&job->arena, error.message);
    return false;
}

bool job_covers(const struct job *job, const char *prefix)
{
    return text_matches(job->caller.match, unscoped(prefix));
}

bool job_may_use(struct job *job, const char *prefix)
{
    return job_covers(job, prefix) ||
           job_fail(job, SEQ_FORBIDDEN, "token %s may use only the prefixes that match %s",
                    job->caller.name, job->caller.match);
}

GArray *job_gathered(struct job *job, size_t size)
{
    if (!job->gathered)
        job->gathered = g_array_new(FALSE, FALSE, (guint)size);
    return job->gathered;
}

size_t job_next_backend(const struct job *job, size_t backend)
{
    if (job->ask.backend || job->has_rule)
        return 0;
    while (++backend < job->file->backend_count)
        if (!job->selection.backends || job->selection.backends[backend])
            return backend;
    return 0;
}

struct seq_window job_window(const struct job *job)
{
    const struct list_params *ask = &job->ask.list;
    return (struct seq_window){.ascending = ask->after != ABSENT,
                               .after = given_or(ask->after, 0),
                               .offset = (ask->page - 1) * ask->page_size,
                               .limit = ask->page_size};
}

bool job_page_takes(struct job *job)
{
    struct seq_window window = job_window(job);
    return job->answer.total++ >= window.offset && job->answer.count < window.limit;
}

void jobs_push(struct jobs *jobs, struct job *job)
{
    job->next = NULL;
    jobs_append(jobs, &(struct jobs){job, job});
}

struct job *jobs_pop(struct jobs *jobs)
{
    struct job *job = jobs->first;
    if (job && !(jobs->first = job->next))
        jobs->last = NULL;
    return job;
}

void jobs_append(struct jobs *jobs, struct jobs *more)
{
    if (!more->first)
        return;
    *(jobs->last ? &jobs->last->next : &jobs->first) = more->first;
    jobs->last = more->last;
    *more = (struct jobs){0};
}
