/* A table as CSV. Each stretch is read only once the last has been sent, so memory stays flat. */
#include "http/connection.h"
#include "http/csv.h"
#include "http/request.h"
#include "http/response.h"
#include "http/routes.h"

#include <inttypes.h>

struct download {
    struct exchange exchange;
    const struct seq_op *op;
    GPtrArray *pairs;
    bool started;
};

static void finish(struct download *download)
{
    g_ptr_array_unref(download->pairs);
    g_free(download);
}

/* evhttp leaves us the request of a client that has gone, but frees it when the server stops. */
static void abandon(void *context)
{
    struct download *download = context;
    if (!evhttp_request_get_connection(download->exchange.request))
        evhttp_request_free(download->exchange.request);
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

static void start(struct download *download, GString *text)
{
    response_describe(&download->exchange, "text/csv; charset=utf-8");
    response_add_header(&download->exchange, "Content-Disposition",
                        "attachment; filename=\"ledger.csv\"");
    evhttp_send_reply_start(download->exchange.request, HTTP_OK, NULL);
    csv_append_head(text, download->op->result->members[0]);
    download->started = true;
}

static void send_stretch(struct download *download, struct connection *connection,
                         const struct seq_value *records)
{
    struct evhttp_request *request = download->exchange.request;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!download->started)
        start(download, text);
    for (size_t i = 0; i < records->count; i++)
        csv_append_row(text, &records->items[i]);

    bool last = records->count == 0 || evhttp_request_get_command(request) == EVHTTP_REQ_HEAD;
    struct evbuffer *chunk = evbuffer_new();
    evbuffer_add(chunk, text->str, text->len);
    evhttp_send_reply_chunk_with_cb(request, chunk, last ? NULL : on_sent, download);
    evbuffer_free(chunk);
    if (last) {
        evhttp_send_reply_end(request);
        finish(download);
        return;
    }
    set_after(download->pairs, seq_member(&records->items[records->count - 1], "id")->number);
    connection->on_close = abandon;
    connection->context = download;
}

static void on_stretch(void *context, const struct seq_reply *reply)
{
    struct download *download = context;
    struct connection *connection = connection_of(&download->exchange);
    if (!connection) {
        abandon(download);
    } else if (reply->status == SEQ_OK) {
        send_stretch(download, connection, &reply->value);
    } else if (download->started) {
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
    *download = (struct download){*exchange, op, pairs, false};
    request_submit(exchange, op, pairs, on_stretch, download);
}
