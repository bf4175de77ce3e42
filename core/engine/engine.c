/* Group commit: load, decide, save, commit, publish. */
#include "engine/engine.h"

#include "base/error.h"
#include "engine/action.h"
#include "engine/guards/database_state.h"
#include "engine/guards/standing.h"
#include "engine/load.h"
#include "engine/publish.h"
#include "engine/rules.h"
#include "engine/save.h"

enum {
    SWEEP_SIZE = 1000
};

void engine_init(struct engine *engine, const struct config *config, size_t backend,
                 struct misrouted *misrouted, struct witness *witness)
{
    *engine = (struct engine){.config = config,
                              .backend = backend,
                              .misrouted = misrouted,
                              .witness = witness,
                              .gate = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    recent_rows_init(&engine->recent);
}

void engine_clear(struct engine *engine)
{
    recent_rows_clear(&engine->recent);
    g_free(engine->standing.identity);
    g_free(engine->standing.state);
    g_free(engine->standing.suspect);
    g_free(engine->standing.witness_id);
}

/* The one place where a job is refused for what its tables lack. */
static bool check_tables(const struct loader *loader, struct job *job)
{
    const struct sheet *sheet = &loader->sheet;
    size_t home = 0;
    config_tenant_backend(sheet->config, job->scope, &home);
    if (*job->scope && !sheet->traits.exact && (!job->action->on_series || home == sheet->backend))
        return job_fail(
            job, SEQ_INVALID,
            "tenant cannot be used on backend %s, which has the original module's table; "
            "send tenants to another backend",
            sheet_backend_name(sheet));
    if (!job->novelty || has_schema_2(&sheet->traits))
        return true;
    struct seq_error error;
    connection_explain_schema(loader->connection, job->novelty, &error);
    return job_fail(job, SEQ_UNAVAILABLE, "%s", error.message);
}

/* Gives a job that names its row by id that row's prefix, which the actions go by. */
static bool resolve_id(struct sheet *sheet, struct job *job)
{
    if (job->ask.id == ABSENT || job->action->renames || job->action->by_cache)
        return true;
    const struct row_state *row = find_existing(sheet, job);
    if (row)
        job->ask.prefix = arena_strdup(&job->arena, row->row.prefix);
    return row != NULL;
}

static enum seq_outcome decide(struct loader *loader, struct job *job)
{
    struct sheet *sheet = &loader->sheet;
    sheet->at_hand.prefix = job->action->draws ? job->ask.prefix : NULL;
    job->answer = (struct answer){.status = SEQ_OK};
    if (check_tables(loader, job) && resolve_id(sheet, job) && job->action->load)
        TRY(job->action->load(loader, job));
    /* Loading may have shown that the job needs more than its parameters told. */
    if (!job_failed(job) && check_tables(loader, job) && job->action->decide)
        job->action->decide(sheet, job);
    if (!job_failed(job) && job->excludes_1_0 && sheet->dirty)
        database_exclude_1_0(sheet);
    sheet->has_refusals |= job_failed(job);
    return SEQ_DONE;
}

static enum seq_outcome decide_all(struct loader *loader)
{
    for (const struct bunch *bunch = loader->bunches; bunch; bunch = bunch->next) {
        FOR_EACH_IN_BUNCH (job, bunch)
            TRY(decide(loader, job));
        loader->sheet.at_hand = (struct at_hand){0};
    }
    return SEQ_DONE;
}

static enum seq_outcome answer_all(struct loader *loader)
{
    for (const struct bunch *bunch = loader->bunches; bunch; bunch = bunch->next) {
        if (!bunch->first->action->answer)
            continue;
        FOR_EACH_IN_BUNCH (job, bunch)
            if (!job_failed(job))
                TRY(job->action->answer(loader, job));
    }
    return SEQ_DONE;
}

/* Only the database knows whether it holds two spellings equal, so it must see each in turn. */
static bool may_create_twins(const struct sheet *sheet, const struct jobs *jobs)
{
    if (sheet->traits.exact)
        return false;
    const struct row_state *first_new = NULL;
    FOR_EACH_JOB (job, jobs) {
        const struct row_state *row =
            job->ask.prefix ? sheet_find_row(sheet, job->ask.prefix) : NULL;
        if (!row || row->is_stored)
            continue;
        if (first_new && row != first_new)
            return true;
        first_new = row;
    }
    return false;
}

struct writing {
    struct engine *engine;
    struct group *group;
    struct loader loader;
    int64_t commits; /* the witness's count, with this transaction if that is counted */
};

static enum seq_outcome attempt(void *context, struct connection *connection, bool *wrote)
{
    struct writing *writing = context;
    struct loader *loader = &writing->loader;
    struct group *group = writing->group;
    loader_clear(loader);
    loader_init(loader, writing->engine, connection);

    int64_t expected = standing_ask(loader, group->must_write);
    TRY(load_named_rows(loader, group->jobs.first));
    group->verdict =
        group->catching_up || standing_holds(loader, expected) ? GROUP_SERVED : GROUP_MUST_CATCH_UP;
    if (group->verdict != GROUP_SERVED)
        return SEQ_DONE;
    TRY(load_rest(loader, group));
    TRY(decide_all(loader));
    if (loader->sheet.damage && group->jobs.first) {
        if (group->jobs.first->next && !group->jobs.first->alone)
            group->verdict = GROUP_MUST_SPLIT;
        else
            FOR_EACH_JOB (job, &group->jobs)
                job_fail(job, SEQ_INTERNAL, "%s", loader->sheet.damage);
        return SEQ_DONE;
    }
    if (!group->catching_up && standing_finds_suspect(loader))
        group->verdict = GROUP_MUST_CATCH_UP;
    else if (may_create_twins(&loader->sheet, &group->jobs))
        group->verdict = GROUP_MUST_SPLIT;
    if (group->verdict != GROUP_SERVED)
        return SEQ_DONE;

    bool counts = group->must_write || (loader->sheet.dirty && !group->catching_up);
    int64_t counted = counts ? standing_count_commit(loader, group->must_write) : 0;
    writing->commits = MAX(counted, expected);
    publish_give_backs(writing->engine, &loader->sheet, writing->commits);
    TRY(save(connection, &loader->sheet));
    *wrote = loader->sheet.dirty;
    TRY(answer_all(loader));
    if (counted > 0 && !group->catching_up) {
        publish_intents(writing->engine, &loader->sheet, writing->commits);
        writing->engine->standing.failed_commit = counted; /* until end_writing() knows better */
    }
    return SEQ_DONE;
}

static void publish(void *context)
{
    struct writing *writing = context;
    if (writing->group->verdict == GROUP_SERVED && !writing->loader.sheet.damage)
        publish_commit(writing->engine, &writing->loader.sheet, writing->group, writing->commits);
}

static enum seq_outcome end_writing(struct writing *writing, enum seq_outcome outcome)
{
    bool committed = outcome == SEQ_DONE && writing->group->verdict == GROUP_SERVED &&
                     writing->loader.sheet.dirty;
    if (committed || outcome == SEQ_UNKNOWN)
        writing->engine->standing.failed_commit = 0;
    loader_clear(&writing->loader);
    return outcome;
}

enum seq_outcome engine_write(struct engine *engine, struct connection *connection,
                              struct group *group, int64_t deadline)
{
    struct writing writing = {.engine = engine, .group = group};
    group->verdict = GROUP_SERVED;
    return end_writing(&writing, txn_run(&engine->gate, connection, deadline,
                                         &(struct txn_work){attempt, publish, &writing}));
}

enum seq_outcome engine_write_patiently(struct engine *engine, struct connection *connection,
                                        struct group *group)
{
    struct writing writing = {.engine = engine, .group = group};
    return end_writing(&writing, txn_run_patiently(&engine->gate, connection,
                                                   &(struct txn_work){attempt, publish, &writing}));
}

/* Reads use no write transaction, and so hold up no draw. */
static enum seq_outcome read_job(struct loader *loader, struct job *job)
{
    struct group group = {.jobs = {job, job}};
    job->next = NULL;
    if (job->action->draws)
        database_state_ask(&loader->sheet);
    TRY(load_named_rows(loader, job));
    TRY(load_rest(loader, &group));
    TRY(decide_all(loader));
    return answer_all(loader);
}

enum seq_outcome engine_read(struct engine *engine, struct connection *connection, struct job *job)
{
    struct loader loader;
    loader_init(&loader, engine, connection);
    enum seq_outcome outcome = read_job(&loader, job);
    if (loader.sheet.damage)
        job_fail(job, SEQ_INTERNAL, "%s", loader.sheet.damage);
    loader_clear(&loader);
    return outcome;
}

struct transaction {
    struct engine *engine;
    enum seq_outcome (*work)(struct loader *loader, void *context);
    void *context;
};

static enum seq_outcome attempt_work(void *context, struct connection *connection, bool *wrote)
{
    const struct transaction *transaction = context;
    struct loader loader;
    loader_init(&loader, transaction->engine, connection);
    enum seq_outcome outcome = transaction->work(&loader, transaction->context);
    if (outcome == SEQ_DONE)
        outcome = save(connection, &loader.sheet);
    *wrote = loader.sheet.dirty;
    loader_clear(&loader);
    return outcome;
}

enum seq_outcome engine_transact(struct engine *engine, struct connection *connection,
                                 enum seq_outcome (*work)(struct loader *loader, void *context),
                                 void *context)
{
    struct transaction transaction = {engine, work, context};
    return txn_run_patiently(&engine->gate, connection,
                             &(struct txn_work){attempt_work, NULL, &transaction});
}

static enum seq_outcome sweep(void *context, struct connection *connection, bool *wrote)
{
    size_t *removed = context;
    TRY(DRIVER_CALL(connection, keys_expire, clock_unix(), SWEEP_SIZE, removed));
    *wrote = *removed > 0;
    return SEQ_DONE;
}

enum seq_outcome engine_sweep(struct engine *engine, struct connection *connection, bool *more)
{
    size_t removed = 0;
    enum seq_outcome outcome =
        txn_run(&engine->gate, connection, 0, &(struct txn_work){sweep, NULL, &removed});
    *more = outcome == SEQ_DONE && removed == SWEEP_SIZE;
    return outcome;
}

struct engine_figures engine_figures(const struct engine *engine)
{
    struct engine_figures figures = {.retries = engine->gate.retries,
                                     .near_ceiling = engine->recent.near_ceiling,
                                     .held = engine->standing.held};
    for (size_t i = 0; i < GUARD_COUNT; i++)
        figures.guard_events[i] = engine->guard_events[i];
    return figures;
}
