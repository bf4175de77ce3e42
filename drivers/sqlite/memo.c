#include "sqlite/memo.h"

#include "sqlite/connection.h"

enum {
    MEMO_BYTES_MAX = 2 * 1024 * 1024,
    ITEM_BYTES_MAX = MEMO_BYTES_MAX / 16,
};

struct name {
    const char *kind; /* a meta's, or NULL for a row */
    const char *name; /* a meta's, or a row's prefix */
};

/* One allocation, with its row and texts after it. What is absent has neither value nor row. */
struct item {
    struct name name; /* first, since it is the table's key */
    size_t size;
    const char *value; /* a meta's */
    int64_t version;
    const struct seq_row *row;
};

static guint hash_name(const void *pointer)
{
    const struct name *name = pointer;
    return g_str_hash(name->name) * 31 + (name->kind ? (guchar)*name->kind : 0);
}

static gboolean same_name(const void *one, const void *other)
{
    const struct name *a = one;
    const struct name *b = other;
    return strcmp(a->name, b->name) == 0 && g_strcmp0(a->kind, b->kind) == 0;
}

void memo_clear(struct memo *memo)
{
    g_clear_pointer(&memo->items, g_hash_table_unref);
    memo->bytes = 0;
}

static const struct item *recall(const struct memo *memo, struct name name)
{
    return memo->items ? g_hash_table_lookup(memo->items, &name) : NULL;
}

static void forget(struct memo *memo, struct name name)
{
    const struct item *item = recall(memo, name);
    if (!item)
        return;
    memo->bytes -= item->size;
    g_hash_table_remove(memo->items, item);
}

/* A copy of `item`, or NULL if it is too large. Free it with g_free(). */
static struct item *pack(struct item item)
{
    struct seq_row row = item.row ? *item.row : (struct seq_row){0};
    const char **const texts[] = {
        &item.name.name, &item.name.kind,  &item.value,    &row.prefix,      &row.seq_name,
        &row.remark,     &row.create_time, &row.create_by, &row.update_time, &row.update_by};
    size_t start = sizeof item + (item.row ? sizeof row : 0);
    item.size = start;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        item.size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    if (item.size > ITEM_BYTES_MAX)
        return NULL;

    struct item *copy = g_malloc(item.size);
    char *space = (char *)copy + start;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *text = *texts[i];
        *texts[i] = text ? space : NULL;
        space = text ? g_stpcpy(space, text) + 1 : space;
    }
    item.row = item.row ? memcpy(copy + 1, &row, sizeof row) : NULL;
    *copy = item;
    return copy;
}

/* The item may borrow from the one that it replaces. */
static void remember(struct memo *memo, struct item item)
{
    struct item *copy = pack(item);
    if (!copy) {
        forget(memo, item.name);
        return;
    }
    const struct item *replaced = recall(memo, copy->name);
    memo->bytes -= replaced ? replaced->size : 0;
    if (memo->bytes + copy->size > MEMO_BYTES_MAX)
        memo_clear(memo);
    if (!memo->items)
        memo->items = g_hash_table_new_full(hash_name, same_name, g_free, NULL);
    memo->bytes += copy->size;
    g_hash_table_add(memo->items, copy);
}

static void remember_meta(struct memo *memo, const struct seq_meta *meta)
{
    remember(memo, (struct item){
                       {meta->kind, meta->name}, .value = meta->value, .version = meta->version});
}

static void remember_row(struct memo *memo, const struct seq_row *row)
{
    remember(memo, (struct item){{NULL, row->prefix}, .row = row});
}

enum seq_outcome memo_begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    struct memo *memo = sqlite_memo(store);
    TRY(store_begin(store, mode, error));
    if (mode != SEQ_WRITE)
        return SEQ_DONE;
    int64_t data_version = 0;
    sql_add(store, "PRAGMA data_version");
    TRY(sql_number(store, &data_version, error));
    if (data_version != memo->data_version || memo->has_uncommitted || memo->is_outdated)
        memo_clear(memo);
    memo->data_version = data_version;
    memo->has_uncommitted = memo->is_outdated = false;
    return SEQ_DONE;
}

enum seq_outcome memo_commit(struct seq_store *store, struct seq_error *error)
{
    bool was_writing = store->writing;
    TRY(store_commit(store, error));
    sqlite_memo(store)->has_uncommitted &= !was_writing;
    return SEQ_DONE;
}

/* Passes what is found for one name on to the caller of `rows_find`. */
struct look_up {
    struct memo *memo;
    seq_row_fn *row_found;
    seq_meta_fn *meta_found;
    void *context;
    size_t found;
};

static void pass_row(void *context, const struct seq_row *row, const char *spelling)
{
    struct look_up *look_up = context;
    look_up->found++;
    remember_row(look_up->memo, row);
    look_up->row_found(look_up->context, row, spelling);
}

static void pass_meta(void *context, const struct seq_meta *meta)
{
    struct look_up *look_up = context;
    look_up->found++;
    remember_meta(look_up->memo, meta);
    look_up->meta_found(look_up->context, meta);
}

static enum seq_outcome search_for(struct seq_store *store, struct look_up look_up,
                                   struct name name, struct seq_error *error)
{
    const struct seq_row_search search = {.prefixes = &name.name,
                                          .prefix_count = !name.kind,
                                          .metas = &(struct seq_meta){name.kind, name.name},
                                          .meta_count = name.kind != NULL,
                                          .meta_found = pass_meta};
    enum seq_outcome outcome = store_rows_find(store, &search, pass_row, &look_up, error);
    /* A table that someone has made by hand may have two live rows with one prefix. */
    if (outcome != SEQ_DONE || look_up.found > 1)
        forget(look_up.memo, name);
    else if (look_up.found == 0)
        remember(look_up.memo, (struct item){name});
    return outcome;
}

static enum seq_outcome find(struct seq_store *store, const struct look_up *look_up,
                             struct name name, struct seq_error *error)
{
    const struct item *item = recall(look_up->memo, name);
    if (!item)
        return search_for(store, *look_up, name, error);
    if (item->value)
        look_up->meta_found(look_up->context, &(struct seq_meta){name.kind, name.name, item->value,
                                                                 item->version, item->version});
    if (item->row)
        look_up->row_found(look_up->context, item->row, NULL);
    return SEQ_DONE;
}

enum seq_outcome memo_rows_find(struct seq_store *store, const struct seq_row_search *search,
                                seq_row_fn *found, void *context, struct seq_error *error)
{
    if (!store->writing)
        return store_rows_find(store, search, found, context, error);
    const struct look_up look_up = {sqlite_memo(store), found, search->meta_found, context, 0};
    for (size_t i = 0; i < search->prefix_count; i++)
        TRY(find(store, &look_up, (struct name){NULL, search->prefixes[i]}, error));
    for (size_t i = 0; i < search->meta_count; i++)
        TRY(find(store, &look_up, (struct name){search->metas[i].kind, search->metas[i].name},
                 error));

    struct seq_row_search rest = *search;
    rest.prefix_count = rest.meta_count = 0;
    return store_rows_find(store, &rest, found, context, error);
}

enum seq_outcome memo_rows_insert(struct seq_store *store, const struct seq_row *rows, size_t count,
                                  struct seq_error *error)
{
    struct memo *memo = sqlite_memo(store);
    memo->has_uncommitted = true;
    for (size_t i = 0; i < count; i++)
        forget(memo, (struct name){NULL, rows[i].prefix});
    return store_rows_insert(store, rows, count, error);
}

/* An edit may rename its row, and does not say from what. */
static void note_update(const struct seq_store *store, const struct seq_row_update *update)
{
    struct memo *memo = sqlite_memo(store);
    const struct item *item = recall(memo, (struct name){NULL, update->row->prefix});
    if (update->edited || (item && (!item->row || item->row->id != update->row->id))) {
        memo_clear(memo);
    } else if (item) {
        struct seq_row row = *item->row;
        row.sequence = update->row->sequence;
        row.version = update->row->version;
        row.update_by = update->row->update_by;
        row.update_time = store->began_at;
        remember_row(memo, &row);
    }
}

enum seq_outcome memo_rows_update(struct seq_store *store, const struct seq_row_update *updates,
                                  size_t count, size_t *written, struct seq_error *error)
{
    sqlite_memo(store)->has_uncommitted = true;
    TRY(store_rows_update(store, updates, count, written, error));
    for (size_t i = 0; i < count; i++)
        note_update(store, &updates[i]);
    return SEQ_DONE;
}

enum seq_outcome memo_metas_put(struct seq_store *store, const struct seq_meta *metas, size_t count,
                                struct seq_error *error)
{
    struct memo *memo = sqlite_memo(store);
    memo->has_uncommitted = true;
    TRY(store_metas_put(store, metas, count, error));
    for (size_t i = 0; i < count; i++)
        remember_meta(memo, &metas[i]);
    return SEQ_DONE;
}
