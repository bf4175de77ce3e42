#include "http/csv.h"

#include "common/text.h"

/* A member that is a list fits no cell, and so has no column. */
void csv_append_head(GString *out, const struct seq_field *record)
{
    g_string_append(out, "\xEF\xBB\xBF"); /* or Excel would not take it for UTF-8 */
    for (const struct seq_field *const *each = record->members; *each; each++)
        if ((*each)->kind != SEQ_LIST)
            g_string_append_printf(out, "%s%s", each == record->members ? "" : ",", (*each)->name);
    append_text(out, "\r\n");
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

static void append_cell(GString *out, const char *text)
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
        if (i > 0 && cell->kind != SEQ_LIST)
            g_string_append_c(out, ',');
        if (cell->kind == SEQ_TEXT)
            append_cell(out, cell->text);
        else if (cell->kind == SEQ_NUMBER)
            append_number(out, cell->number);
        else if (cell->kind == SEQ_BOOLEAN)
            append_text(out, cell->number ? "true" : "false");
    }
    append_text(out, "\r\n");
}

/* Letters, digits and dashes, which mean nothing to a header, a shell or a file system. */
static char *file_name(const char *sequence, bool ascii)
{
    const size_t most_bytes = 200; /* file systems allow 255, and browsers add " (1)" */
    GString *name = g_string_new("ledger");
    bool gap = true;
    for (; *sequence && name->len < most_bytes; sequence = g_utf8_next_char(sequence)) {
        gunichar c = g_utf8_get_char(sequence);
        bool kept = c < 0x80 ? g_ascii_isalnum(c) || c == '_'
                             : !ascii && (g_unichar_isalnum(c) || g_unichar_ismark(c));
        if (kept)
            g_string_append_unichar(g_string_append(name, gap ? "-" : ""), c);
        gap = !kept;
    }
    return g_string_free(g_string_append(name, ".csv"), FALSE);
}

char *csv_disposition(const char *sequence)
{
    g_autofree char *ascii = file_name(sequence, true);
    g_autofree char *whole = file_name(sequence, false);
    g_autofree char *escaped = g_uri_escape_string(whole, NULL, FALSE);
    return strcmp(ascii, whole) == 0
               ? g_strdup_printf("attachment; filename=\"%s\"", ascii)
               : g_strdup_printf("attachment; filename=\"%s\"; filename*=UTF-8''%s", ascii,
                                 escaped);
}
