/*
 * A complete front end: it tells whoever connects the likely next code of one prefix, and hangs up.
 *
 *     cc -shared -fPIC plugin-peek.c -o plugin-peek.so \
 *         $(pkg-config --cflags microseq libevent) $(pkg-config --libs libevent)
 *
 *     module_dirs: [.]
 *     frontends: [{plugin: peek, listen: "127.0.0.1:7071", prefix: ORD}]
 */
#include <micro-seq/plugin.h>

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <sys/queue.h>

struct visitor {
    LIST_ENTRY(visitor) link;
    const struct seq_host *host;
    struct bufferevent *stream;
};

struct seq_frontend {
    const struct seq_host *host;
    struct evconnlistener *listener;
    const struct seq_op *preview;
    struct seq_param prefix;
    LIST_HEAD(, visitor) visitors;
};

static void hang_up(struct visitor *visitor)
{
    LIST_REMOVE(visitor, link);
    bufferevent_free(visitor->stream);
    visitor->host->stream_closed(visitor->host);
    free(visitor);
}

static void on_sent(struct bufferevent *stream, void *context)
{
    struct visitor *visitor = context;
    if (evbuffer_get_length(bufferevent_get_output(stream)) > 0)
        return;
    visitor->host->stream_finish(visitor->host, stream);
    hang_up(visitor);
}

static void on_event(struct bufferevent *stream, short what, void *context)
{
    (void)stream;
    if (what != BEV_EVENT_CONNECTED) /* the end of a TLS handshake */
        hang_up(context);
}

/* The callbacks are set only now, so that nothing frees the visitor while the core holds it. */
static void on_reply(void *context, const struct seq_reply *reply)
{
    struct visitor *visitor = context;
    bufferevent_setcb(visitor->stream, NULL, on_sent, on_event, visitor);
    bufferevent_set_timeouts(visitor->stream, NULL, &(struct timeval){.tv_sec = 10});
    bufferevent_enable(visitor->stream, EV_WRITE);
    evbuffer_add_printf(bufferevent_get_output(visitor->stream), "%s\n",
                        reply->status == SEQ_OK ? reply->value.text : reply->message);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *address,
                      int length, void *context)
{
    (void)listener, (void)address, (void)length;
    struct seq_frontend *frontend = context;
    const struct seq_host *host = frontend->host;
    struct visitor *visitor = calloc(1, sizeof *visitor);
    if (!visitor) {
        evutil_closesocket(fd);
        return;
    }
    visitor->host = host;
    visitor->stream = host->stream_new(host, fd);
    LIST_INSERT_HEAD(&frontend->visitors, visitor, link);

    const struct seq_call call = {.op = frontend->preview,
                                  .params = &frontend->prefix,
                                  .param_count = 1,
                                  .done = on_reply,
                                  .context = visitor};
    host->submit(host, &call);
}

static struct seq_frontend *start(const struct seq_host *host, const struct seq_settings *settings,
                                  struct evconnlistener *listener)
{
    struct seq_frontend *frontend = calloc(1, sizeof *frontend);
    if (!frontend)
        abort();
    frontend->host = host;
    frontend->listener = listener;
    frontend->prefix = (struct seq_param){"prefix", seq_setting(settings, "prefix")};
    for (const struct seq_op *const *op = host->ops; *op; op++)
        if (strcmp((*op)->name, "preview") == 0)
            frontend->preview = *op;
    evconnlistener_set_cb(listener, on_accept, frontend);
    return frontend;
}

static bool drain(struct seq_frontend *frontend)
{
    return LIST_EMPTY(&frontend->visitors);
}

static void stop(struct seq_frontend *frontend)
{
    for (struct visitor *visitor = LIST_FIRST(&frontend->visitors), *next; visitor;
         visitor = next) {
        next = LIST_NEXT(visitor, link);
        hang_up(visitor);
    }
    evconnlistener_free(frontend->listener);
    free(frontend);
}

static const struct seq_option options[] = {{"prefix", SEQ_OPTION_TEXT, true}, {0}};

const struct seq_plugin seq_plugin = {{SEQ_PLUGIN_ABI, options, NULL}, start, drain, stop};
