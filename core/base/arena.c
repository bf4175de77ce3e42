#include "base/arena.h"

#include <stdint.h>
#include <string.h>

enum {
    ALIGNMENT = 8,
    /* Most owners are small and many, so chunks start small and double. */
    FIRST_CHUNK = 512,
    LARGEST_CHUNK = 64 * 1024,
};

struct arena_chunk {
    struct arena_chunk *older;
    size_t size;
    int64_t space[];
};

void arena_clear(struct arena *arena)
{
    while (arena->chunks) {
        struct arena_chunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        g_free(chunk);
    }
    *arena = (struct arena){0};
}

size_t arena_size(const struct arena *arena)
{
    size_t size = 0;
    for (const struct arena_chunk *chunk = arena->chunks; chunk; chunk = chunk->older)
        size += chunk->size;
    return size;
}

static void grow(struct arena *arena, size_t needed)
{
    size_t usual = arena->chunks ? MIN(2 * arena->chunks->size, LARGEST_CHUNK) : FIRST_CHUNK;
    size_t size = MAX(usual, needed);
    struct arena_chunk *chunk = g_malloc(sizeof *chunk + size);
    chunk->older = arena->chunks;
    chunk->size = size;
    *arena = (struct arena){(char *)chunk->space, size, chunk};
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (MAX(size, 1) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size > arena->left)
        grow(arena, size);
    void *space = arena->next;
    arena->next += size;
    arena->left -= size;
    return memset(space, 0, size);
}

void *arena_lengthen(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *longer = arena_alloc(arena, (count + 1) * size);
    return count > 0 ? memcpy(longer, items, count * size) : longer;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), text, length);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_concat(struct arena *arena, ...)
{
    va_list args;
    size_t length = 0;
    va_start(args, arena);
    for (const char *text; (text = va_arg(args, const char *));)
        length += strlen(text);
    va_end(args);

    char *whole = arena_alloc(arena, length + 1);
    char *end = whole;
    va_start(args, arena);
    for (const char *text; (text = va_arg(args, const char *));)
        end = g_stpcpy(end, text);
    va_end(args);
    return whole;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return arena_strdup(arena, text);
}
