#include "http/csv.h"

#include <inttypes.h>

void csv_append_head(GString *out, const struct seq_field *record)
{
    g_string_append(out, "\xEF\xBB\xBF"); /* or Excel would not take it for UTF-8 */
    for (const struct seq_field *const *each = record->members; *each; each++)
        g_string_append_printf(out, "%s%s", (*each)->name, each[1] ? "," : "\r\n");
}

static bool starts_with_month(const char *text)
{
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                         "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t i = 0; i < G_N_ELEMENTS(months); i++)
        if (g_ascii_strncasecmp(text, months[i], 3) == 0 && !g_ascii_isalpha(text[3]))
            return true;
    return false;
}

/* A formula; or what would be read as a number, a date or a truth value. */
static bool would_change(const char *text)
{
    const char *start = text + strspn(text, " \t\r\n");
    gunichar first = g_utf8_get_char(start);
    bool wide_sign = first == 0xFF1D || first == 0xFF0B || first == 0xFF0D || first == 0xFF20;
    if (wide_sign || (*start && strchr("=+-@'", *start)) || *text == '\t' || *text == '\r')
        return true;
    const char *rest = starts_with_month(start) ? start + 3 : start;
    return (strpbrk(rest, G_CSET_DIGITS) && !rest[strspn(rest, G_CSET_DIGITS " .,:/-+%$()eE")]) ||
           g_ascii_strcasecmp(start, "true") == 0 || g_ascii_strcasecmp(start, "false") == 0;
}

static void append_text(GString *out, const char *text)
{
    /* Some locales split cells at semicolons, which would start a cell in the middle of ours. */
    bool quoted = strpbrk(text, ",;\"\t\r\n") != NULL;
    if (quoted)
        g_string_append_c(out, '"');
    if (would_change(text))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

void csv_append_row(GString *out, const struct seq_value *record)
{
    for (size_t i = 0; i < record->count; i++) {
        const struct seq_value *cell = &record->items[i];
        if (cell->kind == SEQ_TEXT)
            append_text(out, cell->text);
        else if (cell->kind != SEQ_NULL)
            g_string_append_printf(out, "%" PRId64, cell->number);
        g_string_append(out, i + 1 < record->count ? "," : "\r\n");
    }
}
