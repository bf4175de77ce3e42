/* A write transaction, and its way through the witness. */
#include "engine/transact.h"

#include "base/error.h"
#include "txn/save.h"
#include "txn/state.h"
#include "witness/marks.h"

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
    engine->depth.all_others |= commit->finding == FOUND_PARTNER_AHEAD;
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

enum seq_outcome engine_fail_unsettled(struct engine *engine)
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
            return engine_fail_unsettled(engine);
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

enum seq_outcome engine_transact_syncing(struct engine *engine, const struct work *work)
{
    return run_patiently(&(struct transaction){.engine = engine, .work = work, .kind = SYNCING});
}
