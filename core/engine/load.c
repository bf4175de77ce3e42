#include "engine/load.h"

#include "engine/action.h"
#include "engine/guards/floors.h"
#include "engine/guards/neighbours.h"
#include "engine/guards/register.h"
#include "engine/keys.h"
#include "engine/rules.h"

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

static void ask_for_bunch(struct loader *loader, const struct bunch *bunch)
{
    const struct job *job = bunch->first;
    if (job->ask.id != ABSENT)
        loader_ask_id(loader, job->ask.id);
    if (!job->ask.prefix)
        return;
    loader_ask(loader, job->ask.prefix, NULL);
    details_ask(&loader->sheet, job->ask.prefix);
    shapes_ask(&loader->sheet, job->ask.prefix);
    if (bunch->demand > 0)
        neighbours_guess(loader, job, bunch->demand);
}

enum seq_outcome load_named_rows(struct loader *loader, struct job *first)
{
    struct bunch **end = &loader->bunches;
    while (*end)
        end = &(*end)->next;
    for (struct job *job = first; job; end = &(*end)->next) {
        struct bunch *bunch = *end = arena_new(&loader->sheet.arena, struct bunch, 1);
        bunch->first = job;
        do {
            bunch->demand += job->action->draws ? job->ask.count : 0;
            bunch->has_keys |= job->action->draws && job->ask.key;
            job = job->next;
        } while (job && draw_alike(job, bunch->first));
        ask_for_bunch(loader, bunch);
    }
    return loader_search(loader);
}

/*
 * The first search takes a round trip, and any wait for locks. In that time the clients that the
 * last commit answered have asked again, mostly for the same rows, so they cost no further search.
 */
static enum seq_outcome admit_latecomers(struct loader *loader, struct group *group)
{
    const struct job *last = group->jobs.last;
    if (!last || !group->admit)
        return SEQ_DONE;
    group->admit(group);
    return load_named_rows(loader, last->next);
}

/* Runs `each` for the rows that each bunch names: by prefix, by id, or both in a rename. */
static enum seq_outcome
for_named_rows(struct loader *loader,
               enum seq_outcome (*each)(struct loader *loader, const struct job *job,
                                        struct row_state *row, int64_t demand, void *context),
               void *context)
{
    for (const struct bunch *bunch = loader->bunches; bunch; bunch = bunch->next) {
        const struct job *job = bunch->first;
        struct row_state *by_id =
            job->ask.id == ABSENT ? NULL : sheet_row_by_id(&loader->sheet, job->ask.id);
        if (by_id)
            TRY(each(loader, job, by_id, 0, context));
        if (job->ask.prefix)
            TRY(each(loader, job, sheet_row(&loader->sheet, job->ask.prefix), bunch->demand,
                     context));
    }
    return SEQ_DONE;
}

/* A row that was found by id, or under another spelling, has only now shown its prefix. */
static enum seq_outcome ask_records(struct loader *loader, const struct job *job,
                                    struct row_state *row, int64_t demand,
                                    void *context G_GNUC_UNUSED)
{
    row->demand += demand;
    details_ask(&loader->sheet, row->row.prefix);
    if (!row->live)
        alias_ask(loader, job->terms.prefix_as_seen, row->row.prefix);
    return SEQ_DONE;
}

static enum seq_outcome load_history(struct loader *loader, const struct job *job,
                                     struct row_state *row, int64_t demand G_GNUC_UNUSED,
                                     void *with_ledger)
{
    if (job->action->needs_ledger || row_rule(&loader->sheet, job, row).ledger)
        g_ptr_array_add(with_ledger, row);
    if (job->action->draws)
        shapes_consider(&loader->sheet, row->row.prefix);
    return floors_load(loader, row);
}

static enum seq_outcome ask_neighbours(struct loader *loader, const struct job *job,
                                       struct row_state *row, int64_t demand,
                                       void *context G_GNUC_UNUSED)
{
    if (demand > 0)
        neighbours_ask(loader, job, row, row->demand);
    return SEQ_DONE;
}

enum seq_outcome load_rest(struct loader *loader, struct group *group)
{
    g_autoptr(GPtrArray) with_ledger = g_ptr_array_new();
    TRY(admit_latecomers(loader, group));
    TRY(for_named_rows(loader, ask_records, NULL));
    TRY(loader_search(loader));
    TRY(for_named_rows(loader, load_history, with_ledger));
    TRY(loader_find_ledger_ends(loader, with_ledger));
    TRY(for_named_rows(loader, ask_neighbours, NULL));
    TRY(neighbours_load(loader));
    return keys_load(loader);
}

enum seq_outcome load_further_row(struct loader *loader, const char *prefix)
{
    loader_ask(loader, prefix, NULL);
    details_ask(&loader->sheet, prefix);
    TRY(loader_search(loader));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, sheet_row(&loader->sheet, prefix));
    TRY(floors_load(loader, rows->pdata[0]));
    return loader_find_ledger_ends(loader, rows);
}
