#include "base/clock.h"
#include "base/error.h"
#include "engine/keys.h"
#include "engine/ledger.h"
#include "engine/load.h"
#include "engine/store.h"
#include "engine/transfer.h"

#include <inttypes.h>

enum {
    BATCH = 500
};

struct importer {
    struct engine *engine;
    struct link *link;
    const struct record_source *source;
    struct import_tally *tally;
    struct sheet sheet;
    struct record batch[BATCH];
    size_t count;
};

/* Loads the rows, keys and ledger tops that the batch names. */
static enum seq_outcome load_batch(struct importer *importer)
{
    struct link *link = importer->link;
    struct sheet *sheet = &importer->sheet;
    const char **prefixes = arena_new(&sheet->arena, const char *, importer->count);
    struct seq_key *keys = arena_new(&sheet->arena, struct seq_key, importer->count);
    struct seq_row_search search = {.size = sizeof search, .prefixes = prefixes};
    size_t key_count = 0;
    for (const struct record *each = importer->batch; each < importer->batch + importer->count;
         each++) {
        if (each->type == RECORD_KEY)
            keys[key_count++] = each->as.key;
        else
            prefixes[search.prefix_count++] =
                each->type == RECORD_ENTRY ? each->as.entry.prefix : each->as.row.prefix;
    }
    if (search.prefix_count > 0)
        TRY(link->driver->rows_find(link->store, &search, sheet_add_row, sheet, &link->error));
    if (key_count > 0)
        TRY(link->driver->keys_find(link->store, keys, key_count, sheet_add_key, sheet,
                                    &link->error));

    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    for (size_t i = 0; i < importer->count; i++) {
        if (importer->batch[i].type != RECORD_ENTRY)
            continue;
        struct line *line = sheet_line(sheet, importer->batch[i].as.entry.prefix);
        if (!line->ledger_read)
            g_ptr_array_add(lines, line);
        line->ledger_read = true;
    }
    return load_ledger_tops(link, sheet, lines);
}

static enum seq_outcome merge_row(struct importer *importer, const struct record *record)
{
    const struct seq_row *row = &record->as.row;
    struct sheet *sheet = &importer->sheet;
    struct line *line = sheet_line(sheet, row->prefix);
    if (row->sequence > sheet->traits.max_sequence || line->twin) {
        error_set(&importer->link->error, "line %" PRId64 ": %s", record->line,
                  line->twin ? "the table has two live rows with this prefix; delete one"
                             : "sequence is beyond what this table's column holds");
        return SEQ_FAILED;
    }
    if (!line->live) {
        line->row = *row;
        line->row.version = 0;
        sheet_change(sheet, line);
        importer->tally->added[RECORD_SEQUENCE]++;
        return SEQ_DONE;
    }

    if (row->code_length != line->row.code_length)
        log_write(LOG_WARN,
                  "line %" PRId64 ": %s keeps its codeLength of %" PRId64 ", not %" PRId64,
                  record->line, row->prefix, line->row.code_length, row->code_length);
    if (row->sequence > line->row.sequence) {
        line->row.sequence = row->sequence;
        sheet_change(sheet, line);
        importer->tally->raised++;
    }
    return SEQ_DONE;
}

static void merge_key(struct importer *importer, const struct seq_key *key)
{
    struct sheet *sheet = &importer->sheet;
    const struct receipt *known = sheet_receipt(sheet, key->scope, key->key);
    if (key->expires < sheet->now || (known && known->key.expires >= sheet->now))
        return;
    keys_put(sheet, key);
    importer->tally->added[RECORD_KEY]++;
}

/* The entry among `entries` that leaves no room for this one, or NULL. */
static const struct seq_entry *find_rival(const GArray *entries, const struct seq_entry *entry)
{
    for (guint i = 0; i < entries->len; i++) {
        const struct seq_entry *other = &g_array_index(entries, struct seq_entry, i);
        if (other->first <= entry->last && entry->first <= other->last &&
            entry_is_void(other) == entry_is_void(entry) &&
            strcmp(other->prefix, entry->prefix) == 0)
            return other;
    }
    return NULL;
}

static enum seq_outcome merge_entry(struct importer *importer, const struct record *record)
{
    struct sheet *sheet = &importer->sheet;
    struct seq_entry entry = record->as.entry;
    struct line *line = sheet_line(sheet, entry.prefix);
    entry.prefix = line->row.prefix;

    const struct seq_entry *rival = NULL;
    if (entry_is_void(&entry) || entry.first <= line->ledger_top) {
        TRY(load_covering(importer->link, sheet, entry.prefix, entry.first, entry.last));
        rival = find_rival(sheet->covering, &entry);
        rival = rival ? rival : find_rival(sheet->entries, &entry);
    }
    if (!rival) {
        g_array_append_val(sheet->entries, entry);
        line->ledger_top = MAX(line->ledger_top, entry_is_void(&entry) ? 0 : entry.last);
        importer->tally->added[RECORD_ENTRY]++;
    } else if (rival->first != entry.first || rival->last != entry.last ||
               strcmp(rival->kind, entry.kind) != 0 || g_strcmp0(rival->key, entry.key) != 0) {
        error_set(&importer->link->error,
                  "line %" PRId64 ": the ledger already has a different %s, from %s to %s; two "
                  "histories of one prefix cannot be merged",
                  record->line, rival->kind, rival->first_code, rival->last_code);
        return SEQ_FAILED;
    }
    return SEQ_DONE;
}

static enum seq_outcome read_batch(struct importer *importer, bool *ended)
{
    const struct record_source *source = importer->source;
    for (importer->count = 0; importer->count < BATCH;) {
        struct record *record = &importer->batch[importer->count];
        TRY(source->next(source->context, &importer->sheet.arena, record, ended,
                         &importer->link->error));
        if (*ended)
            break;
        importer->count++;
        /* Only the database knows which spellings are equal, so it must see each new one. */
        if (record->type == RECORD_SEQUENCE && !importer->link->traits.exact)
            break;
    }
    return SEQ_DONE;
}

static enum seq_outcome attempt(void *context, struct link *link, bool *wrote)
{
    struct importer *importer = context;
    *importer->tally = (struct import_tally){0};
    importer->source->rewind(importer->source->context);
    for (bool ended = false; !ended;) {
        sheet_clear(&importer->sheet);
        sheet_init(&importer->sheet, importer->engine->config, importer->engine->backend,
                   &link->traits);
        TRY(read_batch(importer, &ended));
        TRY(load_batch(importer));
        for (size_t i = 0; i < importer->count; i++) {
            const struct record *record = &importer->batch[i];
            if (record->type == RECORD_KEY)
                merge_key(importer, &record->as.key);
            else
                TRY((record->type == RECORD_ENTRY ? merge_entry : merge_row)(importer, record));
        }
        TRY(store(link, &importer->sheet, wrote));
    }
    return SEQ_DONE;
}

enum seq_outcome engine_import(struct engine *engine, struct link *link,
                               const struct record_source *source, struct import_tally *tally)
{
    g_autofree struct importer *importer = g_new(struct importer, 1);
    *importer = (struct importer){.engine = engine, .link = link, .source = source, .tally = tally};
    int64_t deadline = clock_now() + link->config->timeout;
    enum seq_outcome outcome;
    do
        outcome =
            txn_run(&engine->gate, link, deadline, &(struct txn_work){attempt, NULL, importer});
    while (outcome == SEQ_LOCKED && clock_now() < deadline);
    sheet_clear(&importer->sheet);
    return outcome;
}
