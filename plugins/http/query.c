#include "http/query.h"

#include <string.h>

/* NULL for a bad escape, or a NUL. */
static char *decode(const char *start, const char *end)
{
    if (memchr(start, '\0', (size_t)(end - start)))
        return NULL;
    g_autofree char *spaced = g_strdelimit(g_strndup(start, (size_t)(end - start)), "+", ' ');
    return g_uri_unescape_string(spaced, NULL);
}

static const char *find(const char *start, const char *end, char c)
{
    const char *found = memchr(start, c, (size_t)(end - start));
    return found ? found : end;
}

bool query_parse(const char *text, size_t length, GPtrArray *pairs)
{
    for (size_t done = 0; done < length;) {
        const char *start = text + done;
        const char *end = find(start, text + length, '&');
        const char *equals = find(start, end, '=');
        done = (size_t)(end - text) + 1;
        if (end == start)
            continue;

        g_autofree char *name = decode(start, equals);
        g_autofree char *value = decode(equals < end ? equals + 1 : end, end);
        if (!name || !value) {
            g_ptr_array_add(pairs, g_strndup(start, (size_t)(equals - start)));
            return false;
        }
        g_ptr_array_add(pairs, g_steal_pointer(&name));
        g_ptr_array_add(pairs, g_steal_pointer(&value));
    }
    return true;
}
