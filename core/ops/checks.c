#include "ops/checks.h"

#include "base/text.h"
#include "txn/entry.h"
#include "txn/job.h"

enum {
    DEFAULT_PAGE_SIZE = 10
};

static bool check_ticket(struct job *job)
{
    const struct request *ask = &job->ask;
    if (!g_str_is_ascii(ask->draw.ticket) || text_has_control(ask->draw.ticket))
        return job_fail(job, SEQ_INVALID, "ticket must be 1 to %d printable ASCII characters",
                        TICKET_MAX);
    if (ask->key)
        return job_fail(
            job, SEQ_INVALID,
            "ticket and key exclude each other; a retry with the same ticket gets the same codes");
    return !ask->draw.confirm ||
           job_fail(job, SEQ_INVALID,
                    "ticket and confirm exclude each other; your commit confirms the codes");
}

bool check_draw(struct job *job)
{
    struct request *ask = &job->ask;
    ask->draw.count = ask->draw.count < 0 ? 1 : ask->draw.count;
    if (ask->draw.ticket && !check_ticket(job))
        return false;
    return !job_writes(job) || !ask->prefix || !counter_in(ask->prefix, NULL) ||
           job_fail(job, SEQ_INVALID, "prefix must not hold {n}; draw from its series instead");
}

bool check_update(struct job *job)
{
    const char *gapless = job->ask.edit.gapless;
    return !gapless || g_strv_contains(gapless_names, gapless) ||
           job_fail(job, SEQ_INVALID, "gapless must be none, serial or parallel, not \"%s\"",
                    gapless);
}

bool check_advance(struct job *job)
{
    const struct request *ask = &job->ask;
    if (ask->edit.code && ask->edit.sequence != ABSENT)
        return job_fail(job, SEQ_INVALID, "code and sequence exclude each other; give one of them");
    if (ask->edit.code)
        return ask->series ||
               job_fail(job, SEQ_INVALID, "code needs a series, whose pattern says how to read it");
    return ask->edit.sequence != ABSENT ||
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

bool check_void(struct job *job)
{
    const struct settle_params *ask = &job->ask.settle;
    if (ask->only && strcmp(ask->only, "open") != 0)
        return job_fail(job, SEQ_INVALID, "only must be open, not \"%s\"", ask->only);
    if (ask->only && ask->force)
        return job_fail(job, SEQ_INVALID, "only and force exclude each other; give one of them");
    return check_code_or_key(job);
}

bool check_parse(struct job *job)
{
    return job->ask.settle.code ||
           job_fail(job, SEQ_INVALID, "code is needed: the code to look up");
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
    if (ask->list.older_than && !clock_parse_duration(ask->list.older_than, &(int64_t){0}))
        return job_fail(job, SEQ_INVALID,
                        "olderThan must be a duration with its unit (ms, s, m, h or d), such as "
                        "10m, not \"%s\"",
                        ask->list.older_than);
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
