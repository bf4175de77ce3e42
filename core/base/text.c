#include "base/text.h"

#include <glib.h>
#include <string.h>

/* Unicode's White_Space property, which is a little wider than GLib's idea of it. */
static bool is_space(gunichar c)
{
    return c < 0x80 ? c == ' ' || (c >= '\t' && c <= '\r') : g_unichar_isspace(c) || c == 0x85;
}

const char *text_trim(const char *text, size_t *length)
{
    while (*text && is_space(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    const char *end = text + strlen(text);
    while (end > text && is_space(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *length = (size_t)(end - text);
    return text;
}

bool text_is_blank(const char *text)
{
    while (*text && is_space(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    return !*text;
}

bool text_has_control(const char *text)
{
    for (; *text; text = g_utf8_next_char(text))
        if (!g_ascii_isprint(*text) && g_unichar_iscntrl(g_utf8_get_char(text)))
            return true;
    return false;
}

bool text_is_longer(const char *text, size_t characters)
{
    return strlen(text) > characters && (size_t)g_utf8_strlen(text, -1) > characters;
}

bool text_is_name(const char *text, size_t characters)
{
    return g_utf8_validate(text, -1, NULL) && !text_is_blank(text) && !text_has_control(text) &&
           !text_is_longer(text, characters);
}

static char *without(const char *text, bool (*is_dropped)(gunichar c))
{
    GString *kept = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text))
        if (!is_dropped(g_utf8_get_char(text)))
            g_string_append_unichar(kept, g_utf8_get_char(text));
    return g_string_free(kept, FALSE);
}

/* Format characters, and the rest of what Unicode calls ignorable by default. */
static bool is_invisible(gunichar c)
{
    static const gunichar ranges[][2] = {{0x034F, 0x034F}, {0x115F, 0x1160},  {0x17B4, 0x17B5},
                                         {0x180B, 0x180F}, {0x3164, 0x3164},  {0xFE00, 0xFE0F},
                                         {0xFFA0, 0xFFA0}, {0xE0000, 0xE0FFF}};
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (c >= ranges[i][0] && c <= ranges[i][1])
            return true;
    return g_unichar_type(c) == G_UNICODE_FORMAT;
}

const char *text_as_seen(struct arena *arena, const char *text)
{
    if (g_str_is_ascii(text))
        return text;
    g_autofree char *visible = without(text, is_invisible);
    g_autofree char *composed = g_utf8_normalize(visible, -1, G_NORMALIZE_NFC);
    return arena_strdup(arena, composed);
}

static bool is_accent(gunichar c)
{
    return g_unichar_ismark(c);
}

const char *text_fold(struct arena *arena, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    g_autofree char *split = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    g_autofree char *plain = without(split, is_accent);
    return arena_strdup(arena, plain);
}

bool text_contains(const char *text, const char *part)
{
    for (size_t length = part ? strlen(part) : 0;
         part && g_ascii_strncasecmp(text, part, length) != 0; text++)
        if (!*text)
            return false;
    return true;
}

bool text_is_digits(const char *text)
{
    return *text && text_stem_length(text) == 0;
}

size_t text_stem_length(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && g_ascii_isdigit(text[length - 1]))
        length--;
    return length;
}

bool text_to_integer(const char *text, int64_t *number)
{
    gint64 parsed = 0;
    if (!g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &parsed, NULL))
        return false;
    *number = parsed;
    return true;
}

struct integer_text text_of_integer(int64_t number)
{
    struct integer_text result = {"-"};
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    size_t end = number < 0 ? 2 : 1;
    for (uint64_t rest = size; rest >= 10; rest /= 10)
        end++;
    do
        result.text[--end] = (char)('0' + size % 10);
    while ((size /= 10) > 0);
    return result;
}

bool text_to_flag(const char *text, bool *flag)
{
    *flag = g_ascii_strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *flag || g_ascii_strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

bool text_is_as_seen(const char *text)
{
    struct arena arena = {0};
    size_t length = 0;
    text_trim(text, &length);
    bool same = length == strlen(text) && strcmp(text_as_seen(&arena, text), text) == 0;
    arena_clear(&arena);
    return same;
}

bool text_matches(const char *glob, const char *text)
{
    /* GLib compiles the glob each time, and most rules differ from a prefix at once. */
    if (glob && *glob != *text && *glob != '*' && *glob != '?')
        return false;
    return !glob || g_pattern_match_simple(glob, text);
}

int text_compare_pointers(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}
