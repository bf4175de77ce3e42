#include "base/texts.h"

bool texts_have(const struct texts *texts, const char *text)
{
    for (size_t i = 0; i < texts->count; i++)
        if (strcmp(texts->items[i], text) == 0)
            return true;
    return false;
}

bool texts_add(struct arena *arena, struct texts *texts, const char *text)
{
    if (texts_have(texts, text))
        return false;
    const char **items = arena_lengthen(arena, texts->items, texts->count, sizeof text);
    items[texts->count++] = arena_strdup(arena, text);
    texts->items = items;
    return true;
}

const char *texts_join(struct arena *arena, const struct texts *texts, const char *separator)
{
    const char *joined = texts->count > 0 ? arena_strdup(arena, texts->items[0]) : NULL;
    for (size_t i = 1; i < texts->count; i++)
        joined = arena_concat(arena, joined, separator, texts->items[i], NULL);
    return joined;
}
