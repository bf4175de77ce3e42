#include "http/shortcut.h"

#include "common/text.h"

#include <event2/bufferevent.h>
#include <event2/keyvalq_struct.h>

static bool applies(const struct exchange *exchange)
{
    const struct evhttp_request *request = exchange->request;
    const char *wish = header_of(exchange, "Connection");
    bool has_own_headers = request->output_headers->tqh_first != NULL;
    return !has_own_headers && request->type == EVHTTP_REQ_POST && request->major == 1 &&
           request->minor == 1 && !request->chunked && !(request->flags & EVHTTP_PROXY_REQUEST) &&
           request->evcon && (!wish || g_ascii_strcasecmp(wish, "keep-alive") == 0) &&
           !exchange->frontend->host->tls && !exchange->frontend->draining;
}

static const char *date_now(struct seq_frontend *frontend)
{
    time_t now = time(NULL);
    if (now != frontend->dated)
        evutil_date_rfc1123(frontend->date, sizeof frontend->date, NULL);
    frontend->dated = now;
    return frontend->date;
}

/* Puts the head before the body, by way of the room behind it. */
static const char *add_head(GString *text, struct seq_frontend *frontend, const char *type)
{
    size_t length = text->len;
    append_text(text, "HTTP/1.1 200 OK\r\nContent-Type: ");
    append_text(text, type);
    append_text(text, "\r\nX-Content-Type-Options: nosniff\r\nDate: ");
    append_text(text, date_now(frontend));
    append_text(text, "\r\nContent-Length: ");
    append_number(text, (int64_t)length);
    append_text(text, "\r\n\r\n");
    g_string_append_len(text, text->str, (gssize)length);
    return text->str + length;
}

bool shortcut_respond(const struct exchange *exchange, const char *type, GString *body)
{
    if (!applies(exchange))
        return false;
    struct bufferevent *stream = evhttp_connection_get_bufferevent(exchange->request->evcon);
    if (evbuffer_get_length(bufferevent_get_output(stream)) > 0) /* a "100 Continue" */
        return false;

    const char *reply = add_head(body, exchange->frontend, type);
    size_t length = (size_t)(body->str + body->len - reply);
    ssize_t sent = send(bufferevent_getfd(stream), reply, length, MSG_NOSIGNAL);
    /* The stream takes what is left, and so finds out about any error. */
    size_t done = sent < 0 ? 0 : (size_t)sent;
    if (done < length) {
        bufferevent_write(stream, reply + done, length - done);
        bufferevent_enable(stream, EV_WRITE);
    }
    evhttp_send_reply_end(exchange->request);
    return true;
}
