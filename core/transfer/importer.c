#include "transfer/importer.h"

#include "base/error.h"
#include "base/scope.h"
#include "gapless/released.h"
#include "ledger/merge.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "sequence/merge.h"
#include "series/closures.h"
#include "series/stored.h"
#include "series/uses.h"
#include "transfer/typed.h"
#include "txn/territory.h"

#include <inttypes.h>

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
    if (given->code_length != row->row.code_length)
        log_write(LOG_WARN,
                  "line %" PRId64 ": %s keeps its codeLength of %" PRId64 ", not %" PRId64,
                  record->line, given->prefix, row->row.code_length, given->code_length);
    /*
     * The counter may be the end of a reserved block, which must then be neither used nor given
     * back.
     */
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
    released_give_up(txn, entry->prefix, entry->last);
    return SEQ_DONE;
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

enum seq_outcome importer_merge_batch(struct importer *importer)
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
