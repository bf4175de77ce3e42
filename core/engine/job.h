/*
 * A request on its way down and its answer on the way up. A job belongs to whoever holds it: the
 * submitter, then a queue, then one worker, then the submitter again.
 */
#ifndef SEQ_ENGINE_JOB_H
#define SEQ_ENGINE_JOB_H

#include "base/code.h"
#include "config/config.h"

/* A number that the caller did not give. */
#define ABSENT INT64_MIN

enum {
    DRAW_MAX = 100000, /* codes in one draw, and in one transaction */
    PAGE_MAX = 1000,
};

enum job_kind {
    /* These share transactions. */
    JOB_DRAW,
    JOB_GIVE_BACK, /* lowers the counter by `size`, if `id`, `version` and `sequence` still hold */
    /* Each of these has a transaction to itself. */
    JOB_CREATE,
    JOB_UPDATE,
    JOB_ADVANCE,
    JOB_DELETE,
    JOB_VOID,
    /* These only read. */
    JOB_PREVIEW,
    JOB_PAGE,
    JOB_INFO,
    JOB_LEDGER,
    JOB_LEDGER_STRETCH, /* without counting the whole */
};

/* The parameters, already checked. Those not given are NULL, ABSENT or false. */
struct request {
    const char *prefix;
    const char *series;
    const char *date;
    const char *backend;
    const char *seq_name;
    const char *key;
    const char *code;
    const char *remark;
    const char *reason;
    int64_t id;
    int64_t version;
    int64_t size;
    int64_t length;
    int64_t sequence;
    int64_t code_length;
    int64_t sort;
    int64_t current;
    int64_t after;
    bool force;
};

struct answer {
    enum seq_status status;
    const char *message;

    /* Of a draw or a preview. */
    struct code_form form;
    int64_t first;
    int64_t count; /* also of `rows` or `entries` */

    struct seq_row *rows;
    struct seq_entry *entries;
    int64_t total;
    const char *former_prefix; /* of the row that an edit changed */
    int64_t former_sequence;
};

struct job {
    struct job *next;
    enum job_kind kind;
    struct request ask;
    struct code_form form;    /* the text around the number, and the width of a new row */
    const char *series_scope; /* where a series' keys live, whatever the period; or NULL */
    const struct rule *rule;  /* of ask.prefix, where that names one row */
    const char *by;
    enum role role;
    const char *match; /* the prefixes that the caller may use; NULL for all */
    int64_t deadline;
    bool block;    /* a draw for the cache: it takes fewer numbers rather than fail */
    bool alone;    /* it shares a transaction only with its own prefix */
    bool internal; /* nobody waits for the answer */
    struct answer answer;
    struct arena arena; /* owns the strings and arrays above */
    int64_t space[16];  /* enough of an arena for the usual draw */
};

/* Leaves every parameter absent. */
void job_init(struct job *job, enum job_kind kind);

/* Returns false, for `return job_fail(...)`. */
bool job_fail(struct job *job, enum seq_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails the job unless its token covers `prefix`. */
bool job_may_use(struct job *job, const char *prefix);

/* For a job that has come from another thread: fetching it whole beats missing line by line. */
static inline void job_prefetch(const struct job *job)
{
    const size_t cache_line = 64;
    for (size_t offset = 0; job && offset < sizeof *job; offset += cache_line)
        __builtin_prefetch((const char *)job + offset, 1);
}

static inline bool job_shares(const struct job *job)
{
    return job->kind < JOB_CREATE;
}

static inline bool job_reads(const struct job *job)
{
    return job->kind >= JOB_PREVIEW;
}

static inline int64_t given_or(int64_t number, int64_t fallback)
{
    return number == ABSENT ? fallback : number;
}

/* First in, first out. Starts zeroed. */
struct jobs {
    struct job *first;
    struct job *last;
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_JOB(job, jobs) for (struct job *job = (jobs)->first; (job); (job) = (job)->next)

void jobs_push(struct jobs *jobs, struct job *job);

/* Returns NULL if there is none. */
struct job *jobs_pop(struct jobs *jobs);

/* Moves all of `more` to the end of `jobs`. */
void jobs_append(struct jobs *jobs, struct jobs *more);

/* The jobs of one transaction. */
struct group {
    struct jobs jobs;
    /* Appends jobs that have come since, and may share the transaction. May be NULL. */
    void (*admit)(struct group *group);
};

#endif
