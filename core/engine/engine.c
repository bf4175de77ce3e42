/* Group commit: load, decide, store, commit, publish. */
#include "engine/engine.h"

#include "base/clock.h"
#include "base/error.h"
#include "engine/decide.h"
#include "engine/load.h"
#include "engine/store.h"

#include <inttypes.h>

enum {
    SWEEP_SIZE = 1000
};

struct group {
    struct engine *engine;
    const struct jobs *jobs;
    struct sheet sheet;
};

void engine_init(struct engine *engine, const struct config *config, size_t backend,
                 struct strays *strays)
{
    *engine = (struct engine){.config = config,
                              .backend = backend,
                              .strays = strays,
                              .gate = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    memory_init(&engine->memory);
}

void engine_clear(struct engine *engine)
{
    memory_clear(&engine->memory);
}

/* Only the database knows whether it holds two spellings equal, so it must see each in turn. */
static bool may_create_twins(const struct sheet *sheet)
{
    size_t created = 0;
    for (guint i = 0; !sheet->traits.exact && i < sheet->lines->len; i++) {
        const struct line *line = sheet->lines->pdata[i];
        created += line->changed && !line->is_stored;
    }
    return created > 1;
}

static enum seq_outcome attempt(void *context, struct link *link, bool *wrote)
{
    struct group *group = context;
    struct sheet *sheet = &group->sheet;
    sheet_clear(sheet);
    sheet_init(sheet, group->engine->config, group->engine->backend, &link->traits);

    TRY(load(group->engine, link, sheet, group->jobs));
    FOR_EACH_JOB (job, group->jobs)
        decide(sheet, job);
    if (may_create_twins(sheet)) {
        error_set(&link->error, "this table takes new prefixes one at a time");
        return SEQ_LOCKED;
    }
    TRY(store(link, sheet, wrote));
    return store_complete_answers(link, sheet, group->jobs);
}

static void publish_line(struct engine *engine, const struct line *line)
{
    const char *backend = engine->config->backends[engine->backend].name;
    const struct seq_row *row = &line->row;
    if (line->went_back) {
        engine->guard_events[GUARD_WENT_BACK]++;
        log_write(LOG_WARN,
                  "backend %s went back: %s stood at %" PRId64 " though %" PRId64
                  " was given out, so it goes on above that; after a restore, stop every server "
                  "and advance the sequences",
                  backend, row->prefix, line->stored.sequence, line->floor);
    }

    /* A refused draw leaves a counter that went back as it is, and then the memory must stay. */
    bool trusted = line->changed || (line->live && row->sequence >= line->floor);
    if (!line->used || !trusted)
        return;
    struct seq_row noted = *row;
    noted.sequence = row->deleted ? 0 : row->sequence;
    if (memory_note(&engine->memory, &noted, line->near_ceiling))
        log_write(LOG_WARN,
                  "sequence %s in backend %s is near its ceiling: at %" PRId64
                  " it has used 90%% of its width or column",
                  row->prefix, backend, row->sequence);
}

static void publish(void *context)
{
    const struct group *group = context;
    for (guint i = 0; i < group->sheet.lines->len; i++)
        publish_line(group->engine, group->sheet.lines->pdata[i]);
    FOR_EACH_JOB (job, group->jobs) {
        if (job->answer.status == SEQ_OVERLAP)
            group->engine->guard_events[GUARD_OVERLAP]++;
        else if (job->answer.status == SEQ_WOULD_REPEAT && job->kind == JOB_DRAW)
            group->engine->guard_events[GUARD_REROUTED]++;
    }
}

enum seq_outcome engine_write(struct engine *engine, struct link *link, const struct jobs *jobs,
                              int64_t deadline)
{
    struct group group = {.engine = engine, .jobs = jobs};
    enum seq_outcome outcome =
        txn_run(&engine->gate, link, deadline, &(struct txn_work){attempt, publish, &group});
    sheet_clear(&group.sheet);
    return outcome;
}

static enum seq_outcome sweep(void *context, struct link *link, bool *wrote)
{
    size_t *removed = context;
    TRY(link->driver->keys_expire(link->store, clock_unix(), SWEEP_SIZE, removed, &link->error));
    *wrote = *removed > 0;
    return SEQ_DONE;
}

enum seq_outcome engine_sweep(struct engine *engine, struct link *link, bool *more)
{
    size_t removed = 0;
    enum seq_outcome outcome =
        txn_run(&engine->gate, link, 0, &(struct txn_work){sweep, NULL, &removed});
    *more = outcome == SEQ_DONE && removed == SWEEP_SIZE;
    return outcome;
}
