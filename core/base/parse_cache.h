/*
 * Remembers what texts parse to, since each transaction reads much the same metas as the last. One
 * thread at a time.
 */
#ifndef SEQ_BASE_PARSE_CACHE_H
#define SEQ_BASE_PARSE_CACHE_H

#include "base/arena.h"

struct parse_cache;

/* Its result must depend on the text alone, and may borrow it. It may be NULL. */
typedef const void *parse_fn(struct arena *arena, const char *text);

/*
 * Returns a new reference to `*owned`, after putting an empty cache there if that is NULL or full.
 * The owner, too, releases its reference in the end.
 */
struct parse_cache *parse_cache_acquire(struct parse_cache **owned);
void parse_cache_release(struct parse_cache *cache);

/* The result lasts until the cache's last reference is released. */
const void *parse_cache_get(struct parse_cache *cache, parse_fn *parse, const char *text);

#endif
