#include "engine/job.h"

#include "base/error.h"
#include "base/text.h"

void job_init(struct job *job, enum job_kind kind)
{
    *job = (struct job){.kind = kind,
                        .ask = {.id = ABSENT,
                                .version = ABSENT,
                                .size = ABSENT,
                                .length = ABSENT,
                                .sequence = ABSENT,
                                .code_length = ABSENT,
                                .sort = ABSENT,
                                .current = ABSENT,
                                .after = ABSENT},
                        .arena = {(char *)job->space, sizeof job->space, NULL}};
}

bool job_fail(struct job *job, enum seq_status status, const char *format, ...)
{
    struct seq_error error;
    va_list args;
    va_start(args, format);
    error_vset(&error, format, args);
    va_end(args);
    job->answer.status = status;
    job->answer.message = arena_strdup(&job->arena, error.message);
    return false;
}

bool job_may_use(struct job *job, const char *prefix)
{
    return text_matches(job->match, prefix) ||
           job_fail(job, SEQ_FORBIDDEN, "token %s may use only the prefixes that match %s", job->by,
                    job->match);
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
