/* Confirm and void. */
#include "engine/ledger/life.h"

#include "engine/action.h"
#include "engine/guards/floors.h"
#include "engine/keys.h"
#include "engine/ledger/entries.h"
#include "engine/ledger/spans.h"
#include "engine/load.h"
#include "engine/rules.h"

bool life_check_ledger(struct sheet *sheet, struct job *job, struct row_state *row)
{
    return row_rule(sheet, job, row).ledger ||
           job_fail(job, SEQ_INVALID, "prefix %s keeps no ledger; give it a rule with ledger: true",
                    row->row.prefix);
}

static enum seq_outcome load_subject(struct loader *loader, struct job *job, struct subject subject)
{
    loader->sheet.subject = subject;
    TRY(loader_find_covering(loader, subject.row->row.prefix, subject.first, subject.last, NULL));
    if (loader->sheet.covering->len == COVERING_MAX)
        job_fail(job, SEQ_TOO_LARGE,
                 "these numbers are in %d entries or more; take them in several ranges",
                 COVERING_MAX);
    return SEQ_DONE;
}

static enum seq_outcome load_by_key(struct loader *loader, struct job *job)
{
    struct sheet *sheet = &loader->sheet;
    struct row_state *row =
        job->ask.series ? find_by_prefix(sheet, job) : find_existing(sheet, job);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    if (!row)
        return SEQ_DONE;
    TRY(keys_trace(loader, job, row, keys));
    if (keys->len > 1)
        job_fail(
            job, SEQ_INVALID,
            "several series have drawn from %s with this key; name the series, or give the code",
            row->row.prefix);
    else if (keys->len == 0 && life_check_ledger(sheet, job, row))
        job_fail(job, SEQ_NOT_FOUND, "no draw from %s had this key",
                 job->ask.series ? job->ask.series : row->row.prefix);
    if (job_failed(job))
        return SEQ_DONE;

    const struct seq_key *key = keys->pdata[0];
    TRY(load_further_row(loader, key->prefix));
    row = sheet_row(sheet, key->prefix);
    if (!job_may_use(job, row->row.prefix) || !life_check_ledger(sheet, job, row))
        return SEQ_DONE;
    struct code_form form = {key->head, key->tail, key->width};
    return load_subject(
        loader, job, (struct subject){row, key->first, key->first + (key->count - 1), form, form});
}

static bool fail_unissued(struct job *job, const struct row_state *row, const char *code)
{
    return job_fail(job, SEQ_NOT_FOUND, "code %s is none that %s has given out", code,
                    row->row.prefix);
}

static enum seq_outcome load_by_code(struct loader *loader, struct job *job)
{
    struct sheet *sheet = &loader->sheet;
    struct row_state *row = find_existing(sheet, job);
    if (!row || !life_check_ledger(sheet, job, row))
        return SEQ_DONE;
    const char *const texts[] = {job->ask.code,
                                 job->ask.last_code ? job->ask.last_code : job->ask.code};
    struct parsed_code ends[2];
    for (size_t i = 0; i < 2; i++) {
        if (!ledger_parse(&sheet->arena, job, row, texts[i], &ends[i]) ||
            ends[i].number > row_reached(row)) {
            fail_unissued(job, row, texts[i]);
            return SEQ_DONE;
        }
    }
    if (ends[1].number < ends[0].number) {
        job_fail(job, SEQ_INVALID, "lastCode must not come before code");
        return SEQ_DONE;
    }

    TRY(load_subject(
        loader, job,
        (struct subject){row, ends[0].number, ends[1].number, ends[0].form, ends[1].form}));
    for (size_t i = 0; i < 2 && !job_failed(job); i++)
        if (!ledger_issued(sheet, row, &ends[i]))
            fail_unissued(job, row, texts[i]);
    return SEQ_DONE;
}

static enum seq_outcome load_numbers(struct loader *loader, struct job *job)
{
    TRY((job->ask.key ? load_by_key : load_by_code)(loader, job));
    const struct sheet *sheet = &loader->sheet;
    if (job_failed(job) || sheet->subject.first == sheet->subject.last)
        return SEQ_DONE;
    job->excludes_1_0 = true;
    job->novelty = "a void of several numbers";
    return SEQ_DONE;
}

void life_set_open(struct sheet *sheet, struct seq_ledger_entry *draw, int64_t open)
{
    draw->open = open;
    sheet->dirty = true;
    if (draw->base.id != 0) /* else it is yet to be appended */
        g_hash_table_insert(sheet->settled, &draw->base.id, draw);
}

void life_settle(struct sheet *sheet, int64_t first, int64_t last)
{
    g_autoptr(GArray) settled = spans_of(sheet->covering, "confirm", "void");
    for (guint i = 0; i < sheet->covering->len; i++) {
        struct seq_ledger_entry *draw = sheet->covering->pdata[i];
        int64_t from = MAX(draw->base.first, first);
        int64_t to = MIN(draw->base.last, last);
        if (!entry_is(draw, "draw") || draw->open <= 0 || from > to)
            continue;
        bool whole = from == draw->base.first && to == draw->base.last;
        int64_t newly = whole ? draw->open : to - from + 1 - spans_count(settled, from, to);
        if (newly > 0)
            life_set_open(sheet, draw, MAX(draw->open - newly, 0));
    }
}

void life_answer_with(struct job *job, const struct seq_ledger_entry *entry)
{
    struct entry_view *view = job->answer.views = arena_new(&job->arena, struct entry_view, 1);
    *view = entry_view_of(job, entry);
}

static void take_newest(void *job, const struct seq_ledger_entry *entry)
{
    life_answer_with(job, entry);
}

enum seq_outcome life_answer(struct loader *loader, struct job *job)
{
    if (job->answer.views)
        return SEQ_DONE;
    struct seq_ledger_filter newest = {.size = sizeof newest,
                                       .prefix = loader->sheet.subject.row->row.prefix,
                                       .window = {.limit = 1}};
    return connection_list_entries(loader->connection, &newest, take_newest, job, NULL);
}

static const struct seq_ledger_entry *first_of_kind(const struct sheet *sheet, const char *kind)
{
    for (guint i = 0; i < sheet->covering->len; i++)
        if (entry_is(sheet->covering->pdata[i], kind))
            return sheet->covering->pdata[i];
    return NULL;
}

/* The document's date is that of its draw, so that a search by days finds the two together. */
static void record(struct sheet *sheet, struct job *job, const char *kind)
{
    const struct subject *subject = &sheet->subject;
    const struct seq_ledger_entry *draw = first_of_kind(sheet, "draw");
    g_autoptr(GArray) done = spans_of(sheet->covering, kind, NULL);
    life_settle(sheet, subject->first, subject->last);
    floors_ensure_mark(sheet, subject->row, subject->last);
    if (spans_count(done, subject->first, subject->last) > subject->last - subject->first) {
        life_answer_with(job, first_of_kind(sheet, kind));
        return;
    }
    struct seq_ledger_entry entry = {.base = {.kind = kind,
                                              .first = subject->first,
                                              .last = subject->last,
                                              .key = job->ask.key,
                                              .by = job->caller.name,
                                              .reason = job->ask.reason},
                                     .date = draw ? draw->date : NULL,
                                     .ref = job->ask.ref};
    ledger_append(sheet, subject->row, entry, &subject->first_form, &subject->last_form);
}

static void decide_void(struct sheet *sheet, struct job *job)
{
    record(sheet, job, "void");
}

static const char *first_shared_code(struct sheet *sheet, const struct seq_ledger_entry *entry)
{
    return code_format(&sheet->arena, &sheet->subject.first_form,
                       MAX(entry->base.first, sheet->subject.first));
}

static void decide_confirm(struct sheet *sheet, struct job *job)
{
    const struct seq_ledger_entry *voided = first_of_kind(sheet, "void");
    if (voided) {
        job_fail(job, SEQ_WITHDRAWN,
                 "%s has been voided, so it must not be on a document; draw a new number",
                 first_shared_code(sheet, voided));
        return;
    }
    for (guint i = 0; job->ask.ref && i < sheet->covering->len; i++) {
        const struct seq_ledger_entry *earlier = sheet->covering->pdata[i];
        if (entry_is(earlier, "confirm") && g_strcmp0(earlier->ref, job->ask.ref) != 0) {
            job_fail(job, SEQ_DUPLICATE,
                     "%s is already confirmed, %s%s; one number must not be on two documents",
                     first_shared_code(sheet, earlier),
                     earlier->ref ? "with ref " : "without a ref",
                     earlier->ref ? earlier->ref : "");
            return;
        }
    }
    record(sheet, job, "confirm");
}

const struct action action_confirm = {
    .needs_ledger = true, .load = load_numbers, .decide = decide_confirm, .answer = life_answer};
const struct action action_void = {
    .needs_ledger = true, .load = load_numbers, .decide = decide_void, .answer = life_answer};
