#include "backend/router.h"

#include "backend/threads.h"
#include "backend/timing.h"
#include "base/thread.h"
#include "transfer/routing.h"

/* How often it looks for a backend that a round has had to do without. */
#define LOOK_INTERVAL (100 * MILLISECOND)

struct router {
    const struct config *config;
    struct backend *const *backends;
    pthread_t thread;
    bool *took_part;    /* in the last round, by backend */
    bool is_incomplete; /* that round */
    int64_t retry_at;   /* if it failed; else NEVER */

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool woken;
    bool stopping;
};

struct router *router_new(const struct config *config)
{
    struct router *router = g_new(struct router, 1);
    *router = (struct router){.config = config,
                              .took_part = g_new0(bool, config->backend_count),
                              .retry_at = NEVER,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
    clock_cond_init(&router->changed);
    return router;
}

void router_free(struct router *router)
{
    g_free(router->took_part);
    g_free(router);
}

static void raise_flag(struct router *router, bool *flag)
{
    pthread_mutex_lock(&router->lock);
    *flag = true;
    pthread_cond_signal(&router->changed);
    pthread_mutex_unlock(&router->lock);
}

void router_wake(struct router *router)
{
    raise_flag(router, &router->woken);
}

/* Returns false once it is to stop. */
static bool pause_until(struct router *router, int64_t deadline)
{
    pthread_mutex_lock(&router->lock);
    while (!router->woken && !router->stopping && clock_now() < deadline)
        clock_cond_wait(&router->changed, &router->lock, deadline);
    router->woken = false;
    bool goes_on = !router->stopping;
    pthread_mutex_unlock(&router->lock);
    return goes_on;
}

static bool is_usable(const struct backend *backend)
{
    return backend->up && !backend->database.is_held && !backend->database.is_foreign;
}

static bool is_due(const struct router *router)
{
    bool due = clock_now() >= router->retry_at;
    for (size_t i = 0; i < router->config->backend_count; i++) {
        const struct backend *backend = router->backends[i];
        due |= backend->rounds_done < backend->rounds_asked ||
               (router->is_incomplete && is_usable(backend) && !router->took_part[i]);
    }
    return due;
}

/* The router uses one connection at a time, so the watchdogs are to leave the others alone. */
static void give_time(struct connection *connection)
{
    struct worker *worker = (struct worker *)connection;
    const struct router *router = worker->backend->commons->router;
    for (size_t i = 0; i < router->config->backend_count; i++)
        worker_begin_work(&router->backends[i]->routing, NEVER);
    worker_begin_work(worker, clock_now() + connection->config->timeout);
}

/* Returns NULL if the backend cannot take part. */
static struct engine *join(struct router *router, struct backend *backend)
{
    struct engine *engine = &backend->routing.engine;
    if (!is_usable(backend))
        return NULL;
    engine->connection.on_progress = give_time;
    connection_progress(&engine->connection);
    if (engine_connect(engine, OPEN_MIGRATE) == SEQ_DONE &&
        engine_sync(engine, NULL, NULL) == SEQ_DONE)
        return is_usable(backend) ? engine : NULL;
    router->retry_at = clock_now() + SECOND;
    return NULL;
}

static void log_round(const struct round *round, bool was_incomplete)
{
    size_t waiting = 0;
    for (guint i = 0; round->is_complete && i < round->leftovers->len; i++)
        waiting += !g_array_index(round->leftovers, struct leftover, i).is_settled;
    if (waiting > 0)
        log_write(LOG_WARN,
                  "%zu sequences are not in the backend that the rules send them to, and are "
                  "refused there; run micro-seq move",
                  waiting);
    if (!round->is_complete && !was_incomplete)
        log_write(LOG_WARN, "new sequences that the rules have moved are refused for now: %s",
                  round->error.message);
}

static void run_round(struct router *router)
{
    size_t count = router->config->backend_count;
    g_autofree struct engine **engines = g_new(struct engine *, count);
    int64_t *asked = g_new(int64_t, count);
    router->retry_at = NEVER;
    for (size_t i = 0; i < count; i++)
        asked[i] = router->backends[i]->rounds_asked;
    for (size_t i = 0; i < count; i++) {
        router->took_part[i] = is_usable(router->backends[i]);
        engines[i] = join(router, router->backends[i]);
    }

    struct round round = {.config = router->config, .engines = engines};
    if (round_run(&round) != SEQ_DONE)
        router->retry_at = clock_now() + SECOND;
    log_round(&round, router->is_incomplete);
    router->is_incomplete = !round.is_complete;
    round_clear(&round);

    for (size_t i = 0; i < count; i++) {
        struct backend *backend = router->backends[i];
        worker_end_work(&backend->routing, SEQ_LOST); /* which closes its connection */
        engine_close_witness(&backend->routing.engine);
        backend->rounds_done = asked[i];
    }
    g_free(asked);
}

static void *router_main(void *context)
{
    struct router *router = context;
    int64_t timeout = NEVER;
    for (size_t i = 0; i < router->config->backend_count; i++)
        timeout = MIN(timeout, router->config->backends[i].timeout);
    int64_t all_tried_by = clock_now() + timing_wait_for_others(timeout);
    for (bool goes_on = true; goes_on;) {
        goes_on = pause_until(router, router->is_incomplete || router->retry_at != NEVER
                                          ? clock_now() + LOOK_INTERVAL
                                          : NEVER);
        if (!is_due(router))
            continue;
        for (size_t i = 0; i < router->config->backend_count; i++)
            answers_await(router->backends[i], &router->backends[i]->tried, all_tried_by);
        run_round(router);
    }
    for (size_t i = 0; i < router->config->backend_count; i++)
        router->backends[i]->rounds_done = INT64_MAX;
    return NULL;
}

void router_start(struct router *router, struct backend *const *backends)
{
    router->backends = backends;
    thread_start(&router->thread, router_main, router);
}

void router_stop(struct router *router)
{
    raise_flag(router, &router->stopping);
    pthread_join(router->thread, NULL);
}
