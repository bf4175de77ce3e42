#include "engine/load.h"

#include "gapless/released.h"
#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "series/adopt.h"
#include "series/closures.h"
#include "series/uses.h"
#include "txn/row.h"
#include "txn/state.h"
#include "txn/territory.h"

/*
 * Consecutive jobs that need the same things read. With one busy prefix, that is the whole group.
 */
struct run {
    struct job *first;
    size_t size;
    int64_t demand; /* the numbers that they all draw */
};

/* The working copy's runs, in the group's order. */
static GArray *runs_of(struct txn *txn)
{
    static const char owner;
    GArray *runs = txn_scratch(txn, &owner);
    return runs ? runs
                : txn_keep(txn, &owner, g_array_new(FALSE, FALSE, sizeof(struct run)),
                           (GDestroyNotify)g_array_unref);
}

static bool prints_as_spelt(const struct job *job)
{
    return job->terms.form.head == job->ask.prefix && !*job->terms.form.tail;
}

static bool same_member(const struct member *a, const struct member *b)
{
    return a == b ||
           (a && b && strcmp(a->use, b->use) == 0 && strcmp(a->signature, b->signature) == 0);
}

static void ask_for_member(struct txn *txn, const struct job *job)
{
    if (!job->member)
        return;
    state_ask(txn);
    uses_ask(txn, job);
    closures_ask(txn, job);
}

static bool draw_alike(const struct job *job, const struct job *other)
{
    const struct terms *a = &job->terms;
    const struct terms *b = &other->terms;
    return job->action == other->action && job->action->draws &&
           strcmp(job->ask.prefix, other->ask.prefix) == 0 && a->form.width == b->form.width &&
           same_member(job->member, other->member) && a->start == b->start &&
           a->ledger == b->ledger && a->prints_no_code == b->prints_no_code &&
           ((prints_as_spelt(job) && prints_as_spelt(other)) ||
            (strcmp(a->form.head, b->form.head) == 0 && strcmp(a->form.tail, b->form.tail) == 0));
}

static void ask_for_run(struct txn *txn, const struct run *run)
{
    const struct job *job = run->first;
    if (job->ask.id != ABSENT)
        txn_ask_id(txn, job->ask.id);
    if (!job->ask.prefix)
        return;
    row_ask(txn, job->ask.prefix);
    shapes_ask(txn, job->ask.prefix);
    ask_for_member(txn, job);
    if (txn->traits.exact && (job->action->needs_ledger || job->terms.ledger || job->rule.ledger))
        txn_ask_ledger_end(txn, job->ask.prefix);
    if (job->terms.gapless || job->rule.gapless)
        released_ask(txn, job->ask.prefix);
    if (run->demand > 0)
        neighbours_guess(txn, job, run->demand);
}

void load_ask(struct txn *txn, struct job *first)
{
    for (struct job *job = first; job;) {
        struct run run = {.first = job};
        do {
            run.demand += job->action->draws ? job->ask.draw.count : 0;
            run.size++;
            keys_ask(txn, job);
            job = job->next;
        } while (job && draw_alike(job, run.first));
        ask_for_run(txn, &run);
        g_array_append_val(runs_of(txn), run);
    }
}

/*
 * The first search takes a round trip, and any wait for locks. In that time the clients that the
 * last commit answered have asked again, mostly for the same rows, so they cost no further search.
 */
static enum seq_outcome admit_latecomers(struct txn *txn, struct group *group)
{
    const struct job *last = group->jobs.last;
    if (!last || !group->admit)
        return SEQ_DONE;
    group->admit(group);
    load_ask(txn, last->next);
    return txn_search(txn);
}

/* A row that a run names: by prefix or by id. A rename names one in each way. */
struct named {
    struct job *job;
    struct row_state *row;
    bool draws;
};

static GArray *find_named_rows(struct txn *txn)
{
    const GArray *runs = runs_of(txn);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct named));
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = &g_array_index(runs, struct run, i);
        const struct request *ask = &run->first->ask;
        struct named by_id = {run->first, ask->id == ABSENT ? NULL : txn_row_by_id(txn, ask->id),
                              false};
        if (by_id.row)
            g_array_append_val(rows, by_id);
        if (ask->prefix) {
            struct named by_prefix = {run->first, txn_row(txn, ask->prefix), run->demand > 0};
            by_prefix.row->demand += run->demand;
            g_array_append_val(rows, by_prefix);
        }
    }
    return rows;
}

/* A row that is made by its prefix is made as its series would. */
static enum seq_outcome adopt_new_rows(struct txn *txn)
{
    const GArray *runs = runs_of(txn);
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = &g_array_index(runs, struct run, i);
        struct job *job = run->first;
        if (job->ask.untrimmed && !job->action->draws && job->ask.id == ABSENT) {
            TRY(series_untrim(txn, job));
            ask_for_run(txn, run);
            TRY(txn_search(txn));
        }
        if (!job->ask.prefix || job->member ||
            !(job->action->makes_rows || job->action->params == PARAMS_LIMIT) ||
            job->ask.id != ABSENT || txn_row(txn, job->ask.prefix)->live)
            continue;
        for (size_t left = run->size; left > 0; left--, job = job->next) {
            TRY(series_adopt(txn, job));
            ask_for_member(txn, job);
        }
    }
    return SEQ_DONE;
}

enum seq_outcome load_rest(struct txn *txn, struct group *group)
{
    TRY(admit_latecomers(txn, group));
    TRY(adopt_new_rows(txn));
    g_autoptr(GArray) rows = find_named_rows(txn);
    g_array_set_size(runs_of(txn), 0);
    const struct named *first = (const void *)rows->data;

    /* A row that was found by id, or under another spelling, has only now shown its prefix. */
    for (guint i = 0; i < rows->len; i++) {
        const char *prefix = first[i].row->row.prefix;
        details_ask(txn, prefix);
        territory_ask(txn, prefix);
        if (!first[i].row->live)
            alias_ask(txn, first[i].job->terms.prefix_as_seen, prefix);
    }
    TRY(txn_search(txn));

    g_autoptr(GPtrArray) with_ledger = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        if (first[i].job->action->needs_ledger || row_rule(txn, first[i].job, first[i].row).ledger)
            g_ptr_array_add(with_ledger, first[i].row);
        if (first[i].job->action->draws)
            shapes_consider(txn, first[i].row->row.prefix);
        if (first[i].job->member)
            TRY(uses_load(txn, first[i].job));
        uses_carry(txn, first[i].job, first[i].row);
    }
    TRY(txn_find_ledger_ends(txn, with_ledger));

    for (guint i = 0; i < rows->len; i++)
        if (first[i].draws)
            neighbours_ask(txn, first[i].job, first[i].row,
                           row_last_number(first[i].row, first[i].job), first[i].row->demand);
    TRY(rows_load_details(txn));
    return keys_load(txn, &group->jobs);
}

static bool check_tenant(const struct txn *txn, struct job *job)
{
    if (!*job->scope || txn->traits.exact)
        return true;
    size_t home = 0;
    config_tenant_backend(txn->config, job->scope, &home);
    return (job->action->on_series && home != txn->backend) ||
           job_fail(job, SEQ_INVALID,
                    "tenant cannot be used on backend %s, which has the original module's table; "
                    "send tenants to another backend",
                    txn_backend_name(txn));
}

/* Gives a job that names its row by id that row's prefix, which the actions go by. */
static bool resolve_id(struct txn *txn, struct job *job)
{
    if (job->ask.id == ABSENT || job->action->renames || job->action->by_cache)
        return true;
    const struct row_state *row = find_existing(txn, job);
    if (row)
        job->ask.prefix = arena_strdup(&job->arena, row->row.prefix);
    return row != NULL;
}

enum seq_outcome decide_each(struct txn *txn, const struct jobs *jobs)
{
    FOR_EACH_JOB (job, jobs) {
        job->answer = (struct answer){.status = SEQ_OK};
        if (check_tenant(txn, job) && resolve_id(txn, job) && job->action->load)
            TRY(job->action->load(txn, job));
        if (!job_failed(job) && job->action->decide)
            job->action->decide(txn, job);
    }
    return SEQ_DONE;
}
