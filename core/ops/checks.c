#include "ops/checks.h"

#include "base/text.h"
#include "txn/entry.h"
#include "txn/job.h"

enum {
    DEFAULT_PAGE_SIZE = 10
};

bool check_draw(struct job *job)
{
    struct request *ask = &job->ask;
    ask->draw.count = ask->draw.count < 0 ? 1 : ask->draw.count;
    return !job_writes(job) || !ask->prefix || !strstr(ask->prefix, CODE_COUNTER) ||
           job_fail(job, SEQ_INVALID, "prefix must not hold {n}; draw from its series instead");
}

bool check_advance(struct job *job)
{
    return job->ask.edit.sequence != ABSENT ||
           job_fail(job, SEQ_INVALID, "sequence is needed: the number to advance to");
}

bool check_rewind(struct job *job)
{
    if (job->ask.edit.sequence == ABSENT)
        return job_fail(job, SEQ_INVALID, "sequence is needed: the number to go back to");
    return (job->ask.reason && !text_is_blank(job->ask.reason)) ||
           job_fail(job, SEQ_INVALID, "reason is needed: why the jump was a mistake");
}

bool check_code_or_key(struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->key && (ask->settle.code || ask->settle.last_code))
        return job_fail(job, SEQ_INVALID, "code and key exclude each other; give one of them");
    return ask->settle.code || ask->key ||
           job_fail(job, SEQ_INVALID, "code is needed, or the key of its draw");
}

bool check_audit(struct job *job)
{
    return !job->ask.audit.head || entry_hash_is_well_formed(job->ask.audit.head) ||
           job_fail(job, SEQ_INVALID, "head must be the 64 hexadecimal digits that an audit gave");
}

bool check_page(struct job *job)
{
    struct request *ask = &job->ask;
    ask->list.page = MAX(ask->list.page, 1);
    ask->list.page_size = ask->list.page_size < 1 ? DEFAULT_PAGE_SIZE : ask->list.page_size;
    return true;
}

static bool check_day(struct job *job, const char *name, const char *text)
{
    return !text || clock_parse_day(text, &(GDate){0}) ||
           job_fail(job, SEQ_INVALID, "%s must be a real day such as 2026-12-31, not \"%s\"", name,
                    text);
}

bool check_ledger(struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->list.kind && !g_strv_contains(entry_kinds, ask->list.kind))
        return job_fail(job, SEQ_INVALID, "kind must be " ENTRY_KINDS ", not \"%s\"",
                        ask->list.kind);
    return check_day(job, "from", ask->list.from) && check_day(job, "to", ask->list.to) &&
           check_page(job);
}

bool check_ledger_export(struct job *job)
{
    job->ask.list.page = 1;
    job->ask.list.page_size = PAGE_MAX;
    job->ask.list.after = given_or(job->ask.list.after, 0);
    return check_ledger(job);
}

bool check_series_edit(struct job *job)
{
    const struct caller *caller = &job->caller;
    if (job_is_confined(job))
        return job_fail(
            job, SEQ_FORBIDDEN,
            "token %s is limited to the prefixes that match %s, so it may not change series",
            caller->name, caller->match);
    return check_series_name(job);
}

bool check_series_name(struct job *job)
{
    return job->ask.name || job_fail(job, SEQ_INVALID, "name is needed: the name of the series");
}
