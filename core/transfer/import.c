#include "transfer/import.h"

#include "base/scope.h"
#include "config/config.h"
#include "engine/chores.h"
#include "engine/forecast.h"
#include "engine/upgrade.h"
#include "gapless/released.h"
#include "ledger/seal.h"
#include "sequence/keys.h"
#include "transfer/importer.h"
#include "txn/entry.h"
#include "txn/row.h"
#include "txn/save.h"
#include "txn/state.h"

/*
 * A key that release 1.0 stored with its quotes is filed without them as well. False for any other.
 */
static bool unquote(struct txn *txn, const struct seq_key *key, struct seq_key *unquoted)
{
    *unquoted = *key;
    unquoted->key = keys_unquoted(&txn->arena, key->key);
    return unquoted->key != NULL;
}

/* Starts a fresh working copy, which owns the batch's strings. */
static enum seq_outcome read_batch(struct importer *importer, bool *ended)
{
    struct connection *connection = &importer->engine->connection;
    const struct record_source *source = importer->source;
    txn_clear(&importer->txn);
    txn_init(&importer->txn, importer->engine->database, connection);
    for (importer->count = 0; importer->count < IMPORT_BATCH;) {
        struct record *record = &importer->batch[importer->count];
        TRY(source->next(source->context, &importer->txn.arena, record, ended, &connection->error));
        if (*ended)
            break;
        importer->count++;
        /* Only the database knows which spellings are equal, so it must see each new one. */
        if (record->type == RECORD_SEQUENCE && !connection->traits.exact)
            break;
    }
    return SEQ_DONE;
}

/*
 * Once all entries and keys are in: keys lose their quotes, no imported number is drawn again, and
 * a ledger accounts for the rest of its counter.
 */
static enum seq_outcome complete_batch(struct importer *importer)
{
    struct txn *txn = &importer->txn;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    for (const struct record *record = importer->batch; record < importer->batch + importer->count;
         record++) {
        struct seq_key unquoted;
        if (record->type == RECORD_SEQUENCE)
            txn_ask_row(txn, record->as.row.prefix, NULL);
        else if (record->type == RECORD_KEY && unquote(txn, &record->as.key, &unquoted))
            g_array_append_val(keys, unquoted);
    }
    TRY(txn_find_keys(txn, keys));
    for (guint i = 0; i < keys->len; i++)
        keys_adopt(txn, &g_array_index(keys, struct seq_key, i));

    TRY(rows_load_details(txn));
    for (const struct record *record = importer->batch; record < importer->batch + importer->count;
         record++)
        if (record->type == RECORD_SEQUENCE)
            released_give_up(txn, txn_row(txn, record->as.row.prefix)->row.prefix,
                             record->as.row.sequence);

    g_autoptr(GPtrArray) with_ledger = g_ptr_array_new();
    for (guint i = 0; i < txn->rows->len; i++)
        if (row_keeps_ledger(txn, txn->rows->pdata[i]))
            g_ptr_array_add(with_ledger, txn->rows->pdata[i]);
    TRY(txn_find_ledger_ends(txn, with_ledger));
    for (guint i = 0; i < with_ledger->len; i++)
        entry_append_jump(txn, with_ledger->pdata[i], NULL, JUMP_IMPORTED);
    return SEQ_DONE;
}

static enum seq_outcome for_each_batch(struct importer *importer,
                                       enum seq_outcome (*each)(struct importer *importer))
{
    importer->source->rewind(importer->source->context);
    for (bool ended = false; !ended;) {
        TRY(read_batch(importer, &ended));
        TRY(each(importer));
        /*
         * Only the import's own working copy may write the state, and a batch changes it only to
         * drop caches.
         */
        importer->drops_caches |= state_ask(&importer->txn)->changed;
        state_ask(&importer->txn)->changed = false;
        TRY(txn_save(&importer->txn));
    }
    return SEQ_DONE;
}

static enum seq_outcome seal_ledgers(struct importer *importer)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, importer->unsealed);
    for (const char *prefix; g_hash_table_iter_next(&each, (void **)&prefix, NULL);) {
        AUTO_TXN txn;
        txn_init(&txn, importer->engine->database, &importer->engine->connection);
        TRY(ledger_seal(&txn, prefix));
        TRY(txn_save(&txn));
    }
    return SEQ_DONE;
}

static enum seq_outcome show_forecast(struct importer *importer, const char *prefix)
{
    AUTO_TXN txn;
    struct forecast forecast;
    txn_init(&txn, importer->engine->database, &importer->engine->connection);
    struct job *cause =
        txn_keep(&txn, NULL, arena_new(&txn.arena, struct job, 1), (GDestroyNotify)job_clear);
    job_init(cause, NULL);
    cause->file = config_hold((struct config *)txn.config);
    cause->scope = scope_of(&cause->arena, prefix);
    TRY(forecast_row(&txn, cause, prefix, &forecast));
    importer->show(importer->show_context, prefix, &forecast);
    return SEQ_DONE;
}

static enum seq_outcome forecast_batch(struct importer *importer)
{
    for (size_t i = 0; i < importer->count; i++)
        if (importer->batch[i].type == RECORD_SEQUENCE)
            TRY(show_forecast(importer, importer->batch[i].as.row.prefix));
    return SEQ_DONE;
}

static enum seq_outcome decide_import(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    struct importer *importer = context;
    *importer->tally = (struct import_tally){0};
    g_hash_table_remove_all(importer->chains);
    g_hash_table_remove_all(importer->unsealed);
    TRY(for_each_batch(importer, importer_merge_batch));
    TRY(seal_ledgers(importer));
    TRY(for_each_batch(importer, complete_batch));
    txn->discarded = importer->show != NULL;
    if (txn->discarded)
        return for_each_batch(importer, forecast_batch);
    state_of(txn)->arrival = txn_random_name(txn);
    if (importer->drops_caches)
        state_drop_caches(txn);
    state_note_bulk_change(txn);
    return SEQ_DONE;
}

static enum seq_outcome run_importer(struct engine *engine, const struct record_source *source,
                                     struct import_tally *tally, forecast_fn *show, void *context)
{
    g_autoptr(GHashTable) chains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) unsealed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree struct importer *importer = g_new(struct importer, 1);
    *importer = (struct importer){.engine = engine,
                                  .source = source,
                                  .tally = tally,
                                  .chains = chains,
                                  .unsealed = unsealed,
                                  .show = show,
                                  .show_context = context};
    enum seq_outcome outcome = engine_transact_unwitnessed(
        engine, &(struct work){.decide = decide_import, .context = importer});
    txn_clear(&importer->txn);
    return outcome;
}

enum seq_outcome import_dry_run(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally, forecast_fn *show, void *context)
{
    engine->database->has_routing = false; /* a real import would go on to lift the fences */
    return run_importer(engine, source, tally, show, context);
}

enum seq_outcome import_records(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally)
{
    TRY(engine_open_witness(engine, OPEN_CREATE));
    TRY(upgrade_data(engine));
    TRY(run_importer(engine, source, tally, NULL, NULL));
    tally->committed = true;
    engine->depth.extent = DEPTH_ALL;
    TRY(engine_start(engine));
    return engine_copy_rest(engine);
}
