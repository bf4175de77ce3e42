#include "witness/commit.h"

#include "base/error.h"
#include "txn/state.h"
#include "witness/marks.h"
#include "witness/partners.h"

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

static struct standing standing_of(int64_t watch, const struct progress *progress)
{
    return (struct standing){watch, progress->prepared, progress->confirmed};
}

void post_take(struct post *post, const struct assessment *found, const GPtrArray *watches)
{
    const struct watch *watch = found->own;
    const GPtrArray *rivals = found->relations.rivals;
    post_clear(post);
    post->number = watch->number;
    post->id = g_strdup(watch->progress.id);
    note_cursor(post, &watch->progress);

    post->rivals = g_array_new(FALSE, FALSE, sizeof(struct standing));
    for (guint i = 0; i < rivals->len; i++) {
        const struct watch *rival = rivals->pdata[i];
        struct standing standing = standing_of(rival->number, &rival->progress);
        if (rival != watch)
            g_array_append_val(post->rivals, standing);
    }
    post->partners = partners_of(watch, found->relations.partners);
    post->identities = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *each = watches->pdata[i];
        g_ptr_array_add(post->identities, g_strdup(each->identity));
        post->last_commit = MAX(post->last_commit, progress_last_commit(&each->progress));
    }
    post->next_watch = MAX(watches_next_number(watches), watch->number + 1);
}

bool post_has_watched(const struct post *post, const char *identity)
{
    return post->identities &&
           g_ptr_array_find_with_equal_func(post->identities, identity, g_str_equal, NULL);
}

void post_clear(struct post *post)
{
    g_clear_pointer(&post->id, g_free);
    g_clear_pointer(&post->cursor, g_free);
    g_clear_pointer(&post->rivals, g_array_unref);
    g_clear_pointer(&post->partners, g_array_unref);
    g_clear_pointer(&post->identities, g_ptr_array_unref);
    txn_clear(&post->kept);
    post->number = post->last_commit = 0;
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
    progress->usage = USED_SINCE;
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

static bool is_stopped(const struct passage *passage)
{
    return passage->commit->finding != FOUND_NOTHING || passage->of_database != SEQ_DONE;
}

/* A rival's pending batch is dropped unless this database has it, so that its reply is stopped. */
static enum seq_outcome check_rival(struct txn *kept, struct passage *passage,
                                    struct standing *compared)
{
    struct progress theirs = progress_of(kept, compared->watch, &kept->arena);
    bool has_moved =
        theirs.prepared != compared->prepared || theirs.confirmed != compared->confirmed;
    if (!theirs.id || (!has_moved && !theirs.batch))
        return SEQ_DONE;

    const struct meta_state *count = txn_ask_meta(passage->txn, META_WITNESS, theirs.id);
    if ((passage->of_database = txn_search(passage->txn)) != SEQ_DONE)
        return SEQ_DONE;
    if (has_moved && count->meta.read_version < theirs.prepared) {
        passage->commit->finding = FOUND_OTHER_COUNT;
        return SEQ_DONE;
    }
    TRY(settle(kept, compared->watch, &theirs, count->meta.read_version));
    progress_save(kept, compared->watch, &theirs);
    *compared = standing_of(compared->watch, &theirs);
    passage->post->last_commit = MAX(passage->post->last_commit, progress_last_commit(&theirs));
    return SEQ_DONE;
}

static void ask_rivals(struct txn *kept, const struct post *post)
{
    progress_ask(kept, post->next_watch);
    for (guint i = 0; i < post->rivals->len; i++)
        progress_ask(kept, g_array_index(post->rivals, struct standing, i).watch);
}

static enum seq_outcome check_rivals(struct txn *kept, struct passage *passage)
{
    const struct post *post = passage->post;
    if (progress_of(kept, post->next_watch, &kept->arena).id)
        passage->commit->finding = FOUND_OTHER_COUNT;
    for (guint i = 0; i < post->rivals->len && !is_stopped(passage); i++)
        TRY(check_rival(kept, passage, &g_array_index(post->rivals, struct standing, i)));
    return SEQ_DONE;
}

static void check_partners(struct txn *kept, struct passage *passage)
{
    struct post *post = passage->post;
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    int64_t last_commit = partners_contest(kept, post->partners, post->number, passage->txn, marks);
    post->last_commit = MAX(post->last_commit, last_commit);
    int64_t ahead = 0;
    passage->of_database = partners_count_ahead(passage->txn, marks, &ahead);
    passage->commit->finding = ahead > 0 ? FOUND_PARTNER_AHEAD : FOUND_NOTHING;
}

static enum seq_outcome prepare(struct txn *kept, void *context)
{
    struct passage *passage = context;
    struct post *post = passage->post;
    struct commit *commit = passage->commit;
    int64_t count = txn_meta(passage->txn, META_WITNESS, post->id)->meta.read_version;
    progress_ask(kept, post->number);
    ask_rivals(kept, post);
    if (passage->batch)
        partners_ask(kept, post->partners, passage->txn);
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
        TRY(check_rivals(kept, passage));
    if (passage->batch && !is_stopped(passage))
        check_partners(kept, passage);
    /* The pending batch stays as it was, for the repair to count. */
    kept->discarded = is_stopped(passage);
    if (kept->discarded)
        return SEQ_DONE;

    bool copy_goes_on = commit->copies && g_strcmp0(progress.cursor, post->cursor) == 0;
    const char *cursor = progress.cursor;
    follow_database(&progress, state_of(passage->txn), count);
    if (passage->batch) {
        commit->number = progress.prepared =
            MAX(progress_last_commit(&progress), post->last_commit) + 1;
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
