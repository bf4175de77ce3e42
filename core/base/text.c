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
    size_t length = 0;
    text_trim(text, &length);
    return length == 0;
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

bool text_matches(const char *glob, const char *text)
{
    return !glob || g_pattern_match_simple(glob, text);
}
