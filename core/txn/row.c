#include "txn/row.h"

#include "base/scope.h"
#include "txn/copy.h"
#include "txn/territory.h"

#include <inttypes.h>

void row_ask(struct txn *txn, const char *prefix)
{
    txn_ask_row(txn, prefix, NULL);
    details_ask(txn, prefix);
    territory_ask(txn, prefix);
}

enum seq_outcome rows_load_details(struct txn *txn)
{
    TRY(txn_search(txn));
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        if (!row->details)
            details_ask(txn, row->row.prefix);
    }
    return txn_search(txn);
}

enum seq_outcome row_load(struct txn *txn, const char *prefix, struct row_state **row)
{
    row_ask(txn, prefix);
    TRY(txn_search(txn));
    *row = txn_row(txn, prefix);
    details_ask(txn, (*row)->row.prefix);
    territory_ask(txn, (*row)->row.prefix);
    TRY(txn_search(txn));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, *row);
    return txn_find_ledger_ends(txn, rows);
}

struct rule row_rule(struct txn *txn, const struct job *job, struct row_state *row)
{
    bool as_spelt = job->has_rule && strcmp(job->ask.prefix, row->stored.prefix) == 0;
    struct rule rule = as_spelt ? job->rule : config_rule(txn->config, row->stored.prefix);
    if (job->has_rule && !as_spelt && !txn->traits.exact) {
        rule.auto_create = job->rule.auto_create;
        rule.refuse_overflow |= job->rule.refuse_overflow;
        rule.allow_overlap &= job->rule.allow_overlap;
        rule.ledger |= job->rule.ledger;
    }
    const struct details *details = row_details(txn, row);
    rule.ledger |= details->ledger || job->terms.ledger;
    rule.refuse_overflow |= details->refuse_overflow || job->terms.refuse_overflow;
    return rule;
}

bool row_keeps_ledger(struct txn *txn, struct row_state *row)
{
    return config_rule(txn->config, row->row.prefix).ledger || row_details(txn, row)->ledger;
}

int64_t row_width(const struct row_state *row, const struct job *job)
{
    return row->live ? row->row.code_length : job->terms.form.width;
}

int64_t row_last_number(const struct row_state *row, const struct job *job)
{
    return row->live ? row_reached(row) : MAX(row_reached(row), job->terms.start - 1);
}

struct row_state *find_by_prefix(struct txn *txn, struct job *job)
{
    struct row_state *row = txn_row(txn, job->ask.prefix);
    if (!job_may_use(job, row->row.prefix))
        return NULL;
    if (row->twin) {
        job_fail(job, SEQ_INTERNAL,
                 "prefix %s has two live rows, ids %" PRId64 " and %" PRId64
                 "; delete the one with the lower counter",
                 job->ask.prefix, row->row.id, row->twin);
        return NULL;
    }
    return row;
}

struct row_state *find_existing(struct txn *txn, struct job *job)
{
    if (job->ask.id == ABSENT) {
        struct row_state *row = find_by_prefix(txn, job);
        if (row && !row->live)
            job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
        return row && row->live ? row : NULL;
    }

    struct row_state *row = txn_row_by_id(txn, job->ask.id);
    if (!row || !row->live || !scope_is(row->row.prefix, job->scope)) {
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with id %" PRId64 " in backend %s",
                 job->ask.id, txn_backend_name(txn));
        return NULL;
    }
    return job_may_use(job, row->row.prefix) ? row : NULL;
}

bool check_may_exist(const struct row_state *row, struct job *job, const struct rule *rule)
{
    return row->live || rule->auto_create || row_reached(row) > 0 ||
           job_fail(job, SEQ_NOT_FOUND,
                    "there is no sequence with prefix %s, and its rule has auto_create: false; "
                    "create it first",
                    job->ask.prefix);
}

int64_t row_ceiling(struct txn *txn, struct row_state *row, const struct rule *rule, int64_t width)
{
    int64_t ceiling =
        MIN(txn->traits.max_sequence, given_or(row_details(txn, row)->limits.max, INT64_MAX));
    return rule->refuse_overflow ? MIN(ceiling, code_largest(width)) : ceiling;
}

void row_note_use(struct txn *txn, struct row_state *row, const struct rule *rule)
{
    int64_t ceiling = row_ceiling(txn, row, rule, row->row.code_length);
    row->outcome.used = true;
    row->outcome.near_ceiling = !row->row.deleted && row->row.sequence >= ceiling - ceiling / 10;
}

int64_t row_fullness(struct txn *txn, const struct job *job, struct row_state *row)
{
    struct rule rule = row_rule(txn, job, row);
    int64_t width = MAX(row->row.code_length, 1);
    int64_t whole = given_or(row_details(txn, row)->limits.max, code_largest(width));
    whole = MIN(whole, row_ceiling(txn, row, &rule, width));
    long double share =
        whole > 0 ? (long double)MAX(row->row.sequence, 0) * 100 / (long double)whole : 100;
    return share < INT32_MAX ? (int64_t)share : INT32_MAX;
}

struct row_view row_view_of(struct txn *txn, struct job *job, struct row_state *row)
{
    struct rule rule = row_rule(txn, job, row);
    const struct limits *limits = &row_details(txn, row)->limits;
    struct row_view view = {
        .row = copy_row(&job->arena, &row->row),
        .backend = txn_backend_name(txn),
        .tenant = scope_tenant(&job->arena, row->row.prefix),
        .fullness = row_fullness(txn, job, row),
        .overflow = rule.refuse_overflow ? "refuse" : "widen",
        .ledger = rule.ledger,
        .max = limits->max,
        .valid_until = arena_strdup(&job->arena, limits->valid_until),
        .closed = limits->closed,
    };
    view.row.prefix = *view.row.prefix ? unscoped(view.row.prefix) : NULL;
    return view;
}

enum seq_outcome answer_with_row(struct txn *txn, struct job *job)
{
    struct row_state *row =
        job->ask.id == ABSENT ? txn_row(txn, job->ask.prefix) : txn_row_by_id(txn, job->ask.id);
    struct row_view *view = job->answer.views = arena_new(&job->arena, struct row_view, 1);
    *view = row_view_of(txn, job, row);
    return SEQ_DONE;
}
