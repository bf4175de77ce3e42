#include "cli/direct.h"

#include "engine/chores.h"

struct direct *directs_new(const struct config *config)
{
    struct direct *directs = g_new(struct direct, config->backend_count);
    for (size_t i = 0; i < config->backend_count; i++) {
        database_init(&directs[i].database, config, i);
        engine_init(&directs[i].engine, &directs[i].database);
    }
    return directs;
}

void directs_free(struct direct *directs)
{
    for (size_t i = directs->database.config->backend_count; i-- > 0;) {
        engine_clear(&directs[i].engine);
        database_clear(&directs[i].database);
    }
    g_free(directs);
}

enum seq_outcome direct_connect(struct direct *direct)
{
    const struct connection *connection = &direct->engine.connection;
    return connection->store
               ? SEQ_DONE
               : engine_connect(&direct->engine,
                                connection->config->create ? OPEN_CREATE : OPEN_MIGRATE);
}

enum seq_outcome directs_route(struct direct *directs, struct round *round)
{
    round->config = directs->database.config;
    struct engine **engines =
        arena_new(&round->arena, struct engine *, round->config->backend_count);
    for (size_t i = 0; i < round->config->backend_count; i++) {
        struct direct *direct = &directs[i];
        if (direct_connect(direct) != SEQ_DONE || engine_start(&direct->engine) != SEQ_DONE ||
            engine_copy_rest(&direct->engine) != SEQ_DONE)
            log_write(LOG_WARN, "backend %s: %s", round->config->backends[i].name,
                      direct->engine.connection.error.message);
        else if (!direct->database.is_held && !direct->database.is_foreign)
            engines[i] = &direct->engine;
    }
    round->engines = engines;
    return round_run(round);
}
