#include "net/frontend.h"

#include "net/socket.h"
#include "ops/access.h"
#include "ops/codes.h"
#include "ops/metrics.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <event2/listener.h>

#include <errno.h>

/* The error callback of a listener gets its plugin's argument, so it must look its owner up. */
static GSList *open_frontends;

static struct frontend *frontend_of(const struct seq_host *host)
{
    return (struct frontend *)host;
}

static struct service *service_of(const struct seq_host *host)
{
    return frontend_of(host)->commons->relay.service;
}

static size_t submit(const struct seq_host *host, const struct seq_call *call)
{
    return relay_submit(&frontend_of(host)->commons->relay, call);
}

static bool admits(const struct seq_host *host, const char *credential)
{
    const struct token *token = NULL;
    struct seq_error error;
    return access_check(service_of(host)->with_tokens, credential, ~0U, "", &token, &error) ==
           SEQ_OK;
}

static enum seq_status ready(const struct seq_host *host, const char *backend,
                             struct seq_error *error)
{
    return service_ready(service_of(host), backend, error);
}

static enum seq_status metrics(const struct seq_host *host, const char *credential,
                               seq_sample_fn *emit, void *context, struct seq_error *error)
{
    return metrics_collect(service_of(host), credential, emit, context, error);
}

static void count_unsent(const struct seq_host *host, int64_t change)
{
    service_of(host)->reply_bytes += change;
}

/* Why no further connection can be taken, or NULL. */
static const char *why_full(const struct frontend *frontend)
{
    if (frontend->connections >= frontend->config->max_connections)
        return "max_connections is reached";
    if (frontend->commons->connections >= frontend->commons->max_connections)
        return "the limit on open files is near";
    return NULL;
}

static void pause_accepting(struct frontend *frontend, const char *why)
{
    static const struct timeval moment = {.tv_usec = 50000};
    evconnlistener_disable(frontend->listener);
    evtimer_add(frontend->retry, &moment);
    if (log_due(&frontend->pause_log))
        log_write(LOG_WARN, "%s on %s pauses accepting: %s", frontend->config->plugin_name,
                  frontend->config->listen, why);
}

static void on_retry(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *context)
{
    struct frontend *frontend = context;
    if (why_full(frontend))
        pause_accepting(frontend, why_full(frontend));
    else if (!frontend->draining)
        evconnlistener_enable(frontend->listener);
}

static void on_accept_error(struct evconnlistener *listener, void *context G_GNUC_UNUSED)
{
    const char *why = g_strerror(errno);
    for (GSList *each = open_frontends; each; each = each->next)
        if (((struct frontend *)each->data)->listener == listener)
            pause_accepting(each->data, why);
}

static struct bufferevent *stream_new(const struct seq_host *host, int fd)
{
    struct frontend *frontend = frontend_of(host);
    frontend->connections++;
    frontend->commons->connections++;
    if (why_full(frontend))
        pause_accepting(frontend, why_full(frontend));

    struct bufferevent *stream =
        frontend->tls
            ? bufferevent_openssl_socket_new(host->base, fd, SSL_new(frontend->tls),
                                             BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(host->base, fd, BEV_OPT_CLOSE_ON_FREE);
    /* Never NULL: evhttp would take that as leave to serve plain text. */
    if (!stream)
        g_error("out of memory for a connection");
    return stream;
}

static void stream_finish(const struct seq_host *host, struct bufferevent *stream)
{
    if (host->tls)
        SSL_shutdown(bufferevent_openssl_get_ssl(stream));
    shutdown(bufferevent_getfd(stream), SHUT_WR);
}

static void stream_closed(const struct seq_host *host)
{
    struct frontend *frontend = frontend_of(host);
    frontend->connections--;
    frontend->commons->connections--;
    if (evtimer_pending(frontend->retry, NULL))
        event_active(frontend->retry, EV_TIMEOUT, 0);
}

bool frontend_open(struct frontend *frontend, const struct frontend_config *config,
                   struct commons *commons, struct seq_error *error)
{
    *frontend = (struct frontend){
        .host = {SEQ_VERSION, commons->base, op_list(), config->certificate != NULL, submit,
                 status_describe, admits, ready, metrics, stream_new, stream_finish, stream_closed,
                 codes_next, codes_measure, codes_free, count_unsent},
        .config = config,
        .commons = commons,
        .retry = evtimer_new(commons->base, on_retry, frontend),
    };
    int fd = tls_load(config, &frontend->tls, error) ? socket_listen(config, error) : -1;
    if (fd < 0)
        return false;
    frontend->listener = evconnlistener_new(commons->base, NULL, NULL,
                                            LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, fd);
    evconnlistener_set_error_cb(frontend->listener, on_accept_error);
    open_frontends = g_slist_prepend(open_frontends, frontend);
    return true;
}

void frontend_start(struct frontend *frontend)
{
    const struct frontend_config *config = frontend->config;
    g_autofree char *name = socket_name(evconnlistener_get_fd(frontend->listener));
    frontend->running =
        config->plugin->start(&frontend->host, &config->settings, frontend->listener);
    log_write(LOG_ALWAYS, "%s listening on %s", config->plugin_name, name);
}

bool frontend_drain(struct frontend *frontend)
{
    if (!frontend->draining) {
        evconnlistener_disable(frontend->listener);
        /* New clients are refused at once, and can go to another server. */
        shutdown(evconnlistener_get_fd(frontend->listener), SHUT_RD);
    }
    frontend->draining = true;
    return frontend->config->plugin->drain(frontend->running);
}

void frontend_close(struct frontend *frontend)
{
    if (frontend->running)
        frontend->config->plugin->stop(frontend->running);
    else if (frontend->listener)
        evconnlistener_free(frontend->listener);
    if (frontend->listener)
        socket_unlink(frontend->config);
    if (frontend->retry)
        event_free(frontend->retry);
    SSL_CTX_free(frontend->tls);
    open_frontends = g_slist_remove(open_frontends, frontend);
}
