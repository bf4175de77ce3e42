#include "engine/forecast.h"

#include "base/error.h"
#include "base/scope.h"
#include "config/config.h"
#include "engine/load.h"
#include "sequence/actions.h"
#include "series/adopt.h"
#include "series/resolve.h"
#include "series/stored.h"
#include "txn/row.h"
#include "txn/state.h"

/* The working copy will point into it, and so owns it. */
static struct job *new_preview(struct txn *txn, const struct job *cause)
{
    struct job *job = arena_new(&txn->arena, struct job, 1);
    job_init(job, &action_preview);
    txn_keep(txn, NULL, job, (GDestroyNotify)job_clear);
    job->file = config_hold(cause->file);
    job->caller = cause->caller;
    job->scope = cause->scope;
    job->ask.draw.count = 1;
    return job;
}

static enum seq_outcome run_preview(struct txn *txn, struct job *job, struct arena *arena,
                                    struct forecast *forecast)
{
    struct group group = {.jobs = {job, job}};
    if (!job_failed(job)) {
        job->rule = config_rule(txn->config, job->ask.prefix);
        job->has_rule = true;
        state_ask(txn);
        load_ask(txn, job);
        TRY(txn_search(txn));
        TRY(load_rest(txn, &group));
        TRY(decide_each(txn, &group.jobs));
    }
    if (job_failed(job))
        *forecast = (struct forecast){NULL, status_describe(job->answer.status)->name,
                                      arena_strdup(arena, job->answer.message)};
    else
        *forecast =
            (struct forecast){.next = code_format(arena, &job->answer.form, job->answer.first)};
    return SEQ_DONE;
}

enum seq_outcome forecast_row(struct txn *txn, struct job *cause, const char *prefix,
                              struct forecast *forecast)
{
    struct job *job = new_preview(txn, cause);
    job->ask.prefix = arena_strdup(&job->arena, prefix);
    job->terms.form = code_form_of(&job->arena, job->ask.prefix, CODE_DEFAULT_WIDTH);
    struct row_state *row = NULL;
    TRY(row_load(txn, prefix, &row));
    if (cause->member) {
        job->ask.series = cause->member->series;
        job->terms = cause->terms;
        job->terms.date_objection = NULL;
        job->member = cause->member;
    } else if (counter_in(unscoped(prefix), NULL) || row_details(txn, row)->series.count > 0) {
        TRY(series_adopt(txn, job));
        job->ask.series = job->member ? job->member->series : NULL;
    }
    return run_preview(txn, job, &cause->arena, forecast);
}

enum seq_outcome forecast_series(struct txn *txn, struct job *cause, struct forecast *forecast)
{
    struct job *job = new_preview(txn, cause);
    struct definition definition;
    job->ask.series = cause->ask.name;
    if (definition_open(&definition, job, job->ask.series, cause->selection.stored)) {
        int hour = 0;
        GDate today = series_day_at(definition.series, txn->now, &hour);
        struct period period = series_period(definition.series, &today, hour);
        job->terms.day = job->terms.today = clock_format_day(&today);
        series_apply(definition.series, job,
                     series_sample_values(&job->arena, definition.series, NULL), &period);
    }
    definition_close(&definition);
    return run_preview(txn, job, &cause->arena, forecast);
}
