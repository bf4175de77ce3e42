#include "config/environment.h"

#include "base/error.h"

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* `reference` follows its "${". Returns what follows its "}", or NULL. */
static const char *append_variable(GString *text, const char *reference, struct seq_error *error)
{
    size_t length = strspn(reference, NAME_CHARACTERS);
    const char *fallback =
        g_str_has_prefix(reference + length, ":-") ? reference + length + 2 : NULL;
    const char *end = fallback ? strchr(fallback, '}') : reference + length;
    if (length == 0 || !end || *end != '}') {
        error_set(error, "expected ${NAME} or ${NAME:-default}, or $${ for the two characters ${");
        return NULL;
    }

    g_autofree char *name = g_strndup(reference, length);
    const char *value = g_getenv(name);
    if (fallback && (!value || !*value)) {
        g_string_append_len(text, fallback, end - fallback);
    } else if (value) {
        g_string_append(text, value);
    } else {
        error_set(error, "expected the variable %s to be set", name);
        return NULL;
    }
    return end + 1;
}

const char *environment_expand(struct arena *arena, const char *text, struct seq_error *error)
{
    g_autoptr(GString) expanded = g_string_new(NULL);
    while (*text) {
        if (g_str_has_prefix(text, "$${")) {
            g_string_append(expanded, "${");
            text += strlen("$${");
        } else if (!g_str_has_prefix(text, "${")) {
            g_string_append_c(expanded, *text++);
        } else if (!(text = append_variable(expanded, text + strlen("${"), error))) {
            return NULL;
        }
    }
    if (g_utf8_validate(expanded->str, -1, NULL))
        return arena_strdup(arena, expanded->str);
    error_set(error, "expected UTF-8 text");
    return NULL;
}

bool environment_omits(const char *text)
{
    if (!g_str_has_prefix(text, "${"))
        return false;
    g_autofree char *name = g_strndup(text + 2, strspn(text + 2, NAME_CHARACTERS));
    const char *value = g_getenv(name);
    return *name && strcmp(text + 2 + strlen(name), ":-}") == 0 && (!value || !*value);
}
