/* Memory that is freed all at once, with its owner. One thread at a time. */
#ifndef SEQ_BASE_ARENA_H
#define SEQ_BASE_ARENA_H

#include <glib.h>
#include <stdarg.h>
#include <string.h>

/* Starts zeroed, or with `next` and `left` describing space that the owner has to spare. */
struct arena {
    char *next;
    size_t left;
    struct arena_chunk *chunks;
};

void arena_clear(struct arena *arena);

/* The bytes that it has taken from the heap. */
size_t arena_size(const struct arena *arena);

/* Zeroed, and aligned for pointers and 64-bit integers. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* A copy of the one object that `pointer` points to. */
#define arena_copy(arena, pointer) \
    memcpy(arena_alloc(arena, sizeof *(pointer)), pointer, sizeof *(pointer))

/* A copy of an array of `count` items, with room for one more. */
void *arena_lengthen(struct arena *arena, const void *items, size_t count, size_t size);

/* The copy of NULL is NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_concat(struct arena *arena, ...) G_GNUC_NULL_TERMINATED;
char *arena_printf(struct arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
