#include "engine/engine.h"

#include "base/error.h"
#include "txn/save.h"
#include "txn/state.h"
#include "txn/territory.h"
#include "witness/convert.h"
#include "witness/marks.h"

#include <inttypes.h>

void engine_init(struct engine *engine, struct database *database)
{
    const struct config *config = database->config;
    *engine = (struct engine){.database = database};
    connection_init(&engine->connection, database_backend(database));
    if (config->witness)
        engine->post.witness = witness_new(database, config->witness, config->witness_path);
}

void engine_clear(struct engine *engine)
{
    connection_close(&engine->connection);
    post_clear(&engine->post);
    witness_free(engine->post.witness);
    g_free(engine->stamp);
    g_free(engine->identity);
}

enum seq_outcome engine_open_witness(struct engine *engine, enum open_mode mode)
{
    struct witness *witness = engine->post.witness;
    return witness ? witness_open_converting(witness, mode, &engine->connection.error) : SEQ_DONE;
}

void engine_close_witness(struct engine *engine)
{
    if (engine->post.witness)
        witness_close(engine->post.witness);
    engine->is_synced = false;
}

static enum seq_outcome judge_absent(struct engine *engine, enum open_mode mode,
                                     enum verdict *verdict)
{
    AUTO_TXN txn;
    GPtrArray *watches = NULL;
    txn_init(&txn, engine->database, &engine->connection);
    TRY(engine_open_witness(engine, MIN(mode, OPEN_MIGRATE)));
    TRY(watches_read(&txn, engine->post.witness, &watches));
    struct facts facts = assess_absent(&txn, watches);
    *verdict = verdict_of(&facts);
    return SEQ_DONE;
}

bool engine_may_have_existed(const struct config *config, size_t backend)
{
    struct database database;
    struct engine engine;
    enum verdict verdict = VERDICT_MISSING;
    database_init(&database, config, backend);
    engine_init(&engine, &database);
    judge_absent(&engine, OPEN_READ, &verdict);
    engine_clear(&engine);
    database_clear(&database);
    return verdict == VERDICT_MISSING;
}

enum seq_outcome engine_connect(struct engine *engine, enum open_mode mode)
{
    struct connection *connection = &engine->connection;
    engine->is_synced = false;
    engine->depth.extent = MAX(engine->depth.extent, DEPTH_FIRST_STRETCH);
    enum seq_outcome outcome = connection_open(connection, MIN(mode, OPEN_MIGRATE));
    if (outcome != SEQ_MISSING)
        return outcome;

    /* Another process may create it meanwhile and tell the witness, so it is opened again either
     * way. */
    enum verdict verdict = VERDICT_MISSING;
    TRY(judge_absent(engine, mode, &verdict));
    outcome = connection_open(connection, verdict == VERDICT_NEW ? mode : MIN(mode, OPEN_MIGRATE));
    if (outcome == SEQ_DONE && connection->traits.created)
        log_write(LOG_WARN, "backend %s had no tables, so they were created",
                  connection->config->name);
    else if (outcome == SEQ_MISSING && verdict == VERDICT_MISSING)
        error_set(
            &connection->error,
            "%s, though the witness has seen this backend in use; put it back, or run micro-seq "
            "recover to go on above the numbers given out, or recover --forget to start again",
            connection->error.message);
    else if (outcome == SEQ_MISSING && !connection->config->create)
        error_set(&connection->error,
                  "%s, and create is false; mount or restore the volume or database that has it. "
                  "Only for the very first start, run micro-seq init",
                  connection->error.message);
    return outcome;
}

void engine_interrupt(struct engine *engine)
{
    connection_interrupt(&engine->connection);
    if (engine->post.witness)
        connection_interrupt(&engine->post.witness->connection);
}

void engine_flush(struct engine *engine)
{
    if (engine->post.witness)
        witness_flush(engine->post.witness);
}

struct transaction {
    struct engine *engine;
    const struct work *work;
    enum {
        WITNESSED,
        SYNCING,
        UNWITNESSED,
    } kind;
    struct txn txn;
    struct commit commit;
};

/* Checks the rows against what this process remembers, which needs no witness. */
static enum seq_outcome check_recent(struct txn *txn, struct commit *commit)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    struct mark mark;
    for (guint i = 0; i < txn->prefixes->len; i++)
        if (mark_from_recent(txn->database, txn->prefixes->pdata[i], &mark))
            g_array_append_val(marks, mark);
    int64_t above = 0;
    TRY(marks_count_above(txn, marks, &above));
    commit->finding = above > 0 ? FOUND_LOW_COUNTER : FOUND_NOTHING;
    return SEQ_DONE;
}

static enum seq_outcome pass_witness(struct transaction *transaction)
{
    struct engine *engine = transaction->engine;
    struct txn *txn = &transaction->txn;
    struct commit *commit = &transaction->commit;
    if (transaction->kind == WITNESSED && !txn->database->is_foreign)
        TRY(check_recent(txn, commit));
    if (commit->finding == FOUND_NOTHING && engine->post.id)
        TRY(commit_prepare(&engine->post, txn, commit));
    if (commit->finding == FOUND_LOW_COUNTER)
        engine->depth.extent = DEPTH_ALL;
    if (commit->finding != FOUND_NOTHING) {
        engine->is_synced = false;
        txn->discarded = true;
    }
    return SEQ_DONE;
}

/* A commit waits for the replicas only if it writes something. A witness's count does that too. */
static void write_something(struct txn *txn)
{
    bool writes = false;
    for (guint i = 0; i < txn->metas->len; i++)
        writes |= ((const struct meta_state *)txn->metas->pdata[i])->changed;
    for (guint i = 0; i < txn->rows->len; i++)
        writes |= ((const struct row_state *)txn->rows->pdata[i])->outcome.changed;
    if (!writes)
        state_touch(txn);
}

static enum seq_outcome attempt(void *context, struct connection *connection, bool *wrote)
{
    struct transaction *transaction = context;
    struct engine *engine = transaction->engine;
    const struct work *work = transaction->work;
    struct txn *txn = &transaction->txn;
    txn_clear(txn);
    txn_init(txn, engine->database, connection);
    transaction->commit = (struct commit){0};

    state_ask(txn);
    if (transaction->kind == WITNESSED)
        commit_ask(&engine->post, txn);
    if (work->ask)
        work->ask(txn, work->context);
    TRY(txn_search(txn));
    if (transaction->kind == WITNESSED && g_strcmp0(state_of(txn)->stamp, engine->stamp) != 0) {
        engine->is_synced = false;
        txn->discarded = true;
        return SEQ_DONE;
    }

    TRY(work->decide(txn, &transaction->commit, work->context));
    if (!txn->discarded && !txn->fault && transaction->kind != UNWITNESSED)
        TRY(pass_witness(transaction));
    if (txn->discarded)
        return SEQ_DONE;
    if (txn->dirty)
        write_something(txn);
    TRY(txn_save(txn));
    *wrote = txn->dirty;
    return work->answer ? work->answer(txn, work->context) : SEQ_DONE;
}

static void note_cache_epoch(struct engine *engine, struct txn *txn)
{
    if (state_of(txn)->cache_epoch != engine->cache_epoch)
        engine->database->must_drop_cache = true;
    engine->cache_epoch = state_of(txn)->cache_epoch;
}

/* Follows the gate, with its outcome. */
static enum seq_outcome conclude(struct transaction *transaction, enum seq_outcome outcome)
{
    struct engine *engine = transaction->engine;
    struct txn *txn = &transaction->txn;
    const struct work *work = transaction->work;
    if (outcome == SEQ_DONE && !txn->discarded && transaction->commit.number > 0)
        outcome = commit_confirm(&engine->post, txn, &transaction->commit);
    if (outcome == SEQ_DONE && !txn->discarded) {
        note_cache_epoch(engine, txn);
        if (work->publish)
            work->publish(txn, work->context);
    }
    txn_clear(txn);
    if (engine->post.witness && !witness_is_open(engine->post.witness))
        engine->is_synced = false;
    return outcome;
}

static enum seq_outcome run_patiently(struct transaction *transaction)
{
    struct engine *engine = transaction->engine;
    return conclude(transaction, gate_run_patiently(&engine->database->gate, &engine->connection,
                                                    &(struct gate_work){attempt, transaction}));
}

enum seq_outcome engine_try(struct engine *engine, const struct work *work, int64_t deadline)
{
    struct transaction transaction = {.engine = engine, .work = work, .kind = WITNESSED};
    if (!engine->is_synced)
        return SEQ_DONE;
    return conclude(&transaction, gate_run(&engine->database->gate, &engine->connection, deadline,
                                           &(struct gate_work){attempt, &transaction}));
}

static enum seq_outcome fail_unsettled(struct engine *engine)
{
    error_set(&engine->connection.error,
              "the database kept changing while it was compared with the witness");
    return SEQ_CONFLICT;
}

enum seq_outcome engine_transact(struct engine *engine, const struct work *work)
{
    int64_t deadline = NEVER;
    do {
        if (clock_now() >= deadline)
            return fail_unsettled(engine);
        if (!engine->is_synced)
            TRY(engine_sync(engine, NULL, NULL));
        deadline = MIN(deadline, clock_now() + engine->connection.config->timeout);
        TRY(run_patiently(
            &(struct transaction){.engine = engine, .work = work, .kind = WITNESSED}));
    } while (!engine->is_synced);
    return SEQ_DONE;
}

enum seq_outcome engine_transact_unwitnessed(struct engine *engine, const struct work *work)
{
    return run_patiently(
        &(struct transaction){.engine = engine, .work = work, .kind = UNWITNESSED});
}

struct syncing {
    struct engine *engine;
    struct sync_order order;
    struct sync_result pass; /* of the last transaction */
    struct sync_result *result;
    int passes;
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

/* A pass that changed something is followed by another, which lets the witness remember the roster.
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
    engine->agrees_on_routing = territory_agrees(txn);
    engine->depth = (struct depth){0};
    engine->is_synced = !txn->dirty;
    syncing->order.recovers = false;
}

enum seq_outcome engine_sync(struct engine *engine, const struct sync_order *order,
                             struct sync_result *result)
{
    const int passes_max = 20;
    struct sync_result unused;
    struct syncing syncing = {.engine = engine,
                              .order = order ? *order : (struct sync_order){.recovers = false},
                              .result = result ? result : &unused};
    struct work work = {
        .ask = ask_territory, .decide = decide_sync, .publish = publish_sync, .context = &syncing};
    *syncing.result = (struct sync_result){0};
    engine->is_synced = false;
    for (int tries = 0; !engine->is_synced; tries++) {
        if (tries == passes_max)
            return fail_unsettled(engine);
        TRY(engine_open_witness(engine, syncing.order.dry_run ? OPEN_READ : OPEN_CREATE));
        TRY(run_patiently(&(struct transaction){.engine = engine, .work = &work, .kind = SYNCING}));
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

static enum seq_outcome inspect(struct engine *engine, struct depth depth, bool names_witnesses,
                                struct seq_error *objection)
{
    AUTO_TXN txn;
    GPtrArray *watches = NULL;
    struct assessment found;
    struct witness *witness = engine->post.witness;
    txn_init(&txn, engine->database, &engine->connection);
    TRY(engine_open_witness(engine, OPEN_READ));
    TRY(watches_read(&txn, witness, &watches));
    TRY(assess(&txn, witness, watches, depth, &found));

    enum verdict verdict = verdict_of(&found.facts);
    *objection->message = '\0';
    if (verdict == VERDICT_FOREIGN)
        state_explain_foreign(&txn, objection);
    else if (found.facts.is_held)
        state_explain_hold(&txn, &state_of(&txn)->hold, names_witnesses, objection);
    else if (verdict == VERDICT_BEHIND)
        error_set(objection,
                  "the database of backend %s is a copy, or has lost commits; run micro-seq "
                  "recover first",
                  txn_backend_name(&txn));
    return txn_save(&txn); /* which has nothing to write, but reports a fault */
}

/* Only a write transaction notices that a file has been replaced, so the witness does not stay
 * open. */
enum seq_outcome engine_inspect(struct engine *engine, struct depth depth, bool names_witnesses,
                                struct seq_error *objection)
{
    enum seq_outcome outcome = inspect(engine, depth, names_witnesses, objection);
    engine_close_witness(engine);
    return outcome;
}
