#include "witness/repair.h"

#include "base/scope.h"
#include "overlap/register.h"
#include "sequence/merge.h"
#include "series/stored.h"
#include "txn/entry.h"
#include "txn/save.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

enum {
    STRETCH = 1000,
    LOGGED_MAX = 100, /* a restore may raise a million counters, and then the total says enough */
};

static void report(struct txn *txn, struct repair *repair, const struct row_state *row)
{
    if (repair->raised++ < LOGGED_MAX && !repair->is_quiet)
        log_write(LOG_WARN,
                  "backend %s went back: %s stood at %" PRId64 " though %" PRId64
                  " was given out, so it goes on above that",
                  txn_backend_name(txn), row->row.prefix, row->stored.sequence, row->row.sequence);
}

/*
 * Numbers below the counter may have been drawn after an edit that the restore has lost, such as a
 * rewind; or in another database, while this one was advanced past them. So no rewind may take
 * those back.
 */
static void keep_numbers(struct txn *txn, const struct mark *mark, struct row_state *row)
{
    struct details *details = details_of(txn, mark->name);
    bool was_passed = mark->is_missed && row->live && row->row.sequence >= mark->row.sequence &&
                      row_keeps_ledger(txn, row);
    if ((was_passed || mark->edits > details->edits.made) && mark->row.sequence > details->kept) {
        details->kept = mark->row.sequence;
        details_save(txn, mark->name);
    }
}

static void merge_sequence(struct txn *txn, const struct mark *mark, struct repair *repair)
{
    if (mark_is_outdated(txn, mark))
        return;
    struct row_state *row = txn_row(txn, mark->name);
    struct details *details = details_of(txn, mark->name);
    bool is_newer = mark->edits > details->edits.known ||
                    (mark->edits == details->edits.known && mark->row.version > row->row.version);
    struct seq_error ignored;
    if (mark->value && !merge_details(txn, mark->name, mark->value, &ignored))
        txn_fault(txn, "the witness's mark of %s is damaged", mark->name);
    if (mark->edits > details->edits.known) {
        details->edits.known = mark->edits;
        details_save(txn, mark->name);
    }
    if (mark->row.deleted)
        return;
    keep_numbers(txn, mark, row);
    /* As after an import, another backend's sequence waits for a round of routing. */
    if (repair->is_shared_out && !row->live)
        territory_admit(txn, mark->name);

    struct seq_row given = mark->row;
    given.sequence = MIN(given.sequence, txn->traits.max_sequence);
    if (merge_row(txn, &given, is_newer && given.version > 0 && !repair->keeps_columns) ==
        MERGE_KEPT)
        return;
    if (given.sequence > 0)
        report(txn, repair, row);
    if (row_keeps_ledger(txn, row))
        entry_append_jump(txn, row, NULL, JUMP_RECOVERED);
}

static void merge_meta(struct txn *txn, const struct mark *mark)
{
    struct meta_state *state = txn_meta(txn, mark->kind, mark->name);
    if (mark->version <= state->meta.version)
        return;
    txn_put_meta(txn, state, mark->value);
    state->meta.version = mark->version;
    if (strcmp(mark->kind, META_SERIES) == 0)
        shapes_keep_tenant(txn, scope_of(&txn->arena, mark->name));
}

static enum seq_outcome merge_stretch(struct txn *txn, const GArray *marks, void *context)
{
    struct repair *repair = context;
    const struct mark *first = (const void *)marks->data;
    for (const struct mark *mark = first; mark < first + marks->len; mark++) {
        if (strcmp(mark->kind, MARK_ROW) == 0)
            merge_ask(txn, mark->name);
        else
            txn_ask_meta(txn, mark->kind, mark->name);
        shapes_ask(txn, mark->name);
    }
    TRY(rows_load_details(txn));

    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    for (const struct mark *mark = first; mark < first + marks->len; mark++) {
        struct row_state *row = strcmp(mark->kind, MARK_ROW) == 0 ? txn_row(txn, mark->name) : NULL;
        if (row && (!row->live || row->row.sequence < mark->row.sequence))
            g_ptr_array_add(rising, row);
    }
    TRY(txn_find_ledger_ends(txn, rising));

    for (const struct mark *mark = first; mark < first + marks->len; mark++) {
        if (strcmp(mark->kind, MARK_ROW) == 0)
            merge_sequence(txn, mark, repair);
        else
            merge_meta(txn, mark);
    }
    repair->has_changed |= txn->dirty;
    return SEQ_DONE;
}

enum seq_outcome repair_from(struct txn *txn, struct witness *witness, const struct source *source,
                             struct repair *repair)
{
    struct scan scan = {
        .each = merge_stretch, .context = repair, .includes_pending = !repair->keeps_columns};
    repair->is_shared_out = source && source->is_shared_out;
    return source ? scan_watch(txn, witness, source, &scan) : scan_recent(txn, &scan);
}

static enum seq_outcome fence_stretch(struct txn *txn, const GArray *marks, void *count)
{
    const struct mark *first = (const void *)marks->data;
    for (const struct mark *mark = first; mark < first + marks->len; mark++)
        if (strcmp(mark->kind, MARK_ROW) == 0)
            territory_ask(txn, mark->name);
    TRY(marks_count_above(txn, marks, &(int64_t){0}));
    for (const struct mark *mark = first; mark < first + marks->len; mark++) {
        if (mark_is_above(txn, mark) && !territory_has_fence(txn, mark->name)) {
            territory_set_fence(txn, mark->name, true);
            ++*(int64_t *)count;
        }
    }
    return SEQ_DONE;
}

enum seq_outcome repair_fence(struct txn *txn, struct witness *witness, const struct source *peer,
                              int64_t *count)
{
    return scan_watch(
        txn, witness, peer,
        &(struct scan){.each = fence_stretch, .context = count, .includes_pending = true});
}

static enum seq_outcome add_margin_to_stretch(struct txn *txn, struct seq_window *window,
                                              int64_t margin, int64_t *count)
{
    TRY(DRIVER_CALL(txn->connection, rows_list, &(struct seq_row_filter){.window = *window},
                    txn_add_row, txn, NULL));
    TRY(rows_load_details(txn));
    TRY(txn_find_ledger_ends(txn, txn->rows));
    for (guint i = 0; i < txn->rows->len; i++) {
        struct row_state *row = txn->rows->pdata[i];
        int64_t reached = CLAMP(row_reached(row), 0, txn->traits.max_sequence);
        window->after = row->row.id;
        row->row.sequence = reached + MIN(margin, txn->traits.max_sequence - reached);
        txn_change(txn, row);
        if (row_keeps_ledger(txn, row))
            entry_append_jump(txn, row, NULL, JUMP_MARGIN);
    }
    *count += txn->rows->len;
    return txn_save(txn);
}

enum seq_outcome repair_add_margin(struct txn *txn, int64_t margin, int64_t *count)
{
    struct seq_window window = {.ascending = true, .limit = STRETCH};
    *count = 0;
    for (int64_t asked = 0; *count == asked; asked += STRETCH) {
        AUTO_TXN stretch;
        txn_init(&stretch, txn->database, txn->connection);
        connection_progress(txn->connection);
        TRY(add_margin_to_stretch(&stretch, &window, margin, count));
    }
    return SEQ_DONE;
}
