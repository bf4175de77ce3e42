/* What the files of the HTTP plugin share. All of it is on the loop's thread. */
#ifndef SEQ_HTTP_FRONTEND_H
#define SEQ_HTTP_FRONTEND_H

#include "common/pacer.h"

#include <micro-seq/plugin.h>

#include <event2/buffer.h>
#include <event2/http.h>
#include <event2/http_struct.h>
#include <glib.h>

#define API_ROOT "/micro-seq"
#define JSON_TYPE "application/json; charset=utf-8"

enum {
    BODY_MAX = 64 * 1024,
    HEADERS_MAX = 16 * 1024,
};

struct seq_frontend {
    const struct seq_host *host;
    const struct seq_settings *settings;
    struct evhttp *http;
    GHashTable *connections; /* by stream */
    struct pacer pacer;
    GString *scratch; /* a reply being made; nothing in it outlasts the callback */
    int spools;
    bool draining;

    /* The Date header, made once a second. */
    time_t dated;
    char date[32];
};

/* A request that has not been answered yet. Answer it exactly once. */
struct exchange {
    struct seq_frontend *frontend;
    struct evhttp_request *request;
};

/* NULL if the request has no such header. */
static inline const char *header_of(const struct exchange *exchange, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(exchange->request), name);
}

/* HTTP/1.0 has no chunks, and libevent no function that tells a request's version. */
static inline bool speaks_http_1_0(const struct exchange *exchange)
{
    return exchange->request->major < 1 || exchange->request->minor < 1;
}

#endif
