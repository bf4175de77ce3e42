#include "witness/scan.h"

#include "txn/save.h"
#include "txn/territory.h"

static enum seq_outcome scan_stretch(struct txn *txn, const GArray *marks, const struct scan *scan)
{
    AUTO_TXN stretch;
    txn_init(&stretch, txn->database, txn->connection);
    connection_progress(txn->connection);
    TRY(scan->each(&stretch, marks, scan->context));
    txn->dirty |= stretch.dirty;
    return txn_save(&stretch);
}

static enum seq_outcome read_fences(struct txn *txn, struct witness *witness,
                                    const struct watch *watch, GHashTable *fences)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    struct mark_reader reader = {.watch = watch->number, .marks = marks};
    enum seq_outcome outcome = SEQ_DONE;
    while (outcome == SEQ_DONE && !reader.has_ended) {
        connection_progress(txn->connection);
        outcome = marks_read(witness, &reader, &txn->connection->error);
        for (guint i = 0; outcome == SEQ_DONE && i < marks->len; i++) {
            const struct mark *mark = &g_array_index(marks, struct mark, i);
            if (strcmp(mark->kind, META_FENCE) == 0 && mark->value && *mark->value)
                g_hash_table_add(fences, g_strdup(mark->name));
        }
    }
    arena_clear(&reader.arena);
    return outcome;
}

/*
 * A row that the rules send elsewhere still counts until it has been shut, or nobody would know of
 * its codes.
 */
static bool is_inherited(const struct txn *txn, GHashTable *fences, const struct mark *mark)
{
    if (strcmp(mark->kind, MARK_ROW) == 0)
        return !g_hash_table_contains(fences, mark->name) ||
               config_rule(txn->config, mark->name).backend == txn->backend;
    return strcmp(mark->kind, META_ROUTING) != 0 && strcmp(mark->kind, META_FENCE) != 0;
}

enum seq_outcome scan_watch(struct txn *txn, struct witness *witness, const struct watch *watch,
                            bool has_other_identity, const struct scan *scan)
{
    g_autoptr(GHashTable) fences = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (has_other_identity && scan->skips_moved && txn->config->backend_count > 1)
        TRY(read_fences(txn, witness, watch, fences));
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    struct mark_reader reader = {.watch = watch->number, .only = scan->prefix, .marks = marks};
    if (scan->includes_pending && watch->progress.batch)
        batch_read(watch->progress.batch, &txn->arena, marks);

    int64_t count = watch_count(txn, watch);
    int64_t confirmed = MAX(watch->progress.confirmed, 1);
    enum seq_outcome outcome = SEQ_DONE;
    for (bool has_read = false; outcome == SEQ_DONE; has_read = true) {
        for (guint i = marks->len; i-- > 0;) {
            struct mark *mark = &g_array_index(marks, struct mark, i);
            /* Without the database's lock, a mark may be newer than the count that was read. */
            mark->is_missed = count < (mark->commit > 0 ? MIN(mark->commit, confirmed) : confirmed);
            if (has_other_identity && !is_inherited(txn, fences, mark))
                g_array_remove_index_fast(marks, i);
        }
        if (marks->len > 0)
            outcome = scan_stretch(txn, marks, scan);
        if (outcome != SEQ_DONE || reader.has_ended || (has_read && scan->stops_early))
            break;
        outcome = marks_read(witness, &reader, &txn->connection->error);
    }
    arena_clear(&reader.arena);
    return outcome;
}

enum seq_outcome scan_recent(struct txn *txn, const struct scan *scan)
{
    g_autoptr(GPtrArray) prefixes = recent_rows_prefixes(&txn->database->recent);
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    for (guint i = 0; i < prefixes->len; i++) {
        struct mark mark;
        if ((!scan->prefix || strcmp(scan->prefix, prefixes->pdata[i]) == 0) &&
            mark_from_recent(txn->database, prefixes->pdata[i], &mark))
            g_array_append_val(marks, mark);
    }
    return marks->len > 0 ? scan_stretch(txn, marks, scan) : SEQ_DONE;
}
