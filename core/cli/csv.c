#include "cli/csv.h"

#include "base/error.h"
#include "base/text.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>
#include <jansson.h>

enum {
    ROW_BYTES_MAX = 1024 * 1024
};

/* The members of a JSON line that a column may hold. */
static const char *const members[] = {"prefix", "sequence", "series", "code", "codeLength",
                                      "tenant", "seqName",  "remark", "sort"};
#define COLUMN_NAMES "prefix, sequence, series, code, codeLength, tenant, seqName, remark and sort"

struct sheet {
    FILE *output;
    struct seq_error *error;
    struct csv_parser parser;
    unsigned char separator; /* from the header, or before that from a sep= line; or 0 */
    GPtrArray *columns;      /* each a member, or NULL if it has no name; empty until the header */
    GPtrArray *cells;        /* of the row at hand */
    bool row_has_ended;
    size_t row_bytes;
    int64_t line;     /* the one that is being read, from 1 */
    int64_t row_line; /* where the row at hand starts */
};

static void take_cell(void *bytes, size_t length, void *context)
{
    const struct sheet *sheet = context;
    g_autofree char *cell = g_strndup(length > 0 ? bytes : "", length);
    const char *start = text_trim(cell, &length);
    g_ptr_array_add(sheet->cells, g_strndup(start, length));
}

static void end_row(int terminator G_GNUC_UNUSED, void *context)
{
    ((struct sheet *)context)->row_has_ended = true;
}

/* "Code Length" and "code_length" both name codeLength. Returns NULL for no member. */
static const char *member_named(const char *heading)
{
    g_autoptr(GString) name = g_string_new(NULL);
    for (; *heading; heading++)
        if (!strchr(" _-", *heading))
            g_string_append_c(name, *heading);
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        if (g_ascii_strcasecmp(name->str, members[i]) == 0)
            return members[i];
    return NULL;
}

static bool has_heading(const GPtrArray *cells, const char *member)
{
    for (guint i = 0; i < cells->len; i++)
        if (g_strcmp0(member_named(cells->pdata[i]), member) == 0)
            return true;
    return false;
}

/* Leaves the line's cells in `cells`. A title may have any quotes, so this is not strict. */
static bool is_header(struct sheet *sheet, const GString *line, unsigned char separator)
{
    g_ptr_array_set_size(sheet->cells, 0);
    csv_set_delim(&sheet->parser, separator);
    csv_parse(&sheet->parser, line->str, line->len, take_cell, NULL, sheet);
    csv_fini(&sheet->parser, take_cell, NULL, sheet);
    return (has_heading(sheet->cells, "prefix") && has_heading(sheet->cells, "sequence")) ||
           (has_heading(sheet->cells, "series") && has_heading(sheet->cells, "code"));
}

/* A column that is not known may be a misspelt one, which must not be passed over. */
static bool take_header(struct sheet *sheet)
{
    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *heading = sheet->cells->pdata[i];
        const char *member = member_named(heading);
        if (*heading && !member)
            return error_set(sheet->error,
                             "there is no column %.64s; remove it, or use one of " COLUMN_NAMES,
                             heading);
        if (member && g_ptr_array_find(sheet->columns, member, NULL))
            return error_set(sheet->error, "there are two columns for %s", member);
        g_ptr_array_add(sheet->columns, (char *)member);
    }
    g_ptr_array_set_size(sheet->cells, 0);
    sheet->separator = csv_get_delim(&sheet->parser);
    csv_set_opts(&sheet->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    return true;
}

static bool read_title_or_header(struct sheet *sheet, const GString *line)
{
    if (line->len == strlen("sep=;\n") && g_ascii_strncasecmp(line->str, "sep=", 4) == 0)
        sheet->separator = (unsigned char)line->str[4];
    const unsigned char separators[] = {sheet->separator, ',', ';', '\t'};
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (separators[i] && is_header(sheet, line, separators[i]))
            return take_header(sheet);
    g_ptr_array_set_size(sheet->cells, 0);
    return true;
}

/* 1,207 and 1.207 mean different numbers in different countries, and 1.2E+05 has lost digits. */
static bool add_counter(json_t *object, const char *cell, struct seq_error *error)
{
    g_autofree char *digits =
        g_strndup(cell, strlen(cell) - (g_str_has_suffix(cell, ".0") ? 2 : 0));
    int64_t number = 0;
    if (!text_is_digits(digits))
        return error_set(error,
                         "sequence is %.64s, but must be digits alone, with no separator, "
                         "decimals or exponent; format that column as text",
                         cell);
    if (!text_to_integer(digits, &number))
        return error_set(error, "sequence is %.64s, but must be at most %" PRId64, cell, INT64_MAX);
    json_object_set_new(object, "sequence", json_integer(number));
    if (digits[0] == '0' && digits[1] && !json_object_get(object, "codeLength"))
        json_object_set_new(object, "codeLength", json_integer((json_int_t)strlen(digits)));
    return true;
}

static bool write_row(struct sheet *sheet)
{
    json_auto_t *object = json_pack("{ss}", "type", "sequence");
    bool is_blank = true;
    for (guint i = 0; i < sheet->cells->len; i++)
        is_blank &= !*(const char *)sheet->cells->pdata[i];
    if (is_blank)
        return true;
    /* Only the count shows that the comma of 1,207 has shifted the cells after it. */
    if (sheet->separator == ',' && sheet->cells->len != sheet->columns->len)
        return error_set(sheet->error,
                         "it has %u cell%s and the header has %u; write numbers without "
                         "commas, and put other text that has one in quotes",
                         sheet->cells->len, sheet->cells->len == 1 ? "" : "s", sheet->columns->len);

    for (guint i = 0; i < sheet->cells->len; i++) {
        const char *cell = sheet->cells->pdata[i];
        const char *member = i < sheet->columns->len ? sheet->columns->pdata[i] : NULL;
        if (!*cell)
            continue;
        if (!member)
            return error_set(sheet->error, "%.64s is in column %u, which has no name in the header",
                             cell, i + 1);
        if (strcmp(member, "sequence") != 0)
            json_object_set_new(object, member, json_string(cell));
        else if (!add_counter(object, cell, sheet->error))
            return false;
    }
    return json_dumpf(object, sheet->output, JSON_COMPACT) == 0 ||
           error_set(sheet->error, "cannot write a temporary file: %s", g_strerror(errno));
}

static bool read_cells(struct sheet *sheet, const GString *line)
{
    sheet->row_has_ended = false;
    if (csv_parse(&sheet->parser, line->str, line->len, take_cell, end_row, sheet) != line->len)
        return error_set(sheet->error, "a quote is out of place; put the whole cell in quotes, and "
                                       "double each quote inside it");
    if (!sheet->row_has_ended)
        return true;
    bool good = write_row(sheet);
    g_ptr_array_set_size(sheet->cells, 0);
    return good;
}

static bool check_encoding(const GString *line, struct seq_error *error)
{
    if (g_utf8_validate_len(line->str, line->len, NULL))
        return true;
    const char *cause = "not UTF-8, but perhaps Windows-1252";
    if (g_str_has_prefix(line->str, "PK\3\4") || g_str_has_prefix(line->str, "\xD0\xCF\x11\xE0"))
        cause = "a workbook";
    else if (g_str_has_prefix(line->str, "\xFF\xFE") || g_str_has_prefix(line->str, "\xFE\xFF"))
        cause = "UTF-16";
    else if (memchr(line->str, '\0', line->len))
        cause = "UTF-16, or has a stray NUL byte";
    return error_set(error, "the file is %s; save it as CSV UTF-8", cause);
}

/* Takes CR, LF or both for a line's end, and always ends `line` with LF. False at the end. */
static bool read_line(FILE *input, GString *line)
{
    int c = 0;
    g_string_truncate(line, 0);
    while (line->len <= ROW_BYTES_MAX && (c = getc(input)) != EOF && c != '\n' && c != '\r')
        g_string_append_c(line, (char)c);
    if (c == EOF && line->len == 0)
        return false;
    if (c == '\r' && (c = getc(input)) != '\n')
        ungetc(c, input);
    g_string_append_c(line, '\n');
    return true;
}

static bool convert_line(struct sheet *sheet, GString *line)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (sheet->line == 1 && g_str_has_prefix(line->str, byte_order_mark))
        g_string_erase(line, 0, (gssize)strlen(byte_order_mark));
    if ((sheet->row_bytes += line->len) > ROW_BYTES_MAX)
        return error_set(sheet->error, "a row may have at most 1 MiB; is a quote left open?");
    if (!check_encoding(line, sheet->error)) {
        sheet->row_line = sheet->line;
        return false;
    }
    if (!(sheet->columns->len > 0 ? read_cells : read_title_or_header)(sheet, line))
        return false;
    for (; sheet->row_has_ended && sheet->row_line <= sheet->line; sheet->row_line++) {
        fputc('\n', sheet->output);
        sheet->row_bytes = 0;
    }
    return true;
}

static bool convert(struct sheet *sheet, FILE *input)
{
    struct seq_error *error = sheet->error;
    g_autoptr(GString) line = g_string_new(NULL);
    bool good = true;
    for (; good && read_line(input, line); sheet->line++)
        good = convert_line(sheet, line);
    if (ferror(input))
        return error_set(error, "%s", g_strerror(errno));
    if (good && !sheet->row_has_ended)
        good = error_set(error, "a quote is never closed");
    if (!good)
        return error_set(error, "line %" PRId64 ": %s", sheet->row_line, error->message);
    if (sheet->columns->len == 0)
        return error_set(error,
                         "no line is a header that names the columns prefix and sequence, or "
                         "series and code, with commas, semicolons or tabs between");
    return (fflush(sheet->output) == 0 && !ferror(sheet->output)) ||
           error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
}

FILE *csv_to_jsonl(FILE *input, struct seq_error *error)
{
    FILE *output = tmpfile();
    if (!output) {
        error_set(error, "cannot write a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    struct sheet sheet = {.output = output,
                          .error = error,
                          .columns = columns,
                          .cells = cells,
                          .row_has_ended = true,
                          .line = 1,
                          .row_line = 1};
    csv_init(&sheet.parser, 0);
    bool good = convert(&sheet, input);
    csv_free(&sheet.parser);
    if (!good) {
        fclose(output);
        return NULL;
    }
    rewind(output);
    return output;
}
