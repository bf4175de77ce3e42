#include "witness/scan.h"

#include "series/stored.h"
#include "series/uses.h"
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

/* As an import would share them out. */
static bool is_sent_here(struct txn *txn, const struct mark *mark)
{
    const char *prefix = strcmp(mark->kind, MARK_ROW) == 0   ? mark->name
                         : strcmp(mark->kind, META_USE) == 0 ? use_prefix(&txn->arena, mark->name)
                                                             : NULL;
    return prefix ? config_rule(txn->config, prefix).backend == txn->backend
                  : txn->backend == 0 || strcmp(mark->kind, META_SERIES) != 0;
}

static bool applies(struct txn *txn, const struct source *source, const struct mark *mark)
{
    if (source->has_other_identity &&
        (strcmp(mark->kind, META_ROUTING) == 0 || strcmp(mark->kind, META_FENCE) == 0))
        return false;
    return !source->is_shared_out || is_sent_here(txn, mark);
}

static enum seq_outcome remove_superseded(struct txn *txn, struct witness *witness,
                                          const struct source *source, GArray *marks)
{
    for (guint i = 0; source->others && i < source->others->len && marks->len > 0; i++) {
        const struct watch *other = source->others->pdata[i];
        if (other != source->watch && lines_meet(other->lines, source->watch->lines))
            TRY(marks_remove_superseded(witness, other->number, marks, &txn->connection->error));
    }
    return SEQ_DONE;
}

enum seq_outcome scan_watch(struct txn *txn, struct witness *witness, const struct source *source,
                            const struct scan *scan)
{
    const struct watch *watch = source->watch;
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
            if (!applies(txn, source, mark))
                g_array_remove_index_fast(marks, i);
        }
        outcome = remove_superseded(txn, witness, source, marks);
        if (outcome == SEQ_DONE && marks->len > 0)
            outcome = scan_stretch(txn, marks, scan);
        if (outcome != SEQ_DONE || reader.has_ended || (has_read && scan->stops_early))
            break;
        connection_progress(txn->connection);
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
