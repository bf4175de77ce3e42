/*
 * The core on one thread. A backend's threads never start; instead, this file takes their turns.
 * It includes their sources, because a turn is private to each.
 */
#include "server.h"

#include "api/pack.h"
#include "backend/reader.c" /* NOLINT(bugprone-suspicious-include) */
#include "backend/writer.c" /* NOLINT(bugprone-suspicious-include) */
#include "base/thread.h"
#include "cli/commands.h"
#include "fake.h"
#include "ops/service.h"
#include "world.h"

#include <stdio.h>
#include <stdlib.h>

struct server {
    struct service *service;
    struct backend *backend;
    struct writer writer;
    int64_t generations[WORKER_ROLES];
};

/* Takes the place of base/thread.c. */
void thread_start(pthread_t *thread, void *(*run)(void *context)G_GNUC_UNUSED,
                  void *context G_GNUC_UNUSED)
{
    *thread = pthread_self();
}

static void deliver(void *context, struct jobs *jobs)
{
    service_answer(((const struct server *)context)->service, jobs);
}

/* A witness's file is kept in memory too. */
static struct config *load_config(const char *path, struct seq_error *error)
{
    struct config *config = config_load(path, CONFIG_LIBRARY, MODULE_FOLDER, error);
    if (config && config->witness_path)
        config->witness->driver = &fake_driver;
    return config;
}

struct server *server_start(const char *config_path, struct seq_error *error)
{
    struct config *config = load_config(config_path, error);
    if (!config)
        return NULL;
    struct server *server = g_new0(struct server, 1);
    server->service =
        service_open(config, "test",
                     (struct backend_commons){
                         .mode = OPEN_CREATE, .is_server = true, .outlet = {deliver, server}});
    struct backend *backend = server->backend = server->service->backends[0];
    server->writer = writer_of(&backend->workers[WORKER_WRITER]);
    take_turn(&server->writer);
    return server;
}

void server_stop(struct server *server)
{
    struct cache_moves moves = {0};
    cache_give_back(&server->backend->cache, &moves);
    worker_put_back(server->writer.worker, &moves.to_queue);
    server_serve(server);
    struct jobs parked = worker_take_all(server->writer.worker);
    answers_expire(server->backend, &parked);
    g_hash_table_unref(server->writer.stray_tickets);
    service_close(server->service);
    g_free(server);
}

static void receive(void *context, const struct seq_reply *answer)
{
    struct reply *reply = context;
    reply->status = answer->status;
    reply->value = answer->status == SEQ_OK ? pack_value(&answer->value) : NULL;
    error_set(&reply->error, "%s", reply->value ? "" : answer->message);
}

void server_send(struct server *server, const char *command, struct reply *reply)
{
    struct seq_param params[16];
    struct seq_call call = {.params = params, .done = receive, .context = reply};
    g_autofree char *words = g_strdup(command);
    char *rest = NULL;
    call.op = op_named(strtok_r(words, " ", &rest));
    for (char *word; (word = strtok_r(NULL, " ", &rest));) {
        g_assert(call.param_count < G_N_ELEMENTS(params));
        const char *name = strsep(&word, "=");
        params[call.param_count++] = (struct seq_param){name, word};
    }
    service_submit(server->service, &call, clock_now());
}

/* A reader waits until the writer has tried the database, and the writer goes on meanwhile. */
static void await_first_try(struct server *server)
{
    int64_t deadline = clock_now() + server->backend->config->timeout;
    while (!server->backend->tried && clock_now() < deadline) {
        world_wait(MAX(server->writer.next_heartbeat - clock_now(), 0));
        take_turn(&server->writer);
    }
}

/* Returns false if the worker has nothing to do. */
static bool give_turn(struct server *server, struct worker *worker)
{
    struct jobs expired = worker_watch(worker, clock_now());
    answers_expire(server->backend, &expired);
    if (worker_is_idle(worker))
        return false;
    if (worker->role == WORKER_WRITER) {
        take_turn(&server->writer);
        return true;
    }
    await_first_try(server);
    enum seq_outcome outcome = ensure_connected(worker, &server->generations[worker->role]);
    if (outcome == SEQ_DONE)
        serve_next(worker);
    else
        serve_fail_queue(worker, outcome);
    return true;
}

void server_serve(struct server *server)
{
    for (bool busy = true; busy;) {
        busy = false;
        for (size_t role = 0; role < WORKER_ROLES; role++)
            busy |= give_turn(server, &server->backend->workers[role]);
    }
}

/* A look at the database, what follows from that, the sweeps and a probe each take a turn. */
void server_heartbeat(struct server *server)
{
    struct writer *writer = &server->writer;
    bool has_looked = false;
    writer->next_probe = 0;
    for (int turn = 0; turn < 8; turn++) {
        /* A turn in which the writer prepares or copies is no look. */
        if (!has_looked)
            writer->next_heartbeat = 0;
        has_looked |= is_prepared(writer) && !engine_must_copy(writer->engine);
        if (clock_now() <
            MIN(MIN(writer->next_heartbeat, writer->next_sweep), when_to_probe(writer)))
            break;
        take_turn(writer);
    }
    engine_flush(server->writer.engine);
}

/* Returns what the command has printed, or NULL if it fails. */
static char *run_command(int (*run)(struct invocation *call), struct invocation *call)
{
    char *output = NULL;
    size_t length = 0;
    FILE *real = stdout;
    stdout = open_memstream(&output, &length);
    call->config = load_config(call->config_path, &call->error);
    bool succeeded = call->config && run(call) == EXIT_SUCCESS;
    print_error(call);
    invocation_clear(call);
    fclose(stdout);
    stdout = real;
    if (!succeeded)
        g_clear_pointer(&output, free);
    return output;
}

char *server_export(const char *config)
{
    return run_command(run_export, &(struct invocation){.config_path = config});
}

bool server_import(const char *config, const char *file)
{
    char *operands[] = {(char *)file, NULL};
    g_autofree char *output =
        run_command(run_import, &(struct invocation){.config_path = config, .operands = operands});
    return output != NULL;
}

bool server_recover(const char *config, const char *margin)
{
    g_autofree char *output =
        run_command(run_recover, &(struct invocation){.config_path = config, .margin = margin});
    return output != NULL;
}
