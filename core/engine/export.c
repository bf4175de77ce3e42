#include "base/clock.h"
#include "engine/copy.h"
#include "engine/transfer.h"

struct exporter {
    struct link *link;
    record_fn *emit;
    void *context;
    int64_t now;
    bool stopped;

    /* Where the stretch in hand ends. */
    int64_t count;
    int64_t last_id;
    struct seq_key last_key;
    struct arena arena;
};

static void emit(struct exporter *exporter, const struct record *record)
{
    exporter->stopped = exporter->stopped || !exporter->emit(exporter->context, record);
}

static void pass_row(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct exporter *exporter = context;
    exporter->count++;
    exporter->last_id = row->id;
    emit(exporter, &(struct record){.type = RECORD_SEQUENCE, .as.row = *row});
}

static void pass_key(void *context, const struct seq_key *key)
{
    struct exporter *exporter = context;
    if (++exporter->count == PAGE_MAX) {
        arena_clear(&exporter->arena);
        exporter->last_key = copy_key(&exporter->arena, key);
    }
    if (key->expires >= exporter->now)
        emit(exporter, &(struct record){.type = RECORD_KEY, .as.key = *key});
}

static void pass_entry(void *context, const struct seq_entry *entry)
{
    struct exporter *exporter = context;
    exporter->count++;
    exporter->last_id = entry->id;
    emit(exporter, &(struct record){.type = RECORD_ENTRY, .as.entry = *entry});
}

static enum seq_outcome read_stretch(struct exporter *exporter, enum record_type type)
{
    struct link *link = exporter->link;
    struct seq_window window = {.ascending = true, .after = exporter->last_id, .limit = PAGE_MAX};
    exporter->count = 0;
    if (type == RECORD_SEQUENCE) {
        struct seq_row_filter filter = {.size = sizeof filter, .window = window};
        return link->driver->rows_list(link->store, &filter, pass_row, exporter, NULL,
                                       &link->error);
    }
    if (type == RECORD_ENTRY) {
        struct seq_entry_filter filter = {.size = sizeof filter, .window = window};
        return link->driver->entries_list(link->store, &filter, pass_entry, exporter, NULL,
                                          &link->error);
    }
    return link->driver->keys_list(link->store, exporter->last_key.key ? &exporter->last_key : NULL,
                                   PAGE_MAX, pass_key, exporter, &link->error);
}

static enum seq_outcome read_all(struct exporter *exporter)
{
    struct link *link = exporter->link;
    TRY(link->driver->begin(link->store, SEQ_SNAPSHOT, &link->error));
    for (enum record_type type = 0; type < RECORD_TYPES; type++) {
        exporter->last_id = 0;
        do
            TRY(read_stretch(exporter, type));
        while (exporter->count == PAGE_MAX && !exporter->stopped);
    }
    return SEQ_DONE;
}

enum seq_outcome engine_export(struct link *link, record_fn *emit_record, void *context)
{
    struct exporter exporter = {
        .link = link, .emit = emit_record, .context = context, .now = clock_unix()};
    enum seq_outcome outcome = link_rollback(link, read_all(&exporter));
    arena_clear(&exporter.arena);
    return outcome;
}
