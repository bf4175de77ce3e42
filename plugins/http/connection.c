#include "http/connection.h"

#include "common/unsent.h"

#include <event2/bufferevent.h>
#include <event2/event.h>

enum {
    INPUT_MAX = 2 * (BODY_MAX + HEADERS_MAX),
    REQUEST_SECONDS = 30, /* from a request's first byte to its last */
};

void connection_cut(struct connection *connection)
{
    if (connection->cut)
        return;
    connection->cut = true;
    bufferevent_disable(connection->stream, EV_READ);
    bufferevent_trigger_event(connection->stream, BEV_EVENT_READING | BEV_EVENT_ERROR,
                              BEV_TRIG_DEFER_CALLBACKS);
}

/* evhttp's limits miss an endless chunk header, input behind a blocked reply, and dripped bytes. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
    struct connection *connection = context;
    if (change->n_added == 0)
        return;
    connection->has_read = true;
    int64_t now = g_get_monotonic_time();
    if (connection->request_began == 0)
        connection->request_began = now;
    if (evbuffer_get_length(input) > INPUT_MAX ||
        now - connection->request_began > REQUEST_SECONDS * G_USEC_PER_SEC)
        connection_cut(connection);
}

/*
 * evhttp stops watching a socket after each request and starts again after the reply, for two
 * system calls. A second watcher makes both needless. It gives up when input comes that evhttp
 * leaves unread, which would wake the loop without end.
 */
static void on_watch(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct connection *connection = context;
    if (!connection->has_read)
        event_del(connection->watch);
    connection->has_read = false;
}

void connection_begin_exchange(struct connection *connection)
{
    connection->request_began = 0;
    if (!connection->watch)
        connection->watch =
            event_new(connection->frontend->host->base, bufferevent_getfd(connection->stream),
                      EV_READ | EV_PERSIST, on_watch, connection);
    event_add(connection->watch, NULL);
}

static void release(struct connection *connection)
{
    struct seq_frontend *frontend = connection->frontend;
    if (connection->on_close)
        connection->on_close(connection->context);
    g_hash_table_remove(frontend->connections, connection->stream);
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
    g_clear_pointer(&connection->watch, event_free);
    unsent_forget(frontend->host, connection->stream);
    bufferevent_decref(connection->stream);
    event_free(connection->adoption);
    g_free(connection);
    frontend->host->stream_closed(frontend->host);
}

static void on_close(struct evhttp_connection *closed G_GNUC_UNUSED, void *context)
{
    struct connection *connection = context;
    const struct seq_host *host = connection->frontend->host;
    /* A client can tell a whole reply from a cut one by the end of TLS. */
    if (host->tls && !connection->cut)
        host->stream_finish(host, connection->stream);
    release(connection);
}

/* evhttp makes its connection only after asking for the stream, whose callbacks then reveal it. */
static void adopt(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct connection *connection = context;
    void *made = NULL;
    bufferevent_getcb(connection->stream, NULL, NULL, NULL, &made);
    if (made)
        evhttp_connection_set_closecb(made, on_close, connection);
    else
        release(connection);
}

struct bufferevent *connection_new(struct event_base *base, void *context)
{
    struct seq_frontend *frontend = context;
    struct connection *connection = g_new(struct connection, 1);
    *connection = (struct connection){.frontend = frontend,
                                      .stream = frontend->host->stream_new(frontend->host, -1),
                                      .adoption = event_new(base, -1, 0, adopt, connection)};
    bufferevent_incref(connection->stream);
    evbuffer_add_cb(bufferevent_get_input(connection->stream), on_input, connection);
    unsent_watch(frontend->host, connection->stream);
    g_hash_table_insert(frontend->connections, connection->stream, connection);
    event_active(connection->adoption, 0, 0);
    return connection->stream;
}

struct connection *connection_of(const struct exchange *exchange)
{
    struct evhttp_connection *own = evhttp_request_get_connection(exchange->request);
    return own ? g_hash_table_lookup(exchange->frontend->connections,
                                     evhttp_connection_get_bufferevent(own))
               : NULL;
}

void connection_abandon(const struct exchange *exchange)
{
    if (!evhttp_request_get_connection(exchange->request))
        evhttp_request_free(exchange->request);
}

static gboolean has_output(void *stream, void *connection G_GNUC_UNUSED,
                           void *context G_GNUC_UNUSED)
{
    return evbuffer_get_length(bufferevent_get_output(stream)) > 0;
}

bool connections_are_flushed(const struct seq_frontend *frontend)
{
    return frontend->pacer.waiting.length == 0 &&
           !g_hash_table_find(frontend->connections, has_output, NULL);
}

void connections_free(struct seq_frontend *frontend)
{
    g_list_free_full(g_hash_table_get_values(frontend->connections), (GDestroyNotify)release);
    g_hash_table_unref(frontend->connections);
}
