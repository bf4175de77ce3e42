#include "witness/commit.h"

#include "base/error.h"
#include "base/fields.h"
#include "txn/row.h"
#include "txn/state.h"
#include "witness/marks.h"

enum {
    STRETCH = 1000
};

static void note_cursor(struct post *post, const struct progress *progress)
{
    g_free(post->cursor);
    post->cursor = g_strdup(progress->cursor);
}

void post_take(struct post *post, const struct watch *watch)
{
    g_free(post->id);
    post->number = watch->number;
    post->id = g_strdup(watch->progress.id);
    note_cursor(post, &watch->progress);
}

void post_clear(struct post *post)
{
    g_clear_pointer(&post->id, g_free);
    g_clear_pointer(&post->cursor, g_free);
    txn_clear(&post->kept);
    post->number = 0;
}

void commit_ask(const struct post *post, struct txn *txn)
{
    if (post->id)
        txn_ask_meta(txn, META_WITNESS, post->id);
}

/* Decides the pending batch, given the number of the last commit that the database has. */
static enum seq_outcome settle(struct txn *kept, int64_t watch, struct progress *progress,
                               int64_t count)
{
    const char *batch = g_steal_pointer(&progress->batch);
    if (!batch)
        return SEQ_DONE;
    if (count != progress->prepared) {
        progress->dropped = progress->prepared;
        return SEQ_DONE;
    }
    progress->confirmed = count;
    progress->used_at = MAX(g_get_real_time(), progress->used_at + 1);
    if (progress->cursor && !progress->next_cursor)
        progress->coverage = COVERS_ALL;
    progress->cursor = progress->next_cursor;
    return batch_apply(kept, watch, count, batch);
}

/* The witness copies the database again whenever that has had changes which it has not seen. */
static void follow_database(struct progress *progress, const struct database_state *state,
                            int64_t count)
{
    if (count > progress->confirmed) {
        progress->confirmed = count;
        progress->coverage = COVERS_SOME;
        progress->cursor = CURSOR_START;
    }
    if (!state->hold.name && g_strcmp0(progress->bulk_change, state->bulk_change) != 0) {
        progress->bulk_change = state->bulk_change;
        progress->cursor = CURSOR_START;
    }
    if (state->hold.name)
        progress->hold = state->hold.name;
}

struct passage {
    struct post *post;
    struct txn *txn;
    struct commit *commit;
    const char *batch;
    enum seq_outcome of_database; /* whose failures are not the witness's */
};

static enum seq_outcome check(struct txn *kept, struct passage *passage,
                              const struct progress *progress, int64_t count)
{
    if (count < progress->confirmed) {
        passage->commit->finding = FOUND_OTHER_COUNT;
        return SEQ_DONE;
    }
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    int64_t above = 0;
    TRY(marks_read_searched(kept, passage->post->number, passage->txn, marks));
    passage->of_database = marks_count_above(passage->txn, marks, &above);
    passage->commit->finding = above > 0 ? FOUND_LOW_COUNTER : FOUND_NOTHING;
    return SEQ_DONE;
}

static enum seq_outcome prepare(struct txn *kept, void *context)
{
    struct passage *passage = context;
    struct post *post = passage->post;
    struct commit *commit = passage->commit;
    int64_t count = txn_meta(passage->txn, META_WITNESS, post->id)->meta.read_version;
    progress_ask(kept, post->number);
    marks_ask_searched(kept, post->number, passage->txn);
    TRY(txn_search(kept));
    struct progress progress = progress_of(kept, post->number, &kept->arena);
    if (g_strcmp0(progress.id, post->id) != 0) {
        commit->finding = FOUND_OTHER_COUNT;
        return SEQ_DONE;
    }

    TRY(settle(kept, post->number, &progress, count));
    if (!commit->repairs)
        TRY(check(kept, passage, &progress, count));
    /* The pending batch stays as it was, for the repair to count. */
    kept->discarded = commit->finding != FOUND_NOTHING || passage->of_database != SEQ_DONE;
    if (kept->discarded)
        return SEQ_DONE;

    bool copy_goes_on = commit->copies && g_strcmp0(progress.cursor, post->cursor) == 0;
    const char *cursor = progress.cursor;
    follow_database(&progress, state_of(passage->txn), count);
    if (passage->batch) {
        commit->number = progress.prepared = MAX(progress.prepared, progress.confirmed) + 1;
        progress.batch = passage->batch;
        progress.next_cursor = copy_goes_on && g_strcmp0(progress.cursor, cursor) == 0
                                   ? commit->next_cursor
                                   : progress.cursor;
    }
    progress_save(kept, post->number, &progress);
    note_cursor(post, &progress);
    return SEQ_DONE;
}

enum seq_outcome commit_prepare(struct post *post, struct txn *txn, struct commit *commit)
{
    g_autoptr(GString) batch = g_string_sized_new(300);
    batch_add_changes(batch, txn);
    if (txn->fault)
        return SEQ_DONE;
    struct passage passage = {post, txn, commit, txn->dirty ? batch->str : NULL, SEQ_DONE};
    txn_clear(&post->kept);
    TRY(witness_write_from(post->witness, &post->kept, 0, prepare, &passage,
                           &txn->connection->error));
    if (commit->number > 0) {
        struct meta_state *count = txn_meta(txn, META_WITNESS, post->id);
        txn_put_meta(txn, count, count->meta.value);
        count->meta.version = commit->number;
    }
    return passage.of_database;
}

struct confirmation {
    struct post *post;
    int64_t number;
    bool stands;
};

/* Whoever changes a watch's marks changes its progress too, which this always writes if it is still
 * as it was prepared. */
static enum seq_outcome confirm(struct txn *kept, void *context)
{
    struct confirmation *confirmation = context;
    struct post *post = confirmation->post;
    int64_t number = confirmation->number;
    progress_ask(kept, post->number);
    TRY(txn_search(kept));
    struct progress progress = progress_of(kept, post->number, &kept->arena);
    confirmation->stands = false;
    if (g_strcmp0(progress.id, post->id) != 0)
        return SEQ_DONE;
    /* Another process may have settled it already, and committed after it. */
    if (progress.prepared == number)
        TRY(settle(kept, post->number, &progress, number));
    confirmation->stands = progress.confirmed >= number && progress.dropped != number &&
                           (progress.dropped < number || progress.confirmed == number);
    progress_save(kept, post->number, &progress);
    note_cursor(post, &progress);
    return SEQ_DONE;
}

enum seq_outcome commit_confirm(struct post *post, struct txn *txn, const struct commit *commit)
{
    struct witness *witness = post->witness;
    struct seq_error *error = &txn->connection->error;
    struct confirmation confirmation = {post, commit->number, false};
    int64_t deadline = clock_now() + witness->config.timeout / 4;
    if (witness_write_from(witness, &post->kept, deadline, confirm, &confirmation, error) !=
        SEQ_DONE)
        return SEQ_UNKNOWN;
    txn->database->witness_is_down = false;
    if (!confirmation.stands)
        error_set(error, "the witness %s no longer expects it", witness->config.name);
    return confirmation.stands ? SEQ_DONE : SEQ_UNKNOWN;
}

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
