/* Define and undefine. */
#include "base/scope.h"
#include "base/text.h"
#include "config/series_edit.h"
#include "overlap/register.h"
#include "series/actions.h"
#include "series/adopt.h"
#include "series/stored.h"
#include "txn/state.h"

#include <inttypes.h>

static struct meta_state *record_of(struct txn *txn, const struct job *job)
{
    return txn_meta(txn, META_SERIES, scope_add(&txn->arena, job->scope, job->ask.name));
}

static enum seq_outcome load_record(struct txn *txn, struct job *job)
{
    txn_ask_meta(txn, META_SERIES, scope_add(&txn->arena, job->scope, job->ask.name));
    shapes_ask(txn, job->scope);
    return txn_search(txn);
}

/* Rows from before an upgrade or an import are claimed now, while the pattern still gives them. */
static enum seq_outcome load_for_edit(struct txn *txn, struct job *job)
{
    const int64_t rows_max = 10000;
    TRY(load_record(txn, job));
    json_auto_t *settings = json_object_from(record_of(txn, job)->meta.value);
    const char *pattern = json_string_value(json_object_get(settings, "pattern"));
    if (!pattern || !state_of(txn)->arrival)
        return SEQ_DONE;
    struct seq_row_filter filter = {
        .prefix_glob = arena_concat(
            &txn->arena, arena_strndup(&txn->arena, pattern, strcspn(pattern, "{")), "*", NULL),
        .scope = txn->traits.exact ? job->scope : NULL,
        .window = {.limit = rows_max},
        .by_prefix = true};
    TRY(DRIVER_CALL(txn->connection, rows_list, &filter, txn_add_row, txn, NULL));
    return series_claim_rows(txn);
}

static bool check_version(struct job *job, const struct meta_state *record)
{
    int64_t stored = meta_value(record) ? record->meta.version : 0;
    const struct request *ask = &job->ask;
    if (!*job->scope && config_find_series(job->file, ask->name))
        return job_fail(
            job, SEQ_DUPLICATE,
            "the configuration file has a series named %s; change it there, or choose another name",
            ask->name);
    if (stored > 0 && ask->define.version == ABSENT)
        return job_fail(job, SEQ_NO_VERSION,
                        "series %s exists, so version is needed to change it; read it first",
                        ask->name);
    if (stored == 0 && given_or(ask->define.version, 0) != 0)
        return job_fail(job, SEQ_STALE_VERSION,
                        "series %s is not stored, or no longer; define it without version",
                        ask->name);
    return given_or(ask->define.version, 0) == stored ||
           job_fail(job, SEQ_STALE_VERSION,
                    "series %s is at version %" PRId64 ", not %" PRId64 "; read it again",
                    ask->name, stored, ask->define.version);
}

static json_t *variables_of(json_t *settings)
{
    if (!json_is_object(json_object_get(settings, "vars")))
        json_object_set_new(settings, "vars", json_object());
    return json_object_get(settings, "vars");
}

static bool unset(struct job *job, json_t *settings)
{
    static const char *const names[] = {
        "vars",      "timezone", "restart",   "yearStarts",   "ledger",  "overflow", "start",
        "maxLength", "maxPast",  "maxFuture", "orderedDates", "gapless", NULL};
    g_auto(GStrv) given = g_strsplit(job->ask.define.unset ? job->ask.define.unset : "", ",", -1);
    for (char **name = given; *name; name++) {
        if (g_str_has_prefix(g_strstrip(*name), VARIABLE_MARK)) {
            json_object_del(variables_of(settings), *name + strlen(VARIABLE_MARK));
        } else if (g_strv_contains(names, *name)) {
            json_object_del(settings, *name);
        } else {
            g_autofree char *list = g_strjoinv(", ", (char **)names);
            return job_fail(job, SEQ_INVALID, "unset must name settings out of %s, not \"%s\"",
                            list, *name);
        }
    }
    return true;
}

/* A JSON list, a glob, or values between commas. */
static json_t *variable_from(const char *text)
{
    json_t *list = *text == '[' ? json_loads(text, 0, NULL) : NULL;
    if (list)
        return list;
    if (strpbrk(text, "*?"))
        return json_string(text);
    list = json_array();
    g_auto(GStrv) values = g_strsplit(text, ",", -1);
    for (char **value = values; *value; value++)
        json_array_append_new(list, json_string(g_strstrip(*value)));
    return list;
}

/* The settings are read as the file's YAML is, where a null would pass for the word. */
static bool check_no_null(struct job *job, json_t *settings)
{
    const char *name = NULL;
    json_t *list = NULL;
    json_object_foreach (variables_of(settings), name, list)
        for (size_t i = 0; i < json_array_size(list); i++)
            if (json_is_null(json_array_get(list, i)))
                return job_fail(job, SEQ_INVALID, "vars.%s must list texts, not null", name);
    return true;
}

static void drop_unprinted_variables(json_t *settings)
{
    const char *pattern = json_string_value(json_object_get(settings, "pattern"));
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe (variables_of(settings), next, name, value) {
        g_autofree char *field = g_strdup_printf("{%s}", name);
        if (pattern && !strstr(pattern, field))
            json_object_del(variables_of(settings), name);
    }
}

/* The variables come last, so that one which the new pattern does not print is still refused. */
static void apply_given(const struct job *job, json_t *settings)
{
    const struct seq_param *extras = job->ask.extras;
    for (size_t i = 0; i < job->ask.extra_count; i++)
        if (!g_str_has_prefix(extras[i].name, VARIABLE_MARK))
            json_object_set_new(settings, extras[i].name, json_string(extras[i].value));
    drop_unprinted_variables(settings);
    for (size_t i = 0; i < job->ask.extra_count; i++)
        if (g_str_has_prefix(extras[i].name, VARIABLE_MARK))
            json_object_set_new(variables_of(settings), extras[i].name + strlen(VARIABLE_MARK),
                                variable_from(extras[i].value));
}

/* No request or import could name its row. */
static bool check_prefix(struct job *job, const struct series *series)
{
    const struct pattern *pattern = &series->pattern;
    return pattern->count != 2 || pattern->pieces[0].kind != PIECE_TEXT ||
           !text_is_blank(pattern->pieces[0].text) ||
           job_fail(job, SEQ_INVALID, "pattern must have more than white space before its counter");
}

/* A tenant's first definition takes the place of the file's series of that name. */
static bool check_edit(struct txn *txn, struct job *job, const struct series *series)
{
    json_auto_t *settings = json_object_from(record_of(txn, job)->meta.value);
    struct series stored;
    struct seq_error ignored;
    const struct series *before =
        series_from_json(&txn->arena, series->name, settings, &stored, &ignored)
            ? &stored
            : config_find_series(job->file, series->name);
    const char *objection = series_objection(&txn->arena, txn->config, job->scope, before, series);
    series_clear(&stored);
    return !objection || job_fail(job, SEQ_INVALID, "%s", objection);
}

static bool check_settings(struct txn *txn, struct job *job, json_t *settings)
{
    struct series series;
    struct seq_error error;
    bool good = series_from_json(&txn->arena, job->ask.name, settings, &series, &error)
                    ? check_prefix(job, &series) && check_edit(txn, job, &series)
                    : job_fail(job, SEQ_INVALID, "%s", error.message);
    series_clear(&series);
    return good;
}

static void decide_define(struct txn *txn, struct job *job)
{
    struct meta_state *record = record_of(txn, job);
    json_auto_t *settings = json_object_from(record->meta.value);
    if (!check_version(job, record) || !unset(job, settings))
        return;
    apply_given(job, settings);
    if (!check_no_null(job, settings) || !check_settings(txn, job, settings))
        return;

    json_object_set_new(settings, "updateBy",
                        job->caller.name ? json_string(job->caller.name) : json_null());
    json_object_set_new(settings, "updateTime", json_string(txn_now_text(txn)));
    const char *value = json_take_text(&txn->arena, json_incref(settings));
    struct seq_meta defined = {.value = value,
                               .version = meta_value(record) ? record->meta.version : 0};
    if (!job->ask.dry_run) {
        txn_put_meta(txn, record, value);
        shapes_keep_tenant(txn, job->scope);
        defined = record->meta;
    }
    job->selection.stored = arena_strdup(&job->arena, value);
    series_answer_defined(job, &defined);
}

static void decide_undefine(struct txn *txn, struct job *job)
{
    struct meta_state *record = record_of(txn, job);
    if (meta_value(record))
        txn_put_meta(txn, record, "");
    else if (config_find_series(job->file, job->ask.name))
        job_fail(job, SEQ_INVALID, "series %s is in the configuration file; remove it there",
                 job->ask.name);
    else
        job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.name);
}

const struct action action_define = {.params = PARAMS_DEFINE,
                                     .on_series = true,
                                     .load = load_for_edit,
                                     .decide = decide_define,
                                     .then = &action_series_warnings};
const struct action action_undefine = {
    .on_series = true, .load = load_for_edit, .decide = decide_undefine};
