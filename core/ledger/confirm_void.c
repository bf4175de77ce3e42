/* Confirm and void. */
#include "ledger/confirm_void.h"

#include "gapless/released.h"
#include "gapless/tickets.h"
#include "gapless/undecided.h"
#include "ledger/actions.h"
#include "sequence/change.h"
#include "sequence/keys.h"
#include "series/uses.h"
#include "txn/copy.h"
#include "txn/entry.h"
#include "txn/spans.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

bool ledger_check_kept(struct txn *txn, struct job *job, struct row_state *row)
{
    return row_rule(txn, job, row).ledger ||
           job_fail(job, SEQ_INVALID, "prefix %s keeps no ledger; give it a rule with ledger: true",
                    row->row.prefix);
}

enum seq_outcome ledger_load_subject(struct txn *txn, struct job *job, struct subject subject)
{
    if (state_of(txn)->has_tickets) {
        released_ask(txn, subject.row->row.prefix);
        TRY(txn_search(txn));
        TRY(undecided_load(txn, &(GPtrArray *){NULL}));
    }
    if (!territory_check(txn, subject.row, job) ||
        !tickets_check_decided(txn, job, subject.row, subject.first, subject.last))
        return SEQ_DONE;
    TRY(txn_find_covering(txn, subject.row->row.prefix, subject.first,
                          MAX(subject.first, subject.last), NULL, &subject.covering));
    /* This transaction may have settled some gapless draws. */
    for (guint i = 0; i < txn->entries->len; i++) {
        struct seq_entry *pending = txn->entries->pdata[i];
        if (pending->prefix == subject.row->row.prefix && pending->first <= subject.last &&
            pending->last >= subject.first)
            g_ptr_array_add(subject.covering, pending);
    }
    job->loaded = arena_copy(&txn->arena, &subject);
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
    const struct seq_entry *elsewhen = NULL;
    TRY(keys_find_other_period(txn, job, key, &elsewhen));
    if (elsewhen) {
        job_fail(job, SEQ_NOT_FOUND, "no draw from %s had this key in the period of %s",
                 job->ask.series, job->terms.day.text);
        return SEQ_DONE;
    }
    TRY(row_load(txn, key->prefix, &row));
    if (!job_may_use(job, row->row.prefix) || !ledger_check_kept(txn, job, row))
        return SEQ_DONE;
    struct code_form form = receipt_form(&txn->arena, key);
    return ledger_load_subject(
        txn, job,
        (struct subject){row, key->first, key->first + (key->count - 1), form, form, NULL});
}

static bool fail_unissued(struct job *job, const struct row_state *row, const char *code)
{
    return job_fail(job, SEQ_NOT_FOUND, "code %s is none that %s has given out", code,
                    row->row.prefix);
}

static enum seq_outcome find_if_drew(struct txn *txn, const struct job *job,
                                     const struct row_state *row, bool *drew)
{
    struct parsed_code code;
    GPtrArray *draws = NULL;
    *drew = false;
    if (!row->live ||
        !code_parse(&txn->arena, row->row.prefix, job->ask.settle.code, &code.form, &code.number))
        return SEQ_DONE;
    TRY(txn_find_covering(txn, row->row.prefix, code.number, code.number, "draw", &draws));
    *drew = draws->len > 0 && entries_issued(txn, draws, row, &code);
    return SEQ_DONE;
}

/*
 * A series may have printed the code under an earlier pattern. This then points the job at that
 * row.
 */
static enum seq_outcome follow_series(struct txn *txn, struct job *job)
{
    bool drew = false;
    GPtrArray *uses = NULL;
    TRY(find_if_drew(txn, job, txn_row(txn, job->ask.prefix), &drew));
    if (!drew)
        TRY(uses_list(txn, job->member->lineage, &uses));
    for (guint i = 0; !drew && i < uses->len; i++) {
        const char *prefix = ((const struct use *)uses->pdata[i])->prefix;
        struct parsed_code code;
        struct row_state *row = NULL;
        if (!code_parse(&txn->arena, prefix, job->ask.settle.code, &code.form, &code.number))
            continue;
        TRY(row_load(txn, prefix, &row));
        TRY(find_if_drew(txn, job, row, &drew));
        if (drew) {
            job->ask.prefix = arena_strdup(&job->arena, prefix);
            job->rule = config_rule(txn->config, prefix);
        }
    }
    return SEQ_DONE;
}

static enum seq_outcome load_by_code(struct txn *txn, struct job *job)
{
    if (job->member && (uses_are_mixed(txn, job) || !txn_row(txn, job->ask.prefix)->live))
        TRY(follow_series(txn, job));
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
    if (job->ask.dry_run) {
        ledger_answer_with(job, txn->entries->pdata[txn->entries->len - 1]);
        return SEQ_DONE;
    }
    const struct subject *subject = job->loaded;
    struct seq_entry_filter newest = {.prefix = subject->row->row.prefix, .window = {.limit = 1}};
    return DRIVER_CALL(txn->connection, ledger_list, &newest, take_newest, job, NULL);
}

static const struct seq_entry *find_kind(const struct subject *subject, const char *kind,
                                         bool newest)
{
    const struct seq_entry *found = NULL;
    for (guint i = 0; i < subject->covering->len && (newest || !found); i++)
        if (entry_is(subject->covering->pdata[i], kind))
            found = subject->covering->pdata[i];
    return found;
}

/*
 * A row's codes may differ in their dates, so each end of a part takes the form of the draw that it
 * is in.
 */
static struct code_form form_at(struct txn *txn, const struct subject *subject, int64_t number)
{
    if (number == subject->first || number == subject->last)
        return number == subject->first ? subject->first_form : subject->last_form;
    struct parsed_code code = {subject->first_form, 0};
    for (guint i = 0; i < subject->covering->len; i++) {
        const struct seq_entry *entry = subject->covering->pdata[i];
        struct parsed_code drawn;
        if (entry_is(entry, "draw") && entry->first <= number && number <= entry->last &&
            code_parse(&txn->arena, entry->prefix, entry->first_code, &drawn.form, &drawn.number))
            code = drawn;
    }
    return code.form;
}

static const char *code_at(struct txn *txn, const struct subject *subject, int64_t number)
{
    struct code_form form = form_at(txn, subject, MAX(number, subject->first));
    return code_format(&txn->arena, &form, MAX(number, subject->first));
}

/*
 * Appends an entry for each of `parts` that has a number which no entry of this kind holds yet. The
 * document's date is that of its draw, so that a search by days finds the two together.
 */
static void record(struct txn *txn, struct job *job, const char *kind, const GArray *parts)
{
    const struct subject *subject = job->loaded;
    const struct seq_entry *draw = find_kind(subject, "draw", subject->first == subject->last);
    g_autoptr(GArray) done = spans_of(subject->covering, kind, NULL);
    guint before = txn->entries->len;
    row_expose(txn, subject->row);
    for (guint i = 0; i < parts->len; i++) {
        struct span part = span_at(parts, i);
        entries_settle(txn, subject->covering, part.first, part.last);
        if (spans_count(done, part.first, part.last) > part.last - part.first)
            continue;
        struct code_form forms[] = {form_at(txn, subject, part.first),
                                    form_at(txn, subject, part.last)};
        struct seq_entry entry = {.kind = kind,
                                  .first = part.first,
                                  .last = part.last,
                                  .key = job->ask.key,
                                  .by = job->caller.name,
                                  .reason = job->ask.reason,
                                  .date = draw ? draw->date : NULL,
                                  .ref = job->ask.settle.ref};
        entry_append(txn, subject->row, entry, &forms[0], &forms[1]);
        if (state_of(txn)->has_tickets)
            released_remove(txn, subject->row->row.prefix, part.first, part.last);
    }
    const struct seq_entry *earlier = find_kind(subject, kind, false);
    if (txn->entries->len == before && earlier && earlier->id != 0)
        ledger_answer_with(job, earlier);
}

static void decide_void(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    g_autoptr(GArray) voided = spans_of(subject->covering, "void", NULL);
    g_autoptr(GArray) settled = spans_of(subject->covering, "confirm", "void");
    g_autoptr(GArray) none = spans_new();
    g_autoptr(GArray) parts =
        spans_gaps(job->ask.settle.only ? settled : none, subject->first, subject->last);
    int64_t all = subject->last - subject->first + 1;
    int64_t confirmed = spans_count(settled, subject->first, subject->last) -
                        spans_count(voided, subject->first, subject->last);
    if (job->ask.settle.only && confirmed == all)
        job_fail(job, SEQ_INVALID,
                 "none of these numbers is open, so only=open leaves nothing to void");
    else if (all > 1 && confirmed > 0 && !job->ask.settle.only && !job->ask.settle.force)
        job_fail(job, SEQ_INVALID,
                 "%" PRId64 " of these %" PRId64
                 " numbers are confirmed; send only=open to void the %" PRId64
                 " that are open, or force=true to void them all",
                 confirmed, all, all - spans_count(settled, subject->first, subject->last));
    else
        record(txn, job, "void", parts);
}

static bool check_refs(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    for (guint i = 0; job->ask.settle.ref && i < subject->covering->len; i++) {
        const struct seq_entry *earlier = subject->covering->pdata[i];
        if (entry_is(earlier, "confirm") && g_strcmp0(earlier->ref, job->ask.settle.ref) != 0)
            return job_fail(
                job, SEQ_DUPLICATE,
                "%s is already confirmed, %s%s; one number must not be on two documents",
                code_at(txn, subject, earlier->first), earlier->ref ? "with ref " : "without a ref",
                earlier->ref ? earlier->ref : "");
    }
    return true;
}

static bool check_not_released(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    return !state_of(txn)->has_tickets ||
           spans_count(released_of(txn, subject->row->row.prefix), subject->first, subject->last) ==
               0 ||
           job_fail(
               job, SEQ_WITHDRAWN,
               "a rollback has released %s%s, so it must not be on a document; draw a new number",
               subject->first < subject->last ? "a number from " : "",
               code_at(txn, subject, subject->first));
}

/* A key stands for whatever is left of its draw. */
static void decide_confirm(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    g_autoptr(GArray) voided = spans_of(subject->covering, "void", NULL);
    g_autoptr(GArray) parts = spans_gaps(voided, subject->first, subject->last);
    if (voided->len > 0 && (!job->ask.key || parts->len == 0))
        job_fail(job, SEQ_WITHDRAWN,
                 "%s has been voided, so it must not be on a document; draw a new number",
                 code_at(txn, subject, span_at(voided, 0).first));
    else if (check_not_released(txn, job) && check_refs(txn, job))
        record(txn, job, "confirm", parts);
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
