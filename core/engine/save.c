#include "engine/save.h"

#include "base/error.h"
#include "engine/copy.h"
#include "engine/txn.h"

#include <stdlib.h>

static enum seq_outcome put_metas(struct connection *connection, struct sheet *sheet)
{
    g_autoptr(GArray) metas = g_array_new(FALSE, FALSE, sizeof(struct seq_meta));
    for (guint i = 0; i < sheet->metas->len; i++) {
        const struct meta_state *state = sheet->metas->pdata[i];
        if (state->changed)
            g_array_append_val(metas, state->meta);
    }
    if (sheet->excludes_1_0)
        TRY(DRIVER_CALL(connection, require_reader, 2));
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
static enum seq_outcome update_rows(struct connection *connection, struct sheet *sheet)
{
    struct seq_row_update *updates =
        arena_new(&sheet->arena, struct seq_row_update, sheet->rows->len);
    size_t count = 0;
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (row->outcome.changed && row->is_stored)
            updates[count++] =
                (struct seq_row_update){&row->row, row->stored.version, row->outcome.edited};
        if (row->outcome.forget_keys)
            TRY(DRIVER_CALL(connection, keys_forget, row->stored.prefix));
    }
    qsort(updates, count, sizeof *updates, compare_updates);
    return count > 0 ? txn_update(connection, updates, count) : SEQ_DONE;
}

static enum seq_outcome insert_rows(struct connection *connection, const struct sheet *sheet)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct seq_row));
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (row->outcome.changed && !row->is_stored)
            g_array_append_val(rows, row->row);
    }
    return rows->len > 0 ? DRIVER_CALL(connection, rows_insert, (const void *)rows->data, rows->len)
                         : SEQ_DONE;
}

static void refresh_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct sheet *sheet = context;
    struct row_state *state = sheet_row_by_id(sheet, row->id);
    if (!state)
        state = sheet_row(sheet, spelling ? spelling : row->prefix);
    state->row = copy_row(&sheet->arena, row);
}

/* The database assigns ids and times. */
static enum seq_outcome read_back(struct connection *connection, struct sheet *sheet)
{
    const char **prefixes = arena_new(&sheet->arena, const char *, sheet->rows->len);
    int64_t *ids = arena_new(&sheet->arena, int64_t, sheet->rows->len);
    struct seq_row_search search = {.size = sizeof search, .prefixes = prefixes, .ids = ids};
    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (row->outcome.used && row->outcome.changed && !row->is_stored)
            prefixes[search.prefix_count++] = row->row.prefix;
        else if (row->outcome.used && row->outcome.edited)
            ids[search.id_count++] = row->row.id;
    }
    if (search.prefix_count + search.id_count == 0)
        return SEQ_DONE;
    return DRIVER_CALL(connection, rows_find, &search, refresh_row, sheet);
}

static enum seq_outcome put_keys(struct connection *connection, const struct sheet *sheet)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    GHashTableIter each;
    g_hash_table_iter_init(&each, sheet->receipts);
    for (void *found; g_hash_table_iter_next(&each, &found, NULL);) {
        const struct receipt *receipt = found;
        if (receipt->changed)
            g_array_append_val(keys, receipt->key);
    }
    return keys->len > 0 ? DRIVER_CALL(connection, keys_put, (const void *)keys->data, keys->len)
                         : SEQ_DONE;
}

static enum seq_outcome settle_draws(struct connection *connection, struct sheet *sheet)
{
    size_t count = 0;
    const struct seq_ledger_entry **draws = arena_new(
        &sheet->arena, const struct seq_ledger_entry *, g_hash_table_size(sheet->settled));
    GHashTableIter each;
    g_hash_table_iter_init(&each, sheet->settled);
    for (void *draw; g_hash_table_iter_next(&each, NULL, &draw);)
        draws[count++] = draw;
    return count > 0 ? DRIVER_CALL(connection, ledger_settle, draws, count) : SEQ_DONE;
}

enum seq_outcome save(struct connection *connection, struct sheet *sheet)
{
    if (sheet->damage) {
        error_set(&connection->error, "%s", sheet->damage);
        return SEQ_FAILED;
    }
    if (!sheet->dirty)
        return SEQ_DONE;
    TRY(put_metas(connection, sheet));
    TRY(update_rows(connection, sheet));
    TRY(insert_rows(connection, sheet));
    TRY(read_back(connection, sheet));
    TRY(put_keys(connection, sheet));
    TRY(settle_draws(connection, sheet));
    return sheet->entries->len > 0 ? connection_append_entries(connection, sheet->entries)
                                   : SEQ_DONE;
}
