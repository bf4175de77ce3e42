/* Confirm and void. */
#include "ledger/confirm_void.h"

#include "ledger/actions.h"
#include "sequence/change.h"
#include "sequence/keys.h"
#include "txn/entry.h"
#include "txn/spans.h"
#include "txn/territory.h"

bool ledger_check_kept(struct txn *txn, struct job *job, struct row_state *row)
{
    return row_rule(txn, job, row).ledger ||
           job_fail(job, SEQ_INVALID, "prefix %s keeps no ledger; give it a rule with ledger: true",
                    row->row.prefix);
}

enum seq_outcome ledger_load_subject(struct txn *txn, struct job *job, struct subject subject)
{
    if (!territory_check(txn, subject.row, job))
        return SEQ_DONE;
    TRY(txn_find_covering(txn, subject.row->row.prefix, subject.first,
                          MAX(subject.first, subject.last), NULL, &subject.covering));
    job->loaded = memcpy(arena_new(&txn->arena, struct subject, 1), &subject, sizeof subject);
    if (subject.covering->len == COVERING_MAX)
        job_fail(job, SEQ_TOO_LARGE,
                 "these numbers are in %d entries or more; take them in several ranges",
                 COVERING_MAX);
    return SEQ_DONE;
}

static enum seq_outcome load_by_key(struct txn *txn, struct job *job)
{
    struct row_state *row = job->ask.series ? find_by_prefix(txn, job) : find_existing(txn, job);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (!row)
        return SEQ_DONE;
    TRY(keys_trace(txn, job, row, keys));
    if (keys->len > 1)
        job_fail(
            job, SEQ_INVALID,
            "several series have drawn from %s with this key; name the series, or give the code",
            row->row.prefix);
    else if (keys->len == 0 && ledger_check_kept(txn, job, row))
        job_fail(job, SEQ_NOT_FOUND, "no draw from %s had this key",
                 job->ask.series ? job->ask.series : row->row.prefix);
    if (job_failed(job))
        return SEQ_DONE;

    const struct seq_key *key = keys->pdata[0];
    TRY(row_load(txn, key->prefix, &row));
    if (!job_may_use(job, row->row.prefix) || !ledger_check_kept(txn, job, row))
        return SEQ_DONE;
    struct code_form form = {key->head, key->tail, key->width};
    return ledger_load_subject(
        txn, job,
        (struct subject){row, key->first, key->first + (key->count - 1), form, form, NULL});
}

static bool fail_unissued(struct job *job, const struct row_state *row, const char *code)
{
    return job_fail(job, SEQ_NOT_FOUND, "code %s is none that %s has given out", code,
                    row->row.prefix);
}

static enum seq_outcome load_by_code(struct txn *txn, struct job *job)
{
    struct row_state *row = find_existing(txn, job);
    if (!row || !ledger_check_kept(txn, job, row))
        return SEQ_DONE;
    const char *const texts[] = {job->ask.settle.code, job->ask.settle.last_code
                                                           ? job->ask.settle.last_code
                                                           : job->ask.settle.code};
    struct parsed_code ends[2];
    for (size_t i = 0; i < 2; i++) {
        if (!entry_parse_code(&txn->arena, job, row, texts[i], &ends[i]) ||
            ends[i].number > row_reached(row)) {
            fail_unissued(job, row, texts[i]);
            return SEQ_DONE;
        }
    }
    if (ends[1].number < ends[0].number) {
        job_fail(job, SEQ_INVALID, "lastCode must not come before code");
        return SEQ_DONE;
    }

    TRY(ledger_load_subject(
        txn, job,
        (struct subject){row, ends[0].number, ends[1].number, ends[0].form, ends[1].form, NULL}));
    for (size_t i = 0; i < 2 && !job_failed(job); i++)
        if (!entries_issued(txn, ((const struct subject *)job->loaded)->covering, row, &ends[i]))
            fail_unissued(job, row, texts[i]);
    return SEQ_DONE;
}

static enum seq_outcome load_numbers(struct txn *txn, struct job *job)
{
    return job->ask.key ? load_by_key(txn, job) : load_by_code(txn, job);
}

void ledger_set_open(struct txn *txn, struct seq_entry *draw, int64_t open)
{
    draw->open = open;
    txn->dirty = true;
    if (draw->id != 0) /* else it is yet to be appended */
        g_hash_table_insert(txn->settled, &draw->id, draw);
}

void ledger_settle(struct txn *txn, const GPtrArray *covering, int64_t first, int64_t last)
{
    g_autoptr(GArray) settled = spans_of(covering, "confirm", "void");
    for (guint i = 0; i < covering->len; i++) {
        struct seq_entry *draw = covering->pdata[i];
        int64_t from = MAX(draw->first, first);
        int64_t to = MIN(draw->last, last);
        if (!entry_is(draw, "draw") || draw->open <= 0 || from > to)
            continue;
        bool whole = from == draw->first && to == draw->last;
        int64_t newly = whole ? draw->open : to - from + 1 - spans_count(settled, from, to);
        if (newly > 0)
            ledger_set_open(txn, draw, MAX(draw->open - newly, 0));
    }
}

void ledger_answer_with(struct job *job, const struct seq_entry *entry)
{
    struct entry_view *view = job->answer.views = arena_new(&job->arena, struct entry_view, 1);
    *view = entry_view_of(job, entry);
}

static void take_newest(void *job, const struct seq_entry *entry)
{
    ledger_answer_with(job, entry);
}

enum seq_outcome ledger_answer_newest(struct txn *txn, struct job *job)
{
    if (job->answer.views)
        return SEQ_DONE;
    const struct subject *subject = job->loaded;
    struct seq_entry_filter newest = {.prefix = subject->row->row.prefix, .window = {.limit = 1}};
    return DRIVER_CALL(txn->connection, ledger_list, &newest, take_newest, job, NULL);
}

static const struct seq_entry *first_of_kind(const struct subject *subject, const char *kind)
{
    for (guint i = 0; i < subject->covering->len; i++)
        if (entry_is(subject->covering->pdata[i], kind))
            return subject->covering->pdata[i];
    return NULL;
}

/* The document's date is that of its draw, so that a search by days finds the two together. */
static void record(struct txn *txn, struct job *job, const char *kind)
{
    const struct subject *subject = job->loaded;
    const struct seq_entry *draw = first_of_kind(subject, "draw");
    g_autoptr(GArray) done = spans_of(subject->covering, kind, NULL);
    ledger_settle(txn, subject->covering, subject->first, subject->last);
    row_expose(txn, subject->row);
    if (spans_count(done, subject->first, subject->last) > subject->last - subject->first) {
        ledger_answer_with(job, first_of_kind(subject, kind));
        return;
    }
    struct seq_entry entry = {.kind = kind,
                              .first = subject->first,
                              .last = subject->last,
                              .key = job->ask.key,
                              .by = job->caller.name,
                              .reason = job->ask.reason,
                              .date = draw ? draw->date : NULL,
                              .ref = job->ask.settle.ref};
    entry_append(txn, subject->row, entry, &subject->first_form, &subject->last_form);
}

static void decide_void(struct txn *txn, struct job *job)
{
    record(txn, job, "void");
}

static const char *first_shared_code(struct txn *txn, const struct subject *subject,
                                     const struct seq_entry *entry)
{
    return code_format(&txn->arena, &subject->first_form, MAX(entry->first, subject->first));
}

static void decide_confirm(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    const struct seq_entry *voided = first_of_kind(subject, "void");
    if (voided) {
        job_fail(job, SEQ_WITHDRAWN,
                 "%s has been voided, so it must not be on a document; draw a new number",
                 first_shared_code(txn, subject, voided));
        return;
    }
    for (guint i = 0; job->ask.settle.ref && i < subject->covering->len; i++) {
        const struct seq_entry *earlier = subject->covering->pdata[i];
        if (entry_is(earlier, "confirm") && g_strcmp0(earlier->ref, job->ask.settle.ref) != 0) {
            job_fail(job, SEQ_DUPLICATE,
                     "%s is already confirmed, %s%s; one number must not be on two documents",
                     first_shared_code(txn, subject, earlier),
                     earlier->ref ? "with ref " : "without a ref",
                     earlier->ref ? earlier->ref : "");
            return;
        }
    }
    record(txn, job, "confirm");
}

const struct action action_confirm = {.params = PARAMS_SETTLE,
                                      .needs_ledger = true,
                                      .load = load_numbers,
                                      .decide = decide_confirm,
                                      .answer = ledger_answer_newest};
const struct action action_void = {.params = PARAMS_SETTLE,
                                   .needs_ledger = true,
                                   .load = load_numbers,
                                   .decide = decide_void,
                                   .answer = ledger_answer_newest};
