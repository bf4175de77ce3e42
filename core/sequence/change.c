#include "sequence/change.h"

#include "base/scope.h"
#include "gapless/released.h"
#include "overlap/register.h"
#include "series/uses.h"
#include "txn/entry.h"
#include "txn/state.h"
#include "txn/territory.h"

static void create_row(struct txn *txn, struct row_state *row, const struct job *job)
{
    const char *name = job->ask.seq_name;
    row->row.seq_name = name && *name ? name : unscoped(row->row.prefix);
    row->row.code_length = job->terms.form.width;
    row->row.create_by = job->caller.name;
    row->row.sequence = MIN(MAX(job->terms.start - 1, job->carried), txn->traits.max_sequence);
    if (row_details(txn, row)->start - 1 != row->row.sequence && row->row.sequence < INT64_MAX) {
        row->details->start = row->row.sequence + 1;
        details_save(txn, row->row.prefix);
    }
    txn_change(txn, row);
    register_row(txn, job->terms.prefix_as_seen, row->row.prefix);
    territory_admit(txn, row->row.prefix);
}

void row_drop_blocks(struct txn *txn, struct row_state *row, const struct rule *rule)
{
    if (row->is_stored && (rule->cache > 0 || row_details(txn, row)->cached))
        state_drop_caches(txn);
}

static void keep_series_terms(struct txn *txn, struct row_state *row, const struct terms *terms,
                              const struct rule *rule)
{
    struct details *details = row_details(txn, row);
    if (details->ledger >= terms->ledger && details->refuse_overflow >= terms->refuse_overflow &&
        details->gapless == rule->gapless)
        return;
    details->gapless = rule->gapless;
    details->ledger |= terms->ledger || rule->gapless;
    details->refuse_overflow |= terms->refuse_overflow;
    details_save(txn, row->row.prefix);
    row_drop_blocks(txn, row, rule);
}

/* The numbers that the series has given in its other rows are passed over for good. */
static void catch_up_with_series(struct txn *txn, struct row_state *row, const struct job *job,
                                 const struct rule *rule)
{
    row->row.sequence = row_details(txn, row)->kept = MIN(job->carried, txn->traits.max_sequence);
    details_save(txn, row->row.prefix);
    released_give_up(txn, row->row.prefix, row->row.sequence);
    txn_change(txn, row);
    row_drop_blocks(txn, row, rule);
    if (rule->ledger)
        entry_append_jump(txn, row, NULL, JUMP_CARRIED);
}

void row_prepare(struct txn *txn, struct row_state *row, const struct job *job,
                 const struct rule *rule)
{
    if (!row->live)
        create_row(txn, row, job);
    keep_series_terms(txn, row, &job->terms, rule);
    if (row->row.sequence < row_reached(row)) {
        row->row.sequence = row_reached(row);
        txn_change(txn, row);
    }
    if (rule->ledger)
        entry_append_jump(txn, row, NULL, JUMP_UNRECORDED);
    if (job->carried > MAX(row->row.sequence, 0))
        catch_up_with_series(txn, row, job, rule);
    uses_record(txn, job, row);
}

void row_take_back(struct txn *txn, const struct row_state *row)
{
    struct edit_counts *edits = &details_of(txn, row->stored.prefix)->edits;
    edits->made = ++edits->known;
    details_save(txn, row->stored.prefix);
}

void row_expose(struct txn *txn, struct row_state *row)
{
    row->outcome.exposed = txn->dirty = true;
}
