#include "ops/series.h"

#include "base/text.h"

static const struct series *find_series(const struct config *config, struct job *job)
{
    for (size_t i = 0; i < config->series_count; i++)
        if (strcmp(config->series[i].name, job->ask.series) == 0)
            return &config->series[i];
    job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.series);
    return NULL;
}

static bool check_value(struct job *job, const char *name, const struct variable *variable,
                        const char *value)
{
    if (!g_utf8_validate(value, -1, NULL) || text_is_blank(value) || text_has_control(value) ||
        strstr(value, CODE_COUNTER))
        return job_fail(job, SEQ_INVALID, "vars.%s must be printable text, without {n}", name);
    if (!variable->values)
        return text_matches(variable->glob, value) ||
               job_fail(job, SEQ_INVALID, "vars.%s must match %s, but is \"%s\"", name,
                        variable->glob, value);
    if (g_strv_contains(variable->values, value))
        return true;
    g_autofree char *list = g_strjoinv(", ", (char **)variable->values);
    return job_fail(job, SEQ_INVALID, "vars.%s is \"%s\", but must be one of %s", name, value,
                    list);
}

static bool read_value(const struct series *series, struct job *job, const char *name,
                       const char *value, const char **values)
{
    for (size_t i = 0; i < series->variable_count; i++) {
        if (g_ascii_strcasecmp(name, series->variable_names[i]) != 0)
            continue;
        if (values[i])
            return job_fail(job, SEQ_INVALID, "vars.%s is given twice", name);
        values[i] = value;
        return check_value(job, series->variable_names[i], &series->variables[i], value);
    }
    return job_fail(job, SEQ_INVALID, "vars.%s is no variable of series %s", name, series->name);
}

static bool read_values(const struct series *series, struct job *job,
                        const struct seq_param *params, size_t count, const char **values)
{
    for (size_t i = 0; i < count; i++)
        if (params[i].value && g_str_has_prefix(params[i].name, VARIABLE_MARK) &&
            !read_value(series, job, params[i].name + strlen(VARIABLE_MARK), params[i].value,
                        values))
            return false;
    for (size_t i = 0; i < series->variable_count; i++)
        if (!values[i])
            return job_fail(job, SEQ_INVALID, "vars.%s is needed for series %s",
                            series->variable_names[i], series->name);
    return true;
}

/* Returns the moment as the series' zone counts it, or NULL. A bare date belongs to no zone. */
static GDateTime *read_date(const struct series *series, const char *text, int64_t now)
{
    if (text && strlen(text) == strlen("2026-12-31") && text[4] == '-' && text[7] == '-') {
        g_autofree char *midnight = g_strconcat(text, "T00:00:00Z", NULL);
        return g_date_time_new_from_iso8601(midnight, NULL);
    }
    g_autofree char *upper = text ? g_ascii_strup(text, -1) : NULL;
    g_autoptr(GDateTime) moment =
        text ? g_date_time_new_from_iso8601(upper, NULL) : g_date_time_new_from_unix_utc(now);
    return moment ? g_date_time_to_timezone(moment, series->zone) : NULL;
}

static void split_date(const struct series *series, GDateTime *moment, int date[DATE_PARTS])
{
    g_date_time_get_ymd(moment, &date[DATE_YEAR], &date[DATE_MONTH], &date[DATE_DAY]);
    date[DATE_HOUR] = g_date_time_get_hour(moment);
    bool before_start = date[DATE_MONTH] * 100 + date[DATE_DAY] < series->year_starts;
    date[DATE_FISCAL_START] = date[DATE_YEAR] - before_start;
    date[DATE_FISCAL_END] = date[DATE_FISCAL_START] + (series->year_starts != 101);
}

/* Tabs keep it apart from every prefix. The format is stored, and so must stay. */
static const char *key_scope(const struct series *series, struct arena *arena,
                             const char *const *values)
{
    const char *scope = arena_printf(arena, "\t%s", series->name);
    for (size_t i = 0; i < series->pattern.count; i++)
        if (series->pattern.pieces[i].kind == PIECE_VARIABLE)
            scope =
                arena_printf(arena, "%s\t%s", scope, values[series->pattern.pieces[i].variable]);
    return scope;
}

static bool has_one_counter(const char *prefix, const struct code_form *form)
{
    const char *counter = strstr(prefix, CODE_COUNTER);
    return !counter || (prefix != form->head && !strstr(counter + 1, CODE_COUNTER));
}

bool series_resolve(const struct config *config, struct job *job, const struct seq_param *params,
                    size_t count, int64_t now)
{
    const struct series *series = find_series(config, job);
    if (!series)
        return false;
    const char **values = arena_new(&job->arena, const char *, series->variable_count);
    if (!read_values(series, job, params, count, values))
        return false;
    g_autoptr(GDateTime) moment = read_date(series, job->ask.date, now);
    if (!moment)
        return job_fail(job, SEQ_INVALID,
                        "date must be a real day such as 2026-12-31, or a time with its offset "
                        "such as 2026-12-31T16:30:00Z, not \"%s\"",
                        job->ask.date);

    int date[DATE_PARTS];
    split_date(series, moment, date);
    const char *prefix = pattern_render(&job->arena, &series->pattern, date, values, &job->form);
    if (text_is_longer(prefix, PREFIX_MAX) || !has_one_counter(prefix, &job->form))
        return job_fail(job, SEQ_INVALID,
                        "vars make the prefix of series %s longer than %d characters, or spell {n}",
                        series->name, PREFIX_MAX);
    job->ask.prefix = prefix;
    if (job->ask.key && job->kind == JOB_DRAW)
        job->series_scope = key_scope(series, &job->arena, values);
    return true;
}
