#include "common/text.h"

void append_number(GString *out, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *start = digits + sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        *--start = (char)('0' + rest % 10);
    } while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    append_bytes(out, start, (size_t)(digits + sizeof digits - start));
}

void append_json_text(GString *out, const char *text)
{
    static const char special[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    g_string_append_c(out, '"');
    for (;; text++) {
        const char *start = text;
        while ((unsigned char)*text >= ' ' && *text != '"' && *text != '\\')
            text++;
        append_bytes(out, start, (size_t)(text - start));
        if (!*text)
            break;
        const char *known = strchr(special, *text);
        if (known)
            g_string_append_printf(out, "\\%c", letters[known - special]);
        else
            g_string_append_printf(out, "\\u%04X", (unsigned)*text);
    }
    g_string_append_c(out, '"');
}
