#include "http/response.h"

#include "common/text.h"
#include "http/pieces.h"
#include "http/shortcut.h"

#define SUCCESS "{\"code\":200,\"msg\":\"Success\",\"data\":"
#define PLAIN_TYPE "text/plain; charset=utf-8"

void response_add_header(const struct exchange *exchange, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(exchange->request), name, value);
}

void response_describe(const struct exchange *exchange, const char *type)
{
    response_add_header(exchange, "Content-Type", type);
    response_add_header(exchange, "X-Content-Type-Options", "nosniff");
    if (evhttp_request_get_command(exchange->request) != EVHTTP_REQ_POST)
        response_add_header(exchange, "Cache-Control", "no-store");
    if (exchange->frontend->draining)
        response_add_header(exchange, "Connection", "close");
}

struct evbuffer *response_body(const struct exchange *exchange)
{
    return evhttp_request_get_output_buffer(exchange->request);
}

void respond(const struct exchange *exchange, int http_status, const char *type)
{
    struct evbuffer *body = response_body(exchange);
    response_describe(exchange, type);
    if (evhttp_request_get_command(exchange->request) == EVHTTP_REQ_HEAD)
        evbuffer_drain(body, evbuffer_get_length(body));
    evhttp_send_reply(exchange->request, http_status, NULL, NULL);
}

static GString *start_text(const struct exchange *exchange)
{
    return g_string_truncate(exchange->frontend->scratch, 0);
}

static void respond_text(const struct exchange *exchange, int http_status, const char *type,
                         GString *text)
{
    if (http_status == HTTP_OK && shortcut_respond(exchange, type, text))
        return;
    evbuffer_add(response_body(exchange), text->str, text->len);
    respond(exchange, http_status, type);
}

static void append_json(GString *out, const struct seq_value *value)
{
    if (value->kind == SEQ_TEXT) {
        append_json_text(out, value->text);
    } else if (value->kind == SEQ_NUMBER) {
        append_number(out, value->number);
    } else if (value->kind == SEQ_BOOLEAN) {
        append_text(out, value->number ? "true" : "false");
    } else if (value->kind == SEQ_NULL) {
        append_text(out, "null");
    } else {
        bool named = value->kind == SEQ_RECORD;
        g_string_append_c(out, named ? '{' : '[');
        for (size_t i = 0; i < value->count; i++) {
            if (i > 0)
                g_string_append_c(out, ',');
            if (named) {
                append_json_text(out, value->items[i].name);
                g_string_append_c(out, ':');
            }
            append_json(out, &value->items[i]);
        }
        g_string_append_c(out, named ? '}' : ']');
    }
}

/* A long list of codes, as the body of a reply. */
struct listing {
    struct source source; /* first, so that the two convert */
    const struct seq_host *host;
    struct seq_codes *codes;
    bool json;
    bool begun;
};

static enum piece list_codes(struct source *source, GString *out)
{
    struct listing *listing = (struct listing *)source;
    for (; out->len < PIECE_SIZE; listing->begun = true) {
        const char *code = listing->host->codes_next(listing->codes);
        if (!code) {
            append_text(out, listing->json ? "]}" : "");
            return PIECE_LAST;
        }
        if (listing->json) {
            append_text(out, listing->begun ? "," : SUCCESS "[");
            append_json_text(out, code);
        } else {
            append_text(out, code);
            g_string_append_c(out, '\n');
        }
    }
    return PIECE_MORE;
}

static void free_listing(struct source *source)
{
    struct listing *listing = (struct listing *)source;
    listing->host->codes_free(listing->codes);
    g_free(listing);
}

static size_t listing_size(const struct exchange *exchange, const struct seq_reply *reply,
                           bool json)
{
    const char *first = NULL;
    size_t count = reply->value.count;
    size_t size = exchange->frontend->host->codes_measure(reply->codes, &first);
    if (!json)
        return size + count;
    GString *quoted = start_text(exchange);
    append_json_text(quoted, first);
    return strlen(SUCCESS "[]}") + size + count * (quoted->len - strlen(first)) + (count - 1);
}

static void respond_codes(const struct exchange *exchange, const struct seq_reply *reply, bool json)
{
    g_autofree char *size = g_strdup_printf("%zu", listing_size(exchange, reply, json));
    response_add_header(exchange, "Content-Length", size);
    struct listing *listing = g_new(struct listing, 1);
    *listing = (struct listing){
        {list_codes, free_listing}, exchange->frontend->host, reply->codes, json, false};
    response_describe(exchange, json ? JSON_TYPE : PLAIN_TYPE);
    pieces_respond(exchange, &listing->source);
}

static void mark_replay(const struct exchange *exchange, const struct seq_reply *reply)
{
    if (reply->replayed)
        response_add_header(exchange, REPLAYED_HEADER, "true");
}

void respond_reply(const struct exchange *exchange, const struct seq_reply *reply)
{
    mark_replay(exchange, reply);
    if (reply->status != SEQ_OK) {
        respond_error(exchange, reply->status, "%s", reply->message);
    } else if (reply->codes) {
        respond_codes(exchange, reply, true);
    } else {
        GString *text = start_text(exchange);
        append_text(text, SUCCESS);
        append_json(text, &reply->value);
        respond_text(exchange, HTTP_OK, JSON_TYPE, g_string_append_c(text, '}'));
    }
}

void respond_error(const struct exchange *exchange, enum seq_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *message = g_utf8_make_valid(raw, -1);

    const struct seq_status_info *info = exchange->frontend->host->describe(status);
    const struct seq_value members[] = {{SEQ_NUMBER, "code", .number = info->code},
                                        {SEQ_TEXT, "error", .text = info->name},
                                        {SEQ_TEXT, "msg", .text = message}};
    GString *text = start_text(exchange);
    append_json(text,
                &(struct seq_value){SEQ_RECORD, .items = members, .count = G_N_ELEMENTS(members)});
    if (status == SEQ_UNAUTHORIZED)
        response_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (info->http_status == HTTP_SERVUNAVAIL)
        response_add_header(exchange, "Retry-After", "1");
    respond_text(exchange, info->http_status, JSON_TYPE, text);
}

void respond_lines(const struct exchange *exchange, const struct seq_reply *reply)
{
    mark_replay(exchange, reply);
    if (reply->codes) {
        respond_codes(exchange, reply, false);
        return;
    }
    const struct seq_value *value = &reply->value;
    bool list = value->kind == SEQ_LIST;
    GString *text = start_text(exchange);
    for (size_t i = 0; i < (list ? value->count : 1); i++) {
        append_text(text, list ? value->items[i].text : value->text);
        g_string_append_c(text, '\n');
    }
    respond_text(exchange, HTTP_OK, PLAIN_TYPE, text);
}
