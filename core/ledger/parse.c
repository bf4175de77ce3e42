/*
 * `parse`: from a code, as it was scanned or typed, to its sequence and what became of it. It
 * visits each backend in turn.
 */
#include "base/scope.h"
#include "base/text.h"
#include "config/series_reading.h"
#include "gapless/undecided.h"
#include "ledger/actions.h"
#include "ledger/tally.h"
#include "overlap/neighbours.h"
#include "overlap/register.h"
#include "series/known.h"
#include "series/resolve.h"
#include "series/uses.h"
#include "txn/entry.h"

/* From the weakest to the strongest. */
enum rank {
    RANK_WRONG_CHECK = 1,
    RANK_FITS_ROW,
    RANK_FITS_SERIES,
    RANK_PASSED, /* a jump has passed over it */
    RANK_DRAWN,
};

static void offer(struct job *job, struct parse_view view)
{
    GArray *best = job_gathered(job, sizeof view);
    if (best->len == 0 || view.rank > g_array_index(best, struct parse_view, 0).rank)
        g_array_append_val(g_array_set_size(best, 0), view);
}

static int compare_falling(const void *one, const void *other)
{
    int64_t a = (*(const struct seq_entry *const *)one)->last;
    int64_t b = (*(const struct seq_entry *const *)other)->last;
    return (a < b) - (a > b);
}

static enum seq_outcome find_state(struct txn *txn, const char *prefix, GPtrArray *covering,
                                   int64_t number, enum number_state *state)
{
    GArray *live = NULL;
    for (guint i = 0; !live && i < covering->len; i++)
        if (entry_has_ticket(covering->pdata[i]))
            TRY(gapless_live_numbers(txn, prefix, &live));
    struct tally tally;
    struct audit_view audit = {0};
    g_ptr_array_sort(covering, compare_falling);
    tally_init(&tally, number, number, live);
    for (guint i = 0; i < covering->len; i++)
        tally_add(&tally, covering->pdata[i]);
    tally_finish(&tally, &txn->arena, &audit);
    for (*state = 0; *state + 1 < NUMBER_STATES && audit.counts[*state] == 0;)
        ++*state;
    return SEQ_DONE;
}

/* Fills in what the row knows of the code, and raises the rank if it has given that out. */
static enum seq_outcome judge(struct txn *txn, struct row_state *row,
                              const struct parsed_code *code, struct parse_view *view)
{
    GPtrArray *covering = NULL;
    if (!row->live)
        return SEQ_DONE;
    TRY(txn_find_covering(txn, row->row.prefix, code->number, code->number, NULL, &covering));
    if (!entries_issued(txn, covering, row, code))
        return SEQ_DONE;
    enum number_state state = NUMBER_UNACCOUNTED;
    TRY(find_state(txn, row->row.prefix, covering, code->number, &state));
    view->state =
        covering->len > 0 || row_keeps_ledger(txn, row) ? number_state_names[state] : NULL;
    view->drawn = code->number <= row_reached(row) && state != NUMBER_SKIPPED;
    view->rank = view->drawn ? RANK_DRAWN : RANK_PASSED;
    return SEQ_DONE;
}

static struct parse_view view_for(struct txn *txn, struct job *job, const char *prefix,
                                  const struct parsed_code *code, enum rank rank)
{
    return (struct parse_view){.code = code_format(&job->arena, &code->form, code->number),
                               .prefix = arena_strdup(&job->arena, unscoped(prefix)),
                               .values = "",
                               .number = code->number,
                               .backend = txn_backend_name(txn),
                               .tenant = job->ask.tenant,
                               .rank = (int)rank};
}

static bool is_offered_here(const struct txn *txn, const struct job *job, const char *prefix)
{
    return job_covers(job, prefix) && config_rule(txn->config, prefix).backend == txn->backend;
}

static enum seq_outcome try_series(struct txn *txn, struct job *job, const struct series *series,
                                   const char *text, enum reading_mode mode)
{
    struct reading reading;
    if (!series_read(&txn->arena, series, job->scope, text, mode, NULL, &reading)) {
        if (reading.has_wrong_check && job_covers(job, reading.prefix))
            offer(job, (struct parse_view){.series = arena_strdup(&job->arena, series->name),
                                           .rank = RANK_WRONG_CHECK});
        return SEQ_DONE;
    }
    const char *prefix = scope_add(&txn->arena, job->scope, reading.prefix);
    struct row_state *row = NULL;
    if (!is_offered_here(txn, job, prefix))
        return SEQ_DONE;
    TRY(row_load(txn, prefix, &row));
    struct parsed_code code = {reading.form, reading.number};
    int64_t width = row->live ? row->row.code_length : code.form.width;
    if (!code.form.counter)
        code.form.width = mode == READ_CODE ? reading.digits : code_digits(code.number, width);
    struct parse_view view = view_for(txn, job, prefix, &code, RANK_FITS_SERIES);
    view.series = arena_strdup(&job->arena, series->name);
    view.values = series_named_values(&job->arena, series, reading.values);
    TRY(judge(txn, row, &code, &view));
    /* Two series may give one row, or a pattern a row that it has never used. */
    if (view.rank > RANK_FITS_SERIES && row_details(txn, row)->series.count > 0 &&
        !texts_have(&row->details->series, series->name))
        view.rank = RANK_FITS_SERIES;
    offer(job, view);
    return SEQ_DONE;
}

/* The series that first drew from the row, with its values, whatever its pattern is now. */
static enum seq_outcome name_series(struct txn *txn, struct job *job, struct row_state *row,
                                    struct parse_view *view)
{
    const struct texts *series = &row_details(txn, row)->series;
    GPtrArray *uses = NULL;
    if (series->count == 0)
        return SEQ_DONE;
    view->series = arena_strdup(&job->arena, series->items[0]);
    TRY(uses_list(txn, scope_add(&txn->arena, job->scope, view->series), &uses));
    for (guint i = 0; i < uses->len; i++)
        if (strcmp(((const struct use *)uses->pdata[i])->prefix, row->row.prefix) == 0)
            view->values = arena_strdup(&job->arena, ((const struct use *)uses->pdata[i])->values);
    return SEQ_DONE;
}

static enum seq_outcome try_row(struct txn *txn, struct job *job, struct row_state *row,
                                const char *text, enum reading_mode mode)
{
    struct parsed_code code;
    if (!row->live || !is_offered_here(txn, job, row->row.prefix) ||
        !code_parse(&txn->arena, row->row.prefix, text, &code.form, &code.number) ||
        code.number < 1)
        return SEQ_DONE;
    int64_t usual =
        code.form.counter ? code.form.width : code_digits(code.number, row->row.code_length);
    if (mode == READ_TYPED_CODE && !*code.form.tail)
        code.form.width = usual;
    struct parse_view view = view_for(txn, job, row->row.prefix, &code, RANK_FITS_ROW);
    TRY(judge(txn, row, &code, &view));
    TRY(name_series(txn, job, row, &view));
    if (view.rank > RANK_FITS_ROW || code.form.width == usual)
        offer(job, view);
    return SEQ_DONE;
}

static enum seq_outcome try_text(struct txn *txn, struct job *job, const char *text,
                                 enum reading_mode mode)
{
    GPtrArray *all = NULL;
    TRY(known_series(txn, job->file, job->scope, text, &all));
    for (guint i = 0; i < all->len; i++)
        TRY(try_series(txn, job, all->pdata[i], text, mode));
    neighbours_ask_for_code(txn, job->scope, text);
    TRY(rows_load_details(txn));
    for (guint i = 0; i < txn->rows->len; i++)
        TRY(try_row(txn, job, txn->rows->pdata[i], text, mode));
    return SEQ_DONE;
}

static int rank_so_far(struct job *job)
{
    const GArray *best = job_gathered(job, sizeof(struct parse_view));
    return best->len > 0 ? g_array_index(best, struct parse_view, 0).rank : 0;
}

static enum seq_outcome parse(struct txn *txn, struct job *job)
{
    const char *code = job->ask.settle.code;
    g_autofree char *normal =
        g_utf8_normalize(text_as_seen(&txn->arena, code), -1, G_NORMALIZE_NFKC);
    g_autofree char *upper = g_ascii_strup(g_strstrip(normal), -1);
    shapes_ask(txn, job->scope);
    TRY(txn_search(txn));
    TRY(try_text(txn, job, code, READ_CODE));
    const char *const as_typed[] = {normal, upper};
    for (size_t i = 0; i < G_N_ELEMENTS(as_typed) && rank_so_far(job) < RANK_FITS_SERIES + (int)i;
         i++)
        TRY(try_text(txn, job, as_typed[i], READ_TYPED_CODE));

    int rank = rank_so_far(job);
    const struct parse_view *best =
        rank > 0 ? &g_array_index(job->gathered, struct parse_view, 0) : NULL;
    job->answer.asks_next_backend = rank < RANK_DRAWN &&
                                    !config_tenant_backend(txn->config, job->scope, &(size_t){0}) &&
                                    job_next_backend(job, txn->backend) > 0;
    if (job->answer.asks_next_backend)
        return SEQ_DONE;
    if (!best)
        job_fail(job, SEQ_NOT_FOUND, "no series or sequence prints a code like %s", code);
    else if (rank == RANK_WRONG_CHECK)
        job_fail(job, SEQ_INVALID,
                 "%s looks like a code of series %s, but its check digit is wrong; it was mistyped "
                 "or misread",
                 code, best->series);
    else
        job->answer.views = arena_copy(&job->arena, best);
    return SEQ_DONE;
}

const struct action action_parse = {
    .worker = WORKER_SEARCHER, .params = PARAMS_SETTLE, .answer = parse};
