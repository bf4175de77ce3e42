#include "http/response.h"

#define JSON_TYPE "application/json; charset=utf-8"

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

static void add_text(const struct exchange *exchange, const char *text)
{
    evbuffer_add(response_body(exchange), text, strlen(text));
}

static int add_bytes(const char *bytes, size_t size, void *body)
{
    return evbuffer_add(body, bytes, size);
}

void response_add_json(const struct exchange *exchange, const json_t *json)
{
    json_dump_callback(json, add_bytes, response_body(exchange), JSON_COMPACT | JSON_ENCODE_ANY);
}

void respond(const struct exchange *exchange, int http_status, const char *type)
{
    struct evbuffer *body = response_body(exchange);
    response_describe(exchange, type);
    if (evhttp_request_get_command(exchange->request) == EVHTTP_REQ_HEAD)
        evbuffer_drain(body, evbuffer_get_length(body));
    evhttp_send_reply(exchange->request, http_status, NULL, NULL);
}

static json_t *to_json(const struct seq_value *value)
{
    if (value->kind == SEQ_TEXT)
        return json_string_nocheck(value->text);
    if (value->kind == SEQ_NUMBER)
        return json_integer(value->number);
    if (value->kind == SEQ_BOOLEAN)
        return json_boolean(value->number);
    if (value->kind == SEQ_NULL)
        return json_null();

    json_t *whole = value->kind == SEQ_LIST ? json_array() : json_object();
    for (const struct seq_value *item = value->items; item < value->items + value->count; item++) {
        if (value->kind == SEQ_LIST)
            json_array_append_new(whole, to_json(item));
        else
            json_object_set_new(whole, item->name, to_json(item));
    }
    return whole;
}

void respond_reply(const struct exchange *exchange, const struct seq_reply *reply)
{
    if (reply->status != SEQ_OK) {
        respond_error(exchange, reply->status, "%s", reply->message);
        return;
    }
    json_auto_t *data = to_json(&reply->value);
    add_text(exchange, "{\"code\":200,\"msg\":\"Success\",\"data\":");
    response_add_json(exchange, data);
    add_text(exchange, "}");
    respond(exchange, HTTP_OK, JSON_TYPE);
}

void respond_error(const struct exchange *exchange, enum seq_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *message = g_utf8_make_valid(raw, -1);

    const struct seq_status_info *info = exchange->frontend->host->describe(status);
    json_auto_t *envelope =
        json_pack("{si ss ss}", "code", info->code, "error", info->name, "msg", message);
    response_add_json(exchange, envelope);
    if (status == SEQ_UNAUTHORIZED)
        response_add_header(exchange, "WWW-Authenticate", "Bearer");
    if (info->http_status == HTTP_SERVUNAVAIL)
        response_add_header(exchange, "Retry-After", "1");
    respond(exchange, info->http_status, JSON_TYPE);
}

void respond_lines(const struct exchange *exchange, const struct seq_value *value)
{
    bool list = value->kind == SEQ_LIST;
    for (size_t i = 0; i < (list ? value->count : 1); i++) {
        add_text(exchange, list ? value->items[i].text : value->text);
        add_text(exchange, "\n");
    }
    respond(exchange, HTTP_OK, "text/plain; charset=utf-8");
}
