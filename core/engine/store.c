#include "engine/store.h"

#include "engine/copy.h"
#include "engine/ledger.h"
#include "engine/load.h"
#include "engine/txn.h"

#include <stdlib.h>

static int compare_updates(const void *one, const void *other)
{
    int64_t a = ((const struct seq_row_update *)one)->row->id;
    int64_t b = ((const struct seq_row_update *)other)->row->id;
    return (a > b) - (a < b);
}

/* In the order of their ids, so that two servers do not wait for each other's locks. */
static enum seq_outcome update_rows(struct link *link, struct sheet *sheet, bool *wrote)
{
    struct seq_row_update *updates =
        arena_new(&sheet->arena, struct seq_row_update, sheet->lines->len);
    size_t count = 0;
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet->lines->pdata[i];
        if (line->changed && line->is_stored)
            updates[count++] =
                (struct seq_row_update){&line->row, line->stored.version, line->edited};
        if (line->forget_keys)
            TRY(link->driver->keys_forget(link->store, line->stored.prefix, &link->error));
    }
    if (count == 0)
        return SEQ_DONE;
    *wrote = true;
    qsort(updates, count, sizeof *updates, compare_updates);
    return txn_update(link, updates, count);
}

static enum seq_outcome insert_rows(struct link *link, const struct sheet *sheet, bool *wrote)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct seq_row));
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet->lines->pdata[i];
        if (line->changed && !line->is_stored)
            g_array_append_val(rows, line->row);
    }
    if (rows->len == 0)
        return SEQ_DONE;
    *wrote = true;
    return link->driver->rows_insert(link->store, (const struct seq_row *)(void *)rows->data,
                                     rows->len, &link->error);
}

static void refresh_line(void *context, const struct seq_row *row, const char *spelling)
{
    struct sheet *sheet = context;
    struct line *line = sheet_line_by_id(sheet, row->id);
    if (!line)
        line = sheet_line(sheet, spelling ? spelling : row->prefix);
    line->row = copy_row(&sheet->arena, row);
    line->row.prefix = row->prefix ? line->row.prefix : "";
}

/* The database assigns ids and times. */
static enum seq_outcome read_back(struct link *link, struct sheet *sheet)
{
    const char **prefixes = arena_new(&sheet->arena, const char *, sheet->lines->len);
    int64_t *ids = arena_new(&sheet->arena, int64_t, sheet->lines->len);
    struct seq_row_search search = {.size = sizeof search, .prefixes = prefixes, .ids = ids};
    for (guint i = 0; i < sheet->lines->len; i++) {
        const struct line *line = sheet->lines->pdata[i];
        if (line->used && line->changed && !line->is_stored)
            prefixes[search.prefix_count++] = line->row.prefix;
        else if (line->used && line->edited)
            ids[search.id_count++] = line->row.id;
    }
    if (search.prefix_count + search.id_count == 0)
        return SEQ_DONE;
    return link->driver->rows_find(link->store, &search, refresh_line, sheet, &link->error);
}

static enum seq_outcome put_keys(struct link *link, const struct sheet *sheet, bool *wrote)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    GHashTableIter each;
    g_hash_table_iter_init(&each, sheet->receipts);
    for (void *found; g_hash_table_iter_next(&each, &found, NULL);) {
        const struct receipt *receipt = found;
        if (receipt->changed)
            g_array_append_val(keys, receipt->key);
    }
    if (keys->len == 0)
        return SEQ_DONE;
    *wrote = true;
    return link->driver->keys_put(link->store, (const struct seq_key *)(void *)keys->data,
                                  keys->len, &link->error);
}

enum seq_outcome store(struct link *link, struct sheet *sheet, bool *wrote)
{
    TRY(update_rows(link, sheet, wrote));
    TRY(insert_rows(link, sheet, wrote));
    TRY(read_back(link, sheet));
    TRY(put_keys(link, sheet, wrote));
    if (sheet->entries->len == 0)
        return SEQ_DONE;
    *wrote = true;
    return link->driver->entries_append(link->store,
                                        (const struct seq_entry *)(void *)sheet->entries->data,
                                        sheet->entries->len, &link->error);
}

static enum seq_outcome complete_void(struct link *link, struct sheet *sheet,
                                      struct seq_entry *entry)
{
    TRY(load_covering(link, sheet, entry->prefix, entry->first, entry->last));
    for (guint i = 0; i < sheet->covering->len; i++)
        if (entry_is_void(&g_array_index(sheet->covering, struct seq_entry, i)))
            entry->id = g_array_index(sheet->covering, struct seq_entry, i).id;
    return SEQ_DONE;
}

enum seq_outcome store_complete_answers(struct link *link, struct sheet *sheet,
                                        const struct jobs *jobs)
{
    FOR_EACH_JOB (job, jobs) {
        if (job->answer.status != SEQ_OK)
            continue;
        if (job->kind == JOB_VOID)
            TRY(complete_void(link, sheet, job->answer.entries));
        else if (job->block || !job_shares(job))
            sheet_answer_with_row(sheet, job);
    }
    return SEQ_DONE;
}
