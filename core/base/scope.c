#include "base/scope.h"

#include <string.h>

const char *scope_of_tenant(struct arena *arena, const char *tenant)
{
    return tenant ? arena_concat(arena, SCOPE_MARK, tenant, SCOPE_MARK, NULL) : "";
}

const char *scope_add(struct arena *arena, const char *scope, const char *text)
{
    return *scope && text ? arena_concat(arena, scope, text, NULL) : text;
}

static const char *after_scope(const char *text)
{
    const char *end = *text == *SCOPE_MARK ? strchr(text + 1, *SCOPE_MARK) : NULL;
    return end ? end + 1 : text;
}

const char *unscoped(const char *stored)
{
    return stored ? after_scope(stored) : NULL;
}

static size_t scope_length(const char *stored)
{
    return stored ? (size_t)(unscoped(stored) - stored) : 0;
}

const char *scope_of(struct arena *arena, const char *stored)
{
    size_t length = scope_length(stored);
    return length > 0 ? arena_strndup(arena, stored, length) : "";
}

const char *scope_tenant(struct arena *arena, const char *stored)
{
    size_t length = scope_length(stored);
    return length > 0 ? arena_strndup(arena, stored + 1, length - 2) : NULL;
}

bool scope_is(const char *stored, const char *scope)
{
    return scope_length(stored) == strlen(scope) && g_str_has_prefix(stored, scope);
}

void scope_bounds(struct arena *arena, const char *scope, const char **after, const char **below)
{
    /* The mark sorts below the space, and a name is never blank. */
    *after = *scope ? scope : " ";
    char *next = *scope ? arena_strdup(arena, scope) : NULL;
    if (next)
        next[strlen(next) - 1]++;
    *below = next;
}

void scope_hide(char *message)
{
    char *end = message;
    for (const char *rest = after_scope(message); *rest; rest = after_scope(rest + 1))
        *end++ = *rest;
    *end = '\0';
}

void scope_reveal(char *message)
{
    for (bool opens = true; (message = strchr(message, *SCOPE_MARK)); opens = !opens)
        *message = opens ? '[' : ']';
}
