#include "common/words.h"

#include "common/text.h"

static enum scan refuse(struct words *words, enum scan scan, const char *problem)
{
    words->problem = problem;
    return scan;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Copies the word at `*from` to `to`, without its quotes. Returns its end there, or NULL. */
static char *copy_word(const char **from, const char *end, char *to, struct word *word)
{
    const char *p = *from;
    bool quoted = false;
    *word = (struct word){.text = to};
    for (; p < end && (quoted || !is_blank(*p)); p++) {
        if (*p > '=' && *p != '\\') { /* most characters need no closer look */
            *to++ = *p;
            continue;
        }
        if (*p == '"') {
            quoted = !quoted;
            continue;
        }
        if (quoted && *p == '\\' && p + 1 < end && (p[1] == '"' || p[1] == '\\'))
            p++;
        if (*p == '=' && !quoted && !word->equals)
            word->equals = to;
        *to++ = words_keep(*p);
    }
    *to = '\0';
    *from = p;
    return quoted ? NULL : to + 1;
}

static enum scan split(const char *line, const char *end, struct words *words)
{
    for (char *space = words->space;; words->count++) {
        while (line < end && is_blank(*line))
            line++;
        if (line == end)
            return SCAN_DONE;
        if (words->count == WORDS_MAX)
            return refuse(words, SCAN_INVALID, "a command has at most 64 words");
        if (!(space = copy_word(&line, end, space, &words->items[words->count])))
            return refuse(words, SCAN_INVALID, "a quote is not closed");
    }
}

/* METHOD /target HTTP/1.1, with no other space. */
static bool is_http_request(const char *line, const char *end)
{
    const char *target = memchr(line, ' ', (size_t)(end - line));
    if (!target || target + 1 == end || target[1] != '/')
        return false;
    const char *version = memchr(target + 1, ' ', (size_t)(end - target - 1));
    return version && end - version == sizeof " HTTP/1.1" - 1 && memcmp(version, " HTTP/", 6) == 0;
}

enum scan words_scan_line(const char *input, size_t length, struct words *words, size_t *used)
{
    const char tls_handshake = 0x16;
    const char *end = memchr(input, '\n', MIN(length, COMMAND_MAX + 2));
    words->count = 0;
    words->crlf = end && end > input && end[-1] == '\r';
    if (length > 0 && *input == tls_handshake)
        return refuse(words, SCAN_FOREIGN, "this port has no TLS");
    if (!end && length <= COMMAND_MAX + 1)
        return SCAN_MORE;
    if (!end || end - words->crlf - input > COMMAND_MAX)
        return refuse(words, SCAN_TOO_LARGE, "a command has at most 4096 bytes");

    *used = (size_t)(end - input) + 1;
    end -= words->crlf;
    if (is_http_request(input, end))
        return refuse(words, SCAN_FOREIGN, "this port does not speak HTTP");
    bool byte_order_mark = end - input >= 3 && memcmp(input, "\xEF\xBB\xBF", 3) == 0;
    return split(byte_order_mark ? input + 3 : input, end, words);
}

static bool breaks_line(gunichar c)
{
    return g_unichar_iscntrl(c) || c == 0x2028 || c == 0x2029;
}

static void append_escaped(GString *out, const char *text, bool escapes)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (escapes && (c == '"' || c == '\\'))
            g_string_append_c(out, '\\');
        g_string_append_unichar(out, breaks_line(c) ? ' ' : c);
    }
}

void words_append_text(GString *out, const char *text)
{
    append_escaped(out, text, false);
}

static bool needs_quotes(const char *text)
{
    for (const char *p = text; *p; p = g_utf8_next_char(p)) {
        if (*p == '"' || *p == '\\')
            return true;
        if (!g_ascii_isgraph(*p) &&
            (g_unichar_isspace(g_utf8_get_char(p)) || breaks_line(g_utf8_get_char(p))))
            return true;
    }
    return !*text;
}

void words_append_word(GString *out, const char *text)
{
    const char *end = text;
    while (*end > '"' && *end <= '~' && *end != '\\') /* most codes need no closer look */
        end++;
    if (end > text && !*end) {
        append_bytes(out, text, (size_t)(end - text));
        return;
    }
    if (!needs_quotes(text)) {
        append_text(out, text);
        return;
    }
    g_string_append_c(out, '"');
    append_escaped(out, text, true);
    g_string_append_c(out, '"');
}
