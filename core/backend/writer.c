/* The thread that writes to a backend, and between requests watches over it. */
#include "backend/threads.h"

#include "backend/timing.h"
#include "backend/turns.h"
#include "engine/chores.h"

/* A restore that makes no copy is noticed only by a witness that has written since the backup. */
#define SIGN_OF_LIFE_INTERVAL (60 * SECOND)

/* Between two stretches that the witness copies while requests are waiting. */
#define COPY_PAUSE (50 * MILLISECOND)

/* Between two probes of the undecided gapless draws, while no draw waits for its turn. */
#define SETTLE_INTERVAL (500 * MILLISECOND)

struct writer {
    struct backend *backend;
    struct worker *worker;
    struct engine *engine;
    struct connection *connection;
    bool only_reads; /* for a command that must change nothing */

    /* What is to be done before the next job is served, besides a sync that the engine asks for. */
    bool must_start;
    bool must_prove; /* that the database takes writes */

    bool has_routed;
    bool is_polling;    /* `next_probe` is set for draws that wait for their turn */
    guint last_warning; /* a hash of the driver's */
    int64_t next_heartbeat;
    int64_t next_sweep;
    int64_t next_copy;
    int64_t next_sign_of_life;
    int64_t next_probe;
    int64_t next_ticket_sweep;
    GHashTable *stray_tickets; /* for engine_sweep_tickets() */
};

static void report_trouble(struct writer *writer, enum seq_outcome outcome)
{
    answers_set_state(writer->backend, outcome, writer->connection->error.message);
    if (!writer->connection->store && outcome != SEQ_LOCKED)
        serve_fail_queue(writer->worker, outcome);
}

static bool reconnect(struct writer *writer)
{
    struct backend *backend = writer->backend;
    enum open_mode mode =
        MIN(backend->commons->mode, backend->config->create ? OPEN_CREATE : OPEN_MIGRATE);
    enum seq_outcome outcome = serve_connect(writer->worker, mode);
    if (outcome != SEQ_DONE) {
        report_trouble(writer, outcome);
        return false;
    }

    const struct seq_traits *traits = &writer->connection->traits;
    guint warning = traits->warning ? g_str_hash(traits->warning) : 0;
    if (warning && warning != writer->last_warning)
        log_write(LOG_WARN, "backend %s: %s", backend->config->name, traits->warning);
    writer->last_warning = warning;
    backend->schema = traits->schema;
    backend->generation++;
    writer->must_start = writer->must_prove = true;
    return true;
}

static enum seq_outcome prepare(struct writer *writer)
{
    const int stretches_at_once = 3; /* the rest is copied between requests */
    struct engine *engine = writer->engine;
    if (writer->only_reads)
        return engine_ping(engine);
    if (writer->must_start)
        TRY(engine_start(engine));
    else if (!engine->is_synced)
        TRY(engine_sync(engine, NULL, NULL));
    writer->must_start = false;
    for (int i = 0; i < stretches_at_once && engine_must_copy(engine); i++)
        TRY(engine_copy_stretch(engine));
    return writer->must_prove ? engine_prove(engine) : SEQ_DONE;
}

static enum seq_outcome heartbeat(struct writer *writer)
{
    return writer->only_reads ? engine_ping(writer->engine) : engine_look(writer->engine);
}

static enum seq_outcome sweep(struct writer *writer)
{
    bool more = false;
    enum seq_outcome outcome = engine_sweep(writer->engine, &more);
    int64_t usual = CLAMP(writer->backend->commons->config->key_ttl / 10, SECOND, 60 * SECOND);
    writer->next_sweep = clock_now() + (more ? 10 * MILLISECOND : usual);
    return outcome;
}

/* A draw whose turn has come settles the others in its own transaction. */
static enum seq_outcome probe_tickets(struct writer *writer)
{
    struct probe probe = {0};
    int64_t pause = NEVER;
    enum seq_outcome outcome =
        probe_run(&probe, writer->engine->database, writer->connection, NULL);
    bool was_idle = worker_is_idle(writer->worker);
    if (outcome == SEQ_DONE)
        pause = turns_advance(writer->worker, &probe);
    if (outcome == SEQ_DONE && probe.has_decided && (!was_idle || worker_is_idle(writer->worker)))
        outcome = engine_settle(writer->engine, &probe);
    probe_clear(&probe);
    writer->next_probe = clock_now() + MIN(pause, SETTLE_INTERVAL);
    writer->is_polling = pause != NEVER;
    return outcome;
}

static enum seq_outcome sweep_tickets(struct writer *writer)
{
    enum seq_outcome outcome = engine_sweep_tickets(writer->engine, writer->stray_tickets);
    writer->next_ticket_sweep = clock_now() + writer->backend->config->timeout;
    return outcome;
}

static int64_t when_to_probe(const struct writer *writer)
{
    return writer->backend->database.has_tickets && !writer->only_reads ? writer->next_probe
                                                                        : NEVER;
}

static enum seq_outcome copy_stretch(struct writer *writer)
{
    enum seq_outcome outcome = engine_copy_stretch(writer->engine);
    writer->next_copy = clock_now() + COPY_PAUSE;
    return outcome;
}

static void note_outcome(struct writer *writer, enum seq_outcome outcome)
{
    if (writer->connection->store)
        writer->backend->last_answer = clock_now();
    /* It may be one row that is locked, or the whole database. A write of our own tells which. */
    writer->must_prove |= outcome == SEQ_LOCKED;
    serve_drop_stale_cache(writer->backend);
}

static enum seq_outcome do_chore(struct writer *writer, enum seq_outcome (*chore)(struct writer *))
{
    worker_begin_work(writer->worker, clock_now() + writer->backend->config->timeout);
    enum seq_outcome outcome = worker_end_work(writer->worker, chore(writer));
    if (outcome == SEQ_FAILED) /* the tables may have been dropped, which connecting finds out */
        connection_close(writer->connection);
    note_outcome(writer, outcome);
    /* Stopping may have cut the chore short, which says nothing of the database. */
    if (!writer->connection->store && !worker_is_stopping(writer->worker))
        answers_set_state(writer->backend, outcome_of_outage(outcome),
                          writer->connection->error.message);
    return outcome;
}

static bool is_prepared(const struct writer *writer)
{
    return writer->connection->store && !writer->must_start && !writer->must_prove &&
           (writer->engine->is_synced || writer->only_reads);
}

/*
 * Only once, unless the territory is lost: servers with different rules would take it from each
 * other.
 */
static void consider_routing(struct writer *writer)
{
    const struct engine *engine = writer->engine;
    const struct database *database = engine->database;
    if (!writer->backend->commons->router || database->is_held || database->is_foreign)
        return;
    if (!engine->agrees_on_routing && (!writer->has_routed || !engine->has_territory))
        serve_ask_for_round(writer->backend);
    writer->has_routed = true;
}

static bool get_prepared(struct writer *writer)
{
    bool connects = !writer->connection->store;
    if (connects && !reconnect(writer))
        return false;
    enum seq_outcome outcome = do_chore(writer, prepare);
    if (outcome == SEQ_DONE && writer->connection->store) {
        writer->must_start = writer->must_prove = false;
        answers_set_state(writer->backend, SEQ_DONE, NULL);
        consider_routing(writer);
        return true;
    }
    /* A connection that was merely old is worth one more try; else the jobs would only wait. */
    if (outcome == SEQ_LOCKED)
        report_trouble(writer, outcome);
    else if (connects && !writer->connection->store)
        serve_fail_queue(writer->worker, outcome_of_outage(outcome));
    return false;
}

static void serve_jobs(struct writer *writer)
{
    if (writer->backend->rounds_done < writer->backend->rounds_asked) {
        g_usleep(MILLISECOND);
        return;
    }
    note_outcome(writer, serve_next(writer->worker));
    const struct database *database = &writer->backend->database;
    if ((database->has_tickets && !writer->is_polling && turns_are_awaited(writer->worker)) ||
        (database->must_settle && worker_is_idle(writer->worker)))
        writer->next_probe = 0;
}

static void take_turn(struct writer *writer)
{
    if (clock_now() >= writer->next_sign_of_life) {
        writer->must_prove = true;
        writer->next_sign_of_life = clock_now() + SIGN_OF_LIFE_INTERVAL;
    }
    bool beats = clock_now() >= writer->next_heartbeat;
    bool ready = is_prepared(writer);
    if (!ready) {
        worker_set_starting(writer->worker, !writer->connection->store || writer->must_start);
        ready = get_prepared(writer);
        worker_set_starting(writer->worker, false);
    }
    int64_t now = clock_now();
    if (beats || !ready || !worker_is_idle(writer->worker))
        writer->next_heartbeat =
            now + (ready ? timing_heartbeat(writer->backend->config->timeout) : SECOND);
    if (!ready) {
        writer->next_sweep = MAX(writer->next_sweep, writer->next_heartbeat);
        writer->next_probe = writer->next_heartbeat;
        return;
    }

    bool is_idle = worker_is_idle(writer->worker);
    if (beats && is_idle && !engine_must_copy(writer->engine))
        do_chore(writer, heartbeat);
    else if (now >= writer->next_sweep)
        do_chore(writer, sweep);
    else if (now >= when_to_probe(writer))
        do_chore(writer, now >= writer->next_ticket_sweep ? sweep_tickets : probe_tickets);
    else if (engine_must_copy(writer->engine) && (is_idle || now >= writer->next_copy))
        do_chore(writer, copy_stretch);
    else if (!is_idle)
        serve_jobs(writer);
    if (!is_prepared(writer) || engine_must_copy(writer->engine))
        writer->next_heartbeat = now;
}

static struct writer writer_of(struct worker *worker)
{
    bool only_reads = worker->backend->commons->mode == OPEN_READ;
    return (struct writer){.backend = worker->backend,
                           .worker = worker,
                           .engine = &worker->engine,
                           .connection = &worker->engine.connection,
                           .only_reads = only_reads,
                           .stray_tickets =
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .next_sweep = only_reads ? NEVER : clock_now() + SECOND};
}

static enum seq_outcome copy_rest(struct writer *writer)
{
    return engine_copy_rest(writer->engine);
}

void *writer_main(void *context)
{
    struct worker *worker = context;
    struct backend *backend = worker->backend;
    struct writer writer = writer_of(worker);
    while (worker_wait(worker,
                       MIN(MIN(writer.next_heartbeat, writer.next_sweep), when_to_probe(&writer))))
        take_turn(&writer);

    struct cache_moves moves = {0};
    cache_give_back(&backend->cache, &moves);
    worker_put_back(worker, &moves.to_queue);
    while (worker_wait(worker, 0))
        take_turn(&writer);
    struct jobs parked = worker_take_all(worker);
    answers_expire(backend, &parked);
    if (!backend->commons->is_server && writer.connection->store && engine_must_copy(writer.engine))
        do_chore(&writer, copy_rest);
    g_hash_table_unref(writer.stray_tickets);
    return NULL;
}
