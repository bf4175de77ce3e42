#include "witness/commit.h"

#include "base/error.h"
#include "base/text.h"
#include "txn/state.h"
#include "witness/marks.h"

#define META_TURN "turn"

struct standing {
    int64_t watch;
    int64_t prepared;
    int64_t confirmed;
};

static void note_cursor(struct post *post, const struct progress *progress)
{
    g_free(post->cursor);
    post->cursor = g_strdup(progress->cursor);
}

void post_take(struct post *post, const struct watch *watch, const GPtrArray *watches)
{
    post_clear(post);
    post->number = watch->number;
    post->id = g_strdup(watch->progress.id);
    post->slot = g_strdup(watch->slot);
    post->compared = g_array_new(FALSE, FALSE, sizeof(struct standing));
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *each = watches->pdata[i];
        struct standing standing = {each->number, each->progress.prepared,
                                    each->progress.confirmed};
        g_array_append_val(post->compared, standing);
    }
    note_cursor(post, &watch->progress);
}

void post_clear(struct post *post)
{
    g_clear_pointer(&post->id, g_free);
    g_clear_pointer(&post->cursor, g_free);
    g_clear_pointer(&post->slot, g_free);
    g_clear_pointer(&post->compared, g_array_unref);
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

static bool was_compared(const struct post *post, int64_t watch, const struct progress *progress)
{
    for (guint i = 0; i < post->compared->len; i++) {
        const struct standing *then = &g_array_index(post->compared, struct standing, i);
        if (then->watch == watch)
            return then->prepared == progress->prepared && then->confirmed == progress->confirmed;
    }
    return false;
}

/*
 * The holder's pending batch is dropped unless this database has it, so that its reply is stopped.
 */
static enum seq_outcome take_turn(struct txn *kept, struct passage *passage, struct progress *own)
{
    const struct post *post = passage->post;
    struct meta_state *turn = txn_meta(kept, META_TURN, post->slot);
    int64_t holder = 0;
    if (turn->meta.value && text_to_integer(turn->meta.value, &holder) && holder == post->number)
        return SEQ_DONE;
    txn_put_meta(kept, turn, arena_strdup(&kept->arena, text_of_integer(post->number).text));
    progress_ask(kept, holder);
    TRY(txn_search(kept));
    struct progress theirs = progress_of(kept, holder, &kept->arena);
    if (!theirs.id)
        return SEQ_DONE;

    const struct meta_state *count = txn_ask_meta(passage->txn, META_WITNESS, theirs.id);
    if ((passage->of_database = txn_search(passage->txn)) != SEQ_DONE)
        return SEQ_DONE;
    if (count->meta.read_version < theirs.prepared && !was_compared(post, holder, &theirs)) {
        passage->commit->finding = FOUND_OTHER_COUNT;
        return SEQ_DONE;
    }
    TRY(settle(kept, holder, &theirs, count->meta.read_version));
    progress_save(kept, holder, &theirs);
    if (own->used_at > 0) /* the holder's machine may have a clock that is ahead */
        own->used_at = MAX(own->used_at, theirs.used_at);
    return SEQ_DONE;
}

static bool is_stopped(const struct passage *passage)
{
    return passage->commit->finding != FOUND_NOTHING || passage->of_database != SEQ_DONE;
}

static enum seq_outcome prepare(struct txn *kept, void *context)
{
    struct passage *passage = context;
    struct post *post = passage->post;
    struct commit *commit = passage->commit;
    int64_t count = txn_meta(passage->txn, META_WITNESS, post->id)->meta.read_version;
    progress_ask(kept, post->number);
    txn_ask_meta(kept, META_TURN, post->slot);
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
    if (passage->batch && !is_stopped(passage))
        TRY(take_turn(kept, passage, &progress));
    /* The pending batch stays as it was, for the repair to count. */
    kept->discarded = is_stopped(passage);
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

/*
 * Whoever changes a watch's marks changes its progress too, which this always writes if it is still
 * as it was prepared.
 */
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
