/* Rewind: taking back a jump that was a typing mistake. */
#include "ledger/actions.h"
#include "ledger/confirm_void.h"
#include "sequence/change.h"
#include "txn/entry.h"
#include "txn/spans.h"
#include "txn/state.h"

#include <inttypes.h>

static enum seq_outcome load_rewind(struct txn *txn, struct job *job)
{
    struct row_state *row = find_existing(txn, job);
    if (!row || !ledger_check_kept(txn, job, row) || !state_check_usable(txn, job))
        return SEQ_DONE;
    int64_t first = MIN(job->ask.edit.sequence, INT64_MAX - 1) + 1;
    struct code_form form = code_form_of(&txn->arena, row->row.prefix, row->row.code_length);
    return ledger_load_subject(txn, job,
                               (struct subject){row, first, row_reached(row), form, form, NULL});
}

/* A rewind whose reply was lost may be sent again. */
static void answer_repeat(const struct subject *subject, struct job *job)
{
    const GPtrArray *covering = subject->covering;
    const struct seq_entry *last = covering->len > 0 ? covering->pdata[covering->len - 1] : NULL;
    if (last && entry_is(last, "rewind") && last->first == subject->first &&
        subject->last == job->ask.edit.sequence)
        ledger_answer_with(job, last);
    else
        job_fail(job, SEQ_INVALID,
                 "sequence must be below the counter, which stands at %" PRId64
                 "; advance raises it",
                 subject->last);
}

static bool check_only_jumped(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    const char *prefix = subject->row->row.prefix;
    for (guint i = subject->covering->len; i-- > 0;) {
        const struct seq_entry *entry = subject->covering->pdata[i];
        if (entry_is_automatic_jump(entry))
            return job_fail(job, SEQ_WOULD_REPEAT,
                            "the numbers of %s up to %" PRId64
                            " may be in use (%s), so it cannot go below that",
                            prefix, entry->last, entry->reason);
        if (!entry_is(entry, "jump") && !entry_is(entry, "rewind"))
            return job_fail(job, SEQ_WOULD_REPEAT,
                            "the ledger has a %s of %s, so %s cannot go below that", entry->kind,
                            entry->last_code, prefix);
    }

    g_autoptr(GArray) jumped = spans_of(subject->covering, "jump", NULL);
    bool whole =
        subject->row->ledger.top == subject->last &&
        spans_count(jumped, subject->first, subject->last) > subject->last - subject->first;
    return (whole && row_details(txn, subject->row)->kept < subject->first) ||
           job_fail(job, SEQ_WOULD_REPEAT,
                    "not every number of %s above %" PRId64
                    " is known to be unused; rewind takes back only what "
                    "create, update or advance jumped, and no import or recovery has met since",
                    prefix, job->ask.edit.sequence);
}

static void decide_rewind(struct txn *txn, struct job *job)
{
    const struct subject *subject = job->loaded;
    struct row_state *row = subject->row;
    if (job->ask.edit.sequence >= subject->last) {
        answer_repeat(subject, job);
        return;
    }
    struct rule rule = row_rule(txn, job, row);
    if (!check_only_jumped(txn, job))
        return;

    struct seq_entry entry = {.kind = "rewind",
                              .first = subject->first,
                              .last = subject->last,
                              .by = job->caller.name,
                              .reason = job->ask.reason};
    entry_append(txn, row, entry, &subject->first_form, &subject->last_form);
    job->answer.former_prefix = arena_strdup(&job->arena, row->row.prefix);
    txn_change(txn, row);
    row->row.sequence = row->ledger.top = job->ask.edit.sequence;
    row->row.update_by = job->caller.name;
    details_cut(&txn->arena, row_details(txn, row), job->ask.edit.sequence);
    row_take_back(txn, row);
    row_drop_blocks(txn, row, &rule);
    row_note_use(txn, row, &rule);
}

const struct action action_rewind = {.params = PARAMS_EDIT,
                                     .needs_ledger = true,
                                     .load = load_rewind,
                                     .decide = decide_rewind,
                                     .answer = ledger_answer_newest};
