#include "cli/print.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

json_t *print_as_json(const struct seq_value *value)
{
    switch (value->kind) {
    case SEQ_TEXT:
        return json_string(value->text);
    case SEQ_NUMBER:
        return json_integer(value->number);
    case SEQ_BOOLEAN:
        return json_boolean(value->number);
    case SEQ_NULL:
        return json_null();
    default:
        break;
    }
    json_t *whole = value->kind == SEQ_LIST ? json_array() : json_object();
    for (size_t i = 0; i < value->count; i++) {
        if (value->kind == SEQ_LIST)
            json_array_append_new(whole, print_as_json(&value->items[i]));
        else
            json_object_set_new(whole, value->items[i].name, print_as_json(&value->items[i]));
    }
    return whole;
}

char *print_harmless(const char *text)
{
    GString *harmless = g_string_new(NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *p = valid; *p; p = g_utf8_next_char(p))
        g_string_append_unichar(harmless,
                                g_unichar_iscntrl(g_utf8_get_char(p)) ? ' ' : g_utf8_get_char(p));
    return g_string_free(harmless, FALSE);
}

static const char *cell_text(struct arena *arena, const struct seq_value *value)
{
    if (value->kind == SEQ_TEXT) {
        g_autofree char *harmless = print_harmless(value->text);
        return arena_strdup(arena, harmless);
    }
    if (value->kind == SEQ_NUMBER || value->kind == SEQ_BOOLEAN)
        return value->kind == SEQ_NUMBER ? arena_printf(arena, "%" PRId64, value->number)
               : value->number           ? "true"
                                         : "false";

    const char *text = "";
    for (size_t i = 0; i < value->count; i++) {
        const struct seq_value *item = &value->items[i];
        text = arena_concat(arena, text,
                            i == 0       ? ""
                            : item->name ? "; "
                                         : ", ",
                            item->name ? item->name : "", item->name ? "=" : "",
                            cell_text(arena, item), NULL);
    }
    return text;
}

static int display_width(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += g_unichar_iswide(g_utf8_get_char(text))
                     ? 2
                     : !g_unichar_iszerowidth(g_utf8_get_char(text));
    return width;
}

static bool is_table(const struct seq_value *value)
{
    return value->kind == SEQ_LIST && value->count > 0 && value->items->kind == SEQ_RECORD;
}

/* Row 0 is the heading. */
static const char *table_cell(struct arena *arena, const struct seq_value *table, size_t row,
                              size_t column)
{
    return row == 0 ? table->items->items[column].name
                    : cell_text(arena, &table->items[row - 1].items[column]);
}

/* A column in which every cell is empty is left out. */
static void print_table(struct arena *arena, const struct seq_value *table)
{
    size_t columns = table->items->count;
    int *widths = arena_new(arena, int, columns);
    for (size_t column = 0; column < columns; column++) {
        for (size_t row = 1; row <= table->count; row++)
            widths[column] =
                MAX(widths[column], display_width(table_cell(arena, table, row, column)));
        if (widths[column] > 0)
            widths[column] =
                MAX(widths[column], display_width(table_cell(arena, table, 0, column)));
    }
    for (size_t row = 0; row <= table->count; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (size_t column = 0; column < columns; column++) {
            const char *text = table_cell(arena, table, row, column);
            if (widths[column] > 0)
                g_string_append_printf(line, "%s%*s", text,
                                       widths[column] - display_width(text) + 2, "");
        }
        puts(g_strchomp(line->str));
    }
}

static void print_page(struct arena *arena, const struct seq_value *page,
                       const struct seq_value *records)
{
    int64_t offset = seq_member(page, "offset")->number;
    int64_t total = seq_member(page, "total")->number;
    if (records->count == 0) {
        printf("none of %" PRId64 "\n", total);
        return;
    }
    print_table(arena, records);
    printf("%" PRId64 " to %" PRId64 " of %" PRId64 "\n", offset + 1,
           offset + (int64_t)records->count, total);
}

static void print_record(struct arena *arena, const struct seq_value *record)
{
    const struct seq_value *end = record->items + record->count;
    int width = 0;
    for (const struct seq_value *member = record->items; member < end; member++)
        width = MAX(width, (int)strlen(member->name));
    for (const struct seq_value *member = record->items; member < end; member++) {
        const char *text = is_table(member) ? "" : cell_text(arena, member);
        if (*text)
            printf("%-*s  %s\n", width, member->name, text);
    }
    for (const struct seq_value *member = record->items; member < end; member++) {
        if (is_table(member)) {
            putchar('\n');
            print_table(arena, member);
        }
    }
}

static void print_readable(const struct seq_value *value)
{
    struct arena arena = {0};
    const struct seq_value *records = seq_member(value, "records");
    if (records) {
        print_page(&arena, value, records);
    } else if (value->kind == SEQ_RECORD) {
        print_record(&arena, value);
    } else if (is_table(value)) {
        print_table(&arena, value);
    } else if (value->kind == SEQ_LIST) {
        for (size_t i = 0; i < value->count; i++)
            puts(cell_text(&arena, &value->items[i]));
    } else if (value->kind != SEQ_NULL) {
        puts(cell_text(&arena, value));
    }
    arena_clear(&arena);
}

void print_result(const struct seq_value *value, bool as_json)
{
    if (!as_json) {
        print_readable(value);
        return;
    }
    json_auto_t *json = print_as_json(value);
    json_dumpf(json, stdout, JSON_COMPACT | JSON_ENCODE_ANY);
    putchar('\n');
}
