#include "engine/rules.h"

#include "base/scope.h"
#include "engine/copy.h"
#include "engine/guards/database_state.h"
#include "engine/guards/floors.h"
#include "engine/guards/register.h"
#include "engine/ledger/entries.h"

#include <inttypes.h>

struct rule row_rule(struct sheet *sheet, const struct job *job, struct row_state *row)
{
    const struct at_hand *at_hand = &sheet->at_hand;
    bool as_spelt = job->has_rule && (job->ask.prefix == at_hand->prefix && row == at_hand->row
                                          ? at_hand->as_spelt
                                          : strcmp(job->ask.prefix, row->stored.prefix) == 0);
    struct rule rule = as_spelt ? job->rule : config_rule(sheet->config, row->stored.prefix);
    if (job->has_rule && !as_spelt && !sheet->traits.exact) {
        rule.auto_create = job->rule.auto_create;
        rule.refuse_overflow |= job->rule.refuse_overflow;
        rule.allow_overlap &= job->rule.allow_overlap;
        rule.ledger |= job->rule.ledger;
    }
    const struct details *details = row_details(sheet, row);
    rule.ledger |= details->ledger || job->terms.ledger;
    rule.refuse_overflow |= details->refuse_overflow || job->terms.refuse_overflow;
    return rule;
}

int64_t row_width(const struct row_state *row, const struct job *job)
{
    if (row->live)
        return row->row.code_length;
    return row->history.floor_width ? row->history.floor_width : job->terms.form.width;
}

int64_t row_last_number(const struct row_state *row, const struct job *job)
{
    return row->live ? row_reached(row) : MAX(row->history.floor, job->terms.start - 1);
}

struct row_state *find_by_prefix(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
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

struct row_state *find_existing(struct sheet *sheet, struct job *job)
{
    if (job->ask.id == ABSENT) {
        struct row_state *row = find_by_prefix(sheet, job);
        if (row && !row->live)
            job_fail(job, SEQ_NOT_FOUND, "there is no sequence with prefix %s", job->ask.prefix);
        return row && row->live ? row : NULL;
    }

    struct row_state *row = sheet_row_by_id(sheet, job->ask.id);
    if (!row || !row->live || !scope_is(row->row.prefix, job->scope)) {
        job_fail(job, SEQ_NOT_FOUND, "there is no sequence with id %" PRId64 " in backend %s",
                 job->ask.id, sheet_backend_name(sheet));
        return NULL;
    }
    return job_may_use(job, row->row.prefix) ? row : NULL;
}

bool check_may_exist(const struct row_state *row, struct job *job, const struct rule *rule)
{
    return row->live || rule->auto_create || row->history.floor > 0 ||
           job_fail(job, SEQ_NOT_FOUND,
                    "there is no sequence with prefix %s, and its rule has auto_create: false; "
                    "create it first",
                    job->ask.prefix);
}

bool check_not_held(struct sheet *sheet, struct job *job)
{
    return !database_is_held(sheet) ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "backend %s is held, since its database has lost commits and other servers may "
                    "have given out higher numbers; start them all, then run micro-seq recover",
                    sheet_backend_name(sheet));
}

static void create_row(struct sheet *sheet, struct row_state *row, const struct job *job)
{
    const char *name = job->ask.seq_name;
    row->row.seq_name = name && *name ? name : unscoped(row->row.prefix);
    row->row.code_length = row_width(row, job);
    row->row.create_by = job->caller.name;
    row->row.sequence = job->terms.start - 1;
    if (row_details(sheet, row)->start != job->terms.start) {
        row->details->start = job->terms.start;
        details_save(sheet, row->row.prefix);
    }
    sheet_change(sheet, row);
    register_row(sheet, job->terms.prefix_as_seen, row->row.prefix);
}

void row_drop_blocks(struct sheet *sheet, struct row_state *row, const struct rule *rule)
{
    if (row->is_stored && (rule->cache > 0 || row_details(sheet, row)->cached))
        database_drop_caches(sheet);
}

static void keep_series_terms(struct sheet *sheet, struct row_state *row, const struct terms *terms,
                              const struct rule *rule)
{
    struct details *details = row_details(sheet, row);
    if (details->ledger >= terms->ledger && details->refuse_overflow >= terms->refuse_overflow)
        return;
    details->ledger |= terms->ledger;
    details->refuse_overflow |= terms->refuse_overflow;
    details_save(sheet, row->row.prefix);
    row_drop_blocks(sheet, row, rule);
}

static void lift_to_floor(struct sheet *sheet, struct row_state *row)
{
    struct former_width former = {row->history.floor_width, row->history.floor};
    row->row.sequence = former.reached;
    row->outcome.went_back = true;
    sheet_change(sheet, row);
    if (former.width && former.width != row->row.code_length &&
        details_add_width(&sheet->arena, row_details(sheet, row), former))
        details_save(sheet, row->row.prefix);
}

void row_prepare(struct sheet *sheet, struct row_state *row, const struct job *job,
                 const struct rule *rule, const char *reason)
{
    if (!row->live)
        create_row(sheet, row, job);
    keep_series_terms(sheet, row, &job->terms, rule);
    floors_adopt(sheet, row);
    if (row->history.floor > 0 && row->row.sequence < row->history.floor) {
        lift_to_floor(sheet, row);
        reason = JUMP_RECOVERED;
    }
    if (rule->ledger)
        ledger_jump(sheet, row, NULL, reason);
}

void row_take_back(struct sheet *sheet, struct row_state *row)
{
    struct details *details = details_of(sheet, row->stored.prefix);
    details->edits.made = details->edits.known = MAX(details->edits.known, row->history.edits) + 1;
    details_save(sheet, row->stored.prefix);
    row->outcome.taken_back = true;
    row->history.floor = 0;
    row->history.mark = (struct mark){0};
}

int64_t row_ceiling(struct sheet *sheet, struct row_state *row, const struct rule *rule,
                    int64_t width)
{
    int64_t ceiling =
        MIN(sheet->traits.max_sequence, given_or(row_details(sheet, row)->limits.max, INT64_MAX));
    return rule->refuse_overflow ? MIN(ceiling, code_largest(width)) : ceiling;
}

void row_note_use(struct sheet *sheet, struct row_state *row, const struct rule *rule)
{
    int64_t ceiling = row_ceiling(sheet, row, rule, row->row.code_length);
    row->outcome.used = true;
    row->outcome.near_ceiling = !row->row.deleted && row->row.sequence >= ceiling - ceiling / 10;
}

int64_t row_fullness(struct sheet *sheet, const struct job *job, struct row_state *row)
{
    struct rule rule = row_rule(sheet, job, row);
    int64_t width = MAX(row->row.code_length, 1);
    int64_t whole = given_or(row_details(sheet, row)->limits.max, code_largest(width));
    whole = MIN(whole, row_ceiling(sheet, row, &rule, width));
    long double share =
        whole > 0 ? (long double)MAX(row->row.sequence, 0) * 100 / (long double)whole : 100;
    return share < INT32_MAX ? (int64_t)share : INT32_MAX;
}

struct row_view row_view_of(struct sheet *sheet, struct job *job, struct row_state *row)
{
    struct rule rule = row_rule(sheet, job, row);
    const struct limits *limits = &row_details(sheet, row)->limits;
    struct row_view view = {
        .row = copy_row(&job->arena, &row->row),
        .backend = sheet_backend_name(sheet),
        .tenant = scope_tenant(&job->arena, row->row.prefix),
        .fullness = row_fullness(sheet, job, row),
        .overflow = rule.refuse_overflow ? "refuse" : "widen",
        .ledger = rule.ledger,
        .max = limits->max,
        .valid_until = arena_strdup(&job->arena, limits->valid_until),
        .closed = limits->closed,
    };
    view.row.prefix = *view.row.prefix ? unscoped(view.row.prefix) : NULL;
    return view;
}

enum seq_outcome answer_with_row(struct loader *loader, struct job *job)
{
    struct sheet *sheet = &loader->sheet;
    struct row_state *row = job->ask.id == ABSENT ? sheet_row(sheet, job->ask.prefix)
                                                  : sheet_row_by_id(sheet, job->ask.id);
    struct row_view *view = job->answer.views = arena_new(&job->arena, struct row_view, 1);
    *view = row_view_of(sheet, job, row);
    return SEQ_DONE;
}
