#include "txn/save.h"

#include "base/error.h"
#include "txn/copy.h"
#include "txn/gate.h"

#include <stdlib.h>

static enum seq_outcome put_metas(struct connection *connection, struct txn *txn)
{
    g_autoptr(GArray) metas = g_array_new(FALSE, FALSE, sizeof(struct seq_meta));
    for (guint i = 0; i < txn->metas->len; i++) {
        const struct meta_state *state = txn->metas->pdata[i];
        if (state->changed)
            g_array_append_val(metas, state->meta);
    }
    return metas->len > 0
               ? DRIVER_CALL(connection, metas_put, (const void *)metas->data, metas->len)
               : SEQ_DONE;
}

static int compare_updates(const void *one, const void *other)
{
    int64_t a = ((const struct seq_row_update *)one)->row->id;
    int64_t b = ((const struct seq_row_update *)other)->row->id;
    return (a > b) - (a < b);
}

/* In the order of their ids, so that two servers do not wait for each other's locks. */
static enum seq_outcome update_rows(struct connection *connection, struct txn *txn)
{
    struct seq_row_update *updates = arena_new(&txn->arena, struct seq_row_update, txn->rows->len);
    size_t count = 0;
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        if (row->outcome.changed && row->is_stored)
            updates[count++] =
                (struct seq_row_update){&row->row, row->stored.version, row->outcome.edited};
        if (row->outcome.forget_keys)
            TRY(DRIVER_CALL(connection, keys_forget, row->stored.prefix));
    }
    qsort(updates, count, sizeof *updates, compare_updates);
    return count > 0 ? gate_update_rows(connection, updates, count) : SEQ_DONE;
}

static enum seq_outcome insert_rows(struct connection *connection, const struct txn *txn)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct seq_row));
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        if (row->outcome.changed && !row->is_stored)
            g_array_append_val(rows, row->row);
    }
    return rows->len > 0 ? DRIVER_CALL(connection, rows_insert, (const void *)rows->data, rows->len)
                         : SEQ_DONE;
}

static void refresh_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct txn *txn = context;
    struct row_state *state = txn_row_by_id(txn, row->id);
    if (!state)
        state = txn_row(txn, spelling ? spelling : row->prefix);
    state->row = copy_row(&txn->arena, row);
}

/* The database assigns ids and times. */
static enum seq_outcome read_back(struct connection *connection, struct txn *txn)
{
    const char **prefixes = arena_new(&txn->arena, const char *, txn->rows->len);
    int64_t *ids = arena_new(&txn->arena, int64_t, txn->rows->len);
    struct seq_row_search search = {.prefixes = prefixes, .ids = ids};
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        if (row->outcome.used && row->outcome.changed && !row->is_stored)
            prefixes[search.prefix_count++] = row->row.prefix;
        else if (row->outcome.used && row->outcome.edited)
            ids[search.id_count++] = row->row.id;
    }
    if (search.prefix_count + search.id_count == 0)
        return SEQ_DONE;
    return DRIVER_CALL(connection, rows_find, &search, refresh_row, txn);
}

static int compare_keys(const void *one, const void *other)
{
    const struct seq_key *a = one;
    const struct seq_key *b = other;
    int order = strcmp(a->scope, b->scope);
    return order != 0 ? order : strcmp(a->key, b->key);
}

/* In their order, so that rising keys are appended to their index. */
static enum seq_outcome put_keys(struct connection *connection, const struct txn *txn)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    GHashTableIter each;
    g_hash_table_iter_init(&each, txn->receipts);
    for (void *found; g_hash_table_iter_next(&each, &found, NULL);) {
        const struct receipt *receipt = found;
        if (receipt->changed)
            g_array_append_val(keys, receipt->key);
    }
    g_array_sort(keys, compare_keys);
    return keys->len > 0 ? DRIVER_CALL(connection, keys_put, (const void *)keys->data, keys->len)
                         : SEQ_DONE;
}

static enum seq_outcome settle_draws(struct connection *connection, struct txn *txn)
{
    size_t count = 0;
    const struct seq_entry **draws =
        arena_new(&txn->arena, const struct seq_entry *, g_hash_table_size(txn->settled));
    GHashTableIter each;
    g_hash_table_iter_init(&each, txn->settled);
    for (void *draw; g_hash_table_iter_next(&each, NULL, &draw);)
        draws[count++] = draw;
    return count > 0 ? DRIVER_CALL(connection, ledger_settle, draws, count) : SEQ_DONE;
}

enum seq_outcome txn_save(struct txn *txn)
{
    struct connection *connection = txn->connection;
    if (txn->fault) {
        error_set(&connection->error, "%s", txn->fault);
        return SEQ_FAILED;
    }
    if (!txn->dirty)
        return SEQ_DONE;
    TRY(put_metas(connection, txn));
    TRY(update_rows(connection, txn));
    TRY(insert_rows(connection, txn));
    TRY(read_back(connection, txn));
    TRY(put_keys(connection, txn));
    TRY(settle_draws(connection, txn));
    return txn->entries->len > 0 ? DRIVER_CALL(connection, ledger_append,
                                               (const void *)txn->entries->pdata, txn->entries->len)
                                 : SEQ_DONE;
}

void txn_note_metas_saved(struct txn *txn)
{
    for (guint i = 0; i < txn->metas->len; i++) {
        struct meta_state *state = txn->metas->pdata[i];
        state->meta.version = state->meta.read_version =
            state->meta.value ? state->meta.version : 0;
        state->changed = false;
    }
    txn->dirty = false;
}
