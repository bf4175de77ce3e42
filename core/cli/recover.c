/* `micro-seq recover` and `micro-seq init`. */
#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "engine/chores.h"
#include "engine/upgrade.h"
#include "txn/state.h"
#include "witness/repair.h"

#include <inttypes.h>
#include <stdlib.h>

/* A running server looks at its database every second, and then adds its marks. */
#define WAIT_FOR_WITNESSES (5 * SECOND)

struct recovery {
    struct engine *engine;
    const char *name;
    bool dry_run;
    int64_t margin; /* or ABSENT */
    bool was_copy;
    struct sync_result result;
    int64_t widened;
    struct seq_error struck_off;
};

static enum seq_outcome decide_forget(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *witness)
{
    return sync_start_anew(txn, witness);
}

static enum seq_outcome forget(struct recovery *recovery)
{
    if (!recovery->dry_run) {
        TRY(engine_transact_unwitnessed(
            recovery->engine,
            &(struct work){.decide = decide_forget, .context = recovery->engine->post.witness}));
        TRY(engine_sync(recovery->engine, NULL, NULL));
    }
    printf("backend %s: %s the database a new identity, to which no earlier mark applies\n",
           recovery->name, recovery->dry_run ? "would give" : "gave");
    return SEQ_DONE;
}

static enum seq_outcome decide_margin(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    struct recovery *recovery = context;
    if (recovery->margin > 0)
        TRY(repair_add_margin(txn, recovery->margin, &recovery->widened));
    TRY(roster_load(txn));
    const char *names = hold_lift(txn, recovery->margin > 0);
    error_set(&recovery->struck_off, "%s", names ? names : "");
    state_drop_caches(txn);
    state_note_bulk_change(txn);
    return SEQ_DONE;
}

static enum seq_outcome add_margin(struct recovery *recovery)
{
    const char *name = recovery->name;
    struct sync_result *result = &recovery->result;
    if (recovery->dry_run) {
        printf("backend %s: would add %" PRId64 " to every counter\n", name, recovery->margin);
        result->hold.stays = false;
        return SEQ_DONE;
    }
    TRY(engine_transact_unwitnessed(recovery->engine,
                                    &(struct work){.decide = decide_margin, .context = recovery}));
    if (recovery->margin > 0)
        printf("backend %s: added %" PRId64 " to each of %" PRId64 " counters\n", name,
               recovery->margin, recovery->widened);
    if (*recovery->struck_off.message)
        printf("backend %s: struck off the witnesses %s\n", name, recovery->struck_off.message);
    return engine_sync(recovery->engine, NULL, result);
}

static enum seq_outcome recover(struct recovery *recovery)
{
    struct sync_result *result = &recovery->result;
    struct sync_order order = {.recovers = true,
                               .awaits_margin = recovery->margin != ABSENT,
                               .dry_run = recovery->dry_run};
    TRY(engine_sync(recovery->engine, &order, result));
    recovery->was_copy =
        result->verdict == VERDICT_FOREIGN || result->facts.is_copy || result->facts.is_held;
    printf("backend %s: %s %" PRId64 " counters to their marks\n", recovery->name,
           recovery->dry_run ? "would raise" : "raised", result->raised);
    if (recovery->dry_run && *result->hold.awaited.message)
        printf("backend %s: would wait for the witnesses %s\n", recovery->name,
               result->hold.awaited.message);
    fflush(stdout);

    for (int64_t deadline = clock_now() + WAIT_FOR_WITNESSES;
         !recovery->dry_run && *result->hold.awaited.message && clock_now() < deadline;) {
        g_usleep(100 * MILLISECOND);
        TRY(engine_sync(recovery->engine, NULL, result));
    }
    return recovery->margin == ABSENT ? SEQ_DONE : add_margin(recovery);
}

static enum seq_outcome recover_or_forget(struct recovery *recovery, bool forgets)
{
    struct engine *engine = recovery->engine;
    bool dry_run = recovery->dry_run;
    TRY(engine_open_witness(engine, dry_run ? OPEN_READ : OPEN_CREATE));
    enum seq_outcome outcome =
        connection_open(&engine->connection, dry_run ? OPEN_READ : OPEN_CREATE);
    if ((outcome == SEQ_MISSING && dry_run) || engine->connection.traits.created)
        printf("backend %s: %s the missing database\n", recovery->name,
               dry_run ? "would create" : "created");
    if (outcome != SEQ_DONE)
        return outcome == SEQ_MISSING && dry_run ? SEQ_DONE : outcome;
    if (!dry_run)
        TRY(upgrade_data(engine));
    TRY(forgets ? forget(recovery) : recover(recovery));
    return dry_run ? SEQ_DONE : engine_copy_rest(engine);
}

/* False also if it cannot be read. */
static bool has_identity(struct database *database, const char *identity)
{
    struct connection connection;
    connection_init(&connection, database_backend(database));
    if (connection_open(&connection, OPEN_READ) != SEQ_DONE)
        return false;
    AUTO_TXN txn;
    txn_init(&txn, database, &connection);
    state_ask(&txn);
    bool has = txn_search(&txn) == SEQ_DONE && g_strcmp0(state_of(&txn)->identity, identity) == 0;
    connection_close(&connection);
    return has;
}

/* A copy goes on in place of its original, so it cannot while that is another backend's. */
static const char *find_twin(struct invocation *call, const struct recovery *recovery)
{
    const struct engine *engine = recovery->engine;
    for (size_t i = 0; recovery->was_copy && engine->identity && i < call->config->backend_count;
         i++)
        if (i != engine->database->backend &&
            has_identity(&invocation_backends(call)[i].database, engine->identity))
            return call->config->backends[i].name;
    return NULL;
}

static int recover_one(struct invocation *call, struct direct *backend)
{
    const struct connection *connection = &backend->engine.connection;
    struct recovery recovery = {.engine = &backend->engine,
                                .name = connection->config->name,
                                .dry_run = call->dry_run,
                                .margin = ABSENT};
    if (call->margin)
        text_to_integer(call->margin, &recovery.margin);
    progress_start("recovering");
    enum seq_outcome outcome = recover_or_forget(&recovery, call->forget);
    progress_stop();

    const char *twin =
        outcome == SEQ_DONE && !recovery.result.hold.stays ? find_twin(call, &recovery) : NULL;
    const char *awaited = recovery.result.hold.awaited.message;
    const char *advice = "give --margin N, with N above the most numbers that any one sequence can "
                         "have given out unseen (0 is right after a plain move to another disk)";
    if (outcome != SEQ_DONE)
        error_set(&call->error, "backend %s: %s; it is safe to run this again", recovery.name,
                  connection->error.message);
    else if (twin)
        error_set(&call->error, SAME_IDENTITY, twin, recovery.name, recovery.name);
    else if (recovery.result.hold.stays && !*awaited)
        error_set(&call->error,
                  "backend %s %s held, since no witness knows all that its database had; %s",
                  recovery.name, call->dry_run ? "would stay" : "stays", advice);
    else if (recovery.result.hold.stays && !call->dry_run)
        error_set(&call->error,
                  "backend %s stays held. " HOW_TO_BE_HEARD
                  ". If one is gone for good, %s. It awaits %s",
                  recovery.name, advice, awaited);
    return *call->error.message ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* A margin also answers for the backends that have left the configuration. */
static int abandon_former_backends(struct invocation *call)
{
    struct round round = {.abandons = true};
    bool is_routed =
        call->config->backend_count > 1 || invocation_backends(call)->database.has_routing;
    if (is_routed && directs_route(invocation_backends(call), &round) != SEQ_DONE)
        error_set(&call->error, "%s; it is safe to run this again", round.error.message);
    else if (round.awaits_consent)
        call->error = round.error;
    round_clear(&round);
    return *call->error.message ? EXIT_FAILURE : EXIT_SUCCESS;
}

int run_recover(struct invocation *call)
{
    int64_t margin = 0;
    if (call->margin && (call->forget || !text_to_integer(call->margin, &margin) || margin < 0)) {
        error_set(&call->error,
                  call->forget ? "--forget does not take --margin%.0s"
                               : "--margin must be a whole number from 0, not \"%s\"",
                  call->margin);
        return EXIT_USAGE;
    }
    int status = for_chosen_backends(call, recover_one);
    return status == EXIT_SUCCESS && call->margin && !call->dry_run ? abandon_former_backends(call)
                                                                    : status;
}

static int init_one(struct invocation *call, struct direct *backend)
{
    struct engine *engine = &backend->engine;
    const struct connection *connection = &engine->connection;
    if (engine_connect(engine, OPEN_CREATE) != SEQ_DONE || engine_start(engine) != SEQ_DONE ||
        engine_copy_rest(engine) != SEQ_DONE) {
        error_set(&call->error, "backend %s: %s", connection->config->name,
                  connection->error.message);
        return EXIT_FAILURE;
    }
    printf("backend %s: %s\n", connection->config->name,
           connection->traits.created ? "created its tables" : "has its tables already");
    return EXIT_SUCCESS;
}

int run_init(struct invocation *call)
{
    return for_chosen_backends(call, init_one);
}
