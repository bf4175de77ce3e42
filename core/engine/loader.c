#include "engine/loader.h"

#include "base/scope.h"
#include "engine/copy.h"
#include "engine/engine.h"

void loader_init(struct loader *loader, struct engine *engine, struct connection *connection)
{
    *loader = (struct loader){.engine = engine,
                              .connection = connection,
                              .asked = g_hash_table_new(g_str_hash, g_str_equal),
                              .prefixes = g_ptr_array_new(),
                              .ranges = g_array_new(FALSE, FALSE, sizeof(struct seq_range)),
                              .ids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                              .foreign = g_ptr_array_new()};
    sheet_init(&loader->sheet, engine->config, engine->backend, &connection->traits);
}

void loader_clear(struct loader *loader)
{
    if (!loader->asked)
        return;
    g_hash_table_unref(loader->asked);
    g_ptr_array_unref(loader->prefixes);
    g_array_unref(loader->ranges);
    g_array_unref(loader->ids);
    g_ptr_array_unref(loader->foreign);
    sheet_clear(&loader->sheet);
    *loader = (struct loader){0};
}

void loader_ask(struct loader *loader, const char *low, const char *high)
{
    struct arena *arena = &loader->sheet.arena;
    if (high) {
        struct seq_range range = {arena_strdup(arena, low), arena_strdup(arena, high)};
        g_array_append_val(loader->ranges, range);
    } else if (!g_hash_table_contains(loader->asked, low)) {
        char *prefix = arena_strdup(arena, low);
        g_hash_table_add(loader->asked, prefix);
        g_ptr_array_add(loader->prefixes, prefix);
    }
}

void loader_ask_id(struct loader *loader, int64_t id)
{
    g_array_append_val(loader->ids, id);
}

static void add_new_metas(struct loader *loader, struct seq_row_search *search)
{
    struct sheet *sheet = &loader->sheet;
    guint first = loader->metas_read;
    loader->metas_read = sheet->metas->len;
    if (!has_schema_2(&sheet->traits) || first == sheet->metas->len)
        return;
    struct seq_meta *metas = arena_new(&sheet->arena, struct seq_meta, sheet->metas->len - first);
    for (guint i = first; i < sheet->metas->len; i++) {
        const struct meta_state *state = sheet->metas->pdata[i];
        if (state->meta.read_version == 0)
            metas[search->meta_count++] = state->meta;
    }
    search->metas = metas;
    search->meta_found = sheet_add_meta;
}

enum seq_outcome loader_search(struct loader *loader)
{
    struct seq_row_search search = {.size = sizeof search,
                                    .prefixes = (const void *)loader->prefixes->pdata,
                                    .prefix_count = loader->prefixes->len,
                                    .ranges = (const void *)loader->ranges->data,
                                    .range_count = loader->ranges->len,
                                    .ids = (const void *)loader->ids->data,
                                    .id_count = loader->ids->len};
    add_new_metas(loader, &search);
    if (search.prefix_count + search.range_count + search.id_count + search.meta_count == 0)
        return SEQ_DONE;
    TRY(DRIVER_CALL(loader->connection, rows_find, &search, sheet_add_row, &loader->sheet));
    g_ptr_array_set_size(loader->prefixes, 0);
    g_array_set_size(loader->ranges, 0);
    g_array_set_size(loader->ids, 0);
    return SEQ_DONE;
}

struct meta_listing {
    struct sheet *sheet;
    GPtrArray *states;
};

static void list_meta(void *context, const struct seq_meta *meta)
{
    const struct meta_listing *listing = context;
    sheet_add_meta(listing->sheet, meta);
    g_ptr_array_add(listing->states, sheet_meta(listing->sheet, meta->kind, meta->name));
}

enum seq_outcome loader_list_metas(struct loader *loader, const char *kind, const char *scope,
                                   GPtrArray *states)
{
    struct seq_meta_filter filter = {.size = sizeof filter, .kind = kind, .limit = INT32_MAX};
    scope_bounds(&loader->sheet.arena, scope, &filter.after, &filter.below);
    return connection_list_metas(loader->connection, &filter, list_meta,
                                 &(struct meta_listing){&loader->sheet, states});
}

enum seq_outcome loader_find_keys(struct loader *loader, const GArray *wanted)
{
    if (wanted->len == 0)
        return SEQ_DONE;
    return DRIVER_CALL(loader->connection, keys_find, (const void *)wanted->data, wanted->len,
                       sheet_add_key, &loader->sheet);
}

enum seq_outcome loader_find_ledger_ends(struct loader *loader, const GPtrArray *rows)
{
    struct arena *arena = &loader->sheet.arena;
    struct row_history **histories = arena_new(arena, struct row_history *, rows->len);
    const char **prefixes = arena_new(arena, const char *, rows->len);
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++) {
        struct row_state *row = rows->pdata[i];
        if (row->history.ledger_loaded)
            continue;
        row->history.ledger_loaded = true;
        histories[count] = &row->history;
        prefixes[count++] = row->row.prefix;
    }
    if (count == 0)
        return SEQ_DONE;

    struct seq_ledger_end *ends = arena_new(arena, struct seq_ledger_end, count);
    TRY(connection_ledger_ends(loader->connection, prefixes, count, ends));
    for (size_t i = 0; i < count; i++) {
        histories[i]->ledger = ends[i];
        histories[i]->floor = MAX(histories[i]->floor, ends[i].top);
    }
    return SEQ_DONE;
}

struct covering {
    struct sheet *sheet;
    const char *kind; /* which schema 1 does not filter by */
};

static void add_covering(void *context, const struct seq_ledger_entry *entry)
{
    const struct covering *covering = context;
    struct sheet *sheet = covering->sheet;
    void *changed = g_hash_table_lookup(sheet->settled, &entry->base.id);
    if (!covering->kind || strcmp(entry->base.kind, covering->kind) == 0)
        g_ptr_array_add(sheet->covering, changed ? changed : copy_entry(&sheet->arena, entry));
}

enum seq_outcome loader_find_covering(struct loader *loader, const char *prefix, int64_t first,
                                      int64_t last, const char *kind)
{
    struct seq_ledger_filter filter = {.size = sizeof filter,
                                       .prefix = prefix,
                                       .first = first,
                                       .last = last,
                                       .kind = kind,
                                       .window = {.ascending = true, .limit = COVERING_MAX}};
    g_ptr_array_set_size(loader->sheet.covering, 0);
    return connection_list_entries(loader->connection, &filter, add_covering,
                                   &(struct covering){&loader->sheet, kind}, NULL);
}
