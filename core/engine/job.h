/*
 * A request on its way down and its answer on the way up. A job belongs to whoever holds it: the
 * submitter, then a queue, then one worker, then the submitter again.
 */
#ifndef SEQ_ENGINE_JOB_H
#define SEQ_ENGINE_JOB_H

#include "base/clock.h"
#include "config/model.h"
#include "engine/views.h"

enum {
    DRAW_MAX = 100000, /* codes in one draw, and in one transaction */
    PAGE_MAX = 1000,
};

/* The parameters, already checked. Those not given are NULL, ABSENT or false. */
struct request {
    /* What a worker reads of every draw. */
    const char *prefix; /* with its scope */
    int64_t id;
    int64_t count;
    const char *key;

    const char *tenant;
    const char *series;
    const char *date;
    const char *backend;
    int64_t version;

    /* Of a draw or an edit. */
    int64_t length;
    const char *seq_name;
    const char *remark;
    int64_t sequence;
    int64_t code_length;
    int64_t sort;
    bool force;

    /* Of the ledger and of limits. The last three may be "none". */
    const char *code;
    const char *last_code;
    const char *reason;
    const char *ref;
    const char *head;
    const char *max;
    const char *valid_until;
    const char *closed;

    /* Of a page. */
    int64_t page;
    int64_t page_size;
    int64_t after;
    int64_t number;
    int64_t min_fullness;
    const char *prefix_has;
    const char *kind;
    const char *from;
    const char *to;
    bool open;

    /* Of a series. `extras` are the variables, as "vars.NAME", and the settings of a definition. */
    bool dry_run;
    const char *name;
    const char *unset;
    struct seq_param *extras;
    size_t extra_count;
};

/* What comes before a variable's name in a parameter's. */
#define VARIABLE_MARK "vars."

/* How a job's numbers print, and what its series asks of them. */
struct terms {
    struct code_form form;      /* its width is that of a new row */
    int64_t start;              /* the first number of a new row */
    int64_t max_length;         /* of a code, or 0 */
    const char *prefix_as_seen; /* where the eye would take the prefix for another; else NULL */
    const char *key_scope;      /* of a series and its values, without the tenant's; or NULL */
    const char *key_as_sent;    /* as in struct seq_call */
    const char *date_objection; /* why only a replay is allowed, or NULL */
    struct day_text day;        /* the document's, and today in the series' zone; or empty */
    struct day_text today;
    bool prints_no_code; /* the caller gets a bare number */
    bool ledger;         /* these two stay with the row */
    bool refuse_overflow;
};

/* The rows of a series that a page asks for. */
struct selection {
    const char *stored; /* the series' definition, or NULL if the file has it */
    const char *sample; /* the prefix of one such row, by which the job is routed */
    const int *date;    /* these two as for series_owns() */
    const char *const *values;
};

/* Who asks. */
struct caller {
    const char *name;
    enum role role;
    const char *match;  /* the prefixes that it may use; NULL for all */
    const char *tenant; /* the only one that it may know of, or NULL */
};

/* Of the jobs that the core makes for itself, and for whose answers no caller waits. */
struct errand {
    int64_t fewest;            /* a block for the cache may be cut down to this many numbers */
    int64_t unused;            /* the numbers that the cache gives back */
    int64_t margin;            /* what `recover` adds to the counter */
    const struct mark *intent; /* that the counter is to be raised to, or NULL */
};

struct answer {
    enum seq_status status;
    const char *message;

    /* Of a draw or a preview. */
    struct code_form form;
    int64_t first;
    int64_t count; /* also of `views` */

    void *views; /* an array of the kind that the operation answers with */
    int64_t total;
    bool asks_next_backend;    /* this one does not have the whole answer */
    const char *former_prefix; /* of the row that an edit changed */
    int64_t former_sequence;
};

/* What a worker reads of a plain draw comes first, since each cache line has to change cores. */
struct job {
    struct job *next;
    const struct action *action;
    int64_t deadline;
    bool alone;     /* it shares a transaction only with its own prefix */
    bool cacheable; /* it has no parameter that a reserved block could not honour */
    bool has_rule;
    bool excludes_1_0;   /* release 1.0 would mishandle what it writes */
    const char *novelty; /* what it uses that needs schema 2, or NULL */

    const char *scope; /* its tenant's */
    struct caller caller;
    struct rule rule; /* of ask.prefix, where that names one row */
    struct answer answer;
    struct terms terms;
    struct request ask;

    struct selection selection;
    struct errand errand;
    struct answer *first_answer; /* while its action's `then` is being served; else NULL */
    int64_t started;
    struct config *file; /* held for a job that looks at the file's series; else NULL */
    GPtrArray *tenants;  /* the names that the backends have given so far, or NULL */
    struct arena arena;  /* owns the strings and arrays above */
    int64_t space[16];   /* enough of an arena for the usual draw */
};

/* Leaves every parameter absent. */
void job_init(struct job *job, const struct action *action);
void job_clear(struct job *job);

/* Returns false, for `return job_fail(...)`. The message shows prefixes without their scope. */
bool job_fail(struct job *job, enum seq_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

static inline bool job_failed(const struct job *job)
{
    return job->answer.status != SEQ_OK;
}

/* Whether its token has a `match` that leaves out some prefixes. */
static inline bool job_is_confined(const struct job *job)
{
    return job->caller.match && strcmp(job->caller.match, "*") != 0;
}

/* Whether its token may use this stored prefix. The second fails the job if not. */
bool job_covers(const struct job *job, const char *prefix);
bool job_may_use(struct job *job, const char *prefix);

/* For a job that has come from another thread: fetching it at once beats missing line by line. */
static inline void job_prefetch(const struct job *job)
{
    const size_t cache_line = 64;
    for (size_t offset = 0; job && offset < offsetof(struct job, ask.tenant); offset += cache_line)
        __builtin_prefetch((const char *)job + offset, 1);
    if (job)
        __builtin_prefetch(job->space, 1);
}

static inline int64_t given_or(int64_t number, int64_t fallback)
{
    return number == ABSENT ? fallback : number;
}

/* The stretch of the results that a page asks for. */
struct seq_window job_window(const struct job *job);

/*
 * Counts one more result of a page that the core filters itself, and says whether the page has it.
 */
bool job_page_takes(struct job *job);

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
    bool must_write;  /* even if no job changes anything */
    bool catching_up; /* its jobs repair lost commits, so it does not check for any */

    /* Set by the engine where it wrote nothing, and the jobs must be served again. */
    enum {
        GROUP_SERVED,
        GROUP_MUST_SPLIT,    /* a prefix at a time */
        GROUP_MUST_CATCH_UP, /* after recovery_catch_up() */
    } verdict;
};

#endif
