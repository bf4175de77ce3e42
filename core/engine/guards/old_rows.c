#include "engine/guards/old_rows.h"

#include "base/scope.h"
#include "engine/guards/register.h"

#include <inttypes.h>

enum {
    STRETCH = 5000
};

struct stretch {
    struct arena *arena;
    GPtrArray *prefixes; /* those that belong in a register */
    int64_t last_id;
    int64_t count;
};

/* Holds the id of the last row seen. */
static struct meta_state *progress_record(struct sheet *sheet)
{
    return sheet_meta(sheet, "database", "registered");
}

static void consider(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct stretch *stretch = context;
    stretch->last_id = row->id;
    stretch->count++;
    if (row->prefix && (strstr(unscoped(row->prefix), CODE_COUNTER) ||
                        prefix_as_seen(stretch->arena, row->prefix)))
        g_ptr_array_add(stretch->prefixes, arena_strdup(stretch->arena, row->prefix));
}

static enum seq_outcome read_stretch(struct loader *loader, struct stretch *stretch)
{
    const struct meta_state *progress = progress_record(&loader->sheet);
    TRY(loader_search(loader));
    int64_t seen = progress->meta.value ? g_ascii_strtoll(progress->meta.value, NULL, 10) : 0;
    struct seq_row_filter filter = {.size = sizeof filter,
                                    .window = {.ascending = true, .after = seen, .limit = STRETCH}};
    return DRIVER_CALL(loader->connection, rows_list, &filter, consider, stretch, NULL);
}

static enum seq_outcome register_stretch(struct loader *loader, void *context)
{
    const struct stretch *stretch = context;
    struct sheet *sheet = &loader->sheet;
    struct meta_state *progress = progress_record(sheet);
    for (guint i = 0; i < stretch->prefixes->len; i++) {
        const char *prefix = stretch->prefixes->pdata[i];
        const char *as_seen = prefix_as_seen(&sheet->arena, prefix);
        shapes_ask(sheet, prefix);
        if (as_seen)
            alias_ask(loader, as_seen, prefix);
    }
    TRY(loader_search(loader));
    for (guint i = 0; i < stretch->prefixes->len; i++)
        register_row(sheet, prefix_as_seen(&sheet->arena, stretch->prefixes->pdata[i]),
                     stretch->prefixes->pdata[i]);
    sheet_put_meta(sheet, progress, arena_printf(&sheet->arena, "%" PRId64, stretch->last_id));
    return SEQ_DONE;
}

enum seq_outcome old_rows_register(struct engine *engine, struct connection *connection, bool *more)
{
    *more = false;
    if (!has_schema_2(&connection->traits))
        return SEQ_DONE;
    struct loader loader;
    loader_init(&loader, engine, connection);
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new();
    struct stretch stretch = {.arena = &loader.sheet.arena, .prefixes = prefixes};
    enum seq_outcome outcome = read_stretch(&loader, &stretch);
    if (outcome == SEQ_DONE && stretch.count > 0)
        outcome = engine_transact(engine, connection, register_stretch, &stretch);
    loader_clear(&loader);
    *more = outcome == SEQ_DONE && stretch.count == STRETCH;
    return outcome;
}

enum seq_outcome old_rows_register_all(struct engine *engine, struct connection *connection)
{
    for (bool more = true; more;)
        TRY(old_rows_register(engine, connection, &more));
    return SEQ_DONE;
}
