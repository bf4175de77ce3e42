/*
 * It reads the entries twice in one snapshot, a stretch at a time: in the
 * order in which they were written, to follow the hashes; and by number, to give each number its
 * state.
 */
#include "ledger/audit.h"

#include "base/scope.h"
#include "gapless/undecided.h"
#include "ledger/seal.h"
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
    struct sealing sealing;
    bool has_tickets;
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
    chain->has_tickets |= entry_has_ticket(entry);
    if (!sealing_follow(&chain->sealing, entry) && !chain->audit->problem)
        chain->audit->problem =
            arena_printf(&chain->job->arena,
                         "the entries without a hash before the seal, entry %" PRId64
                         ", are not those that it sealed",
                         entry->id);
    if (!entry->hash)
        return;
    if (!chain->audit->problem) {
        entry_hash(entry, chain->head, chain->head);
        if (strcmp(chain->head, entry->hash) != 0)
            report(chain, entry);
    }
    g_strlcpy(chain->head, entry->hash, sizeof chain->head);
    chain->audit->has_earlier_head |=
        chain->job->ask.audit.head &&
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
    audit->unsealed = chain->sealing.count;
    if (!audit->problem && chain->sealing.unsealed > 0)
        audit->problem = arena_printf(
            &job->arena,
            "entry %" PRId64
            " has no hash, and no seal vouches for it: it was added, or its hash was removed",
            chain->sealing.first_id);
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
    GArray *live = NULL;
    if (chain->has_tickets)
        TRY(gapless_live_numbers(txn, prefix, &live));
    tally_init(&descent.tally, audit->since, audit->sequence, live);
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

enum seq_outcome audit_row(struct txn *txn, struct job *job, struct row_state *row,
                           struct audit_view *audit)
{
    TRY(row_load(txn, row->row.prefix, &row));
    audit->prefix = arena_strdup(&job->arena, unscoped(row->row.prefix));
    audit->tenant = job->ask.tenant;
    audit->sequence = MAX(row->row.sequence, row->ledger.top);
    struct chain chain = {.job = job, .audit = audit, .lowest = INT64_MAX, .began_sealed = true};
    TRY(follow_chain(txn, row->row.prefix, &chain));
    audit->since = MIN(chain.lowest, chain.began_sealed ? row_details(txn, row)->start : INT64_MAX);
    return count_numbers(txn, row->row.prefix, &chain);
}
