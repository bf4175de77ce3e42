#include "transfer/import.h"

#include "base/error.h"
#include "base/scope.h"
#include "engine/chores.h"
#include "engine/upgrade.h"
#include "ledger/merge.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "sequence/merge.h"
#include "series/stored.h"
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
    GHashTable *chains; /* for ledger_merge() */
    bool drops_caches;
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
    } else {
        merge_ask(txn, prefix);
    }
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
    const struct seq_row *given = &record->as.row;
    struct txn *txn = &importer->txn;
    struct row_state *row = txn_row(txn, given->prefix);
    if (row->twin)
        return refuse(importer, "the table has two live rows with this prefix; delete one");
    if (given->sequence > txn->traits.max_sequence)
        return refuse(importer, "sequence is beyond what this table's column holds");

    enum merge_result result = merge_row(txn, given, false);
    importer->tally->raised += result == MERGE_RAISED;
    *added = result == MERGE_CREATED;
    if (*added) {
        territory_admit(txn, given->prefix);
        return SEQ_DONE;
    }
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
    return ledger_merge(&importer->txn, importer->chains, record->as.entry, added);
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

static enum seq_outcome merge(struct importer *importer, const struct record *record)
{
    static enum seq_outcome (*const merges[RECORD_TYPES])(
        struct importer *, const struct record *, bool *) = {import_row, import_key, import_entry,
                                                             import_details, import_series};

    struct txn *txn = &importer->txn;
    if (!txn->traits.exact && record->type != RECORD_SERIES &&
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
        TRY(txn_save(&importer->txn));
    }
    return SEQ_DONE;
}

static enum seq_outcome decide_import(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    struct importer *importer = context;
    *importer->tally = (struct import_tally){0};
    g_hash_table_remove_all(importer->chains);
    TRY(for_each_batch(importer, merge_batch));
    TRY(for_each_batch(importer, complete_batch));
    if (importer->drops_caches)
        state_drop_caches(txn);
    state_note_bulk_change(txn);
    return SEQ_DONE;
}

enum seq_outcome import_records(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally)
{
    TRY(engine_open_witness(engine, OPEN_CREATE));
    TRY(upgrade_data(engine));
    g_autoptr(GHashTable) chains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree struct importer *importer = g_new(struct importer, 1);
    *importer =
        (struct importer){.engine = engine, .source = source, .tally = tally, .chains = chains};
    enum seq_outcome outcome = engine_transact_unwitnessed(
        engine, &(struct work){.decide = decide_import, .context = importer});
    txn_clear(&importer->txn);
    TRY(outcome);
    tally->committed = true;
    engine->depth.extent = DEPTH_ALL;
    TRY(engine_start(engine));
    return engine_copy_rest(engine);
}
