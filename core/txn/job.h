/*
 * A request on its way down and its answer on the way up. A job belongs to whoever holds it: the
 * submitter, then a queue, then one worker, then the submitter again.
 */
#ifndef SEQ_TXN_JOB_H
#define SEQ_TXN_JOB_H

#include "base/clock.h"
#include "config/model.h"
#include "txn/action.h"
#include "txn/views.h"

enum {
    DRAW_MAX = SEQ_DRAW_MAX, /* codes in one draw, and in one transaction */
    PAGE_MAX = 1000,
    TICKET_MAX = 64, /* characters */
};

struct draw_params {
    int64_t count;
    int64_t length;
    const char *ticket;
    bool confirm;
    int64_t fewest; /* a block for the cache may be cut down to this many numbers */
};

struct edit_params {
    int64_t version;
    int64_t sequence;
    int64_t code_length;
    int64_t sort;
    const char *remark;
    const char *code; /* the last that was used, in place of `sequence` */
    const char *gapless;
    bool force;
    int64_t unused; /* how many numbers the cache gives back */
};

/* Of a confirm or a void. */
struct settle_params {
    const char *code;
    const char *last_code;
    const char *ref;
    const char *only;
    bool force;
};

/* Each may be "none". */
struct limit_params {
    const char *max;
    const char *valid_until;
    const char *closed;
};

struct audit_params {
    const char *head;
};

struct list_params {
    int64_t page;
    int64_t page_size;
    int64_t after;

    /* Filters of sequences. */
    int64_t sequence;
    int64_t code_length;
    int64_t min_fullness;
    const char *prefix_has;

    /* Filters of ledger entries. */
    int64_t number;
    const char *code;
    const char *kind;
    const char *from;
    const char *to;
    const char *older_than;
    bool open;
};

struct define_params {
    int64_t version;
    const char *unset;
};

/* The parameters, already checked. Those not given are NULL, ABSENT or false. */
struct request {
    const char *prefix;    /* with its scope */
    const char *untrimmed; /* as it was given, if that has white space at an end; else NULL */
    int64_t id;
    const char *tenant;
    const char *series;
    const char *date;
    const char *backend;
    const char *key;
    const char *seq_name;
    const char *reason;
    const char *name; /* of a series, or a part of the names to list */
    bool dry_run;

    /* The variables, as "vars.NAME", and the settings of a definition. */
    struct seq_param *extras;
    size_t extra_count;

    union { /* the action's `params` says which */
        struct draw_params draw;
        struct edit_params edit;
        struct settle_params settle;
        struct limit_params limit;
        struct audit_params audit;
        struct list_params list;
        struct define_params define;
    };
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
    const char *date_objection; /* why only a replay is allowed, or NULL */
    const char *near_miss;      /* what was probably meant by a prefix that has no row, or NULL */
    struct day_text day;        /* the document's, and today in the series' zone; or empty */
    struct day_text today;
    bool prints_no_code; /* the caller gets a bare number */
    bool ordered_dates;
    bool ledger; /* these three stay with the row */
    bool refuse_overflow;
    enum gapless gapless;
};

/* How a job's row belongs to a series; see series/uses.h. */
struct member {
    const char *series;    /* its name */
    const char *signature; /* as in struct series */
    const char *flaw;
    const char *values;  /* NAME=VALUE for each variable, by name, with tabs between */
    const char *lineage; /* the names of the metas */
    const char *use;
    const char *closures;
    const char *legacy_key_scope; /* under which release 1.1 filed its keys, or NULL */
    struct period period;
};

/* With its texts in `arena`. The copy of NULL is NULL. */
const struct member *member_copy(struct arena *arena, const struct member *member);

/* The rows of a series that a job asks for. */
struct selection {
    const char *stored;          /* the series' definition, or NULL if the file has it */
    const char *sample;          /* the prefix of one such row; NULL if there is no selection */
    const char *signature;       /* as in struct series */
    const bool *backends;        /* whether each may have some */
    const struct period *period; /* or NULL for any */
    const char *const *values;   /* as for series_owns() */
    const char *named_values;    /* those that are given, as in struct member */
};

/* Who asks. */
struct caller {
    const char *name;
    enum role role;
    const char *match;  /* the prefixes that it may use; NULL for all */
    const char *tenant; /* the only one that it may know of, or NULL */
};

struct answer {
    enum seq_status status;
    const char *message;

    /* Of a draw or a preview. */
    struct code_form form;
    int64_t first;
    int64_t count; /* also of `views` */
    bool replayed;

    void *views; /* an array of the kind that the operation answers with */
    int64_t total;
    bool asks_next_backend; /* this one does not have the whole answer */
    /* The prefix whose turn it awaits, or NULL; the refusal stands only if that takes too long. */
    const char *waits_on;
    int64_t session;           /* then that of its own ticket, or 0 */
    const char *former_prefix; /* of the row that an edit changed */
    int64_t former_sequence;
};

struct job {
    struct job *next;
    const struct action *action;
    int64_t started;
    int64_t deadline;
    bool alone;       /* it shares a transaction only with its own prefix */
    bool cacheable;   /* it has no parameter that a reserved block could not honour */
    bool skips_cache; /* only because the backend was held, or its witness down */

    struct caller caller;
    const char *scope; /* its tenant's */
    struct request ask;
    struct terms terms;
    const struct member *member; /* or NULL */
    struct selection selection;
    bool has_rule;
    struct rule rule;    /* of ask.prefix, where that names one row */
    struct config *file; /* held, for its series */

    int64_t carried; /* the last number of its series' earlier rows, or 0 */
    void *loaded;    /* what the action's `load` leaves for its later steps, in the working copy */
    struct answer answer;
    struct answer *first_answer; /* while its action's `then` is being served; else NULL */
    int64_t gathered_total;
    GArray *gathered; /* the views that the backends have given so far, or NULL */

    struct arena arena; /* owns the strings and arrays above */
    int64_t space[56];  /* enough of an arena for the usual draw through a series */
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

static inline bool job_writes(const struct job *job)
{
    return job->action->worker == WORKER_WRITER;
}

static inline int64_t given_or(int64_t number, int64_t fallback)
{
    return number == ABSENT ? fallback : number;
}

/* For a job that visits several backends: `gathered`, which is made for views of this size. */
GArray *job_gathered(struct job *job, size_t size);

/*
 * The next backend after this one that may have a part of the job's answer, or 0 if there is none.
 */
size_t job_next_backend(const struct job *job, size_t backend);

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

#endif
