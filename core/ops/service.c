#include "ops/service.h"

#include "backend/router.h"
#include "config/config.h"

const int64_t duration_bounds[HISTOGRAM_BOUNDS] = {100,   250,   500,    1000,   2500,    5000,
                                                   10000, 25000, 100000, 250000, 1000000, 5000000};

struct service *service_open(struct config *config, const char *caller,
                             struct backend_commons commons)
{
    commons.config = config;
    commons.router =
        config->backend_count > 1 && commons.mode > OPEN_READ ? router_new(config) : NULL;
    commons.backends = g_new(struct backend *, config->backend_count);
    struct service *service = g_new(struct service, 1);
    *service = (struct service){
        .config = config,
        .with_series = config_hold(config),
        .with_tokens = config_hold(config),
        .caller = arena_strdup(&config->arena, caller),
        .commons = commons,
        .backends = commons.backends,
        .reply_bytes_max = INT64_MAX,
        .figures = g_new0(struct op_figures, op_count()),
    };
    catalog_init(&service->catalog);
    for (size_t i = 0; i < config->backend_count; i++)
        service->backends[i] = backend_open(&service->commons, i);
    if (commons.router)
        router_start(commons.router, service->backends);

    /* Long enough that a healthy backend is never seen as down, yet no dead one stops the start. */
    int64_t deadline = clock_now() + SECOND;
    for (size_t i = 0; i < config->backend_count; i++)
        backend_await(service->backends[i], deadline);
    return service;
}

void service_reload(struct service *service, struct config *config, bool series)
{
    if (series) {
        config_release(service->with_series);
        service->with_series = config_hold(config);
    }
    config_release(service->with_tokens);
    service->with_tokens = config;
}

void service_close(struct service *service)
{
    if (service->commons.router)
        router_stop(service->commons.router);
    /* The first goes last, since a fetch of a series may still be under way there. */
    for (size_t i = service->config->backend_count; i-- > 0;)
        backend_stop(service->backends[i]);
    for (size_t i = 0; i < service->config->backend_count; i++)
        backend_free(service->backends[i]);
    catalog_clear(&service->catalog);
    g_clear_pointer(&service->commons.router, router_free);
    config_release(service->with_series);
    config_release(service->with_tokens);
    config_release(service->config);
    g_free(service->figures);
    g_free(service->backends);
    g_free(service);
}

/* The probe needs no token, so it does not pass on what the database said. */
enum seq_status service_ready(struct service *service, const char *backend, struct seq_error *error)
{
    const struct config *config = service->config;
    size_t index = 0;
    if (backend && !config_find_backend(config, backend, &index)) {
        error_set(error, "backend must be the name of a configured one, not \"%s\"", backend);
        return SEQ_NOT_FOUND;
    }
    g_autoptr(GString) states = g_string_new(NULL);
    bool is_up = false;
    for (size_t i = 0; i < config->backend_count; i++) {
        if (backend && i != index)
            continue;
        struct backend_status status = backend_status(service->backends[i]);
        is_up |= status.up;
        if (status.up && (status.database->is_held || status.database->is_foreign))
            error_set(error, "held");
        g_string_append_printf(states, "%sbackend %s %s", states->len > 0 ? ", " : "",
                               config->backends[i].name, status.state);
    }
    if (is_up)
        return SEQ_OK;
    error_set(error, "%s; the log says why", states->str);
    return SEQ_UNAVAILABLE;
}
