#include "engine/chores.h"

#include "engine/claims.h"
#include "engine/upgrade.h"
#include "gapless/tickets.h"
#include "gapless/undecided.h"
#include "txn/state.h"

enum {
    SWEEP_SIZE = 1000
};

/* The files on this machine that may be witnesses on the roster, which names each as HOST:PATH. */
static enum seq_outcome find_witness_files(struct engine *engine, GPtrArray *paths)
{
    AUTO_TXN txn;
    txn_init(&txn, engine->database, &engine->connection);
    TRY(roster_load(&txn));
    const GPtrArray *members = roster_members(&txn);
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        const char *colon = strstr(member->name, ":/");
        if (colon && !member_is_struck_off(member) &&
            strcmp(member->name, engine->post.witness->name) != 0 &&
            g_file_test(colon + 1, G_FILE_TEST_IS_REGULAR) &&
            !g_ptr_array_find_with_equal_func(paths, colon + 1, g_str_equal, NULL))
            g_ptr_array_add(paths, g_strdup(colon + 1));
    }
    return SEQ_DONE;
}

/*
 * Once the database has all of a file's marks, the shared witness gets them by copying the
 * database.
 */
static enum seq_outcome hand_over(struct engine *engine, const char *path)
{
    struct arena arena = {0};
    struct backend_config file = config_witness_file(engine->database->config, path, &arena);
    struct engine former;
    engine_init(&former, engine->database);
    witness_free(former.post.witness);
    former.post.witness = witness_new(engine->database, &file, path);
    former.depth.extent = DEPTH_ALL;
    enum seq_outcome outcome = connection_open(&former.connection, OPEN_MIGRATE);
    if (outcome == SEQ_DONE)
        outcome = engine_sync(&former, &(struct sync_order){.retires = true}, NULL);
    engine->connection.error = former.connection.error;
    engine_clear(&former);
    connection_progress(&engine->connection);
    arena_clear(&arena);
    return outcome;
}

enum seq_outcome engine_start(struct engine *engine)
{
    const struct config *config = engine->database->config;
    TRY(upgrade_data(engine));
    if (config->witness && !config->witness_path && config->file_driver &&
        !engine->database->has_handed_over) {
        g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
        TRY(find_witness_files(engine, paths));
        for (guint i = 0; i < paths->len; i++)
            TRY(hand_over(engine, paths->pdata[i]));
        engine->database->has_handed_over = true;
    }
    TRY(engine_sync(engine, NULL, NULL));
    return claims_catch_up(engine);
}

static enum seq_outcome decide_nothing(struct txn *txn G_GNUC_UNUSED,
                                       struct commit *commit G_GNUC_UNUSED,
                                       void *context G_GNUC_UNUSED)
{
    return SEQ_DONE;
}

enum seq_outcome engine_look(struct engine *engine)
{
    return engine_try(engine, &(struct work){.decide = decide_nothing}, 0);
}

enum seq_outcome engine_ping(struct engine *engine)
{
    AUTO_TXN txn;
    txn_init(&txn, engine->database, &engine->connection);
    state_ask(&txn);
    TRY(txn_search(&txn));
    engine->database->is_held = state_of(&txn)->hold.name != NULL;
    database_set_awaited(engine->database, state_of(&txn)->hold.awaited);
    return SEQ_DONE;
}

static enum seq_outcome decide_to_write(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                        void *context G_GNUC_UNUSED)
{
    txn->dirty = !txn->database->is_foreign;
    return SEQ_DONE;
}

enum seq_outcome engine_prove(struct engine *engine)
{
    return engine_transact(engine, &(struct work){.decide = decide_to_write});
}

static enum seq_outcome sweep(void *context, struct connection *connection, bool *wrote)
{
    size_t *removed = context;
    TRY(DRIVER_CALL(connection, keys_expire, clock_unix(), SWEEP_SIZE, removed));
    *wrote = *removed > 0;
    return SEQ_DONE;
}

enum seq_outcome engine_sweep(struct engine *engine, bool *more)
{
    size_t removed = 0;
    enum seq_outcome outcome = gate_run(&engine->database->gate, &engine->connection, 0,
                                        &(struct gate_work){sweep, &removed});
    *more = outcome == SEQ_DONE && removed == SWEEP_SIZE;
    return outcome;
}

static enum seq_outcome decide_settle(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *probe)
{
    return state_of(txn)->hold.name || txn->database->is_foreign ? SEQ_DONE
                                                                 : tickets_settle(txn, probe);
}

enum seq_outcome engine_settle(struct engine *engine, const struct probe *probe)
{
    return engine_try(engine, &(struct work){.decide = decide_settle, .context = (void *)probe}, 0);
}

static void add_ticket(void *tickets, const char *id)
{
    g_ptr_array_add(tickets, g_strdup(id));
}

static enum seq_outcome remove_strays(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    const GPtrArray *tickets = context;
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    for (guint i = 0; i < tickets->len; i++)
        txn_ask_meta(txn, META_TICKET, tickets->pdata[i]);
    TRY(txn_search(txn));
    for (guint i = 0; i < tickets->len; i++)
        if (!txn_meta(txn, META_TICKET, tickets->pdata[i])->meta.value)
            g_ptr_array_add(strays, tickets->pdata[i]);
    txn->dirty = strays->len > 0;
    return txn->dirty ? DRIVER_CALL(txn->connection, tickets_remove, (const void *)strays->pdata,
                                    strays->len)
                      : SEQ_DONE;
}

enum seq_outcome engine_sweep_tickets(struct engine *engine, GHashTable *seen)
{
    g_autoptr(GPtrArray) committed = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) old = g_ptr_array_new();
    TRY(DRIVER_CALL(&engine->connection, tickets_list, 10 * (int64_t)SWEEP_SIZE, add_ticket,
                    committed));
    for (guint i = 0; i < committed->len; i++)
        if (g_hash_table_contains(seen, committed->pdata[i]))
            g_ptr_array_add(old, committed->pdata[i]);
    g_hash_table_remove_all(seen);
    for (guint i = 0; i < committed->len; i++)
        g_hash_table_add(seen, g_strdup(committed->pdata[i]));
    return old->len > 0 ? engine_transact_unwitnessed(
                              engine, &(struct work){.decide = remove_strays, .context = old})
                        : SEQ_DONE;
}
