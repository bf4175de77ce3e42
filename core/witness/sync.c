#include "witness/sync.h"

#include "base/error.h"
#include "base/text.h"
#include "gapless/undecided.h"
#include "txn/state.h"
#include "txn/territory.h"
#include "witness/partners.h"
#include "witness/repair.h"

static void record_identity(struct txn *txn, const struct assessment *found)
{
    struct database_state *state = state_of(txn);
    if (state->identity && state->stamp && (state->fingerprint || !txn->traits.fingerprint))
        return;
    state->identity = found->identity ? found->identity : txn_random_name(txn);
    state->fingerprint = state->fingerprint ? state->fingerprint : txn->traits.fingerprint;
    state_save(txn);
}

static struct watch *new_watch(struct txn *txn, const struct witness *witness,
                               const GPtrArray *watches, const struct assessment *found)
{
    struct watch *watch = arena_new(&txn->arena, struct watch, 1);
    *watch = (struct watch){.number = watches_next_number(watches),
                            .identity = state_of(txn)->identity,
                            .address = found->address,
                            .fingerprint = witness->connection.traits.fingerprint,
                            .progress = {.id = txn_random_name(txn), .cursor = CURSOR_START}};
    return watch;
}

struct keeping {
    const struct watch *watch;
    bool is_new;
};

static enum seq_outcome save_watch(struct txn *kept, void *context)
{
    const struct keeping *keeping = context;
    return watch_save(kept, keeping->watch, keeping->is_new);
}

/* Call this before the roster is changed: the witness must remember only what is committed. */
static enum seq_outcome keep_own_watch(struct txn *txn, struct witness *witness,
                                       const GPtrArray *watches, bool dry_run,
                                       struct assessment *found)
{
    bool is_new = !found->own;
    if (is_new)
        g_ptr_array_add(found->kin, found->own = new_watch(txn, witness, watches, found));
    struct watch *own = found->own;
    struct watch before = *own;

    /*
     * What a witness that was struck off knew is in the database, and so in a complete copy of it.
     */
    json_auto_t *memory = json_object_from(own->roster);
    roster_remember(txn, memory,
                    !own->progress.cursor &&
                        text_equals(own->progress.bulk_change, state_of(txn)->bulk_change));
    own->roster = json_take_text(&txn->arena, json_incref(memory));
    own->backend = txn_backend_name(txn);
    own->reshares += own->share && !text_equals(own->share, found->relations.share);
    own->share = found->relations.share;
    own->lines = found->relations.lines;
    if (dry_run ||
        (text_equals(own->roster, before.roster) && text_equals(own->backend, before.backend) &&
         text_equals(own->share, before.share) && own->lines.count == before.lines.count))
        return SEQ_DONE;
    return witness_write(witness, 0, save_watch, &(struct keeping){own, is_new},
                         &txn->connection->error);
}

/*
 * A witness that joins a hold brings news of the same loss. One that has been in this hold before
 * has met another, which the marks that were added so far do not cover.
 */
static bool needs_new_hold(struct txn *txn, const struct assessment *found, bool shows_loss)
{
    const struct hold *hold = &state_of(txn)->hold;
    if (!hold->name)
        return shows_loss || found->facts.is_copy;
    return !text_equals(hold->fingerprint, txn->traits.fingerprint) ||
           (shows_loss && (!found->own || text_equals(found->own->progress.hold, hold->name)));
}

static enum coverage coverage_of(const struct txn *txn, const struct watch *watch)
{
    const struct progress *progress = &watch->progress;
    int64_t count = watch_count(txn, watch);
    bool has_pending = progress->batch && count == progress->prepared;
    if (count > progress->confirmed && !has_pending)
        return COVERS_SOME;
    if (has_pending && progress->cursor && !progress->next_cursor)
        return COVERS_ALL;
    /* A text file had no marks for what was drawn before it was first used. */
    return progress->usage == USED_BEFORE_CONVERSION && count == 0 ? COVERS_OWN
                                                                   : progress->coverage;
}

/* Merges a watch's marks, and has the roster say so. */
static enum seq_outcome add_marks(struct txn *txn, struct witness *witness,
                                  const struct source *source, struct repair *repair)
{
    const struct watch *watch = source->watch;
    TRY(repair_from(txn, witness, source, repair));
    enum coverage coverage = coverage_of(txn, watch);
    json_auto_t *memory = json_object_from(watch->roster);
    struct roster_member *member = roster_add(txn, watch->progress.id, witness->name);
    member->commits = MAX(member->commits, watch->progress.confirmed);
    if (watch_is_original(witness, watch)) {
        member->added = state_of(txn)->hold.name;
        member->coverage = coverage;
    }
    member_save(txn, member);
    roster_recall(txn, memory);
    return SEQ_DONE;
}

static enum seq_outcome add_all_marks(struct txn *txn, struct witness *witness,
                                      const struct assessment *found, struct repair *repair)
{
    for (guint i = 0; witness && i < found->kin->len; i++) {
        struct source source = assess_source(found, found->kin->pdata[i]);
        TRY(add_marks(txn, witness, &source, repair));
    }
    TRY(repair_from(txn, NULL, NULL, repair));
    if (repair->has_changed)
        state_note_bulk_change(txn);
    return SEQ_DONE;
}

static void enlist(struct txn *txn, const struct witness *witness, const struct watch *own,
                   bool retires)
{
    struct roster_member *member = roster_add(txn, own->progress.id, witness->name);
    member->name = witness->name;
    member_review_vouch(txn, member);
    if (member_is_struck_off(member) != retires) {
        member->term++;
        if (retires)
            state_note_bulk_change(txn);
    }
    member_save(txn, member);
}

/* The witness has added its marks of the backends that are gone; see transfer/consent.h. */
static void vouch(struct txn *txn, const struct witness *witness, const GPtrArray *kin)
{
    for (guint i = 0; i < kin->len; i++) {
        const struct watch *watch = kin->pdata[i];
        struct roster_member *member = roster_find(txn, watch->progress.id);
        if (!member || !watch_is_original(witness, watch))
            continue;
        member->name = witness->name;
        member_vouch(txn, member);
        member_save(txn, member);
    }
}

/* A hold may come to list more of them, since each watch remembers those before it. */
static bool have_all_added(struct txn *txn, const struct witness *witness, const GPtrArray *kin)
{
    for (guint i = 0; i < kin->len; i++) {
        const struct watch *watch = kin->pdata[i];
        const struct roster_member *member = roster_find(txn, watch->progress.id);
        if (watch_is_original(witness, watch) &&
            !(member && text_equals(member->added, state_of(txn)->hold.name)))
            return false;
    }
    return true;
}

/*
 * Holds the database if there is cause, and adds to a hold what this process and its witness know.
 */
static enum seq_outcome make_up_for_loss(struct txn *txn, struct witness *witness,
                                         const struct sync_order *order,
                                         const struct assessment *found, struct commit *commit,
                                         struct sync_result *result)
{
    const struct facts *facts = &found->facts;
    struct hold *hold = &state_of(txn)->hold;
    bool has_lost = facts->lacks_commit || facts->lacks_commit_elsewhere || facts->below_mark;
    bool shows_loss = has_lost || order->recovers || found->has_unheard;
    result->began_hold = needs_new_hold(txn, found, shows_loss);
    if (result->began_hold) {
        hold_begin(txn);
        TRY(gapless_doubt(txn));
    }
    /*
     * A released number can have been drawn again only in a commit that some witness saw, and that
     * this database lacks. All those of a former database are such.
     */
    if (facts->has_former || (hold->name && (has_lost || facts->is_copy || order->awaits_margin)))
        TRY(gapless_forget(txn));
    if (order->recovers) {
        hold->awaits_margin = order->awaits_margin;
        state_save(txn);
    }
    commit->repairs = hold->name && (shows_loss || result->began_hold ||
                                     !have_all_added(txn, witness, found->kin));
    struct repair repair = {.is_quiet = order->dry_run};
    if (commit->repairs)
        TRY(add_all_marks(txn, witness, found, &repair));
    result->raised = repair.raised;
    return SEQ_DONE;
}

/*
 * A database that has caught up with a former one may still lack its widths, limits and series. If
 * that one had other witnesses, the hold awaits them too.
 */
static enum seq_outcome inherit(struct txn *txn, struct witness *witness,
                                const struct assessment *found)
{
    struct repair repair = {.keeps_columns = true};
    for (guint i = 0; witness && i < found->formers->len; i++) {
        struct source source = assess_source(found, found->formers->pdata[i]);
        TRY((found->has_unheard ? add_marks : repair_from)(txn, witness, &source, &repair));
    }
    if (repair.has_changed)
        state_note_bulk_change(txn);
    return SEQ_DONE;
}

static enum seq_outcome yield_to_peers(struct txn *txn, struct witness *witness,
                                       const struct assessment *found, struct sync_result *result)
{
    for (guint i = 0; !found->is_compared && i < found->relations.peers->len; i++) {
        struct source source = assess_source(found, found->relations.peers->pdata[i]);
        source.is_shared_out = true;
        TRY(repair_fence(txn, witness, &source, &result->fenced));
    }
    if (result->fenced > 0)
        state_note_bulk_change(txn);
    return SEQ_DONE;
}

/* Spares the next comparison. Until its commit, a repair may yet be lost. */
static enum seq_outcome note_comparison(struct txn *txn, struct witness *witness,
                                        const struct sync_order *order,
                                        const struct assessment *found)
{
    if (txn->dirty || order->dry_run || found->is_compared)
        return SEQ_DONE;
    found->own->compared = found->relations.digest;
    partners_note_heard(&txn->arena, found->own, found->relations.partners);
    return witness_write(witness, 0, save_watch, &(struct keeping){found->own, false},
                         &txn->connection->error);
}

static const char *other_address(const struct assessment *found)
{
    const GPtrArray *others = found->facts.behind_former ? found->formers : found->kin;
    for (guint i = others->len; i-- > 0;)
        if (!text_equals(((const struct watch *)others->pdata[i])->address, found->address))
            return ((const struct watch *)others->pdata[i])->address;
    return found->address;
}

enum seq_outcome sync_database(struct txn *txn, struct post *post, const struct sync_order *order,
                               struct commit *commit, struct sync_result *result)
{
    struct witness *witness = post->witness;
    GPtrArray *watches = NULL;
    struct assessment found;
    post_clear(post);
    TRY(watches_read(txn, witness, &watches));
    struct depth depth = order->depth;
    depth.all_others |= order->recovers;
    depth.abandons = order->recovers && order->awaits_margin;
    TRY(assess(txn, witness, watches, depth, &found));
    *result = (struct sync_result){.facts = found.facts, .verdict = verdict_of(&found.facts)};
    error_set(&result->other_address, "%s", other_address(&found));
    if ((result->verdict == VERDICT_FOREIGN && !order->recovers) ||
        (order->retires && !found.facts.known_here) || txn->fault)
        return SEQ_DONE;

    record_identity(txn, &found);
    if (witness)
        TRY(keep_own_watch(txn, witness, watches, order->dry_run, &found));
    if (order->recovers)
        g_ptr_array_extend(found.kin, found.formers, NULL, NULL);
    TRY(make_up_for_loss(txn, witness, order, &found, commit, result));
    if (!order->recovers)
        TRY(inherit(txn, witness, &found));
    TRY(yield_to_peers(txn, witness, &found, result));

    if (witness && !order->retires)
        enlist(txn, witness, found.own, false);
    if (witness && depth.abandons)
        vouch(txn, witness, found.kin);
    if (state_of(txn)->hold.name)
        hold_review(txn);
    if (witness && order->retires && !state_of(txn)->hold.name)
        enlist(txn, witness, found.own, true);
    if (witness) {
        TRY(note_comparison(txn, witness, order, &found));
        post_take(post, &found, watches);
    }
    const struct hold *hold = &state_of(txn)->hold;
    result->hold.stays = hold->name != NULL;
    error_set(&result->hold.awaited, "%s", hold->awaited ? hold->awaited : "");
    return SEQ_DONE;
}

enum seq_outcome sync_start_anew(struct txn *txn, const struct witness *witness)
{
    struct meta_state *territory = territory_meta(txn);
    TRY(txn_search(txn));
    TRY(roster_load(txn));
    TRY(gapless_forget(txn));
    if (territory->meta.value)
        txn_put_meta(txn, territory, NULL);
    roster_clear(txn);
    struct database_state *state = state_of(txn);
    *state = (struct database_state){
        .identity = txn_random_name(txn),
        .fingerprint = txn->traits.fingerprint,
        .anew_address = config_address(database_backend(txn->database), &txn->arena),
        .anew_witness = witness ? witness->name : NULL,
        .arrival = state->arrival,
        .has_tickets = state->has_tickets,
        .cache_epoch = state->cache_epoch + 1};
    state_save(txn);
    return SEQ_DONE;
}
