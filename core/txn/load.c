#include "txn/load.h"

#include "base/scope.h"
#include "txn/copy.h"

void txn_ask_row(struct txn *txn, const char *low, const char *high)
{
    struct arena *arena = &txn->arena;
    if (high) {
        struct seq_range range = {arena_strdup(arena, low), arena_strdup(arena, high)};
        g_array_append_val(txn->ranges, range);
    } else if (!g_hash_table_contains(txn->prefix_places, low)) {
        char *prefix = arena_strdup(arena, low);
        g_ptr_array_add(txn->prefixes, prefix);
        g_hash_table_insert(txn->prefix_places, prefix, GUINT_TO_POINTER(txn->prefixes->len));
    }
}

void txn_ask_id(struct txn *txn, int64_t id)
{
    g_array_append_val(txn->ids, id);
}

void txn_ask_key(struct txn *txn, const char *scope, const char *key)
{
    if (!txn->keys)
        txn->keys = txn_keep(txn, NULL, g_array_new(FALSE, FALSE, sizeof(struct seq_key)),
                             (GDestroyNotify)g_array_unref);
    g_array_append_vals(txn->keys, &(struct seq_key){.scope = scope, .key = key}, 1);
}

void txn_ask_ledger_end(struct txn *txn, const char *prefix)
{
    const struct row_state *row = txn_find_row(txn, prefix);
    if (!txn->ledger_ends)
        txn->ledger_ends = txn_new_array(txn);
    if (!row || !row->ledger_loaded)
        g_ptr_array_add(txn->ledger_ends, (void *)prefix);
}

static void add_keys_and_ends(struct txn *txn, struct seq_row_search *search)
{
    const GArray *keys = g_steal_pointer(&txn->keys);
    const GPtrArray *ends = g_steal_pointer(&txn->ledger_ends);
    if (keys) {
        search->keys = (const void *)keys->data;
        search->key_count = keys->len;
        search->key_found = txn_add_key;
    }
    if (ends) {
        search->end_prefixes = (const void *)ends->pdata;
        search->end_count = ends->len;
        search->ends = arena_new(&txn->arena, struct seq_ledger_end, ends->len);
    }
}

static struct seq_row_search next_search(struct txn *txn)
{
    struct seq_meta *metas =
        arena_new(&txn->arena, struct seq_meta, txn->metas->len - txn->searched.metas);
    struct seq_row_search search = {.prefix_count = txn->prefixes->len - txn->searched.prefixes,
                                    .range_count = txn->ranges->len - txn->searched.ranges,
                                    .id_count = txn->ids->len - txn->searched.ids,
                                    .metas = metas,
                                    .meta_found = txn_add_meta};
    if (search.prefix_count > 0)
        search.prefixes = (const void *)&txn->prefixes->pdata[txn->searched.prefixes];
    if (search.range_count > 0)
        search.ranges = &g_array_index(txn->ranges, struct seq_range, txn->searched.ranges);
    if (search.id_count > 0)
        search.ids = &g_array_index(txn->ids, int64_t, txn->searched.ids);
    for (guint i = txn->searched.metas; i < txn->metas->len; i++) {
        const struct meta_state *state = txn->metas->pdata[i];
        if (!state->loaded)
            metas[search.meta_count++] = state->meta;
    }
    add_keys_and_ends(txn, &search);
    return search;
}

enum seq_outcome txn_search(struct txn *txn)
{
    struct seq_row_search search = next_search(txn);
    if (search.prefix_count + search.range_count + search.id_count + search.meta_count +
            search.key_count + search.end_count >
        0)
        TRY(DRIVER_CALL(txn->connection, rows_find, &search, txn_add_row, txn));
    txn->searched.prefixes = txn->prefixes->len;
    txn->searched.ranges = txn->ranges->len;
    txn->searched.ids = txn->ids->len;
    while (txn->searched.metas < txn->metas->len)
        ((struct meta_state *)txn->metas->pdata[txn->searched.metas++])->loaded = true;
    for (size_t i = 0; i < search.end_count; i++) {
        struct row_state *row = txn_row(txn, search.end_prefixes[i]);
        row->ledger = search.ends[i];
        row->ledger_loaded = true;
    }
    return SEQ_DONE;
}

struct listing {
    struct txn *txn;
    GPtrArray *items;
};

static struct listing new_listing(struct txn *txn, GPtrArray **items)
{
    *items = txn_new_array(txn);
    return (struct listing){txn, *items};
}

static void list_meta(void *context, const struct seq_meta *meta)
{
    const struct listing *listing = context;
    txn_add_meta(listing->txn, meta);
    g_ptr_array_add(listing->items, txn_meta(listing->txn, meta->kind, meta->name));
}

enum seq_outcome txn_list_metas(struct txn *txn, const struct seq_meta_filter *filter,
                                GPtrArray **states)
{
    struct listing listing = new_listing(txn, states);
    return DRIVER_CALL(txn->connection, metas_list, filter, list_meta, &listing);
}

enum seq_outcome txn_list_scope(struct txn *txn, const char *kind, const char *scope,
                                GPtrArray **states)
{
    struct seq_meta_filter filter = {.kind = kind, .limit = INT32_MAX};
    scope_bounds(&txn->arena, scope, &filter.after, &filter.below);
    return txn_list_metas(txn, &filter, states);
}

enum seq_outcome txn_find_keys(struct txn *txn, const GArray *wanted)
{
    if (wanted->len == 0)
        return SEQ_DONE;
    return DRIVER_CALL(txn->connection, keys_find, (const void *)wanted->data, wanted->len,
                       txn_add_key, txn);
}

enum seq_outcome txn_find_ledger_ends(struct txn *txn, const GPtrArray *rows)
{
    struct arena *arena = &txn->arena;
    struct row_state **wanted = arena_new(arena, struct row_state *, rows->len);
    const char **prefixes = arena_new(arena, const char *, rows->len);
    size_t count = 0;
    for (guint i = 0; i < rows->len; i++) {
        struct row_state *row = rows->pdata[i];
        if (row->ledger_loaded)
            continue;
        row->ledger_loaded = true;
        wanted[count] = row;
        prefixes[count++] = row->row.prefix;
    }
    if (count == 0)
        return SEQ_DONE;

    struct seq_ledger_end *ends = arena_new(arena, struct seq_ledger_end, count);
    TRY(DRIVER_CALL(txn->connection, ledger_ends, prefixes, count, ends));
    for (size_t i = 0; i < count; i++)
        wanted[i]->ledger = ends[i];
    return SEQ_DONE;
}

static void list_entry(void *context, const struct seq_entry *entry)
{
    const struct listing *listing = context;
    void *changed = g_hash_table_lookup(listing->txn->settled, &entry->id);
    g_ptr_array_add(listing->items, changed ? changed : copy_entry(&listing->txn->arena, entry));
}

enum seq_outcome txn_find_covering(struct txn *txn, const char *prefix, int64_t first, int64_t last,
                                   const char *kind, GPtrArray **covering)
{
    struct seq_entry_filter filter = {.prefix = prefix,
                                      .first = first,
                                      .last = last,
                                      .kind = kind,
                                      .window = {.ascending = true, .limit = COVERING_MAX}};
    struct listing listing = new_listing(txn, covering);
    return DRIVER_CALL(txn->connection, ledger_list, &filter, list_entry, &listing, NULL);
}
