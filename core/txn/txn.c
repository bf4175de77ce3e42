#include "txn/txn.h"

#include "base/error.h"
#include "txn/copy.h"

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

struct scratch {
    const void *owner;
    void *state;
    GDestroyNotify release;
    struct scratch *next;
    struct scratch *next_owned;
};

void txn_init(struct txn *txn, struct database *database, struct connection *connection)
{
    *txn = (struct txn){
        .database = database,
        .connection = connection,
        .config = database->config,
        .backend = database->backend,
        .traits = connection->traits,
        .is_routed = database->has_routing,
        .now = clock_unix(),
        .rows = g_ptr_array_new(),
        .rows_by_spelling = g_hash_table_new(g_str_hash, g_str_equal),
        .rows_by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
        .metas = g_ptr_array_new(),
        .metas_by_name = g_hash_table_new(hash_meta, same_meta),
        .receipts = g_hash_table_new(hash_key, same_key),
        .settled = g_hash_table_new(g_int64_hash, g_int64_equal),
        .entries = g_ptr_array_new(),
        .prefixes = g_ptr_array_new(),
        .prefix_places = g_hash_table_new(g_str_hash, g_str_equal),
        .ranges = g_array_new(FALSE, FALSE, sizeof(struct seq_range)),
        .ids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
}

void txn_clear(struct txn *txn)
{
    if (!txn->rows)
        return;
    for (const struct scratch *each = txn->scratch; each; each = each->next)
        if (each->release)
            each->release(each->state);
    g_ptr_array_unref(txn->rows);
    g_hash_table_unref(txn->rows_by_spelling);
    g_hash_table_unref(txn->rows_by_id);
    g_clear_pointer(&txn->rows_in_order, g_tree_unref);
    g_ptr_array_unref(txn->metas);
    g_hash_table_unref(txn->metas_by_name);
    g_hash_table_unref(txn->receipts);
    g_hash_table_unref(txn->settled);
    g_ptr_array_unref(txn->entries);
    g_ptr_array_unref(txn->prefixes);
    g_hash_table_unref(txn->prefix_places);
    g_array_unref(txn->ranges);
    g_array_unref(txn->ids);
    g_clear_pointer(&txn->parsed, parse_cache_release);
    arena_clear(&txn->arena);
    *txn = (struct txn){0};
}

void *txn_scratch(const struct txn *txn, const void *owner)
{
    const struct scratch *each = txn->owned_scratch;
    while (each && each->owner != owner)
        each = each->next_owned;
    return each ? each->state : NULL;
}

void *txn_keep(struct txn *txn, const void *owner, void *state, GDestroyNotify release)
{
    struct scratch *scratch = arena_new(&txn->arena, struct scratch, 1);
    *scratch = (struct scratch){owner, state, release, txn->scratch, txn->owned_scratch};
    txn->scratch = scratch;
    if (owner)
        txn->owned_scratch = scratch;
    return state;
}

const char *txn_now_text(struct txn *txn)
{
    if (!*txn->now_text.text)
        txn->now_text = clock_format(txn->now);
    return txn->now_text.text;
}

void txn_fault(struct txn *txn, const char *format, ...)
{
    struct seq_error error;
    va_list args;
    va_start(args, format);
    error_vset(&error, format, args);
    va_end(args);
    if (!txn->fault)
        txn->fault = arena_strdup(&txn->arena, error.message);
}

void txn_fault_damaged(struct txn *txn, const struct meta_state *state)
{
    txn_fault(txn,
              "the record of kind %s named \"%s\" in micro_seq_meta of backend %s is "
              "damaged; put it back from a backup",
              state->meta.kind, state->meta.name, txn->connection->config->name);
}

static struct row_state *add_state(struct txn *txn, const struct seq_row *row)
{
    struct row_state *state = arena_new(&txn->arena, struct row_state, 1);
    state->row = copy_row(&txn->arena, row);
    state->stored = state->row;
    state->ledger.top = -1;
    g_ptr_array_add(txn->rows, state);
    return state;
}

static void add_spelling(struct txn *txn, const char *spelling, struct row_state *state)
{
    struct row_state *known = txn_find_row(txn, spelling);
    if (!known) {
        g_hash_table_insert(txn->rows_by_spelling, arena_strdup(&txn->arena, spelling), state);
    } else if (known != state) {
        known->twin = state->row.id;
        state->twin = known->row.id;
    }
}

void txn_add_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct txn *txn = context;
    struct row_state *state = txn_row_by_id(txn, row->id);
    if (!state) {
        state = add_state(txn, row);
        state->is_stored = true;
        state->live = !row->deleted;
        g_hash_table_insert(txn->rows_by_id, &state->stored.id, state);
    }
    if (state->live && spelling)
        add_spelling(txn, spelling, state);
    if (state->live)
        add_spelling(txn, state->stored.prefix, state);
}

struct row_state *txn_find_row(const struct txn *txn, const char *prefix)
{
    return g_hash_table_lookup(txn->rows_by_spelling, prefix);
}

struct row_state *txn_row(struct txn *txn, const char *prefix)
{
    struct row_state *state = txn_find_row(txn, prefix);
    if (state)
        return state;
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(txn->prefix_places, prefix));
    if (place == 0 || place > txn->searched.prefixes)
        txn_fault(txn, "the row of %s was not read; nothing was spent", prefix);
    state = add_state(txn, &(struct seq_row){.prefix = prefix});
    add_spelling(txn, prefix, state);
    return state;
}

struct row_state *txn_row_by_id(const struct txn *txn, int64_t id)
{
    return g_hash_table_lookup(txn->rows_by_id, &id);
}

GTree *txn_rows_in_order(struct txn *txn)
{
    if (!txn->rows_in_order)
        txn->rows_in_order = g_tree_new((GCompareFunc)strcmp);
    while (txn->rows_ordered < txn->rows->len) {
        struct row_state *row = txn->rows->pdata[txn->rows_ordered++];
        g_tree_insert(txn->rows_in_order, (void *)row->row.prefix, row);
    }
    return txn->rows_in_order;
}

void txn_respell(struct txn *txn, struct row_state *row)
{
    g_hash_table_insert(txn->rows_by_spelling, (void *)row->row.prefix, row);
}

void txn_change(struct txn *txn, struct row_state *row)
{
    int64_t version = row->stored.version;
    if (row->is_stored)
        row->row.version = version < txn->traits.max_version ? version + 1 : 0;
    row->live = row->outcome.changed = txn->dirty = true;
}

struct meta_state *txn_ask_meta(struct txn *txn, const char *kind, const char *name)
{
    struct meta_state *state =
        g_hash_table_lookup(txn->metas_by_name, &(struct seq_meta){.kind = kind, .name = name});
    if (!state) {
        state = arena_new(&txn->arena, struct meta_state, 1);
        state->meta.kind = arena_strdup(&txn->arena, kind);
        state->meta.name = arena_strdup(&txn->arena, name);
        g_hash_table_add(txn->metas_by_name, state);
        g_ptr_array_add(txn->metas, state);
    }
    return state;
}

struct meta_state *txn_meta(struct txn *txn, const char *kind, const char *name)
{
    /* The jobs of a group mostly use the same few, and comparing costs less than hashing. */
    struct meta_state **last = &txn->last_metas[(guchar)*kind % G_N_ELEMENTS(txn->last_metas)];
    if (!*last || !same_meta(&(*last)->meta, &(struct seq_meta){kind, name}))
        *last = txn_ask_meta(txn, kind, name);
    struct meta_state *state = *last;
    if (!state->loaded)
        txn_fault(txn, "the record of kind %s named \"%s\" was not read; nothing was spent", kind,
                  name);
    return state;
}

void txn_add_meta(void *context, const struct seq_meta *meta)
{
    struct txn *txn = context;
    struct meta_state *state = txn_ask_meta(txn, meta->kind, meta->name);
    if (state->loaded)
        return;
    state->loaded = true;
    state->meta.value = arena_strdup(&txn->arena, meta->value ? meta->value : "");
    state->meta.version = state->meta.read_version = meta->version;
}

void txn_put_meta(struct txn *txn, struct meta_state *state, const char *value)
{
    state->meta.value = value;
    state->meta.version = state->meta.read_version + 1;
    state->changed = value || state->meta.read_version > 0;
    txn->dirty |= state->changed;
}

const void *txn_parse(struct txn *txn, const struct meta_state *state, parse_fn *parse)
{
    if (!txn->parsed)
        txn->parsed = parse_cache_acquire(&txn->connection->parsed);
    return parse_cache_get(txn->parsed, parse, state->meta.value ? state->meta.value : "");
}

static struct receipt *add_receipt(struct txn *txn, struct seq_key key)
{
    struct receipt *receipt = arena_new(&txn->arena, struct receipt, 1);
    receipt->key = key;
    g_hash_table_add(txn->receipts, receipt);
    return receipt;
}

void txn_add_key(void *context, const struct seq_key *key)
{
    struct txn *txn = context;
    if (!txn_receipt(txn, key->scope, key->key))
        add_receipt(txn, copy_key(&txn->arena, key));
}

void txn_put_key(struct txn *txn, const struct seq_key *key)
{
    const struct receipt *earlier = txn_receipt(txn, key->scope, key->key);
    struct receipt *receipt = add_receipt(txn, *key);
    receipt->key.replaces = earlier && (!earlier->changed || earlier->key.replaces);
    receipt->changed = txn->dirty = true;
}

void txn_append_entry(struct txn *txn, const struct seq_entry *entry)
{
    g_ptr_array_add(txn->entries,
                    memcpy(arena_alloc(&txn->arena, sizeof *entry), entry, sizeof *entry));
    txn->dirty = true;
}

struct receipt *txn_receipt(const struct txn *txn, const char *scope, const char *key)
{
    return g_hash_table_lookup(txn->receipts, &(struct seq_key){.scope = scope, .key = key});
}
