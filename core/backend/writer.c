/* The thread that writes to a backend, and between requests watches over it. */
#include "backend/threads.h"

#include "backend/timing.h"
#include "engine/guards/missing.h"
#include "engine/guards/old_rows.h"
#include "engine/guards/recovery.h"

/* A restore is noticed only by a server that has written since the copy was made. */
#define SIGN_OF_LIFE_INTERVAL (60 * SECOND)

struct writer {
    struct backend *backend;
    struct worker *worker;
    struct engine *engine;
    struct connection *connection;
    bool only_reads; /* for a command that must change nothing */

    /* What is to be done before the next job is served. */
    bool must_catch_up;
    bool must_register;
    bool must_prove; /* that the database takes writes */

    bool scanned; /* for misrouted rows, since the last outage */
    bool warned_of_durability;
    bool warned_of_schema;
    guint last_warning; /* a hash of the driver's */
    int64_t next_heartbeat;
    int64_t next_sweep;
    int64_t next_sign_of_life;
};

/* True when a condition begins, so that it is logged once. */
static bool begins(bool *known, bool condition)
{
    bool is_new = condition && !*known;
    *known = condition;
    return is_new;
}

static void take_traits(struct writer *writer)
{
    const struct seq_traits *traits = &writer->connection->traits;
    const char *name = writer->backend->config->name;
    if (begins(&writer->warned_of_durability, traits->durability != NULL))
        log_write(LOG_WARN, "backend %s has weak durability, so a crash may repeat codes: %s", name,
                  traits->durability);
    guint warning = traits->warning ? g_str_hash(traits->warning) : 0;
    if (warning && warning != writer->last_warning)
        log_write(LOG_WARN, "backend %s: %s", name, traits->warning);
    writer->last_warning = warning;
    if (begins(&writer->warned_of_schema, !has_schema_2(traits) && !writer->only_reads)) {
        struct seq_error advice;
        connection_explain_schema(writer->connection,
                                  "all that is new in release 1.1, the witness included,", &advice);
        log_write(LOG_WARN, "%s%s%s", advice.message,
                  traits->outdated ? "; it was not migrated: " : "",
                  traits->outdated ? traits->outdated : "");
    }
    writer->backend->schema = traits->schema;
    writer->backend->generation++;
    writer->must_catch_up = writer->must_register = writer->must_prove = true;
}

static void report_trouble(struct writer *writer, enum seq_outcome outcome)
{
    answers_set_state(writer->backend, outcome, writer->connection->error.message);
    if (!writer->connection->store)
        serve_fail_queue(writer->worker, outcome);
}

static bool reconnect(struct writer *writer)
{
    struct backend *backend = writer->backend;
    struct engine *engine = writer->engine;
    bool has_peers = engine->config->backend_count > 1;
    enum seq_outcome outcome =
        serve_connect(writer->worker, MIN(backend->commons->license, missing_license(engine)));
    if (outcome != SEQ_DONE) {
        writer->scanned = false;
        report_trouble(writer, outcome);
        if (has_peers)
            misrouted_give_up(engine->misrouted, engine->backend,
                              writer->connection->error.message);
        return false;
    }

    take_traits(writer);
    if (begins(&writer->scanned, has_peers)) {
        misrouted_expect(engine->misrouted, engine->backend);
        backend->scan_due = true;
        worker_poke(&backend->workers[WORKER_SEARCHER]);
    }
    return true;
}

static enum seq_outcome prepare(struct writer *writer)
{
    struct engine *engine = writer->engine;
    if (writer->only_reads ||
        !writer->connection->traits.serializable) /* which each write will say */
        return recovery_recognise(engine, writer->connection);
    if (writer->must_catch_up)
        TRY(recovery_catch_up(engine, writer->connection));
    if (writer->must_register)
        TRY(old_rows_register_all(engine, writer->connection));
    return writer->must_prove ? recovery_write_sign_of_life(engine, writer->connection) : SEQ_DONE;
}

static enum seq_outcome heartbeat(struct writer *writer)
{
    struct connection *connection = writer->connection;
    /* Somebody may have applied the schema by hand. */
    if (!has_schema_2(&connection->traits) && driver_is_current(connection->driver)) {
        TRY(connection_inspect(connection));
        if (has_schema_2(&connection->traits))
            take_traits(writer);
    }
    bool due = false;
    TRY(recovery_is_due(writer->engine, connection, &due));
    writer->must_catch_up |= due && !writer->only_reads;
    return SEQ_DONE;
}

static enum seq_outcome sweep(struct writer *writer)
{
    struct engine *engine = writer->engine;
    bool more_keys = false;
    bool more_rows = false;
    enum seq_outcome outcome = engine_sweep(engine, writer->connection, &more_keys);
    if (outcome == SEQ_DONE)
        outcome = old_rows_register(engine, writer->connection, &more_rows);
    int64_t usual = CLAMP(engine->config->key_ttl / 10, SECOND, 60 * SECOND);
    writer->next_sweep = clock_now() + (more_keys || more_rows ? 10 * MILLISECOND : usual);
    return outcome;
}

static void note_outcome(struct writer *writer, enum seq_outcome outcome)
{
    if (writer->connection->store)
        writer->backend->last_answer = clock_now();
    /* It may be one row that is locked, or the whole database. A write of our own tells which. */
    writer->must_prove |= outcome == SEQ_LOCKED;
    if (writer->engine->standing.cache_is_stale)
        cache_drop(&writer->backend->cache, NULL);
    writer->engine->standing.cache_is_stale = false;
}

static enum seq_outcome do_chore(struct writer *writer, enum seq_outcome (*chore)(struct writer *))
{
    worker_begin_work(writer->worker, clock_now() + writer->backend->config->timeout);
    enum seq_outcome outcome = worker_end_work(writer->worker, chore(writer));
    if (outcome == SEQ_FAILED) /* the tables may have been dropped, which connecting finds out */
        connection_close(writer->connection);
    note_outcome(writer, outcome);
    if (!writer->connection->store)
        answers_set_state(writer->backend, outcome_of_outage(outcome),
                          writer->connection->error.message);
    return outcome;
}

static bool is_prepared(const struct writer *writer)
{
    return !writer->must_catch_up && !writer->must_register && !writer->must_prove;
}

static bool get_prepared(struct writer *writer, bool has_just_connected)
{
    enum seq_outcome outcome = do_chore(writer, prepare);
    if (outcome == SEQ_DONE && writer->connection->store) {
        writer->must_catch_up = writer->must_register = writer->must_prove = false;
        answers_set_state(writer->backend, SEQ_DONE, NULL);
        return true;
    }
    /* A connection that was merely old is worth one more try; else the jobs would only wait. */
    if (outcome == SEQ_LOCKED)
        report_trouble(writer, outcome);
    else if (has_just_connected && !writer->connection->store)
        serve_fail_queue(writer->worker, outcome_of_outage(outcome));
    return false;
}

static void serve_jobs(struct writer *writer, int64_t now)
{
    const struct engine *engine = writer->engine;
    int64_t patience = timing_wait_for_others(writer->backend->config->timeout);
    if (misrouted_await(engine->misrouted, engine->backend, patience, now + 10 * MILLISECOND))
        note_outcome(writer, serve_next(writer->worker, &writer->must_catch_up));
}

static void take_turn(struct writer *writer)
{
    bool connects = !writer->connection->store;
    if (clock_now() >= writer->next_sign_of_life) {
        writer->must_prove = true;
        writer->next_sign_of_life = clock_now() + SIGN_OF_LIFE_INTERVAL;
    }
    bool beats = clock_now() >= writer->next_heartbeat;
    bool ready =
        (!connects || reconnect(writer)) && (is_prepared(writer) || get_prepared(writer, connects));
    int64_t now = clock_now();
    writer->next_heartbeat =
        now + (ready ? timing_heartbeat(writer->backend->config->timeout) : SECOND);
    if (!ready) {
        writer->next_sweep = MAX(writer->next_sweep, writer->next_heartbeat);
        return;
    }

    if (now >= writer->next_sweep)
        do_chore(writer, sweep);
    else if (!worker_is_idle(writer->worker))
        serve_jobs(writer, now);
    else if (beats)
        do_chore(writer, heartbeat);
    if (!writer->connection->store || !is_prepared(writer))
        writer->next_heartbeat = now;
}

void *writer_main(void *context)
{
    struct worker *worker = context;
    struct backend *backend = worker->backend;
    bool only_reads = backend->commons->license == MAY_ONLY_READ;
    struct writer writer = {.backend = backend,
                            .worker = worker,
                            .engine = &backend->engine,
                            .connection = &worker->connection,
                            .only_reads = only_reads,
                            .next_sweep = only_reads ? NEVER : clock_now() + SECOND};
    while (worker_wait(worker, MIN(writer.next_heartbeat, writer.next_sweep)))
        take_turn(&writer);

    struct cache_moves moves = {0};
    cache_give_back(&backend->cache, &moves);
    worker_put_back(worker, &moves.to_queue);
    while (worker_wait(worker, 0))
        take_turn(&writer);
    return NULL;
}
