/* Rewind: taking back a jump that was a typing mistake. */
#include "engine/action.h"
#include "engine/guards/floors.h"
#include "engine/ledger/entries.h"
#include "engine/ledger/life.h"
#include "engine/ledger/spans.h"
#include "engine/rules.h"

#include <inttypes.h>

static enum seq_outcome load_rewind(struct loader *loader, struct job *job)
{
    struct sheet *sheet = &loader->sheet;
    struct row_state *row = find_existing(sheet, job);
    if (!row || !life_check_ledger(sheet, job, row) || !check_not_held(sheet, job))
        return SEQ_DONE;
    int64_t first = MIN(job->ask.sequence, INT64_MAX - 1) + 1;
    struct code_form form = code_form_of(&sheet->arena, row->row.prefix, row->row.code_length);
    sheet->subject = (struct subject){row, first, row_reached(row), form, form};
    return loader_find_covering(loader, row->row.prefix, first, MAX(first, row_reached(row)), NULL);
}

/* A rewind whose reply was lost may be sent again. */
static void answer_repeat(struct sheet *sheet, struct job *job)
{
    const GPtrArray *covering = sheet->covering;
    const struct seq_ledger_entry *last =
        covering->len > 0 ? covering->pdata[covering->len - 1] : NULL;
    const struct subject *subject = &sheet->subject;
    if (last && entry_is(last, "rewind") && last->base.first == subject->first &&
        subject->last == job->ask.sequence)
        life_answer_with(job, last);
    else
        job_fail(job, SEQ_INVALID,
                 "sequence must be below the counter, which stands at %" PRId64
                 "; advance raises it",
                 subject->last);
}

static bool check_only_jumped(struct sheet *sheet, struct job *job)
{
    const struct subject *subject = &sheet->subject;
    const char *prefix = subject->row->row.prefix;
    for (guint i = sheet->covering->len; i-- > 0;) {
        const struct seq_ledger_entry *entry = sheet->covering->pdata[i];
        if (entry_is_automatic_jump(entry))
            return job_fail(job, SEQ_WOULD_REPEAT,
                            "the numbers of %s up to %" PRId64
                            " may be in use (%s), so it cannot go below that",
                            prefix, entry->base.last, entry->base.reason);
        if (!entry_is(entry, "jump") && !entry_is(entry, "rewind"))
            return job_fail(job, SEQ_WOULD_REPEAT,
                            "the ledger has a %s of %s, so %s cannot go below that",
                            entry->base.kind, entry->base.last_code, prefix);
    }

    g_autoptr(GArray) jumped = spans_of(sheet->covering, "jump", NULL);
    bool whole =
        sheet->covering->len < COVERING_MAX && subject->row->history.ledger.top == subject->last &&
        spans_count(jumped, subject->first, subject->last) > subject->last - subject->first;
    return (whole && row_details(sheet, subject->row)->kept < subject->first) ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "not every number of %s above %" PRId64
                    " is known to be unused; rewind takes back only what "
                    "create, update or advance jumped, and no import or recovery has met since",
                    prefix, job->ask.sequence);
}

static void decide_rewind(struct sheet *sheet, struct job *job)
{
    const struct subject *subject = &sheet->subject;
    struct row_state *row = subject->row;
    if (job->ask.sequence >= subject->last) {
        answer_repeat(sheet, job);
        return;
    }
    struct rule rule = row_rule(sheet, job, row);
    floors_adopt(sheet, row);
    if (!floors_check_route(sheet, row, job, &rule) || !check_only_jumped(sheet, job))
        return;

    struct seq_entry entry = {.kind = "rewind",
                              .first = subject->first,
                              .last = subject->last,
                              .by = job->caller.name,
                              .reason = job->ask.reason};
    ledger_append(sheet, row, (struct seq_ledger_entry){.base = entry}, &subject->first_form,
                  &subject->last_form);
    job->answer.former_prefix = arena_strdup(&job->arena, row->row.prefix);
    sheet_change(sheet, row);
    row->row.sequence = row->history.ledger.top = job->ask.sequence;
    row->row.update_by = job->caller.name;
    details_cut(row_details(sheet, row), job->ask.sequence);
    row_take_back(sheet, row);
    row_drop_blocks(sheet, row, &rule);
    row_note_use(sheet, row, &rule);
}

const struct action action_rewind = {
    .needs_ledger = true, .load = load_rewind, .decide = decide_rewind, .answer = life_answer};
