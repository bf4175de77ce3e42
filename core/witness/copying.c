/* Copying a database into its witness, a stretch with each commit. */
#include "base/fields.h"
#include "txn/row.h"
#include "witness/commit.h"
#include "witness/marks.h"

enum {
    STRETCH = 1000
};

/* Rows come first, by id, and then the metas. */
struct cursor {
    int64_t id;
    const char *kind; /* NULL among the rows */
    const char *name;
};

static enum seq_outcome copy_rows(struct txn *txn, struct cursor *cursor)
{
    struct seq_row_filter filter = {
        .window = {.ascending = true, .after = cursor->id, .limit = STRETCH}};
    TRY(DRIVER_CALL(txn->connection, rows_list, &filter, txn_add_row, txn, NULL));
    for (guint i = 0; i < txn->rows->len; i++) {
        struct row_state *row = txn->rows->pdata[i];
        row->outcome.exposed = txn_find_row(txn, row->row.prefix) == row; /* and not its twin */
        cursor->id = row->row.id;
    }
    cursor->kind = txn->rows->len < STRETCH ? "" : NULL;
    return rows_load_details(txn);
}

/* Stops early after much text, since a batch is one meta. Sets `kind` to NULL at the end. */
static enum seq_outcome copy_metas(struct txn *txn, struct cursor *cursor)
{
    const size_t bytes_max = 1024 * 1024;
    for (size_t bytes = 0, count = 0; count < STRETCH;) {
        GPtrArray *metas = NULL;
        struct seq_meta_filter filter = {.kind = cursor->kind,
                                         .after = cursor->name,
                                         .later_kinds = true,
                                         .limit = STRETCH / 10};
        TRY(txn_list_metas(txn, &filter, &metas));
        for (guint i = 0; i < metas->len; i++) {
            struct meta_state *state = metas->pdata[i];
            state->exposed = marks_keep_kind(state->meta.kind);
            /* No kind has a space in it, so that leads past all of this one. */
            cursor->kind = state->exposed ? state->meta.kind
                                          : arena_concat(&txn->arena, state->meta.kind, " ", NULL);
            cursor->name = state->exposed ? state->meta.name : NULL;
            count += state->exposed;
            bytes += state->exposed ? strlen(state->meta.value) : 0;
            if (bytes > bytes_max)
                return SEQ_DONE;
        }
        if (metas->len < filter.limit) {
            cursor->kind = NULL;
            break;
        }
    }
    return SEQ_DONE;
}

enum seq_outcome commit_copy_stretch(const struct post *post, struct txn *txn,
                                     struct commit *commit)
{
    struct field_reader reader = {.next = post->cursor, .arena = &txn->arena};
    struct cursor cursor = {0};
    cursor.id = fields_take_number(&reader);
    cursor.kind = fields_take(&reader);
    cursor.name = fields_take(&reader);
    commit->copies = txn->dirty = true;

    if (!cursor.kind)
        TRY(copy_rows(txn, &cursor));
    if (cursor.kind) {
        TRY(copy_metas(txn, &cursor));
        if (!cursor.kind)
            return SEQ_DONE;
    }
    g_autoptr(GString) next = g_string_new(NULL);
    fields_add_number(next, cursor.id);
    fields_add(next, cursor.kind);
    fields_add(next, cursor.name);
    commit->next_cursor = arena_strdup(&txn->arena, next->str);
    return SEQ_DONE;
}
