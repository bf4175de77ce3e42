#include "base/error.h"
#include "base/scope.h"
#include "engine/details.h"
#include "engine/guards/database_state.h"
#include "engine/guards/floors.h"
#include "engine/guards/old_rows.h"
#include "engine/guards/raise.h"
#include "engine/guards/recovery.h"
#include "engine/guards/register.h"
#include "engine/ledger/entries.h"
#include "engine/ledger/merge.h"
#include "engine/save.h"
#include "engine/series/stored.h"
#include "engine/transfer.h"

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
    bool follows_unmarked; /* an earlier import, whose rows it must mark as well */
    int64_t note_version;  /* of database_unmarked_import(), as it left that */
    struct loader loader;
    struct record batch[BATCH];
    size_t count;
};

static void ask_for(struct loader *loader, const struct record *record, GArray *keys)
{
    struct sheet *sheet = &loader->sheet;
    const char *prefix = record_prefix(record);
    shapes_ask(sheet, prefix);
    if (record->type == RECORD_KEY)
        g_array_append_val(keys, record->as.key);
    else if (record->type == RECORD_SERIES)
        sheet_meta(sheet, META_SERIES, prefix);
    else
        loader_ask(loader, prefix, NULL);
    if (record->type == RECORD_SEQUENCE || record->type == RECORD_DETAILS)
        details_ask(sheet, prefix);
    if (record->type == RECORD_SEQUENCE && prefix_as_seen(&sheet->arena, prefix))
        alias_ask(loader, prefix_as_seen(&sheet->arena, prefix), prefix);
}

static enum seq_outcome load_batch(struct importer *importer)
{
    struct loader *loader = &importer->loader;
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    database_state_ask(&loader->sheet);
    database_unmarked_import(&loader->sheet);
    for (size_t i = 0; i < importer->count; i++)
        ask_for(loader, &importer->batch[i], keys);
    TRY(loader_search(loader));
    TRY(loader_find_keys(loader, keys));

    g_autoptr(GPtrArray) with_entries = g_ptr_array_new();
    for (const struct record *record = importer->batch; record < importer->batch + importer->count;
         record++) {
        const struct row_state *row = sheet_find_row(&loader->sheet, record_prefix(record));
        if (record->type == RECORD_ENTRY || (record->type == RECORD_SEQUENCE && row))
            g_ptr_array_add(with_entries, sheet_row(&loader->sheet, record_prefix(record)));
    }
    return loader_find_ledger_ends(loader, with_entries);
}

static enum seq_outcome refuse(struct importer *importer, const char *problem)
{
    error_set(&importer->loader.connection->error, "%s", problem);
    return SEQ_FAILED;
}

static void merge_into_row(struct importer *importer, struct row_state *row,
                           const struct record *record)
{
    const struct seq_row *given = &record->as.row;
    struct sheet *sheet = &importer->loader.sheet;
    if (given->code_length != row->row.code_length) {
        log_write(LOG_WARN,
                  "line %" PRId64 ": %s keeps its codeLength of %" PRId64 ", not %" PRId64,
                  record->line, given->prefix, row->row.code_length, given->code_length);
        if (details_add_width(&sheet->arena, details_of(sheet, given->prefix),
                              (struct former_width){given->code_length, given->sequence}))
            details_save(sheet, given->prefix);
    }
    /*
     * The counter may be the end of a reserved block, which must then be neither used nor given
     * back.
     */
    if (given->sequence > 0 && config_rule(sheet->config, given->prefix).cache > 0) {
        importer->drops_caches = true;
        sheet_change(sheet, row);
    }
    if (given->sequence > row->row.sequence) {
        row->row.sequence = given->sequence;
        sheet_change(sheet, row);
        importer->tally->raised++;
    }
}

static enum seq_outcome merge_row(struct importer *importer, const struct record *record,
                                  bool *added)
{
    const struct seq_row *given = &record->as.row;
    struct sheet *sheet = &importer->loader.sheet;
    struct row_state *row = sheet_row(sheet, given->prefix);
    if (row->twin)
        return refuse(importer, "the table has two live rows with this prefix; delete one");
    if (given->sequence > sheet->traits.max_sequence)
        return refuse(importer, "sequence is beyond what this table's column holds");
    if (row->live) {
        merge_into_row(importer, row, record);
        return ledger_keep_imported(&importer->loader, row, given->sequence);
    }
    row->row = *given;
    row->row.version = 0;
    sheet_change(sheet, row);
    register_row(sheet, prefix_as_seen(&sheet->arena, given->prefix), given->prefix);
    *added = true;
    return SEQ_DONE;
}

static enum seq_outcome merge_key(struct importer *importer, const struct record *record,
                                  bool *added)
{
    const struct seq_key *key = &record->as.key;
    struct sheet *sheet = &importer->loader.sheet;
    const struct receipt *known = sheet_receipt(sheet, key->scope, key->key);
    *added = key->expires >= sheet->now && (!known || known->key.expires < sheet->now);
    if (*added)
        sheet_put_key(sheet, key);
    return SEQ_DONE;
}

static enum seq_outcome merge_entry(struct importer *importer, const struct record *record,
                                    bool *added)
{
    return ledger_merge(&importer->loader, importer->chains, record->as.entry, added);
}

/* The edit may have been made in a copy, of which this database's marks know nothing. */
static void warn_of_outdated_mark(struct importer *importer, const struct record *record,
                                  const struct details *given)
{
    struct sheet *sheet = &importer->loader.sheet;
    const char *prefix = record->as.meta.name;
    struct mark mark;
    if (witness_find_mark(importer->engine->witness, prefix, &mark) &&
        mark.sequence > sheet_row(sheet, prefix)->row.sequence &&
        edit_explains(given, mark.edits) && !edit_explains(details_of(sheet, prefix), mark.edits))
        log_write(LOG_WARN,
                  "line %" PRId64 ": %s reached %" PRId64 " here, but the file says that it was "
                  "taken back since; advance it that far if those codes are in use",
                  record->line, prefix, mark.sequence);
}

static enum seq_outcome merge_details(struct importer *importer, const struct record *record,
                                      bool *added)
{
    struct sheet *sheet = &importer->loader.sheet;
    const char *prefix = record->as.meta.name;
    json_auto_t *json = json_object_from(record->as.meta.value);
    struct details given;
    if (!details_from_json(&sheet->arena, json, &given, &importer->loader.connection->error))
        return SEQ_FAILED;
    warn_of_outdated_mark(importer, record, &given);
    details_merge(&sheet->arena, details_of(sheet, prefix), &given);
    details_save(sheet, prefix);
    *added = sheet_meta(sheet, META_DETAILS, prefix)->changed;
    importer->drops_caches |= *added && config_rule(sheet->config, prefix).cache > 0;
    if (limits_are_set(&given.limits))
        database_exclude_1_0(sheet);
    return SEQ_DONE;
}

/* The one that was changed last stays. */
static enum seq_outcome merge_series(struct importer *importer, const struct record *record,
                                     bool *added)
{
    const struct seq_meta *given = &record->as.meta;
    struct sheet *sheet = &importer->loader.sheet;
    struct meta_state *state = sheet_meta(sheet, META_SERIES, given->name);
    json_auto_t *theirs = json_object_from(given->value);
    json_auto_t *ours = json_object_from(state->meta.value);
    if (json_equal(ours, theirs))
        return SEQ_DONE;
    int order = g_strcmp0(json_text_at(&sheet->arena, theirs, "updateTime"),
                          json_text_at(&sheet->arena, ours, "updateTime"));
    *added =
        !state->meta.value || order > 0 || (order == 0 && given->version > state->meta.version);
    if (!*added) {
        log_write(LOG_WARN, "line %" PRId64 ": series %s keeps its settings, which are newer",
                  record->line, given->name);
        return SEQ_DONE;
    }
    sheet_put_meta(sheet, state, given->value);
    state->meta.version = MAX(state->meta.version, given->version);
    shapes_keep_tenant(sheet, scope_of(&sheet->arena, given->name));
    return SEQ_DONE;
}

static bool has_new_fields(struct arena *arena, const char *prefix)
{
    struct layout layout = layout_of(arena, unscoped(prefix));
    for (size_t i = 0; i < layout.count; i++)
        if (layout.parts[i].date && layout.parts[i].date->since_1_1)
            return true;
    return layout.has_check;
}

static bool misleads_1_0(struct arena *arena, const struct record *record)
{
    const char *prefix = record_prefix(record);
    const struct seq_ledger_entry *entry = &record->as.entry;
    if (unscoped(prefix) != prefix || record->type != RECORD_ENTRY)
        return unscoped(prefix) != prefix ||
               (record->type == RECORD_SEQUENCE && has_new_fields(arena, prefix));
    return !entry_is(entry, "draw") && !entry_is(entry, "jump") &&
           !(entry_is(entry, "void") && entry->base.first == entry->base.last);
}

static enum seq_outcome merge(struct importer *importer, const struct record *record)
{
    static enum seq_outcome (*const merges[RECORD_TYPES])(
        struct importer *, const struct record *, bool *) = {merge_row, merge_key, merge_entry,
                                                             merge_details, merge_series};

    struct sheet *sheet = &importer->loader.sheet;
    struct connection *connection = importer->loader.connection;
    bool excludes = misleads_1_0(&sheet->arena, record);
    if (!sheet->traits.exact && record->type != RECORD_SERIES &&
        unscoped(record_prefix(record)) != record_prefix(record))
        return refuse(importer, "the original module's table takes no tenants");
    if (!has_schema_2(&sheet->traits) &&
        (excludes || record->type > RECORD_ENTRY ||
         (record->type == RECORD_ENTRY && record->as.entry.hash))) {
        connection_explain_schema(connection, "this record", &connection->error);
        return SEQ_FAILED;
    }
    if (excludes)
        database_exclude_1_0(sheet);
    bool added = false;
    TRY(merges[record->type](importer, record, &added));
    importer->tally->added[record->type] += added;
    return SEQ_DONE;
}

/* Starts a fresh sheet, which owns the batch's strings. */
static enum seq_outcome read_batch(struct importer *importer, struct connection *connection,
                                   bool *ended)
{
    const struct record_source *source = importer->source;
    loader_clear(&importer->loader);
    loader_init(&importer->loader, importer->engine, connection);
    for (importer->count = 0; importer->count < BATCH;) {
        struct record *record = &importer->batch[importer->count];
        TRY(source->next(source->context, &importer->loader.sheet.arena, record, ended,
                         &connection->error));
        if (*ended)
            break;
        importer->count++;
        /* Only the database knows which spellings are equal, so it must see each new one. */
        if (record->type == RECORD_SEQUENCE && !connection->traits.exact)
            break;
    }
    return SEQ_DONE;
}

static void note_unmarked(struct importer *importer)
{
    struct sheet *sheet = &importer->loader.sheet;
    struct meta_state *note = database_unmarked_import(sheet);
    importer->follows_unmarked = note->meta.value != NULL;
    sheet_put_meta(sheet, note, "");
    importer->note_version = note->meta.version;
}

static enum seq_outcome note_marked(struct loader *loader, void *context)
{
    const struct importer *importer = context;
    struct meta_state *note = database_unmarked_import(&loader->sheet);
    TRY(loader_search(loader));
    if (note->meta.version == importer->note_version) /* else another import has committed since */
        sheet_put_meta(&loader->sheet, note, NULL);
    return SEQ_DONE;
}

static enum seq_outcome attempt(void *context, struct connection *connection, bool *wrote)
{
    struct importer *importer = context;
    *importer->tally = (struct import_tally){0};
    g_hash_table_remove_all(importer->chains);
    importer->source->rewind(importer->source->context);
    for (bool ended = false; !ended;) {
        TRY(read_batch(importer, connection, &ended));
        TRY(load_batch(importer));
        for (const struct record *record = importer->batch;
             record < importer->batch + importer->count; record++) {
            enum seq_outcome outcome = merge(importer, record);
            if (outcome == SEQ_FAILED)
                error_set(&connection->error, "line %" PRId64 ": %s", record->line,
                          connection->error.message);
            TRY(outcome);
        }
        if (ended && importer->drops_caches)
            database_drop_caches(&importer->loader.sheet);
        if (ended)
            note_unmarked(importer);
        TRY(save(connection, &importer->loader.sheet));
        *wrote |= importer->loader.sheet.dirty;
    }
    return SEQ_DONE;
}

static enum seq_outcome witness_rows(struct importer *importer, struct connection *connection)
{
    struct mark rows[BATCH];
    importer->source->rewind(importer->source->context);
    for (bool ended = false; !ended;) {
        TRY(read_batch(importer, connection, &ended));
        size_t count = 0;
        for (const struct record *record = importer->batch;
             record < importer->batch + importer->count; record++)
            if (record->type == RECORD_SEQUENCE && record->as.row.sequence > 0)
                rows[count++] = (struct mark){.prefix = record->as.row.prefix,
                                              .sequence = record->as.row.sequence};
        TRY(raise_imported(importer->engine, connection, rows, count));
    }
    return SEQ_DONE;
}

static enum seq_outcome import(struct importer *importer, struct connection *connection)
{
    struct engine *engine = importer->engine;
    TRY(txn_run_patiently(&engine->gate, connection, &(struct txn_work){attempt, NULL, importer}));
    importer->tally->committed = engine->standing.has_checked_import = true;
    TRY(recovery_catch_up(engine, connection));
    TRY(witness_rows(importer, connection));
    if (importer->follows_unmarked)
        TRY(raise_unmarked(engine, connection));
    if (!importer->follows_unmarked || witness_is_up(engine->witness))
        TRY(engine_transact(engine, connection, note_marked, importer));
    TRY(old_rows_register_all(engine, connection));
    return recovery_write_sign_of_life(engine, connection);
}

enum seq_outcome engine_import(struct engine *engine, struct connection *connection,
                               const struct record_source *source, struct import_tally *tally)
{
    g_autoptr(GHashTable) chains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree struct importer *importer = g_new(struct importer, 1);
    *importer =
        (struct importer){.engine = engine, .source = source, .tally = tally, .chains = chains};
    enum seq_outcome outcome = import(importer, connection);
    loader_clear(&importer->loader);
    return outcome;
}
