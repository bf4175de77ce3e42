#include "base/parse_cache.h"

enum {
    FULL_BYTES = 2 * 1024 * 1024
};

struct parse_cache {
    struct arena arena;
    GHashTable *entries;
};

struct entry {
    parse_fn *parse;
    const char *text;
    const void *result;
};

static guint hash_entry(const void *entry)
{
    return g_str_hash(((const struct entry *)entry)->text);
}

static gboolean same_entry(const void *one, const void *other)
{
    const struct entry *a = one;
    const struct entry *b = other;
    return a->parse == b->parse && strcmp(a->text, b->text) == 0;
}

static void clear(void *context)
{
    struct parse_cache *cache = context;
    g_hash_table_unref(cache->entries);
    arena_clear(&cache->arena);
}

void parse_cache_release(struct parse_cache *cache)
{
    g_rc_box_release_full(cache, clear);
}

struct parse_cache *parse_cache_acquire(struct parse_cache **owned)
{
    if (*owned && arena_size(&(*owned)->arena) >= FULL_BYTES)
        g_clear_pointer(owned, parse_cache_release);
    if (!*owned) {
        *owned = g_rc_box_new0(struct parse_cache);
        (*owned)->entries = g_hash_table_new(hash_entry, same_entry);
    }
    return g_rc_box_acquire(*owned);
}

const void *parse_cache_get(struct parse_cache *cache, parse_fn *parse, const char *text)
{
    struct entry *entry = g_hash_table_lookup(cache->entries, &(struct entry){parse, text});
    if (!entry) {
        entry = arena_new(&cache->arena, struct entry, 1);
        *entry = (struct entry){parse, arena_strdup(&cache->arena, text)};
        entry->result = parse(&cache->arena, entry->text);
        g_hash_table_add(cache->entries, entry);
    }
    return entry->result;
}
