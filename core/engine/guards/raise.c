#include "engine/guards/raise.h"

#include "engine/action.h"
#include "engine/guards/floors.h"
#include "engine/guards/register.h"
#include "engine/ledger/entries.h"
#include "engine/rules.h"

enum {
    BATCH = 500
};

static void decide_raise(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    const struct mark *intent = job->errand.intent;
    floors_raise(&row->history, &row->history.foreign);
    if (intent && !edit_explains(row_details(sheet, row), intent->edits))
        floors_raise(&row->history, intent);
    row->history.edits = MAX(row->history.edits, intent ? intent->edits : 0);
    row->history.floor = MIN(row->history.floor, sheet->traits.max_sequence);
    floors_adopt(sheet, row);
    if (row->history.floor <= row->row.sequence)
        return;
    struct rule rule = row_rule(sheet, job, row);
    row_prepare(sheet, row, job, &rule, JUMP_RECOVERED);
    row_note_use(sheet, row, &rule);
}

static void decide_margin(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    if (!row->live)
        return;
    struct rule rule = row_rule(sheet, job, row);
    row_prepare(sheet, row, job, &rule, JUMP_UNRECORDED);
    sheet_change(sheet, row);
    row->row.sequence +=
        MIN(job->errand.margin, sheet->traits.max_sequence - MAX(row->row.sequence, 0));
    if (rule.ledger)
        ledger_jump(sheet, row, NULL, JUMP_MARGIN);
    row_note_use(sheet, row, &rule);
}

static void decide_vouch(struct sheet *sheet, struct job *job)
{
    struct row_state *row = sheet_row(sheet, job->ask.prefix);
    if (!row->live)
        return;
    struct rule rule = row_rule(sheet, job, row);
    row_prepare(sheet, row, job, &rule, JUMP_IMPORTED);
    /* An import leaves a row as it is, unless its mark may include a block of some cache. */
    if (rule.cache > 0)
        floors_ensure_mark(sheet, row, job->ask.sequence);
    else
        row->outcome.vouched = floors_lack_mark(sheet, row, job->ask.sequence);
}

static void decide_keep_shape(struct sheet *sheet, struct job *job)
{
    shapes_keep(sheet, job->ask.prefix);
}

static const struct action action_raise = {.shares = true, .decide = decide_raise};
static const struct action action_margin = {.shares = true, .decide = decide_margin};
static const struct action action_vouch = {.shares = true, .decide = decide_vouch};
static const struct action action_keep_shape = {.shares = true, .decide = decide_keep_shape};

static struct job *add_job(struct jobs *jobs, const struct action *action, const char *prefix)
{
    struct job *job = g_new(struct job, 1);
    job_init(job, action);
    job->ask.prefix = arena_strdup(&job->arena, prefix);
    job->terms.prefix_as_seen = prefix_as_seen(&job->arena, prefix);
    jobs_push(jobs, job);
    return job;
}

/* Frees the jobs. They are written only if `outcome` is SEQ_DONE so far. */
static enum seq_outcome write_jobs(struct engine *engine, struct connection *connection,
                                   struct jobs *jobs, enum seq_outcome outcome)
{
    /* Servers may be drawing beside these two, so their marks need a commit to be ordered by. */
    bool counts = jobs->first &&
                  (jobs->first->action == &action_margin || jobs->first->action == &action_vouch);
    struct group all = {.jobs = *jobs, .must_write = counts, .catching_up = true};
    if (outcome == SEQ_DONE && jobs->first)
        outcome = engine_write_patiently(engine, connection, &all);
    for (struct job *job; (job = jobs_pop(jobs));) {
        job->next = NULL;
        if (outcome == SEQ_DONE && all.verdict == GROUP_MUST_SPLIT)
            outcome = engine_write_patiently(
                engine, connection,
                &(struct group){.jobs = {job, job}, .must_write = counts, .catching_up = true});
        job_clear(job);
        g_free(job);
    }
    return outcome;
}

static bool concerns(const struct engine *engine, const struct mark *mark)
{
    return mark->database == engine->standing.number ||
           config_rule(engine->config, mark->prefix).backend == engine->backend;
}

static void note_foreign(GArray *databases, int64_t number)
{
    for (guint i = 0; i < databases->len; i++)
        if (g_array_index(databases, int64_t, i) == number)
            return;
    g_array_append_val(databases, number);
}

/* A row that is below both its intent and its mark is counted once. */
static bool is_counted_by_mark(struct loader *loader, const struct mark *intent, int64_t sequence)
{
    struct mark mark;
    return witness_find_mark(loader->engine->witness, intent->prefix, &mark) &&
           mark.sequence > sequence;
}

/* Most rows are not behind, and reading them outside a transaction holds up no other server. */
static enum seq_outcome find_behind(struct loader *loader, void *context, struct mark *marks,
                                    size_t listed, struct jobs *jobs)
{
    struct raising *raising = context;
    struct sheet *sheet = &loader->sheet;
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        raising->marks_anywhere += !marks[i].is_intent;
        if (!concerns(loader->engine, &marks[i]))
            continue;
        marks[count++] = marks[i];
        raising->marks += !marks[i].is_intent;
        loader_ask(loader, marks[i].prefix, NULL);
        details_ask(sheet, marks[i].prefix);
    }
    if (loader->connection->store) {
        connection_progress(loader->connection);
        TRY(loader_search(loader));
    }

    for (const struct mark *mark = marks; mark < marks + count; mark++) {
        struct details *details = details_of(sheet, mark->prefix);
        const struct seq_row *row = &sheet_row(sheet, mark->prefix)->row;
        bool behind = mark->sequence > row->sequence;
        if (edit_explains(details, mark->edits) ||
            (!behind && mark->edits <= details->edits.known &&
             !details_add_marked_widths(&sheet->arena, details, MAX(row->code_length, 0), mark)))
            continue;
        raising->raised += behind && !(raising->dry_run && mark->is_intent &&
                                       is_counted_by_mark(loader, mark, row->sequence));
        if (behind && raising->foreign_databases &&
            mark->database != loader->engine->standing.number)
            note_foreign(raising->foreign_databases, mark->database);
        if (!raising->dry_run)
            add_job(jobs, &action_raise, mark->prefix)->errand.intent =
                mark->is_intent ? mark : NULL;
    }
    return SEQ_DONE;
}

/* Makes the jobs that some of the witness's marks call for. It may reorder those. */
typedef enum seq_outcome planner_fn(struct loader *loader, void *context, struct mark *marks,
                                    size_t count, struct jobs *jobs);

static enum seq_outcome plan_and_write(struct engine *engine, struct connection *connection,
                                       planner_fn *plan, void *context, struct mark *marks,
                                       size_t count)
{
    struct loader loader;
    struct jobs jobs = {0};
    loader_init(&loader, engine, connection);
    enum seq_outcome outcome = plan(&loader, context, marks, count, &jobs);
    loader_clear(&loader);
    return write_jobs(engine, connection, &jobs, outcome);
}

/* Intents come first, since raising their rows to a lower mark would settle them. */
static enum seq_outcome walk_witness(struct engine *engine, struct connection *connection,
                                     planner_fn *plan, void *context)
{
    struct arena arena = {0};
    enum seq_outcome outcome = SEQ_DONE;
    size_t count = 0;
    struct mark *intents = witness_list_intents(engine->witness, &arena, &count);
    for (size_t i = 0; i < count && outcome == SEQ_DONE; i += BATCH)
        outcome =
            plan_and_write(engine, connection, plan, context, intents + i, MIN(count - i, BATCH));
    arena_clear(&arena);

    g_autoptr(GString) after = g_string_new(NULL);
    struct mark marks[BATCH];
    for (count = BATCH; count == BATCH && outcome == SEQ_DONE; arena_clear(&arena)) {
        count = witness_list_marks(engine->witness, after->str, &arena, marks, BATCH);
        g_string_assign(after, count > 0 ? marks[count - 1].prefix : "");
        outcome = plan_and_write(engine, connection, plan, context, marks, count);
    }
    return outcome;
}

enum seq_outcome raise_to_marks(struct engine *engine, struct connection *connection,
                                struct raising *raising)
{
    return walk_witness(engine, connection, find_behind, raising);
}

static enum seq_outcome find_shapes(struct loader *loader, void *context G_GNUC_UNUSED,
                                    struct mark *marks, size_t count, struct jobs *jobs)
{
    for (const struct mark *mark = marks; mark < marks + count; mark++)
        if (strstr(mark->prefix, CODE_COUNTER) && concerns(loader->engine, mark))
            add_job(jobs, &action_keep_shape, mark->prefix);
    return SEQ_DONE;
}

enum seq_outcome raise_shapes(struct engine *engine, struct connection *connection)
{
    return walk_witness(engine, connection, find_shapes, NULL);
}

/* A job for each row that is routed here. */
struct row_walk {
    const struct engine *engine;
    const struct action *action;
    int64_t margin;
    int64_t count;
    struct jobs jobs;
    int64_t last_id;
    int64_t seen;
};

static void add_row_job(void *context, const struct seq_row *row,
                        const char *spelling G_GNUC_UNUSED)
{
    struct row_walk *walk = context;
    walk->last_id = row->id;
    walk->seen++;
    if (!row->prefix || !g_utf8_validate(row->prefix, -1, NULL) ||
        config_rule(walk->engine->config, row->prefix).backend != walk->engine->backend)
        return;
    struct job *job = add_job(&walk->jobs, walk->action, row->prefix);
    job->ask.sequence = row->sequence;
    job->errand.margin = walk->margin;
    walk->count++;
}

static enum seq_outcome walk_rows(struct engine *engine, struct connection *connection,
                                  struct row_walk *walk)
{
    do {
        struct seq_row_filter filter = {
            .size = sizeof filter,
            .window = {.ascending = true, .after = walk->last_id, .limit = BATCH}};
        walk->seen = 0;
        enum seq_outcome listed =
            DRIVER_CALL(connection, rows_list, &filter, add_row_job, walk, NULL);
        TRY(write_jobs(engine, connection, &walk->jobs, listed));
    } while (walk->seen == BATCH);
    return SEQ_DONE;
}

enum seq_outcome raise_by_margin(struct engine *engine, struct connection *connection,
                                 int64_t margin, int64_t *count)
{
    struct row_walk walk = {engine, &action_margin, margin};
    enum seq_outcome outcome = walk_rows(engine, connection, &walk);
    *count += walk.count;
    return outcome;
}

enum seq_outcome raise_unmarked(struct engine *engine, struct connection *connection)
{
    return walk_rows(engine, connection, &(struct row_walk){engine, &action_vouch});
}

enum seq_outcome raise_imported(struct engine *engine, struct connection *connection,
                                const struct mark *rows, size_t count)
{
    struct jobs jobs = {0};
    for (size_t i = 0; i < count; i++)
        add_job(&jobs, &action_vouch, rows[i].prefix)->ask.sequence = rows[i].sequence;
    return write_jobs(engine, connection, &jobs, SEQ_DONE);
}
