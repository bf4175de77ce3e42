#include "resp/reply.h"

#include "common/text.h"
#include "common/words.h"

#include <inttypes.h>

static void append_header(GString *out, char mark, int64_t number)
{
    g_string_append_c(out, mark);
    append_number(out, number);
    append_text(out, "\r\n");
}

void reply_bytes(GString *out, const char *bytes, size_t length)
{
    append_header(out, '$', (int64_t)length);
    append_bytes(out, bytes, length);
    append_text(out, "\r\n");
}

static void append_bulk(GString *out, const char *text)
{
    reply_bytes(out, text, strlen(text));
}

void reply_value(GString *out, int style, const struct seq_value *value)
{
    bool resp3 = style & STYLE_RESP3;
    int64_t count = (int64_t)value->count;
    if (value->kind == SEQ_NULL)
        g_string_append(out, resp3 ? "_\r\n" : "$-1\r\n");
    else if (value->kind == SEQ_TEXT)
        append_bulk(out, value->text);
    else if (value->kind == SEQ_LIST)
        append_header(out, '*', count);
    else if (value->kind == SEQ_RECORD)
        append_header(out, resp3 ? '%' : '*', resp3 ? count : 2 * count);
    else
        append_header(out, ':', value->number);

    for (size_t i = 0; i < value->count; i++) {
        if (value->kind == SEQ_RECORD)
            append_bulk(out, value->items[i].name);
        reply_value(out, style, &value->items[i]);
    }
}

static void render_counter(GString *out, int style, const struct seq_reply *reply)
{
    if (reply->status == SEQ_NOT_FOUND) {
        reply_value(out, style, &(struct seq_value){.kind = SEQ_NULL});
        return;
    }
    g_autofree char *digits =
        g_strdup_printf("%" PRId64, seq_member(&reply->value, "sequence")->number);
    append_bulk(out, digits);
}

/* Only `create` gives a record. Whatever stood in for it cannot claim to have set the counter. */
static void render_creation(GString *out, int style, const struct seq_reply *reply)
{
    bool created = reply->status == SEQ_OK && reply->value.kind == SEQ_RECORD;
    if (style & STYLE_SETNX)
        append_header(out, ':', created);
    else if (created)
        append_text(out, "+OK\r\n");
    else
        reply_value(out, style, &(struct seq_value){.kind = SEQ_NULL});
}

void reply_write(GString *out, const struct seq_host *host, int style,
                 const struct seq_field *shape G_GNUC_UNUSED, const struct seq_reply *reply)
{
    const struct seq_value *records = seq_member(&reply->value, "records");
    if ((style & STYLE_GET) && (reply->status == SEQ_OK || reply->status == SEQ_NOT_FOUND)) {
        render_counter(out, style, reply);
    } else if ((style & (STYLE_SETNX | STYLE_SET_NX)) &&
               (reply->status == SEQ_OK || reply->status == SEQ_DUPLICATE)) {
        render_creation(out, style, reply);
    } else if (reply->status != SEQ_OK) {
        g_string_append_printf(out, "-%s %s ", reply->status == SEQ_UNAUTHORIZED ? "NOAUTH" : "ERR",
                               host->describe(reply->status)->name);
        words_append_text(out, reply->message);
        g_string_append(out, "\r\n");
    } else if (reply->codes) {
        append_header(out, '*', (int64_t)reply->value.count);
    } else if (reply->value.kind == SEQ_NULL) {
        g_string_append(out, "+OK\r\n");
    } else {
        reply_value(out, style, records ? records : &reply->value);
    }
}

void reply_write_code(GString *out, int style G_GNUC_UNUSED, const char *code)
{
    if (code)
        append_bulk(out, code);
}
