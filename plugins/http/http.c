/* The HTTP plugin: from a request to its route. */
#include "http/connection.h"
#include "http/origin.h"
#include "http/pieces.h"
#include "http/request.h"
#include "http/response.h"
#include "http/routes.h"

#include <event2/keyvalq_struct.h>

enum {
    IDLE_SECONDS = 120
};

static const struct page {
    const char *path;
    void (*serve)(const struct exchange *exchange);
    bool is_probe; /* load balancers send any Host */
} pages[] = {
    {"/healthz", serve_health, true},
    {"/readyz", serve_readiness, true},
    {"/metrics", serve_metrics, false},
    {"/openapi.json", serve_openapi, false},
};

static const struct page *find_page(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        if (strcmp(path, pages[i].path) == 0)
            return &pages[i];
    return NULL;
}

static const struct seq_op *find_op(const struct seq_host *host, const char *path)
{
    if (!g_str_has_prefix(path, API_ROOT))
        return NULL;
    for (const struct seq_op *const *op = host->ops; *op; op++)
        if (g_strcmp0((*op)->route, path + strlen(API_ROOT)) == 0)
            return *op;
    return NULL;
}

static bool check_method(const struct exchange *exchange, bool writes)
{
    if (evhttp_request_get_command(exchange->request) &
        (writes ? EVHTTP_REQ_POST : EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))
        return true;
    response_add_header(exchange, "Allow", writes ? "POST" : "GET, HEAD");
    respond_error(exchange, SEQ_BAD_METHOD, "this route takes %s", writes ? "POST" : "GET");
    return false;
}

static void on_reply(void *context, const struct seq_reply *reply)
{
    g_autofree struct exchange *exchange = context;
    respond_reply(exchange, reply);
}

static void on_plain_reply(void *context, const struct seq_reply *reply)
{
    g_autofree struct exchange *exchange = context;
    if (reply->status == SEQ_OK)
        respond_lines(exchange, reply);
    else
        respond_reply(exchange, reply);
}

static void serve_op(const struct exchange *exchange, const struct seq_op *op)
{
    g_autoptr(GPtrArray) pairs = request_pairs(exchange, op);
    if (!pairs)
        return;
    if (op->flags & SEQ_OP_CONTINUES) {
        serve_download(exchange, op, g_ptr_array_ref(pairs));
        return;
    }
    bool plain = (op->flags & SEQ_OP_DRAWS) && request_prefers(exchange, "Accept", "text/plain");
    request_submit(exchange, op, pairs, plain ? on_plain_reply : on_reply,
                   g_memdup2(exchange, sizeof *exchange));
}

static void route(const struct exchange *exchange, const char *path)
{
    const struct seq_op *op = find_op(exchange->frontend->host, path);
    const struct page *page = op ? NULL : find_page(path);
    const struct asset *asset = op || page ? NULL : console_find(path);
    if (!(page && page->is_probe) && !origin_check(exchange))
        return;
    if (!op && !page && !asset) {
        respond_error(exchange, SEQ_NO_ROUTE, "there is no route %.200s; /openapi.json lists them",
                      path);
        return;
    }
    if (!check_method(exchange, op && (op->flags & SEQ_OP_WRITES)))
        return;

    if (op)
        serve_op(exchange, op);
    else if (page)
        page->serve(exchange);
    else
        serve_console(exchange, asset);
}

/* White space round a header's value is no part of it, but libevent keeps a leading tab. */
static void trim_headers(struct evhttp_request *request)
{
    struct evkeyval *header = evhttp_request_get_input_headers(request)->tqh_first;
    for (; header; header = header->next.tqe_next)
        g_strstrip(header->value);
}

static void on_request(struct evhttp_request *request, void *context)
{
    const struct exchange exchange = {context, request};
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    trim_headers(request);
    connection_begin_exchange(connection_of(&exchange));
    if (exchange.frontend->draining)
        respond_error(&exchange, SEQ_UNAVAILABLE, "the server is stopping; nothing was spent");
    else
        route(&exchange, path ? path : "");
}

static struct seq_frontend *start(const struct seq_host *host, const struct seq_settings *settings,
                                  struct evconnlistener *listener)
{
    struct seq_frontend *frontend = g_new(struct seq_frontend, 1);
    *frontend = (struct seq_frontend){.host = host,
                                      .settings = settings,
                                      .http = evhttp_new(host->base),
                                      .connections = g_hash_table_new(NULL, NULL),
                                      .scratch = g_string_new(NULL)};
    pacer_init(&frontend->pacer, host->base, pieces_send_next);
    struct evhttp *http = frontend->http;
    evhttp_set_max_body_size(http, BODY_MAX);
    evhttp_set_max_headers_size(http, HEADERS_MAX);
    evhttp_set_timeout(http, IDLE_SECONDS);
    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD | EVHTTP_REQ_POST |
                                         EVHTTP_REQ_PUT | EVHTTP_REQ_DELETE | EVHTTP_REQ_PATCH |
                                         EVHTTP_REQ_OPTIONS);
    evhttp_set_bevcb(http, connection_new, frontend);
    evhttp_set_gencb(http, on_request, frontend);
    evhttp_bind_listener(http, listener);
    return frontend;
}

static bool drain(struct seq_frontend *frontend)
{
    frontend->draining = true;
    return connections_are_flushed(frontend);
}

static void stop(struct seq_frontend *frontend)
{
    evhttp_free(frontend->http);
    connections_free(frontend);
    pacer_clear(&frontend->pacer);
    g_string_free(frontend->scratch, TRUE);
    g_free(frontend);
}

static const struct seq_option options[] = {{"hosts", SEQ_OPTION_LIST, false}, {0}};

const struct seq_plugin seq_plugin = {
    {SEQ_PLUGIN_ABI, options, origin_check_hosts}, start, drain, stop};
