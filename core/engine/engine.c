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

struct writing {
    struct engine *engine;
    struct group *group;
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
    struct writing *writing = context;
    struct sheet *sheet = &writing->sheet;
    sheet_clear(sheet);
    sheet_init(sheet, writing->engine->config, writing->engine->backend, &link->traits);

    TRY(load(writing->engine, link, sheet, writing->group));
    FOR_EACH_JOB (job, &writing->group->jobs)
        decide(sheet, job);
    if (may_create_twins(sheet)) {
        error_set(&link->error, "this table takes new prefixes one at a time");
        return SEQ_LOCKED;
    }
    TRY(store(link, sheet, wrote));
    return store_complete_answers(link, sheet, &writing->group->jobs);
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
    if (memory_note(&engine->memory, &noted, line->demand, line->near_ceiling))
        log_write(LOG_WARN,
                  "sequence %s in backend %s is near its ceiling: at %" PRId64
                  " it has used 90%% of its width or column",
                  row->prefix, backend, row->sequence);
}

static void publish(void *context)
{
    const struct writing *writing = context;
    for (guint i = 0; i < writing->sheet.lines->len; i++)
        publish_line(writing->engine, writing->sheet.lines->pdata[i]);
    FOR_EACH_JOB (job, &writing->group->jobs) {
        if (job->answer.status == SEQ_OVERLAP)
            writing->engine->guard_events[GUARD_OVERLAP]++;
        else if (job->answer.status == SEQ_WOULD_REPEAT && job->kind == JOB_DRAW)
            writing->engine->guard_events[GUARD_REROUTED]++;
    }
}

enum seq_outcome engine_write(struct engine *engine, struct link *link, struct group *group,
                              int64_t deadline)
{
    struct writing writing = {.engine = engine, .group = group};
    enum seq_outcome outcome =
        txn_run(&engine->gate, link, deadline, &(struct txn_work){attempt, publish, &writing});
    sheet_clear(&writing.sheet);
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
