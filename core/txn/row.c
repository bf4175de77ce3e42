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
        rule.gapless = rule.gapless ? rule.gapless : job->rule.gapless;
    }
    const struct details *details = row_details(txn, row);
    rule.gapless = job->terms.gapless ? job->terms.gapless
                   : rule.gapless     ? rule.gapless
                                      : details->gapless;
    rule.ledger |= details->ledger || job->terms.ledger;
    rule.refuse_overflow |= details->refuse_overflow || job->terms.refuse_overflow;
    return rule;
}

bool row_keeps_ledger(struct txn *txn, struct row_state *row)
{
    return config_rule(txn->config, row->row.prefix).ledger || row_details(txn, row)->ledger;
}

struct code_form row_form(struct arena *arena, const struct row_state *row, const struct job *job)
{
    struct code_form form = job->terms.form;
    if (!form.counter && row->live)
        form.width = row->row.code_length;
    /*
     * A table that ignores case has one row for several spellings, which must all scramble alike.
     */
    if (form.counter && strcmp(form.counter->secret, row->row.prefix) != 0)
        form.counter = code_counter_of(arena, arena_strdup(arena, row->row.prefix));
    return form;
}

/* The highest number that prints at this width, or in the row's mask. */
static int64_t row_capacity(const struct row_state *row, int64_t width, bool *is_masked)
{
    struct counter counter;
    *is_masked = counter_in(unscoped(row->row.prefix), &counter) && counter.length > 0;
    return *is_masked ? counter.largest : code_largest(width);
}

int64_t row_last_number(const struct row_state *row, const struct job *job)
{
    int64_t reached = job->carried > 0 ? MAX(row_reached(row), job->carried) : row_reached(row);
    return row->live ? reached : MAX(reached, job->terms.start - 1);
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
    /* A table that ignores case may find the row by a spelling whose fields are plain text. */
    if (!txn->traits.exact &&
        !counter_in(job->ask.prefix, NULL) != !counter_in(row->row.prefix, NULL)) {
        job_fail(job, SEQ_INVALID,
                 "this table takes %s for its sequence %s, which prints other codes",
                 job->ask.prefix, row->row.prefix);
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
    if (!row->live && job->terms.near_miss)
        return job_fail(job, SEQ_INVALID, "%s", job->terms.near_miss);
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
    bool is_masked = false;
    int64_t capacity = row_capacity(row, width, &is_masked);
    return rule->refuse_overflow || is_masked ? MIN(ceiling, capacity) : ceiling;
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
    int64_t whole =
        given_or(row_details(txn, row)->limits.max, row_capacity(row, width, &(bool){false}));
    whole = MIN(whole, row_ceiling(txn, row, &rule, width));
    long double share =
        whole > 0 ? (long double)MAX(row->row.sequence, 0) * 100 / (long double)whole : 100;
    return share < INT32_MAX ? (int64_t)share : INT32_MAX;
}

/* The highest number whose code has at most this many characters. */
static int64_t longest_fitting(struct arena *arena, const struct row_state *row, int64_t max_length)
{
    struct layout layout = layout_of(arena, row->row.prefix);
    int64_t room = max_length;
    bool is_masked = false;
    for (const struct part *part = layout.parts; part < layout.parts + layout.count; part++) {
        room -= part->kind == PART_TEXT ? g_utf8_strlen(part->text, -1) : (int64_t)part->length;
        is_masked |= part->counter != NULL;
    }
    return is_masked                      ? (room >= 0 ? INT64_MAX : 0)
           : room >= row->row.code_length ? code_largest(room)
                                          : 0;
}

static int64_t count_left(struct txn *txn, const struct job *job, struct row_state *row,
                          const struct rule *rule)
{
    const struct details *details = row_details(txn, row);
    GDate utc = clock_day(txn->now, NULL);
    struct day_text today = *job->terms.today.text ? job->terms.today : clock_format_day(&utc);
    if (details->limits.closed ||
        (details->limits.valid_until && strcmp(today.text, details->limits.valid_until) > 0))
        return 0;
    int64_t ceiling = row_ceiling(txn, row, rule, row->row.code_length);
    int64_t max_length = job->member ? job->terms.max_length : details->max_length;
    if (max_length > 0 && g_utf8_validate(row->row.prefix, -1, NULL))
        ceiling = MIN(ceiling, longest_fitting(&txn->arena, row, max_length));
    return ceiling == INT64_MAX ? ABSENT : MAX(ceiling - MAX(row_reached(row), 0), 0);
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
        .series = texts_join(&job->arena, &row_details(txn, row)->series, ","),
        .left = count_left(txn, job, row, &rule),
        .gapless = rule.gapless ? gapless_names[rule.gapless] : NULL,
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

struct seq_key receipt_of_draw(const struct job *job, const struct row_state *row)
{
    const struct answer *answer = &job->answer;
    return (struct seq_key){.prefix = row->row.prefix,
                            .head = answer->form.head,
                            .tail = answer->form.tail,
                            .first = answer->first,
                            .count = answer->count,
                            .width = answer->form.width,
                            .by = job->caller.name};
}
