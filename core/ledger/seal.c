#include "ledger/seal.h"

#include "txn/entry.h"
#include "txn/row.h"

#include <inttypes.h>

enum {
    STRETCH = 5000
};

static char *reason_for(const struct sealing *sealing)
{
    return g_strdup_printf("%" PRId64 " entries without a hash: %s", sealing->count,
                           sealing->digest);
}

bool sealing_follow(struct sealing *sealing, const struct seq_entry *entry)
{
    if (!entry->hash) {
        entry_hash(entry, sealing->digest, sealing->digest);
        sealing->count++;
        sealing->first_id = sealing->unsealed++ == 0 ? entry->id : sealing->first_id;
    }
    if (!entry->hash || !entry_is(entry, "seal"))
        return true;
    g_autofree char *reason = reason_for(sealing);
    sealing->unsealed = 0;
    return g_strcmp0(reason, entry->reason) == 0;
}

struct reading {
    struct sealing sealing;
    int64_t seen;
    int64_t last_id;
    char last_time[64];
};

static void follow(void *context, const struct seq_entry *entry)
{
    struct reading *reading = context;
    reading->seen++;
    reading->last_id = entry->id;
    g_strlcpy(reading->last_time, entry->time, sizeof reading->last_time);
    sealing_follow(&reading->sealing, entry);
}

/*
 * It has the time of the entry before it, so that two copies of a ledger get the same seal and stay
 * one history.
 */
enum seq_outcome ledger_seal(struct txn *txn, const char *prefix)
{
    struct row_state *row = NULL;
    struct reading reading = {.seen = STRETCH};
    TRY(row_load(txn, prefix, &row));
    while (reading.seen == STRETCH) {
        struct seq_entry_filter filter = {
            .prefix = row->row.prefix,
            .window = {.ascending = true, .after = reading.last_id, .limit = STRETCH}};
        reading.seen = 0;
        connection_progress(txn->connection);
        TRY(DRIVER_CALL(txn->connection, ledger_list, &filter, follow, &reading, NULL));
    }
    g_autofree char *reason = reason_for(&reading.sealing);
    struct seq_entry seal = {.kind = "seal",
                             .reason = arena_strdup(&txn->arena, reason),
                             .time = arena_strdup(&txn->arena, reading.last_time)};
    if (reading.sealing.unsealed > 0)
        entry_append(txn, row, seal, NULL, NULL);
    return SEQ_DONE;
}
