/* The line protocol: any bytes scan safely, and a word that we print reads back as that word. */
#include "fuzz.h"
#include "scanning.h"

static char *without_line_breaks(const char *text)
{
    GString *plain = g_string_new(NULL);
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        bool breaks = c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x2028 || c == 0x2029;
        g_string_append_unichar(plain, breaks ? ' ' : c);
    }
    return g_string_free(plain, false);
}

static void check_printing(const char *text)
{
    g_autofree char *expected = without_line_breaks(text);
    g_autoptr(GString) line = g_string_new(NULL);
    words_append_text(line, text);
    REQUIRE(strcmp(line->str, expected) == 0);

    g_string_assign(line, "OK ");
    words_append_word(line, text);
    g_string_append(line, " end\n");
    if (line->len > COMMAND_MAX)
        return;
    struct words words;
    size_t used = 0;
    REQUIRE(words_scan_line(line->str, line->len, &words, &used) == SCAN_DONE);
    REQUIRE(used == line->len && words.count == 3);
    REQUIRE(strcmp(words.items[1].text, expected) == 0);
}

static void check_line(const struct words *words, const char *bytes, size_t length)
{
    REQUIRE(memchr(bytes, '\n', length) == bytes + length - 1);
    REQUIRE(length - 1 - words->crlf <= COMMAND_MAX);
    for (size_t i = 0; i < words->count; i++)
        if (g_utf8_validate(words->items[i].text, -1, NULL))
            check_printing(words->items[i].text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_stream(words_scan_line, (const char *)data, size, check_line);
    g_autofree char *text = g_utf8_make_valid((const char *)data, (gssize)MIN(size, 256));
    check_printing(text);
    return 0;
}
