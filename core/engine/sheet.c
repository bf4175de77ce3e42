#include "engine/sheet.h"

#include "engine/copy.h"

static guint hash_key(const void *pointer)
{
    const struct seq_key *key = pointer;
    return g_str_hash(key->scope) * 31 + g_str_hash(key->key);
}

static gboolean same_key(const void *one, const void *other)
{
    const struct seq_key *a = one;
    const struct seq_key *b = other;
    return strcmp(a->key, b->key) == 0 && strcmp(a->scope, b->scope) == 0;
}

static guint hash_meta(const void *pointer)
{
    const struct seq_meta *meta = pointer;
    return g_str_hash(meta->name) * 31 + (guchar)*meta->kind;
}

static gboolean same_meta(const void *one, const void *other)
{
    const struct seq_meta *a = one;
    const struct seq_meta *b = other;
    return strcmp(a->name, b->name) == 0 && strcmp(a->kind, b->kind) == 0;
}

void sheet_init(struct sheet *sheet, const struct config *config, size_t backend,
                const struct seq_traits *traits)
{
    *sheet = (struct sheet){
        .config = config,
        .backend = backend,
        .traits = *traits,
        .now = clock_unix(),
        .rows = g_ptr_array_new(),
        .rows_by_spelling = g_hash_table_new(g_str_hash, g_str_equal),
        .rows_by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
        .metas = g_ptr_array_new(),
        .metas_by_name = g_hash_table_new(hash_meta, same_meta),
        .receipts = g_hash_table_new(hash_key, same_key),
        .searches = g_hash_table_new(g_str_hash, g_str_equal),
        .covering = g_ptr_array_new(),
        .settled = g_hash_table_new(g_int64_hash, g_int64_equal),
        .entries = g_ptr_array_new(),
    };
    sheet->now_text = clock_format(sheet->now);
}

void sheet_clear(struct sheet *sheet)
{
    if (!sheet->rows)
        return;
    g_ptr_array_unref(sheet->rows);
    g_hash_table_unref(sheet->rows_by_spelling);
    g_hash_table_unref(sheet->rows_by_id);
    g_ptr_array_unref(sheet->metas);
    g_hash_table_unref(sheet->metas_by_name);
    g_hash_table_unref(sheet->receipts);
    g_hash_table_unref(sheet->searches);
    g_clear_pointer(&sheet->rows_in_order, g_tree_unref);
    g_ptr_array_unref(sheet->covering);
    g_hash_table_unref(sheet->settled);
    g_ptr_array_unref(sheet->entries);
    arena_clear(&sheet->arena);
    *sheet = (struct sheet){0};
}

static struct row_state *add_state(struct sheet *sheet, const struct seq_row *row)
{
    struct row_state *state = arena_new(&sheet->arena, struct row_state, 1);
    state->row = copy_row(&sheet->arena, row);
    state->stored = state->row;
    state->history.ledger.top = -1;
    g_ptr_array_add(sheet->rows, state);
    return state;
}

static void add_spelling(struct sheet *sheet, const char *spelling, struct row_state *state)
{
    struct row_state *known = sheet_find_row(sheet, spelling);
    if (!known) {
        g_hash_table_insert(sheet->rows_by_spelling, arena_strdup(&sheet->arena, spelling), state);
    } else if (known != state) {
        known->twin = state->row.id;
        state->twin = known->row.id;
    }
}

void sheet_add_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct sheet *sheet = context;
    struct row_state *state = sheet_row_by_id(sheet, row->id);
    if (!state) {
        state = add_state(sheet, row);
        state->is_stored = true;
        state->live = !row->deleted;
        g_hash_table_insert(sheet->rows_by_id, &state->stored.id, state);
    }
    if (state->live)
        add_spelling(sheet, spelling ? spelling : state->row.prefix, state);
}

struct row_state *sheet_find_row(const struct sheet *sheet, const char *prefix)
{
    return g_hash_table_lookup(sheet->rows_by_spelling, prefix);
}

struct row_state *sheet_row(struct sheet *sheet, const char *prefix)
{
    struct at_hand *at_hand = &sheet->at_hand;
    if (prefix == at_hand->prefix && at_hand->row)
        return at_hand->row;
    struct row_state *state = sheet_find_row(sheet, prefix);
    if (!state) {
        state = add_state(sheet, &(struct seq_row){.prefix = prefix});
        add_spelling(sheet, prefix, state);
    }
    if (prefix == at_hand->prefix) {
        at_hand->row = state;
        at_hand->as_spelt = strcmp(prefix, state->stored.prefix) == 0;
    }
    return state;
}

struct row_state *sheet_row_by_id(const struct sheet *sheet, int64_t id)
{
    return g_hash_table_lookup(sheet->rows_by_id, &id);
}

GTree *sheet_rows_in_order(struct sheet *sheet)
{
    if (!sheet->rows_in_order)
        sheet->rows_in_order = g_tree_new((GCompareFunc)strcmp);
    while (sheet->rows_ordered < sheet->rows->len) {
        struct row_state *row = sheet->rows->pdata[sheet->rows_ordered++];
        g_tree_insert(sheet->rows_in_order, (void *)row->row.prefix, row);
    }
    return sheet->rows_in_order;
}

void sheet_change(struct sheet *sheet, struct row_state *row)
{
    int64_t version = row->stored.version;
    if (row->is_stored)
        row->row.version = version < sheet->traits.max_version ? version + 1 : 0;
    row->live = row->outcome.changed = sheet->dirty = true;
}

struct meta_state *sheet_meta(struct sheet *sheet, const char *kind, const char *name)
{
    struct meta_state *state =
        g_hash_table_lookup(sheet->metas_by_name, &(struct seq_meta){.kind = kind, .name = name});
    if (!state) {
        state = arena_new(&sheet->arena, struct meta_state, 1);
        state->meta.kind = arena_strdup(&sheet->arena, kind);
        state->meta.name = arena_strdup(&sheet->arena, name);
        g_hash_table_add(sheet->metas_by_name, state);
        g_ptr_array_add(sheet->metas, state);
    }
    return state;
}

void sheet_add_meta(void *context, const struct seq_meta *meta)
{
    struct sheet *sheet = context;
    struct meta_state *state = sheet_meta(sheet, meta->kind, meta->name);
    if (state->meta.read_version > 0)
        return;
    state->meta.value = arena_strdup(&sheet->arena, meta->value ? meta->value : "");
    state->meta.version = state->meta.read_version = meta->version;
}

void sheet_put_meta(struct sheet *sheet, struct meta_state *state, const char *value)
{
    state->meta.value = value;
    state->meta.version = state->meta.read_version + 1;
    state->changed = has_schema_2(&sheet->traits) && (value || state->meta.read_version > 0);
    sheet->dirty |= state->changed;
}

void sheet_note_damage(struct sheet *sheet, const struct meta_state *state)
{
    if (!sheet->damage)
        sheet->damage =
            arena_printf(&sheet->arena,
                         "the record of kind %s named \"%s\" in micro_seq_meta of backend %s is "
                         "damaged; put it back from a backup",
                         state->meta.kind, state->meta.name, sheet_backend_name(sheet));
}

static struct receipt *add_receipt(struct sheet *sheet, struct seq_key key)
{
    struct receipt *receipt = arena_new(&sheet->arena, struct receipt, 1);
    receipt->key = key;
    g_hash_table_add(sheet->receipts, receipt);
    return receipt;
}

void sheet_add_key(void *context, const struct seq_key *key)
{
    struct sheet *sheet = context;
    if (!sheet_receipt(sheet, key->scope, key->key))
        add_receipt(sheet, copy_key(&sheet->arena, key));
}

void sheet_put_key(struct sheet *sheet, const struct seq_key *key)
{
    add_receipt(sheet, *key)->changed = sheet->dirty = true;
}

void sheet_append_entry(struct sheet *sheet, const struct seq_ledger_entry *entry)
{
    g_ptr_array_add(sheet->entries,
                    memcpy(arena_alloc(&sheet->arena, sizeof *entry), entry, sizeof *entry));
    sheet->dirty = true;
}

struct receipt *sheet_receipt(const struct sheet *sheet, const char *scope, const char *key)
{
    return g_hash_table_lookup(sheet->receipts, &(struct seq_key){.scope = scope, .key = key});
}
