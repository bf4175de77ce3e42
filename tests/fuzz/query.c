/* Query strings: only well-formed ones pass, and they mean what a plain decoder says. */
#include "fuzz.h"

#include "http/query.h"

/* Appends each name and value with a NUL after it, one byte at a time. */
static bool decode_plainly(const char *text, size_t length, GString *out)
{
    bool in_value = false;
    for (size_t i = 0, start = 0; i <= length; i++) {
        if (i == length || text[i] == '&') {
            if (i > start)
                g_string_append_len(out, "\0", in_value ? 1 : 2);
            in_value = false;
            start = i + 1;
        } else if (text[i] == '=' && !in_value) {
            g_string_append_c(out, '\0');
            in_value = true;
        } else {
            int byte = text[i] == '+' ? ' ' : (unsigned char)text[i];
            if (byte == '%') {
                if (length - i < 3 || !g_ascii_isxdigit(text[i + 1]) ||
                    !g_ascii_isxdigit(text[i + 2]))
                    return false;
                byte = g_ascii_xdigit_value(text[i + 1]) * 16 + g_ascii_xdigit_value(text[i + 2]);
                i += 2;
            }
            if (byte == 0)
                return false;
            g_string_append_c(out, (char)byte);
        }
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) expected = g_string_new(NULL);
    bool accepted = query_parse((const char *)data, size, pairs);
    REQUIRE(accepted == decode_plainly((const char *)data, size, expected));
    REQUIRE(pairs->len % 2 == (accepted ? 0 : 1));
    if (!accepted)
        return 0;

    g_autoptr(GString) got = g_string_new(NULL);
    for (guint i = 0; i < pairs->len; i++)
        g_string_append_len(got, pairs->pdata[i], (gssize)strlen(pairs->pdata[i]) + 1);
    REQUIRE(got->len == expected->len && memcmp(got->str, expected->str, got->len) == 0);
    return 0;
}
