/* The driver in memory: idempotency keys. */
#include "fake_store.h"

static int compare(const struct seq_key *one, const struct seq_key *other)
{
    int order = strcmp(one->scope, other->scope);
    return order ? order : strcmp(one->key, other->key);
}

/* Whether the key is there. Either way, `place` is where it belongs. */
static bool locate(const struct fake_table *table, const struct seq_key *key, size_t *place)
{
    for (*place = 0; *place < table->key_count; ++*place) {
        int order = compare(&table->keys[*place], key);
        if (order >= 0)
            return order == 0;
    }
    return false;
}

const struct seq_key *fake_key(const struct fake_table *table, const struct seq_key *wanted)
{
    size_t place = 0;
    return locate(table, wanted, &place) ? &table->keys[place] : NULL;
}

enum seq_outcome fake_keys_find(struct seq_store *store, const struct seq_key *wanted, size_t count,
                                seq_key_fn *found, void *context, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_FIND, error));
    for (size_t i = 0, place; i < count; i++)
        if (locate(&store->view, &wanted[i], &place))
            found(context, &store->view.keys[place]);
    return SEQ_DONE;
}

enum seq_outcome fake_keys_list(struct seq_store *store, const struct seq_key *after, int64_t limit,
                                seq_key_fn *found, void *context, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_LIST, error));
    size_t place = 0;
    if (after && locate(&store->view, after, &place))
        place++;
    for (; place < store->view.key_count && limit-- > 0; place++)
        found(context, &store->view.keys[place]);
    return SEQ_DONE;
}

static struct seq_key interned(struct seq_key key)
{
    const char **texts[] = {&key.scope, &key.key, &key.prefix, &key.head, &key.tail, &key.by};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fake_intern(*texts[i]);
    return key;
}

enum seq_outcome fake_keys_put(struct seq_store *store, const struct seq_key *keys, size_t count,
                               struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    struct fake_table *table = &store->view;
    for (size_t i = 0, place; i < count; i++) {
        struct seq_key key = interned(keys[i]);
        bool exists = locate(table, &key, &place);
        g_assert_true(key.replaces || !exists);
        if (exists)
            table->keys[place] = key;
        else
            INSERT_AT(table->keys, table->key_count, place, key);
    }
    return fake_wrote(store);
}

enum seq_outcome fake_keys_forget(struct seq_store *store, const char *prefix,
                                  struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    struct fake_table *table = &store->view;
    for (size_t i = table->key_count; i-- > 0;)
        if (strcmp(table->keys[i].prefix, prefix) == 0)
            REMOVE_AT(table->keys, table->key_count, i);
    return fake_wrote(store);
}

enum seq_outcome fake_keys_expire(struct seq_store *store, int64_t now, int64_t limit,
                                  size_t *removed, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    struct fake_table *table = &store->view;
    *removed = 0;
    for (size_t i = table->key_count; i-- > 0 && (int64_t)*removed < limit;) {
        if (table->keys[i].expires < now) {
            REMOVE_AT(table->keys, table->key_count, i);
            ++*removed;
        }
    }
    return fake_wrote(store);
}
