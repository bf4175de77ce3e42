#include "line/reply.h"

#include "common/text.h"
#include "common/words.h"

void reply_end_line(GString *out, int crlf)
{
    if (crlf)
        g_string_append_c(out, '\r');
    g_string_append_c(out, '\n');
}

/*
 * Whether it prints as rows. Spans of numbers do not: they are short enough for one field. This
 * goes by the shape, since an empty list does not show what it is a list of.
 */
static bool is_table(const struct seq_field *shape)
{
    return shape && shape->kind == SEQ_LIST && shape->members[0]->kind == SEQ_RECORD &&
           g_strcmp0(shape->members[0]->title, "Span") != 0;
}

/* NULL for a member of a map. */
static const struct seq_field *member_shape(const struct seq_field *record, const char *name)
{
    for (const struct seq_field *const *each = record->members; each && *each; each++)
        if (g_strcmp0((*each)->name, name) == 0)
            return *each;
    return NULL;
}

/* Texts between commas; or as JSON, where DEFINE would not read that back as the same list. */
static void append_list(GString *out, const struct seq_value *list)
{
    bool plain = true;
    for (const struct seq_value *item = list->items; item < list->items + list->count; item++)
        plain &= *item->text && !strpbrk(item->text, ",*?[");

    g_autoptr(GString) joined = g_string_new(plain ? "" : "[");
    for (size_t i = 0; i < list->count; i++) {
        append_text(joined, i ? "," : "");
        (plain ? append_text : append_json_text)(joined, list->items[i].text);
    }
    append_text(joined, plain ? "" : "]");
    if (list->count > 0)
        words_append_word(out, joined->str);
}

/* Such as 2-4,7. */
static void append_spans(GString *out, const struct seq_value *spans)
{
    for (size_t i = 0; i < spans->count; i++) {
        int64_t first = seq_member(&spans->items[i], "first")->number;
        int64_t last = seq_member(&spans->items[i], "last")->number;
        append_text(out, i ? "," : "");
        append_number(out, first);
        if (last != first)
            append_number(g_string_append_c(out, '-'), last);
    }
}

static void append_value(GString *out, const struct seq_value *value)
{
    if (value->kind == SEQ_TEXT)
        words_append_word(out, value->text);
    else if (value->kind == SEQ_NUMBER)
        append_number(out, value->number);
    else if (value->kind == SEQ_BOOLEAN)
        append_text(out, value->number ? "true" : "false");
    else if (value->kind == SEQ_LIST && value->count > 0 && value->items->kind == SEQ_RECORD)
        append_spans(out, value);
    else if (value->kind == SEQ_LIST)
        append_list(out, value);
}

static void append_pair(GString *out, const char *map, const struct seq_value *value)
{
    g_string_append_c(out, ' ');
    if (map)
        g_string_append_c(g_string_append(out, map), '.');
    append_text(out, value->name);
    g_string_append_c(out, '=');
    append_value(out, value);
}

/* Leaves out the tables. */
static void append_record(GString *out, const struct seq_field *shape,
                          const struct seq_value *record)
{
    for (size_t i = 0; i < record->count; i++) {
        const struct seq_value *member = &record->items[i];
        if (member->kind == SEQ_RECORD) {
            for (size_t j = 0; j < member->count; j++)
                append_pair(out, member->name, &member->items[j]);
        } else if (!is_table(member_shape(shape, member->name))) {
            append_pair(out, NULL, member);
        }
    }
}

/* The rows of a table within a row follow that row. */
static void append_tables(GString *out, const struct seq_field *shape,
                          const struct seq_value *value, int crlf)
{
    for (size_t i = 0; i < value->count; i++) {
        if (is_table(shape)) {
            append_record(g_string_append_c(out, '*'), shape->members[0], &value->items[i]);
            reply_end_line(out, crlf);
            append_tables(out, shape->members[0], &value->items[i], crlf);
        } else if (value->kind == SEQ_RECORD && value->items[i].kind == SEQ_LIST) {
            append_tables(out, member_shape(shape, value->items[i].name), &value->items[i], crlf);
        }
    }
}

static void append_result(GString *out, const struct seq_field *shape,
                          const struct seq_value *value)
{
    if (value->kind == SEQ_RECORD) {
        append_record(out, shape, value);
    } else if (value->kind == SEQ_LIST) {
        for (size_t i = 0; i < value->count && !is_table(shape); i++)
            append_value(g_string_append_c(out, ' '), &value->items[i]);
    } else if (value->kind != SEQ_NULL) {
        append_value(g_string_append_c(out, ' '), value);
    }
}

void reply_write(GString *out, const struct seq_host *host, int crlf, const struct seq_field *shape,
                 const struct seq_reply *reply)
{
    if (reply->codes) {
        append_text(out, "OK");
        return;
    }
    if (reply->status == SEQ_OK) {
        append_tables(out, shape, &reply->value, crlf);
        append_text(out, "OK");
        append_result(out, shape, &reply->value);
    } else {
        g_string_append_printf(out, "ERR %s ", host->describe(reply->status)->name);
        words_append_text(out, reply->message);
    }
    reply_end_line(out, crlf);
}

void reply_write_code(GString *out, int crlf, const char *code)
{
    if (code)
        words_append_word(g_string_append_c(out, ' '), code);
    else
        reply_end_line(out, crlf);
}
