#include "transfer/typed.h"

#include "base/error.h"
#include "base/scope.h"
#include "config/config.h"
#include "sequence/actions.h"
#include "sequence/change.h"
#include "series/adopt.h"
#include "series/uses.h"
#include "txn/state.h"

static enum seq_outcome make_row(struct txn *txn, struct job *job, const struct seq_row *given)
{
    struct row_state *row = txn_row(txn, given->prefix);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_add(rows, row);
    state_ask(txn);
    uses_ask(txn, job);
    TRY(txn_search(txn));
    TRY(uses_load(txn, job));
    TRY(txn_find_ledger_ends(txn, rows));
    if (!uses_check(txn, job, row))
        return SEQ_DONE;
    struct rule rule = row_rule(txn, job, row);
    row_prepare(txn, row, job, &rule);
    row->row.seq_name = given->seq_name;
    row->row.remark = given->remark;
    row->row.sort = given->sort;
    return SEQ_DONE;
}

enum seq_outcome typed_adopt(struct txn *txn, struct seq_row *given, bool has_width)
{
    struct job *job = arena_new(&txn->arena, struct job, 1);
    job_init(job, &action_advance);
    txn_keep(txn, NULL, job, (GDestroyNotify)job_clear);
    job->file = config_hold((struct config *)txn->config);
    job->scope = scope_of(&job->arena, given->prefix);
    job->ask.prefix = given->prefix;
    job->terms.form = code_form_of(&job->arena, given->prefix, CODE_DEFAULT_WIDTH);
    TRY(series_adopt(txn, job));
    if (has_width && !job->terms.form.counter)
        job->terms.form.width = given->code_length;
    given->code_length = job->terms.form.width;

    if (job->terms.near_miss)
        job_fail(job, SEQ_INVALID, "%s", job->terms.near_miss);
    else if (job->member)
        TRY(make_row(txn, job, given));
    if (job_failed(job))
        error_set(&txn->connection->error, "%s", job->answer.message);
    return job_failed(job) ? SEQ_FAILED : SEQ_DONE;
}
