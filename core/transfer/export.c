#include "transfer/export.h"

#include "series/closures.h"
#include "series/stored.h"
#include "series/uses.h"
#include "txn/copy.h"
#include "txn/details.h"

struct exporter {
    struct connection *connection;
    record_fn *emit;
    void *context;
    int64_t now;
    bool stopped;
    enum record_type type;

    /* Where the stretch in hand ends. */
    int64_t count;
    int64_t last_id;
    struct seq_key last_key;
    const char *last_name;
    struct arena arena;
};

static void emit(struct exporter *exporter, struct record record)
{
    record.type = exporter->type;
    exporter->stopped = exporter->stopped || !exporter->emit(exporter->context, &record);
}

static void pass_row(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct exporter *exporter = context;
    exporter->count++;
    exporter->last_id = row->id;
    emit(exporter, (struct record){.as.row = *row});
}

static void pass_key(void *context, const struct seq_key *key)
{
    struct exporter *exporter = context;
    if (++exporter->count == PAGE_MAX)
        exporter->last_key = copy_key(&exporter->arena, key);
    if (key->expires >= exporter->now)
        emit(exporter, (struct record){.as.key = *key});
}

static void pass_entry(void *context, const struct seq_entry *entry)
{
    struct exporter *exporter = context;
    exporter->count++;
    exporter->last_id = entry->id;
    emit(exporter, (struct record){.as.entry = *entry});
}

static void pass_meta(void *context, const struct seq_meta *meta)
{
    struct exporter *exporter = context;
    if (++exporter->count == PAGE_MAX)
        exporter->last_name = arena_strdup(&exporter->arena, meta->name);
    if (*meta->value)
        emit(exporter, (struct record){.used_prefix = exporter->type == RECORD_USE
                                                          ? use_prefix(&exporter->arena, meta->name)
                                                          : NULL,
                                       .as.meta = *meta});
}

static enum seq_outcome read_stretch(struct exporter *exporter)
{
    static const char *const kinds[RECORD_TYPES] = {[RECORD_DETAILS] = META_DETAILS,
                                                    [RECORD_SERIES] = META_SERIES,
                                                    [RECORD_USE] = META_USE,
                                                    [RECORD_CLOSURES] = META_CLOSURES};
    struct connection *connection = exporter->connection;
    struct seq_window window = {.ascending = true, .after = exporter->last_id, .limit = PAGE_MAX};
    struct seq_row_filter rows = {.window = window};
    struct seq_entry_filter entries = {.window = window};
    struct seq_meta_filter metas = {
        .kind = kinds[exporter->type], .after = exporter->last_name, .limit = PAGE_MAX};
    struct seq_key key = exporter->last_key;
    exporter->count = 0;
    switch (exporter->type) {
    case RECORD_SEQUENCE:
        return DRIVER_CALL(connection, rows_list, &rows, pass_row, exporter, NULL);
    case RECORD_KEY:
        return DRIVER_CALL(connection, keys_list, key.key ? &key : NULL, PAGE_MAX, pass_key,
                           exporter);
    case RECORD_ENTRY:
        return DRIVER_CALL(connection, ledger_list, &entries, pass_entry, exporter, NULL);
    default:
        return DRIVER_CALL(connection, metas_list, &metas, pass_meta, exporter);
    }
}

static enum seq_outcome read_all(struct exporter *exporter)
{
    TRY(connection_begin(exporter->connection, SEQ_SNAPSHOT));
    for (exporter->type = 0; exporter->type < RECORD_TYPES; exporter->type++) {
        exporter->last_id = 0;
        exporter->last_name = NULL;
        do {
            /* The place where a stretch starts must last until it has been read. */
            struct arena former = exporter->arena;
            exporter->arena = (struct arena){0};
            enum seq_outcome outcome = read_stretch(exporter);
            arena_clear(&former);
            TRY(outcome);
        } while (exporter->count == PAGE_MAX && !exporter->stopped);
    }
    return SEQ_DONE;
}

enum seq_outcome export_records(struct connection *connection, record_fn *emit_record,
                                void *context)
{
    struct exporter exporter = {
        .connection = connection, .emit = emit_record, .context = context, .now = clock_unix()};
    enum seq_outcome outcome = connection_rollback(connection, read_all(&exporter));
    arena_clear(&exporter.arena);
    return outcome;
}
