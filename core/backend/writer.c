/* The thread that writes to a backend, and keeps its connection alive between requests. */
#include "backend/worker.h"

#include "base/clock.h"

#define HEARTBEAT_INTERVAL SECOND

struct writer {
    struct backend *backend;
    struct lane *lane;
    bool surveyed; /* since the last outage */
    bool warned;   /* of weak durability */
    int64_t next_heartbeat;
    int64_t next_sweep;
};

static bool reconnect(struct writer *writer)
{
    struct backend *backend = writer->backend;
    const struct link *link = &writer->lane->link;
    bool has_peers = backend->engine.config->backend_count > 1;
    if (!worker_connect(backend, writer->lane)) {
        writer->surveyed = false;
        if (has_peers) {
            struct stray_search none =
                strays_search(backend->engine.strays, backend->engine.backend);
            survey_failed(backend, &none, link->error.message);
        }
        return false;
    }

    if (link->traits.durability && !writer->warned)
        log_write(LOG_WARN, "backend %s has weak durability, so a crash may repeat codes: %s",
                  backend->config->name, link->traits.durability);
    writer->warned = link->traits.durability != NULL;
    backend->reader_is_stale = true;
    if (has_peers && !writer->surveyed) {
        backend->survey_due = true;
        lane_poke(&backend->reader);
    }
    writer->surveyed = true;
    return true;
}

static void ignore_row(void *context G_GNUC_UNUSED, const struct seq_row *row G_GNUC_UNUSED,
                       const char *spelling G_GNUC_UNUSED)
{
}

static enum seq_outcome heartbeat(struct link *link)
{
    const int64_t id = 0;
    struct seq_row_search search = {.size = sizeof search, .ids = &id, .id_count = 1};
    return link->driver->rows_find(link->store, &search, ignore_row, NULL, &link->error);
}

static enum seq_outcome sweep(struct writer *writer)
{
    struct engine *engine = &writer->backend->engine;
    bool more = false;
    enum seq_outcome outcome = engine_sweep(engine, &writer->lane->link, &more);
    int64_t usual = CLAMP(engine->config->key_ttl / 10, SECOND, 60 * SECOND);
    writer->next_sweep = clock_now() + (more ? 10 * MILLISECOND : usual);
    return outcome;
}

static void do_chore(struct writer *writer, bool sweeps)
{
    struct lane *lane = writer->lane;
    lane_begin_work(lane, clock_now() + writer->backend->config->timeout);
    lane_end_work(lane, sweeps ? sweep(writer) : heartbeat(&lane->link));
    if (!lane->link.store)
        backend_set_state(writer->backend, lane->link.error.message);
}

static void take_turn(struct writer *writer)
{
    struct backend *backend = writer->backend;
    const struct engine *engine = &backend->engine;
    bool idle = clock_now() >= writer->next_heartbeat;
    bool connected = writer->lane->link.store || reconnect(writer);
    int64_t now = clock_now();
    writer->next_heartbeat = now + HEARTBEAT_INTERVAL;
    if (!connected) {
        writer->next_sweep = MAX(writer->next_sweep, writer->next_heartbeat);
        return;
    }

    if (now >= writer->next_sweep)
        do_chore(writer, true);
    else if (lane_is_empty(writer->lane) && idle)
        do_chore(writer, false);
    else if (strays_await(engine->strays, engine->backend, now + 50 * MILLISECOND))
        worker_serve(backend, writer->lane);
    if (!writer->lane->link.store)
        writer->next_heartbeat = now;
}

void *writer_main(void *context)
{
    struct backend *backend = context;
    struct writer writer = {
        .backend = backend, .lane = &backend->writer, .next_sweep = clock_now() + SECOND};
    while (lane_wait(writer.lane, MIN(writer.next_heartbeat, writer.next_sweep)))
        take_turn(&writer);

    struct cache_moves moves = {0};
    cache_give_back(&backend->cache, &moves);
    lane_put_back(writer.lane, &moves.to_queue);
    while (lane_wait(writer.lane, 0))
        take_turn(&writer);
    return NULL;
}
