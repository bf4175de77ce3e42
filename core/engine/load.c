#include "engine/load.h"

#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "txn/row.h"
#include "txn/territory.h"

/* Consecutive jobs that need the same things read. With one busy prefix, that is the whole group.
 */
struct run {
    const struct job *first;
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

static bool draw_alike(const struct job *job, const struct job *other)
{
    const struct terms *a = &job->terms;
    const struct terms *b = &other->terms;
    return job->action == other->action && job->action->draws &&
           strcmp(job->ask.prefix, other->ask.prefix) == 0 && a->form.width == b->form.width &&
           a->start == b->start && a->ledger == b->ledger &&
           a->prints_no_code == b->prints_no_code &&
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
    if (run->demand > 0)
        neighbours_guess(txn, job, run->demand);
}

void load_ask(struct txn *txn, struct job *first)
{
    for (const struct job *job = first; job;) {
        struct run run = {.first = job};
        do {
            run.demand += job->action->draws ? job->ask.draw.count : 0;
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
    const struct job *job;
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

enum seq_outcome load_rest(struct txn *txn, struct group *group)
{
    TRY(admit_latecomers(txn, group));
    g_autoptr(GArray) rows = find_named_rows(txn);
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
    }
    TRY(txn_find_ledger_ends(txn, with_ledger));

    for (guint i = 0; i < rows->len; i++)
        if (first[i].draws)
            neighbours_ask(txn, first[i].job, first[i].row, first[i].row->demand);
    TRY(rows_load_details(txn));
    return keys_load(txn, &group->jobs);
}
