#include "http/pieces.h"

#include "http/connection.h"

struct transfer {
    struct exchange exchange;
    struct connection *connection;
    struct source *source;
    bool begun;
    GList paced;
};

static void free_transfer(struct transfer *transfer)
{
    pacer_remove(&transfer->exchange.frontend->pacer, &transfer->paced);
    transfer->source->free(transfer->source);
    g_free(transfer);
}

static void abandon(void *context)
{
    struct transfer *transfer = context;
    connection_abandon(&transfer->exchange);
    free_transfer(transfer);
}

static void on_sent(struct evhttp_connection *own G_GNUC_UNUSED, void *context)
{
    struct transfer *transfer = context;
    pacer_add(&transfer->exchange.frontend->pacer, &transfer->paced, transfer);
}

void pieces_send_next(void *context)
{
    struct transfer *transfer = context;
    struct evhttp_request *request = transfer->exchange.request;
    GString *text = g_string_truncate(transfer->exchange.frontend->scratch, 0);
    enum piece piece =
        transfer->connection->cut ? PIECE_FAILED : transfer->source->read(transfer->source, text);
    if (piece == PIECE_FAILED) {
        connection_cut(transfer->connection);
        return;
    }

    /*
     * The head leaves with the first piece. Under TLS, word that a lone head has been sent can come
     * after a piece has been added, and evhttp would take it for word of that piece.
     */
    if (!transfer->begun)
        evhttp_send_reply_start(request, HTTP_OK, NULL);
    transfer->begun = true;
    struct evbuffer *chunk = evhttp_request_get_output_buffer(request);
    evbuffer_add(chunk, text->str, text->len);
    evhttp_send_reply_chunk_with_cb(request, chunk, piece == PIECE_MORE ? on_sent : NULL, transfer);
    if (piece == PIECE_LAST) {
        transfer->connection->on_close = NULL;
        free_transfer(transfer);
        evhttp_send_reply_end(request);
    }
}

void pieces_respond(const struct exchange *exchange, struct source *source)
{
    struct transfer *transfer = g_new(struct transfer, 1);
    *transfer = (struct transfer){*exchange, connection_of(exchange), source, false, {0}};
    if (!transfer->connection) {
        abandon(transfer);
        return;
    }
    transfer->connection->on_close = abandon;
    transfer->connection->context = transfer;
    pacer_add(&exchange->frontend->pacer, &transfer->paced, transfer);
}
