/*
 * The audit of one row. It reads the entries twice in one snapshot, a stretch at a time: in the
 * order in which they were written, to follow the hashes; and by number, to give each number its
 * state.
 */
#include "base/scope.h"
#include "ledger/actions.h"
#include "ledger/tally.h"
#include "txn/entry.h"
#include "txn/row.h"

#include <inttypes.h>

enum {
    STRETCH = 5000
};

struct chain {
    struct job *job;
    struct audit_view *audit;
    char head[65];
    bool met_earlier_head;
    int64_t lowest;    /* number in a draw or jump */
    bool began_sealed; /* and so at the row's start, which a ledger of release 1.0 need not */
    int64_t last_id;
    int64_t seen;
};

static void report(struct chain *chain, const struct seq_entry *entry)
{
    chain->audit->problem = arena_printf(
        &chain->job->arena,
        "entry %" PRId64 " (%s %s%s%s) does not match its hash: it was changed or added, or "
        "an entry just before it was removed or moved",
        entry->id, entry->kind, entry->first_code, entry->last > entry->first ? " to " : "",
        entry->last > entry->first ? entry->last_code : "");
}

static void follow(void *context, const struct seq_entry *entry)
{
    struct chain *chain = context;
    chain->last_id = entry->id;
    chain->seen++;
    if ((entry_is(entry, "draw") || entry_is(entry, "jump")) && entry->first < chain->lowest) {
        chain->lowest = entry->first;
        chain->began_sealed = entry->hash != NULL;
    }
    if (!entry->hash) {
        chain->audit->unsealed++;
        return;
    }
    if (!chain->audit->problem) {
        entry_hash(entry, chain->head, chain->head);
        if (strcmp(chain->head, entry->hash) != 0)
            report(chain, entry);
    }
    g_strlcpy(chain->head, entry->hash, sizeof chain->head);
    chain->met_earlier_head |= chain->job->ask.audit.head &&
                               g_ascii_strcasecmp(chain->job->ask.audit.head, entry->hash) == 0;
}

static enum seq_outcome follow_chain(struct txn *txn, const char *prefix, struct chain *chain)
{
    do {
        struct seq_entry_filter filter = {
            .prefix = prefix,
            .window = {.ascending = true, .after = chain->last_id, .limit = STRETCH}};
        chain->seen = 0;
        TRY(DRIVER_CALL(txn->connection, ledger_list, &filter, follow, chain, NULL));
    } while (chain->seen == STRETCH);

    struct audit_view *audit = chain->audit;
    struct job *job = chain->job;
    if (!audit->problem && job->ask.audit.head && !chain->met_earlier_head)
        audit->problem = arena_printf(
            &job->arena,
            "no entry has the earlier head %s: the ledger was cut short or written anew",
            job->ask.audit.head);
    audit->head = *chain->head ? arena_strdup(&job->arena, chain->head) : NULL;
    return SEQ_DONE;
}

struct descent {
    struct chain *chain;
    struct tally tally;
    struct seq_entry position;
    int64_t seen;
};

static void descend(void *context, const struct seq_entry *entry)
{
    struct descent *descent = context;
    descent->position = (struct seq_entry){.id = entry->id, .last = entry->last};
    descent->seen++;
    /* The server gives no such id, and the chain was followed from 1. */
    if (entry->id <= 0 && !descent->chain->audit->problem)
        report(descent->chain, entry);
    tally_add(&descent->tally, entry);
}

static enum seq_outcome count_numbers(struct txn *txn, const char *prefix, struct chain *chain)
{
    struct audit_view *audit = chain->audit;
    struct descent descent = {.chain = chain, .position = {.id = INT64_MAX, .last = INT64_MAX}};
    tally_init(&descent.tally, audit->since, audit->sequence);
    enum seq_outcome outcome = SEQ_DONE;
    do {
        struct seq_entry below = descent.position;
        struct seq_entry_filter filter = {
            .prefix = prefix, .window = {.limit = STRETCH}, .below = &below};
        descent.seen = 0;
        outcome = DRIVER_CALL(txn->connection, ledger_list, &filter, descend, &descent, NULL);
    } while (outcome == SEQ_DONE && descent.seen == STRETCH);
    tally_finish(&descent.tally, &chain->job->arena, audit);
    audit->intact = !audit->problem;
    return outcome;
}

static enum seq_outcome audit_row(struct txn *txn, struct job *job)
{
    struct row_state *row = NULL;
    TRY(row_load(txn, job->ask.prefix, &row));
    if (!find_existing(txn, job))
        return SEQ_DONE;

    struct audit_view *audit = job->answer.views = arena_new(&job->arena, struct audit_view, 1);
    audit->prefix = arena_strdup(&job->arena, unscoped(row->row.prefix));
    audit->tenant = job->ask.tenant;
    audit->sequence = MAX(row->row.sequence, row->ledger.top);
    struct chain chain = {.job = job, .audit = audit, .lowest = INT64_MAX, .began_sealed = true};
    TRY(follow_chain(txn, row->row.prefix, &chain));
    audit->since = MIN(chain.lowest, chain.began_sealed ? row_details(txn, row)->start : INT64_MAX);
    return count_numbers(txn, row->row.prefix, &chain);
}

/* The row is read again inside the snapshot, so that its counter fits the entries. */
static enum seq_outcome read_audit(struct txn *outer, struct job *job)
{
    struct connection *connection = outer->connection;
    TRY(connection_begin(connection, SEQ_SNAPSHOT));
    AUTO_TXN txn;
    txn_init(&txn, outer->database, connection);
    enum seq_outcome outcome = connection_rollback(connection, audit_row(&txn, job));
    if (txn.fault)
        txn_fault(outer, "%s", txn.fault);
    return outcome;
}

const struct action action_audit = {
    .params = PARAMS_AUDIT, .needs_current = true, .worker = WORKER_AUDITOR, .answer = read_audit};
