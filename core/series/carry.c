/* Carrying a series' count on from the rows of its earlier definitions; see series/uses.h. */
#include "code/overlap.h"
#include "series/closures.h"
#include "series/lineage.h"
#include "series/uses.h"
#include "txn/state.h"

/* Whether the row has to be compared with the lineage's others. */
static bool is_behind(struct txn *txn, const struct member *member)
{
    const struct lineage *lineage = lineage_of(txn, member);
    return lineage_has_changed(lineage, member) ||
           (lineage->is_mixed && g_strcmp0(use_of_member(txn, member)->epoch, lineage->epoch) != 0);
}

/* Two rows of one definition are of different periods. */
static bool is_of_other_form(const struct use *use, const struct job *job)
{
    return g_strcmp0(use->signature, job->member->signature) != 0 &&
           strcmp(use->prefix, job->ask.prefix) != 0;
}

static bool is_forerunner(const struct use *use, const struct job *job)
{
    return is_of_other_form(use, job) && days_in_period(use->days, &job->member->period).inside > 0;
}

/*
 * A row that printed a part of the date without restarting at it has claimed its numbers for any
 * value of that part.
 */
static bool claims_codes(struct txn *txn, const struct use *use, const struct job *job)
{
    if (!is_of_other_form(use, job))
        return false;
    struct layout layout = layout_of(&txn->arena, use->prefix);
    const struct code_form *form = &job->terms.form;
    return layout.has_open_date &&
           overlap_first(&(struct code_run){form_for_open_rows(&txn->arena, *form), 1, 1},
                         &(struct printed){&layout, form->width, 1}) > 0;
}

struct consultation {
    const struct job *job;
    struct lineage *lineage;
    struct closure closure; /* as this backend has it */
};

static bool has_use(const GPtrArray *uses, const char *prefix)
{
    for (guint i = 0; i < uses->len; i++)
        if (strcmp(((const struct use *)uses->pdata[i])->prefix, prefix) == 0)
            return true;
    return false;
}

/* A use that this backend has too is of a row that has been moved here. */
static enum seq_outcome look_at_peer(struct txn *peer, void *context)
{
    const struct consultation *consultation = context;
    GPtrArray *uses = NULL;
    TRY(uses_list(peer, consultation->job->member->lineage, &uses));
    for (guint i = 0; i < uses->len; i++) {
        const struct use *use = uses->pdata[i];
        struct row_state *row = NULL;
        if (is_forerunner(use, consultation->job) &&
            !has_use(consultation->lineage->uses, use->prefix))
            TRY(row_load(peer, use->prefix, &row));
        if (row && row->live)
            consultation->lineage->other_backend = txn_backend_name(peer);
    }
    closures_ask(peer, consultation->job);
    TRY(txn_search(peer));
    struct closure closure = closures_find(peer, consultation->job->member);
    if (closure.is_closed && !consultation->closure.is_closed &&
        closure.set_at > consultation->closure.set_at && consultation->job->action->draws)
        consultation->lineage->other_backend = txn_backend_name(peer);
    return SEQ_DONE;
}

static enum seq_outcome ask_peers(struct txn *txn, const struct job *job, struct lineage *lineage)
{
    const struct peers *peers = &txn->database->peers;
    if (!peers->read || lineage->has_asked_peers)
        return SEQ_DONE;
    lineage->has_asked_peers = true;
    closures_ask(txn, job);
    TRY(txn_search(txn));
    if (!lineage->uses)
        TRY(uses_list(txn, job->member->lineage, &lineage->uses));
    for (size_t i = 0; i < txn->config->backend_count; i++)
        if (i != txn->backend)
            peers->read(peers->context, i, look_at_peer,
                        &(struct consultation){job, lineage, closures_find(txn, job->member)});
    return SEQ_DONE;
}

enum seq_outcome uses_load(struct txn *txn, const struct job *job)
{
    const struct member *member = job->member;
    struct lineage *lineage = lineage_of(txn, member);
    if (job->action->makes_rows &&
        (!meta_value(use_of_member(txn, member)->meta) || lineage_has_changed(lineage, member)))
        TRY(ask_peers(txn, job, lineage));
    if (!is_behind(txn, member))
        return SEQ_DONE;

    if (!lineage->uses)
        TRY(uses_list(txn, member->lineage, &lineage->uses));
    for (guint i = 0; i < lineage->uses->len; i++) {
        const struct use *use = lineage->uses->pdata[i];
        lineage->is_mixed |= g_strcmp0(use->signature, member->signature) != 0;
        lineage->legacy_key_scope =
            lineage->legacy_key_scope ? lineage->legacy_key_scope : use->legacy_key_scope;
        if (is_forerunner(use, job) || claims_codes(txn, use, job))
            row_ask(txn, use->prefix);
    }
    return rows_load_details(txn);
}

bool uses_are_mixed(struct txn *txn, const struct job *job)
{
    return lineage_of(txn, job->member)->is_mixed;
}

/* Going on above the old counter avoids the old codes only where codes rise with their numbers. */
static bool check_scrambling(struct txn *txn, struct job *job, const struct row_state *earlier)
{
    const struct code_form *form = &job->terms.form;
    const struct counter *before = code_counter_of(&txn->arena, earlier->row.prefix);
    if (!(form->counter && form->counter->is_scrambled) && !(before && before->is_scrambled))
        return true;
    struct layout layout = layout_of(&txn->arena, earlier->row.prefix);
    struct code_run all = {*form, 1,
                           form->counter ? form->counter->largest : code_largest(form->width)};
    return !overlap_is_possible(
               code_run_template(&txn->arena, &all),
               &(struct printed){&layout, earlier->row.code_length, earlier->row.sequence}) ||
           job_fail(job, SEQ_INVALID,
                    "the new form of series %s could print its old codes, since one of the two is "
                    "scrambled; give it another text or length",
                    job->member->series);
}

/* The rows that the job's must go on above. The caller frees the array, which may be NULL. */
static GPtrArray *earlier_rows(struct txn *txn, const struct job *job, const struct row_state *row)
{
    const struct lineage *lineage = job->member ? lineage_of(txn, job->member) : NULL;
    if (!lineage || !lineage->uses || !is_behind(txn, job->member))
        return NULL;
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < lineage->uses->len; i++) {
        const struct use *use = lineage->uses->pdata[i];
        struct row_state *earlier = is_forerunner(use, job) || claims_codes(txn, use, job)
                                        ? txn_find_row(txn, use->prefix)
                                        : NULL;
        if (earlier && earlier->live && earlier != row &&
            texts_have(&row_details(txn, earlier)->series, job->member->series))
            g_ptr_array_add(rows, earlier);
    }
    return rows;
}

void uses_carry(struct txn *txn, struct job *job, const struct row_state *row)
{
    g_autoptr(GPtrArray) earlier = earlier_rows(txn, job, row);
    job->carried = 0;
    for (guint i = 0; earlier && i < earlier->len; i++)
        job->carried = MAX(job->carried, row_reached(earlier->pdata[i]));
}

bool uses_check(struct txn *txn, struct job *job, const struct row_state *row)
{
    const struct member *member = job->member;
    uses_carry(txn, job, row);
    if (!member)
        return true;
    const struct lineage *lineage = lineage_of(txn, member);
    bool may_be_old = !lineage->signature && state_of(txn)->arrival;
    if (member->flaw && lineage_has_changed(lineage, member) && !may_be_old && !row->live)
        return job_fail(job, SEQ_INVALID, "%s", member->flaw);
    if (lineage->other_backend)
        return job_fail(
            job, SEQ_INVALID,
            "series %s has drawn for this period, or closed it, in backend %s, so its count cannot "
            "go on in "
            "backend %s; give it a rule that matches both its forms, and run micro-seq move",
            member->series, lineage->other_backend, txn_backend_name(txn));

    g_autoptr(GPtrArray) earlier = earlier_rows(txn, job, row);
    for (guint i = 0; earlier && i < earlier->len; i++)
        if (!check_scrambling(txn, job, earlier->pdata[i]))
            return false;
    return true;
}
