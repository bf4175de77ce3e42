/* Bringing the database and the witness into step, and copying the one into the other. */
#include "base/error.h"
#include "engine/transact.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

struct syncing {
    struct engine *engine;
    struct sync_order order;
    struct sync_result pass; /* of the last transaction */
    struct sync_result *result;
    int passes;
    bool has_fenced;
};

static void ask_territory(struct txn *txn, void *context G_GNUC_UNUSED)
{
    territory_meta(txn);
}

static enum seq_outcome decide_sync(struct txn *txn, struct commit *commit, void *context)
{
    struct syncing *syncing = context;
    struct engine *engine = syncing->engine;
    const struct database_state *state = state_of(txn);
    if (state->anew_address && g_strcmp0(state->identity, engine->identity) != 0 &&
        engine->identity)
        recent_rows_forget(&txn->database->recent, NULL);
    syncing->order.depth = engine->depth;
    TRY(sync_database(txn, &engine->post, &syncing->order, commit, &syncing->pass));
    txn->discarded = syncing->order.dry_run;
    if (txn->discarded)
        *syncing->result = syncing->pass;
    return SEQ_DONE;
}

static void log_sync(struct txn *txn, const struct sync_result *pass, bool was_held,
                     bool was_foreign)
{
    const struct hold *hold = &state_of(txn)->hold;
    const struct facts *facts = &pass->facts;
    const char *name = txn_backend_name(txn);
    struct seq_error error;
    if (pass->began_hold && pass->verdict == VERDICT_BEHIND)
        log_write(LOG_WARN, "backend %s went back: its database %s", name,
                  facts->is_copy      ? "is a copy"
                  : facts->below_mark ? "has a counter below its mark"
                                      : "lacks commits that the witness saw");
    if (pass->raised > 0)
        log_write(LOG_WARN, "backend %s: raised %" PRId64 " counters to their marks", name,
                  pass->raised);
    if (txn->database->is_foreign && !was_foreign) {
        state_explain_foreign(txn, &error);
        log_write(LOG_ERROR, "%s. The other is at %s", error.message, pass->other_address.message);
    } else if (hold->name && (!was_held || pass->began_hold)) {
        state_explain_hold(txn, hold, true, &error);
        log_write(LOG_ERROR, "%s", error.message);
    } else if (!hold->name && was_held) {
        log_write(LOG_WARN, "backend %s is no longer held", name);
    }
}

/*
 * A pass that changed something is followed by another, which lets the witness remember the roster.
 */
static void publish_sync(struct txn *txn, void *context)
{
    struct syncing *syncing = context;
    struct engine *engine = syncing->engine;
    struct database *database = engine->database;
    const struct database_state *state = state_of(txn);
    struct sync_result *result = syncing->result;
    int64_t raised = result->raised + syncing->pass.raised;
    if (syncing->passes++ == 0)
        *result = syncing->pass;
    result->raised = raised;
    result->hold = syncing->pass.hold;

    bool was_held = atomic_exchange(&database->is_held, state->hold.name != NULL);
    bool was_foreign =
        atomic_exchange(&database->is_foreign,
                        syncing->pass.verdict == VERDICT_FOREIGN && !syncing->order.recovers);
    if (!syncing->order.recovers)
        log_sync(txn, &syncing->pass, was_held, was_foreign);
    database_set_awaited(database, state->hold.awaited);
    database->has_tickets |= state->has_tickets;
    database->guard_events[GUARD_WENT_BACK] += syncing->pass.raised;
    database->has_routing = txn->config->backend_count > 1 || territory_meta(txn)->meta.value;
    if (database->is_foreign)
        database->must_drop_cache = true;

    g_free(engine->stamp);
    g_free(engine->identity);
    engine->stamp = g_strdup(state->stamp);
    engine->identity = g_strdup(state->identity);
    engine->has_territory = territory_meta(txn)->meta.value != NULL;
    syncing->has_fenced |= syncing->pass.fenced > 0;
    engine->agrees_on_routing = territory_agrees(txn) && !syncing->has_fenced;
    /* Only a pass that changes nothing records its comparison. */
    engine->depth = (struct depth){.all_others = engine->depth.all_others && txn->dirty};
    engine->is_synced = !txn->dirty;
    syncing->order.recovers = false;
}

enum seq_outcome engine_sync(struct engine *engine, const struct sync_order *order,
                             struct sync_result *result)
{
    /* At the very first start, each other backend's new watch may cost a pass. */
    const size_t passes_max = 20 + engine->database->config->backend_count;
    struct sync_result unused;
    struct syncing syncing = {.engine = engine,
                              .order = order ? *order : (struct sync_order){.recovers = false},
                              .result = result ? result : &unused};
    struct work work = {
        .ask = ask_territory, .decide = decide_sync, .publish = publish_sync, .context = &syncing};
    *syncing.result = (struct sync_result){0};
    engine->is_synced = false;
    for (size_t tries = 0; !engine->is_synced; tries++) {
        if (tries == passes_max)
            return engine_fail_unsettled(engine);
        TRY(engine_open_witness(engine, syncing.order.dry_run ? OPEN_READ : OPEN_CREATE));
        TRY(engine_transact_syncing(engine, &work));
        if (syncing.order.dry_run)
            break;
    }
    return SEQ_DONE;
}

bool engine_must_copy(const struct engine *engine)
{
    return engine->post.cursor && !engine->database->is_held;
}

static enum seq_outcome decide_copy(struct txn *txn, struct commit *commit, void *context)
{
    const struct engine *engine = context;
    return engine->post.cursor && !state_of(txn)->hold.name
               ? commit_copy_stretch(&engine->post, txn, commit)
               : SEQ_DONE;
}

enum seq_outcome engine_copy_stretch(struct engine *engine)
{
    TRY(engine_transact(engine, &(struct work){.decide = decide_copy, .context = engine}));
    return engine_must_copy(engine) ? SEQ_DONE : engine_sync(engine, NULL, NULL);
}

enum seq_outcome engine_copy_rest(struct engine *engine)
{
    while (engine_must_copy(engine))
        TRY(engine_copy_stretch(engine));
    return SEQ_DONE;
}
