/*
 * The audit of what a job names: one row, or all that a series has used in a period, in every
 * backend that has some.
 */
#include "base/scope.h"
#include "ledger/actions.h"
#include "ledger/audit.h"
#include "series/selection.h"

static enum seq_outcome audit_rows(struct txn *txn, struct job *job, GArray *audits)
{
    GArray *selected = NULL;
    if (job->selection.sample)
        TRY(selection_load(txn, job, &selected));
    for (guint i = 0; selected && i < selected->len; i++) {
        const struct selected *each = &g_array_index(selected, struct selected, i);
        struct audit_view audit = {.values = arena_strdup(&job->arena, each->values)};
        TRY(audit_row(txn, job, each->row, &audit));
        g_array_append_val(audits, audit);
    }
    if (selected)
        return SEQ_DONE;

    struct row_state *row = NULL;
    struct audit_view audit = {0};
    TRY(row_load(txn, job->ask.prefix, &row));
    if (!find_existing(txn, job))
        return SEQ_DONE;
    TRY(audit_row(txn, job, row, &audit));
    g_array_append_val(audits, audit);
    return SEQ_DONE;
}

/*
 * Released numbers at the end of a row are below used ones too, if the series has gone on in
 * another.
 */
static bool leaves_hole(const struct audit_view *audit, const struct audit_view *all, size_t count)
{
    for (size_t i = 0; audit->counts[NUMBER_RELEASED] > 0 && i < count; i++)
        if (all[i].sequence > audit->sequence && g_strcmp0(all[i].values, audit->values) == 0)
            return true;
    return false;
}

/*
 * Of several rows, the one that the series draws from now lends its prefix, counter, ranges and
 * head.
 */
static struct audit_view sum_up(struct job *job, struct audit_view *all, size_t count)
{
    struct audit_view sum = {.tenant = job->ask.tenant, .sequence = ABSENT, .since = ABSENT};
    for (size_t i = 0; i < count; i++)
        if (count == 1 || g_strcmp0(all[i].prefix, unscoped(job->ask.prefix)) == 0)
            sum = all[i];
    sum = (struct audit_view){.prefix = sum.prefix,
                              .tenant = sum.tenant,
                              .sequence = sum.sequence,
                              .since = sum.since,
                              .ranges = sum.ranges,
                              .range_count = sum.range_count,
                              .more = sum.more,
                              .head = sum.head,
                              .complete = true,
                              .intact = true};
    for (struct audit_view *each = all; each < all + count; each++) {
        each->complete &= !leaves_hole(each, all, count);
        for (size_t state = 0; state < NUMBER_STATES; state++)
            sum.counts[state] += MIN(each->counts[state], INT64_MAX - sum.counts[state]);
        sum.unsealed += each->unsealed;
        sum.complete &= each->complete;
        sum.intact &= each->intact;
        sum.has_earlier_head |= each->has_earlier_head;
        sum.more |= each->range_count > 0 && each->prefix != sum.prefix;
        if (each->problem && !sum.problem)
            sum.problem = job->selection.sample ? arena_concat(&job->arena, "in ", each->prefix,
                                                               ", ", each->problem, NULL)
                                                : each->problem;
    }
    return sum;
}

static void conclude(struct job *job)
{
    size_t count = job->gathered->len;
    if (count == 0) {
        job_fail(job, SEQ_NOT_FOUND, "series %s has no sequence in that period", job->ask.series);
        return;
    }
    struct audit_view *all = memcpy(arena_new(&job->arena, struct audit_view, count),
                                    job->gathered->data, count * sizeof *all);
    struct audit_view sum = sum_up(job, all, count);
    if (sum.intact && job->ask.audit.head && !sum.has_earlier_head) {
        sum.intact = false;
        sum.problem = arena_printf(
            &job->arena,
            "no entry has the earlier head %s: the ledger was cut short or written anew",
            job->ask.audit.head);
    }
    sum.sequences = all;
    sum.sequence_count = job->selection.sample ? count : 0;
    job->answer.views = arena_copy(&job->arena, &sum);
}

/* The rows are read again inside the snapshot, so that their counters fit the entries. */
static enum seq_outcome read_audit(struct txn *outer, struct job *job)
{
    struct connection *connection = outer->connection;
    g_autoptr(GArray) audits = g_array_new(FALSE, FALSE, sizeof(struct audit_view));
    TRY(connection_begin(connection, SEQ_SNAPSHOT));
    AUTO_TXN txn;
    txn_init(&txn, outer->database, connection);
    TRY(connection_rollback(connection, audit_rows(&txn, job, audits)));
    if (txn.fault)
        txn_fault(outer, "%s", txn.fault);

    g_array_append_vals(job_gathered(job, sizeof(struct audit_view)), audits->data, audits->len);
    job->answer.asks_next_backend = job->selection.sample && job_next_backend(job, txn.backend) > 0;
    if (!job_failed(job) && !job->answer.asks_next_backend)
        conclude(job);
    return SEQ_DONE;
}

const struct action action_audit = {.worker = WORKER_AUDITOR,
                                    .params = PARAMS_AUDIT,
                                    .needs_current = true,
                                    .spans_series = true,
                                    .answer = read_audit};
