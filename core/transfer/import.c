#include "transfer/import.h"

#include "base/error.h"
#include "base/scope.h"
#include "config/config.h"
#include "engine/chores.h"
#include "engine/forecast.h"
#include "engine/upgrade.h"
#include "gapless/released.h"
#include "gapless/undecided.h"
#include "ledger/merge.h"
#include "ledger/seal.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "sequence/merge.h"
#include "series/closures.h"
#include "series/stored.h"
#include "series/uses.h"
#include "transfer/typed.h"
#include "txn/entry.h"
#include "txn/save.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

enum {
    BATCH = 500
};

struct importer {
    struct engine *engine;
    const struct record_source *source;
    struct import_tally *tally;
    GHashTable *chains;   /* for ledger_merge() */
    GHashTable *unsealed; /* the prefixes that have got an entry without a hash */
    bool drops_caches;
    forecast_fn *show; /* in a dry run; else NULL */
    void *show_context;
    struct txn txn; /* of the batch */
    struct record batch[BATCH];
    size_t count;
};

/* A key that release 1.0 stored with its quotes is filed without them as well. False for any other.
 */
static bool unquote(struct txn *txn, const struct seq_key *key, struct seq_key *unquoted)
{
    *unquoted = *key;
    unquoted->key = keys_unquoted(&txn->arena, key->key);
    return unquoted->key != NULL;
}

static void ask_for(struct txn *txn, const struct record *record, GArray *keys)
{
    const char *prefix = record_prefix(record);
    if (record->type == RECORD_KEY) {
        g_array_append_val(keys, record->as.key);
    } else if (record->type == RECORD_SERIES) {
        txn_ask_meta(txn, META_SERIES, prefix);
        shapes_ask(txn, prefix);
    } else if (record->type == RECORD_USE) {
        uses_ask_to_merge(txn, record->as.meta.name);
    } else if (record->type == RECORD_CLOSURES) {
        txn_ask_meta(txn, META_CLOSURES, prefix);
    } else {
        merge_ask(txn, prefix);
    }
    if (record->type == RECORD_ENTRY || (record->type == RECORD_SEQUENCE && record->is_typed))
        released_ask(txn, prefix);
}

static enum seq_outcome load_batch(struct importer *importer)
{
    struct txn *txn = &importer->txn;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    for (size_t i = 0; i < importer->count; i++)
        ask_for(txn, &importer->batch[i], keys);
    TRY(rows_load_details(txn));
    TRY(txn_find_keys(txn, keys));

    g_autoptr(GPtrArray) with_entries = g_ptr_array_new();
    for (const struct record *record = importer->batch; record < importer->batch + importer->count;
         record++) {
        const struct row_state *row = txn_find_row(txn, record_prefix(record));
        if (record->type == RECORD_ENTRY || (record->type == RECORD_SEQUENCE && row))
            g_ptr_array_add(with_entries, txn_row(txn, record_prefix(record)));
    }
    return txn_find_ledger_ends(txn, with_entries);
}

static enum seq_outcome refuse(struct importer *importer, const char *problem)
{
    error_set(&importer->txn.connection->error, "%s", problem);
    return SEQ_FAILED;
}

static bool may_be_cached(struct txn *txn, const char *prefix)
{
    return config_rule(txn->config, prefix).cache > 0 || details_of(txn, prefix)->cached;
}

static enum seq_outcome import_row(struct importer *importer, const struct record *record,
                                   bool *added)
{
    struct seq_row line = record->as.row;
    const struct seq_row *given = &line;
    struct txn *txn = &importer->txn;
    struct row_state *row = txn_row(txn, given->prefix);
    if (row->twin)
        return refuse(importer, "the table has two live rows with this prefix; delete one");
    if (given->sequence > txn->traits.max_sequence)
        return refuse(importer, "sequence is beyond what this table's column holds");

    *added = !row->live;
    if (*added && record->is_typed)
        TRY(typed_adopt(txn, &line, record->has_width));
    else if (!*added && !record->has_width)
        line.code_length = row->row.code_length;
    const struct counter *mask = code_counter_of(&txn->arena, given->prefix);
    if (mask && given->sequence > mask->largest)
        return refuse(importer, "sequence is beyond the end of this prefix's mask");
    importer->tally->raised += merge_row(txn, given, false) == MERGE_RAISED && !*added;
    if (*added) {
        territory_admit(txn, given->prefix);
        return SEQ_DONE;
    }
    territory_note_import(txn, given->prefix);
    if (record->is_typed && given->sequence > 0 && row_details(txn, row)->gapless)
        released_remove(txn, given->prefix, 1, MIN(given->sequence, INT64_MAX - 1));
    if (given->code_length != row->row.code_length)
        log_write(LOG_WARN,
                  "line %" PRId64 ": %s keeps its codeLength of %" PRId64 ", not %" PRId64,
                  record->line, given->prefix, row->row.code_length, given->code_length);
    /* The counter may be the end of a reserved block, which must then be neither used nor given
     * back. */
    if (given->sequence > 0 && may_be_cached(txn, given->prefix)) {
        importer->drops_caches = true;
        txn_change(txn, row);
    }
    return ledger_keep_imported(txn, row, given->sequence);
}

static enum seq_outcome import_key(struct importer *importer, const struct record *record,
                                   bool *added)
{
    *added = keys_adopt(&importer->txn, &record->as.key);
    return SEQ_DONE;
}

static enum seq_outcome import_entry(struct importer *importer, const struct record *record,
                                     bool *added)
{
    struct txn *txn = &importer->txn;
    const struct seq_entry *entry = &record->as.entry;
    TRY(ledger_merge(txn, importer->chains, *entry, added));
    if (*added && !entry->hash)
        g_hash_table_add(importer->unsealed, g_strdup(entry->prefix));
    /* The history that comes in may have used what is released or undecided here. */
    return *added ? gapless_forget_row(txn, entry->prefix) : SEQ_DONE;
}

static enum seq_outcome import_details(struct importer *importer, const struct record *record,
                                       bool *added)
{
    struct txn *txn = &importer->txn;
    const char *prefix = record->as.meta.name;
    if (!merge_details(txn, prefix, record->as.meta.value, &txn->connection->error))
        return SEQ_FAILED;
    *added = txn_meta(txn, META_DETAILS, prefix)->changed;
    importer->drops_caches |= *added && may_be_cached(txn, prefix);
    return SEQ_DONE;
}

/* The one that was changed last stays. */
static enum seq_outcome import_series(struct importer *importer, const struct record *record,
                                      bool *added)
{
    const struct seq_meta *given = &record->as.meta;
    struct txn *txn = &importer->txn;
    struct meta_state *state = txn_meta(txn, META_SERIES, given->name);
    json_auto_t *theirs = json_object_from(given->value);
    json_auto_t *ours = json_object_from(state->meta.value);
    if (json_equal(ours, theirs))
        return SEQ_DONE;
    int order = g_strcmp0(json_text_at(&txn->arena, theirs, "updateTime"),
                          json_text_at(&txn->arena, ours, "updateTime"));
    *added =
        !meta_value(state) || order > 0 || (order == 0 && given->version > state->meta.version);
    if (!*added) {
        log_write(LOG_WARN, "line %" PRId64 ": series %s keeps its settings, which are newer",
                  record->line, given->name);
        return SEQ_DONE;
    }
    txn_put_meta(txn, state, given->value);
    state->meta.version = MAX(state->meta.version, given->version);
    shapes_keep_tenant(txn, scope_of(&txn->arena, given->name));
    return SEQ_DONE;
}

static enum seq_outcome import_use(struct importer *importer, const struct record *record,
                                   bool *added)
{
    *added = uses_merge(&importer->txn, &record->as.meta);
    return SEQ_DONE;
}

static enum seq_outcome import_closures(struct importer *importer, const struct record *record,
                                        bool *added)
{
    *added = closures_merge(&importer->txn, &record->as.meta);
    importer->drops_caches |= *added;
    return SEQ_DONE;
}

static enum seq_outcome merge(struct importer *importer, const struct record *record)
{
    static enum seq_outcome (*const merges[RECORD_TYPES])(struct importer *, const struct record *,
                                                          bool *) = {
        import_row,    import_key, import_entry,   import_details,
        import_series, import_use, import_closures};

    struct txn *txn = &importer->txn;
    if (!txn->traits.exact && !record_is_of_series(record) &&
        unscoped(record_prefix(record)) != record_prefix(record))
        return refuse(importer, "the original module's table takes no tenants");
    bool added = false;
    TRY(merges[record->type](importer, record, &added));
    importer->tally->added[record->type] += added;
    return SEQ_DONE;
}

/* Starts a fresh working copy, which owns the batch's strings. */
static enum seq_outcome read_batch(struct importer *importer, bool *ended)
{
    struct connection *connection = &importer->engine->connection;
    const struct record_source *source = importer->source;
    txn_clear(&importer->txn);
    txn_init(&importer->txn, importer->engine->database, connection);
    for (importer->count = 0; importer->count < BATCH;) {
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

static enum seq_outcome merge_batch(struct importer *importer)
{
    struct seq_error *error = &importer->engine->connection.error;
    TRY(load_batch(importer));
    for (const struct record *record = importer->batch; record < importer->batch + importer->count;
         record++) {
        enum seq_outcome outcome = merge(importer, record);
        if (outcome == SEQ_FAILED)
            error_set(error, "line %" PRId64 ": %s", record->line, error->message);
        TRY(outcome);
    }
    return SEQ_DONE;
}

/* Once all entries and keys are in: a ledger accounts for the rest of its counter, and keys lose
 * their quotes. */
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
        /* Only the import's own working copy may write the state, and a batch changes it only to
         * drop caches. */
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
    TRY(for_each_batch(importer, merge_batch));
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
