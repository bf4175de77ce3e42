/* An engine's connections, and what it finds out without writing. */
#include "engine/engine.h"

#include "base/error.h"
#include "txn/save.h"
#include "txn/state.h"
#include "witness/convert.h"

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

    /*
     * Another process may create it meanwhile and tell the witness, so it is opened again either
     * way.
     */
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

/*
 * Only a write transaction notices that a file has been replaced, so the witness does not stay
 * open.
 */
enum seq_outcome engine_inspect(struct engine *engine, struct depth depth, bool names_witnesses,
                                struct seq_error *objection)
{
    enum seq_outcome outcome = inspect(engine, depth, names_witnesses, objection);
    engine_close_witness(engine);
    return outcome;
}
