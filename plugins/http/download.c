/*
 * A table as CSV. Each stretch is read only once the last has been sent, so memory stays flat. A
 * client knows from the closing chunk that the file is whole. HTTP/1.0 has no chunks, so there the
 * stretches go to a spool, which is then sent with its length.
 */
#include "http/connection.h"
#include "http/csv.h"
#include "http/request.h"
#include "http/response.h"
#include "http/routes.h"
#include "http/spool.h"

#include <inttypes.h>

struct download {
    struct exchange exchange;
    const struct seq_op *op;
    GPtrArray *pairs;
    struct spool *spool;
    char *disposition; /* from the first stretch on */
};

static void finish(struct download *download)
{
    g_ptr_array_unref(download->pairs);
    g_clear_pointer(&download->spool, spool_free);
    g_free(download->disposition);
    g_free(download);
}

static void abandon(void *context)
{
    struct download *download = context;
    connection_abandon(&download->exchange);
    finish(download);
}

static void set_after(GPtrArray *pairs, int64_t id)
{
    for (guint i = pairs->len; i > 0; i -= 2)
        if (strcmp(pairs->pdata[i - 2], "after") == 0)
            g_ptr_array_remove_range(pairs, i - 2, 2);
    g_ptr_array_add(pairs, g_strdup("after"));
    g_ptr_array_add(pairs, g_strdup_printf("%" PRId64, id));
}

static void on_stretch(void *context, const struct seq_reply *reply);

static void on_sent(struct evhttp_connection *own G_GNUC_UNUSED, void *context)
{
    struct download *download = context;
    struct connection *connection = connection_of(&download->exchange);
    if (download->exchange.frontend->draining)
        connection_cut(connection);
    if (connection->cut || !connection->on_close)
        return;
    connection->on_close = NULL;
    request_submit(&download->exchange, download->op, download->pairs, on_stretch, download);
}

/* An empty table has only the request to go by. */
static const char *sequence_of(const struct download *download, const struct seq_value *records)
{
    if (records->count > 0)
        return seq_member(records->items, "prefix")->text;
    const char *name = request_value(download->pairs, "prefix");
    name = name && *name ? name : request_value(download->pairs, "series");
    return name ? name : "";
}

static void describe(const struct download *download)
{
    response_describe(&download->exchange, "text/csv; charset=utf-8");
    response_add_header(&download->exchange, "Content-Disposition", download->disposition);
}

static bool is_head(const struct download *download)
{
    return evhttp_request_get_command(download->exchange.request) == EVHTTP_REQ_HEAD;
}

static void send_stretch(struct download *download, struct connection *connection,
                         const GString *text, bool last)
{
    struct evhttp_request *request = download->exchange.request;
    struct evbuffer *chunk = response_body(&download->exchange);
    evbuffer_add(chunk, text->str, text->len);
    evhttp_send_reply_chunk_with_cb(request, chunk, last ? NULL : on_sent, download);
    if (last) {
        evhttp_send_reply_end(request);
        finish(download);
    } else {
        connection->on_close = abandon;
        connection->context = download;
    }
}

static void spool_stretch(struct download *download, const GString *text, bool last)
{
    const struct exchange *exchange = &download->exchange;
    if (exchange->frontend->draining) {
        respond_error(exchange, SEQ_UNAVAILABLE, "the server is stopping");
    } else if (spool_append(download->spool, exchange, text)) {
        if (!last) {
            request_submit(exchange, download->op, download->pairs, on_stretch, download);
            return;
        }
        describe(download);
        spool_respond(g_steal_pointer(&download->spool), exchange);
    }
    finish(download);
}

static void take_stretch(struct download *download, struct connection *connection,
                         const struct seq_value *records)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!download->disposition) {
        download->disposition = csv_disposition(sequence_of(download, records));
        csv_append_head(text, download->op->result->members[0]);
        if (!speaks_http_1_0(&download->exchange) || is_head(download)) {
            describe(download);
            evhttp_send_reply_start(download->exchange.request, HTTP_OK, NULL);
        } else if (!(download->spool = spool_new(&download->exchange))) {
            finish(download);
            return;
        }
    }
    for (size_t i = 0; i < records->count; i++)
        csv_append_row(text, &records->items[i]);

    bool last = records->count == 0 || is_head(download);
    if (!last)
        set_after(download->pairs, seq_member(&records->items[records->count - 1], "id")->number);
    if (download->spool)
        spool_stretch(download, text, last);
    else
        send_stretch(download, connection, text, last);
}

static void on_stretch(void *context, const struct seq_reply *reply)
{
    struct download *download = context;
    struct connection *connection = connection_of(&download->exchange);
    if (!connection) {
        abandon(download);
    } else if (reply->status == SEQ_OK) {
        take_stretch(download, connection, &reply->value);
    } else if (download->disposition && !download->spool) {
        /* Without its last chunk, the client knows that the file is not whole. */
        connection->on_close = abandon;
        connection_cut(connection);
    } else {
        respond_reply(&download->exchange, reply);
        finish(download);
    }
}

void serve_download(const struct exchange *exchange, const struct seq_op *op, GPtrArray *pairs)
{
    struct download *download = g_new(struct download, 1);
    *download = (struct download){.exchange = *exchange, .op = op, .pairs = pairs};
    request_submit(exchange, op, pairs, on_stretch, download);
}
