#include "net/server.h"

#include "base/clock.h"
#include "base/thread.h"
#include "config/likeness.h"
#include "config/series_edit.h"
#include "config/zone.h"
#include "net/frontend.h"
#include "net/notify.h"

#include <signal.h>
#include <sys/resource.h>

/* How long clients get to read their replies, once the last is ready. */
#define FAREWELL (2 * SECOND)

#define REPLY_BYTES_MAX (INT64_C(128) * 1024 * 1024)

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

/*
 * A thread that looks for the warnings of reloaded series, off the loop, once the one before it has
 * ended.
 */
struct warner {
    pthread_t thread;
    struct config *config; /* held */
    struct warner *earlier;
};

struct server {
    const struct config *config;
    const char *module_folder;
    struct commons commons;
    struct frontend *frontends;
    struct event *signals[G_N_ELEMENTS(handled_signals)];
    struct event *drain_timer;
    struct warner *warner; /* the latest, or NULL */
    int64_t leave_at;      /* 0 until told to stop */
};

static void warner_finish(struct warner *warner)
{
    if (warner)
        pthread_join(warner->thread, NULL);
    g_free(warner);
}

static void *warner_main(void *context)
{
    const struct warner *warner = context;
    warner_finish(warner->earlier);
    likeness_log(warner->config->series, warner->config->series_count);
    config_release(warner->config);
    return NULL;
}

static void warn_of_series(struct server *server, struct config *config)
{
    struct warner *warner = g_new(struct warner, 1);
    *warner = (struct warner){.config = config_hold(config), .earlier = server->warner};
    server->warner = warner;
    thread_start(&warner->thread, warner_main, warner);
}

/* A new series may rely on a new rule, which is not in force until a restart. */
static bool takes_series(const struct server *server, const struct config *fresh)
{
    return strcmp(fresh->restart_digest, server->config->restart_digest) == 0;
}

static bool check_edits(const struct config *former, struct config *fresh, struct seq_error *error)
{
    for (const struct series *each = fresh->series; each < fresh->series + fresh->series_count;
         each++) {
        const char *objection = series_objection(&fresh->arena, fresh, "",
                                                 config_find_series(former, each->name), each);
        if (objection)
            return error_set(error, "%s", objection);
    }
    return true;
}

bool server_check(const struct config *config, struct seq_error *error)
{
    likeness_log(config->series, config->series_count);
    for (size_t i = 0; i < config->frontend_count; i++) {
        SSL_CTX *context = NULL;
        if (!tls_load(&config->frontends[i], &context, error))
            return error_set(error, "%s: %s", config->path, error->message);
        SSL_CTX_free(context);
    }
    return true;
}

/* The running front ends stay, whatever the new file says of them. */
static bool prepare_reload(const struct server *server, const struct config *fresh, SSL_CTX **tls,
                           struct seq_error *error)
{
    for (size_t i = 0; i < server->config->frontend_count; i++) {
        const struct frontend_config *config = &server->config->frontends[i];
        if (config->needs_tokens && fresh->token_count == 0)
            return error_set(error, "it would leave %s open to the network without tokens",
                             config->listen);
        const struct frontend_config *now = i < fresh->frontend_count ? &fresh->frontends[i] : NULL;
        bool same = now && now->certificate && strcmp(now->listen, config->listen) == 0;
        if (config->certificate && !tls_load(same ? now : config, &tls[i], error))
            return false;
    }
    return true;
}

static void reload(struct server *server)
{
    const struct config *config = server->config;
    struct seq_error error;
    SSL_CTX **tls = g_new0(SSL_CTX *, config->frontend_count);
    zone_reload();
    struct config *fresh = config_load(config->path, CONFIG_SERVE, server->module_folder, &error);
    bool whole = fresh && takes_series(server, fresh);
    bool good =
        fresh &&
        (!whole || check_edits(server->commons.relay.service->with_series, fresh, &error)) &&
        prepare_reload(server, fresh, tls, &error);
    for (size_t i = 0; i < config->frontend_count; i++) {
        SSL_CTX_free(good ? server->frontends[i].tls : tls[i]);
        if (good)
            server->frontends[i].tls = tls[i];
    }
    g_free(tls);
    if (!good) {
        config_release(fresh);
        log_write(LOG_ERROR, "reload refused, so nothing changed: %s", error.message);
        return;
    }

    if (whole)
        warn_of_series(server, fresh);
    service_reload(server->commons.relay.service, fresh, whole);
    log_write(LOG_ALWAYS, whole ? "reloaded tokens, series and certificates"
                                : "reloaded tokens and certificates only: the other changes need "
                                  "a restart, and series are held back until then");
}

static void on_drain_timer(evutil_socket_t fd G_GNUC_UNUSED, short events G_GNUC_UNUSED,
                           void *context)
{
    static const struct timeval moment = {.tv_usec = 5000};
    struct server *server = context;
    bool drained = true;
    for (size_t i = 0; i < server->config->frontend_count; i++)
        drained &= frontend_drain(&server->frontends[i]);

    if (server->commons.relay.service->unanswered > 0)
        server->leave_at = clock_now() + FAREWELL;
    else if (drained || clock_now() >= server->leave_at)
        event_base_loopbreak(server->commons.base);
    evtimer_add(server->drain_timer, &moment);
}

static void on_signal(evutil_socket_t number, short events G_GNUC_UNUSED, void *context)
{
    struct server *server = context;
    if (number == SIGHUP) {
        reload(server);
    } else if (server->leave_at == 0) {
        log_write(LOG_INFO, "stopping");
        notify("STOPPING=1");
        server->leave_at = clock_now() + FAREWELL;
        on_drain_timer(-1, 0, server);
    }
}

static void log_libevent(int severity, const char *message)
{
    log_write(severity >= EVENT_LOG_ERR ? LOG_ERROR : LOG_DEBUG, "libevent: %s", message);
}

/* Takes all the descriptors that the process may have, and returns how many clients can have. */
static int64_t claim_descriptors(const struct config *config)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    size_t reserved = 24 + 32 * config->backend_count + 2 * config->frontend_count;
    return MAX((int64_t)MIN(limit.rlim_cur, INT32_MAX) - (int64_t)reserved, 1);
}

static struct event_base *new_base(void)
{
    struct event_config *options = event_config_new();
    event_config_set_flag(options, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    struct event_base *base = event_base_new_with_config(options);
    event_config_free(options);
    return base;
}

static bool open_server(struct server *server, struct seq_error *error)
{
    struct commons *commons = &server->commons;
    commons->max_connections = claim_descriptors(server->config);
    if (!(commons->base = new_base()))
        return error_set(error, "cannot start the event loop");
    if (!relay_init(&commons->relay, commons->base, error))
        return false;

    server->drain_timer = evtimer_new(commons->base, on_drain_timer, server);
    for (size_t i = 0; i < G_N_ELEMENTS(handled_signals); i++) {
        server->signals[i] = evsignal_new(commons->base, handled_signals[i], on_signal, server);
        evsignal_add(server->signals[i], NULL);
    }
    for (size_t i = 0; i < server->config->frontend_count; i++)
        if (!frontend_open(&server->frontends[i], &server->config->frontends[i], commons, error))
            return false;
    return true;
}

/* Accepts a half-opened server. */
static void close_server(struct server *server, struct config *config)
{
    struct commons *commons = &server->commons;
    for (size_t i = 0; i < config->frontend_count; i++)
        frontend_close(&server->frontends[i]);
    g_free(server->frontends);
    warner_finish(server->warner);
    if (commons->relay.service)
        service_close(commons->relay.service);
    else
        config_release(config);

    relay_clear(&commons->relay);
    for (size_t i = 0; i < G_N_ELEMENTS(handled_signals); i++)
        g_clear_pointer(&server->signals[i], event_free);
    g_clear_pointer(&server->drain_timer, event_free);
    g_clear_pointer(&commons->base, event_base_free);
}

bool server_run(struct config *config, const char *module_folder, struct seq_error *error)
{
    struct server server = {.config = config,
                            .module_folder = module_folder,
                            .frontends = g_new0(struct frontend, config->frontend_count)};
    signal(SIGPIPE, SIG_IGN);
    log_never_wait();
    event_set_log_callback(log_libevent);

    bool opened = open_server(&server, error);
    if (opened) {
        struct relay *relay = &server.commons.relay;
        relay->service = service_open(config, NULL,
                                      (struct backend_commons){.mode = OPEN_CREATE,
                                                               .is_server = true,
                                                               .outlet = relay_outlet(relay)});
        relay->service->reply_bytes_max = REPLY_BYTES_MAX;
        for (size_t i = 0; i < config->frontend_count; i++)
            frontend_start(&server.frontends[i]);
        log_write(LOG_ALWAYS, "ready");
        notify("READY=1");
        event_base_dispatch(server.commons.base);
    }
    close_server(&server, config);
    return opened;
}
