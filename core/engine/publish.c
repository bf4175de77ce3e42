#include "engine/publish.h"

#include "engine/action.h"
#include "engine/details.h"

#include <inttypes.h>

static void add_mark(GArray *marks, struct sheet *sheet, struct mark mark)
{
    /* An edit to a row that the rules have left behind says nothing of where its prefix stands. */
    if (config_rule(sheet->config, mark.prefix).backend != sheet->backend)
        return;
    const struct details *details = details_of(sheet, mark.prefix);
    mark.edits = details->edits.known;
    mark.past = details_past_widths(details);
    g_array_append_val(marks, mark);
}

static void add_marks(GArray *marks, struct sheet *sheet, const struct row_state *row,
                      struct mark mark)
{
    bool renamed = strcmp(row->row.prefix, row->stored.prefix) != 0;
    mark.width = row->row.code_length;
    if (renamed && row->outcome.taken_back) {
        mark.prefix = row->stored.prefix;
        add_mark(marks, sheet, mark);
    }
    /* Another database's mark must stay until this one has caught up with it. */
    mark.prefix = row->row.prefix;
    mark.sequence = row->row.deleted ? 0 : row->row.sequence;
    if (mark.sequence >= row->history.foreign.sequence || (row->outcome.taken_back && !renamed))
        add_mark(marks, sheet, mark);
}

static bool is_marked(const struct row_state *row)
{
    return row->outcome.changed || row->outcome.vouched;
}

static bool is_given_back(const struct row_state *row)
{
    return row->outcome.given_back;
}

/* A plain draw that goes unanswered leaves nothing to say whose numbers they were. */
static bool can_be_read_back(const struct row_state *row)
{
    return row->outcome.taken_back || (row->row.sequence > row->stored.sequence &&
                                       (row->outcome.edited || row->history.ledger_loaded));
}

/* Writes a mark like `model` for each row that is selected, and `count` as the witness's. */
static void record(struct engine *engine, struct sheet *sheet,
                   bool (*selects)(const struct row_state *), struct mark model, int64_t count)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    model.database = engine->standing.number;
    for (guint i = 0; model.database > 0 && i < sheet->rows->len; i++)
        if (selects(sheet->rows->pdata[i]))
            add_marks(marks, sheet, sheet->rows->pdata[i], model);
    witness_record(engine->witness, (const void *)marks->data, marks->len, model.database, count);
}

void publish_give_backs(struct engine *engine, struct sheet *sheet, int64_t commits)
{
    record(engine, sheet, is_given_back, (struct mark){.commits = commits}, 0);
}

void publish_intents(struct engine *engine, struct sheet *sheet, int64_t commits)
{
    record(engine, sheet, can_be_read_back, (struct mark){.commits = commits, .is_intent = true},
           0);
}

static void report_going_back(struct engine *engine, const struct sheet *sheet,
                              const struct row_state *row)
{
    /* A restore may raise a million rows, and then the total says enough. */
    const int64_t always_logged = 100;
    if (engine->guard_events[GUARD_WENT_BACK]++ < always_logged || log_due(&engine->went_back_log))
        log_write(LOG_WARN,
                  "backend %s went back: %s stood at %" PRId64 " though %" PRId64
                  " was given out, so it goes on above that",
                  sheet_backend_name(sheet), row->row.prefix, row->stored.sequence,
                  row->history.floor);
}

static void remember(struct engine *engine, struct sheet *sheet, const struct row_state *row)
{
    if (row->outcome.taken_back)
        recent_rows_forget(&engine->recent, row->stored.prefix);
    /* A counter that was only looked at may include a block that its cache will give back. */
    if (row->outcome.changed)
        recent_rows_note(&engine->recent, &row->row,
                         details_of(sheet, row->row.prefix)->edits.known, row->demand);
    if (row->live &&
        recent_rows_note_fullness(&engine->recent, row->row.prefix, row->outcome.near_ceiling))
        log_write(LOG_WARN,
                  "sequence %s in backend %s is near its ceiling: at %" PRId64
                  " it has used 90%% of its width, max or column",
                  row->row.prefix, sheet_backend_name(sheet), row->row.sequence);
}

static void count_refusals(struct engine *engine, const struct jobs *jobs)
{
    FOR_EACH_JOB (job, jobs) {
        if (job->answer.status == SEQ_OVERLAP)
            engine->guard_events[GUARD_OVERLAP]++;
        else if (job->answer.status == SEQ_WOULD_REPEAT && job->action->draws &&
                 !engine->standing.held)
            engine->guard_events[GUARD_REROUTED]++;
    }
}

void publish_commit(struct engine *engine, struct sheet *sheet, const struct group *group,
                    int64_t commits)
{
    record(engine, sheet, is_marked, (struct mark){.commits = commits}, sheet->dirty ? commits : 0);

    for (guint i = 0; i < sheet->rows->len; i++) {
        const struct row_state *row = sheet->rows->pdata[i];
        if (row->outcome.went_back)
            report_going_back(engine, sheet, row);
        if (row->outcome.used)
            remember(engine, sheet, row);
    }
    if (sheet->has_refusals)
        count_refusals(engine, &group->jobs);
}
