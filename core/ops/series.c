#include "ops/series.h"

#include "base/scope.h"
#include "base/text.h"
#include "txn/job.h"

static bool check_value(struct job *job, const char *name, const struct variable *variable,
                        const char *value)
{
    if (text_is_blank(value) || text_has_control(value) || strstr(value, CODE_COUNTER))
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

static bool read_values(const struct series *series, struct job *job, const char **values)
{
    for (size_t given = 0; given < job->ask.extra_count; given++) {
        const char *name = job->ask.extras[given].name + strlen(VARIABLE_MARK);
        size_t i = 0;
        while (i < series->variable_count &&
               g_ascii_strcasecmp(name, series->variable_names[i]) != 0)
            i++;
        if (i == series->variable_count)
            return job_fail(job, SEQ_INVALID, "vars.%s is no variable of series %s", name,
                            series->name);
        values[i] = job->ask.extras[given].value;
        if (!check_value(job, series->variable_names[i], &series->variables[i], values[i]))
            return false;
    }
    return true;
}

/* A bare date belongs to no zone, and stands for its first hour. */
static bool read_day(const struct series *series, const char *text, GDate *day, int *hour)
{
    *hour = 0;
    if (clock_parse_day(text, day))
        return true;
    g_autofree char *upper = g_ascii_strup(text, -1);
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(upper, NULL);
    g_autoptr(GDateTime) local = moment ? g_date_time_to_timezone(moment, series->zone) : NULL;
    if (local)
        *day = series_day_at(series, g_date_time_to_unix(local), hour);
    return local != NULL;
}

/* Only for what would make a row: the records of any year may be read, and its keys replayed. */
static bool check_distance(const struct series *series, struct job *job, const GDate *today,
                           const GDate *day)
{
    int64_t ahead = g_date_days_between(today, day) * DAY;
    if (!job->action->makes_rows || (ahead <= series->max_future && -ahead <= series->max_past))
        return true;
    job->terms.date_objection = arena_printf(
        &job->arena,
        "date %s is more than %s %s today, which the %s of series %s forbids; check its year",
        job->terms.day.text, ahead > 0 ? series->texts.max_future : series->texts.max_past,
        ahead > 0 ? "after" : "before", ahead > 0 ? "max_future" : "max_past", series->name);
    return job->ask.key || job_fail(job, SEQ_INVALID, "%s", job->terms.date_objection);
}

static bool read_date(const struct series *series, struct job *job, int date[DATE_PARTS])
{
    int hour = 0;
    GDate today = series_day_at(series, clock_unix(), &hour);
    GDate day = today;
    if (job->ask.date && !read_day(series, job->ask.date, &day, &hour))
        return job_fail(job, SEQ_INVALID,
                        "date must be a real day such as 2026-12-31, or a time with its offset "
                        "such as 2026-12-31T16:30:00Z, not \"%s\"",
                        job->ask.date);
    series_date_parts(series, &day, hour, date);
    job->terms.today = clock_format_day(&today);
    job->terms.day = clock_format_day(&day);
    return check_distance(series, job, &today, &day);
}

/* Tabs keep it apart from every prefix. The format is stored, and so must stay. */
static const char *key_scope(const struct series *series, struct arena *arena,
                             const char *const *values)
{
    const char *scope = arena_concat(arena, "\t", series->name, NULL);
    for (size_t i = 0; i < series->pattern.count; i++)
        if (series->pattern.pieces[i].kind == PIECE_VARIABLE)
            scope =
                arena_concat(arena, scope, "\t", values[series->pattern.pieces[i].variable], NULL);
    return scope;
}

static size_t count_checks(const char *text)
{
    size_t count = 0;
    for (const struct check_digit *check; (text = code_find_check(text, &check)); text++)
        count++;
    return count;
}

/* A value is text, so it must not turn into the counter or a check, nor hide what a check is of. */
static bool values_spell_field(const struct series *series, const char *prefix,
                               const struct code_form *form)
{
    if (prefix == form->head)
        return strstr(prefix, CODE_COUNTER) != NULL;
    return strstr(form->head, CODE_COUNTER) || strstr(form->tail, CODE_COUNTER) ||
           count_checks(form->tail) > series->pattern.has_check ||
           (series->pattern.has_check && (date_field_in(form->head) || date_field_in(form->tail)));
}

/* NULL where that is the prefix itself. */
static const char *render_as_seen(struct arena *arena, const struct series *series,
                                  const int date[DATE_PARTS], const char *const *values,
                                  const char *prefix)
{
    if (g_str_is_ascii(prefix) && !strchr(prefix, ' '))
        return NULL;
    const char **trimmed = arena_new(arena, const char *, series->variable_count);
    for (size_t i = 0; i < series->variable_count; i++) {
        size_t length = 0;
        const char *start = text_trim(text_as_seen(arena, values[i]), &length);
        trimmed[i] = arena_strndup(arena, start, length);
    }
    struct code_form form;
    const char *seen =
        text_as_seen(arena, pattern_render(arena, &series->pattern, date, trimmed, &form));
    return strcmp(seen, prefix) != 0 ? seen : NULL;
}

static void take_settings(const struct series *series, struct job *job)
{
    const struct pattern *pattern = &series->pattern;
    job->terms.start = series->start;
    job->terms.max_length = series->max_length;
    job->terms.ledger = series->ledger;
    job->terms.refuse_overflow = series->refuse_overflow;
    job->cacheable &= !series->ledger && !series->refuse_overflow && series->max_length == 0 &&
                      pattern->period == pattern->printed;
}

static bool resolve_row(const struct series *series, struct job *job, const int date[DATE_PARTS],
                        const char *const *values)
{
    struct arena *arena = &job->arena;
    for (size_t i = 0; i < series->variable_count; i++)
        if (!values[i])
            return job_fail(job, SEQ_INVALID, "vars.%s is needed for series %s",
                            series->variable_names[i], series->name);
    const char *prefix = pattern_render(arena, &series->pattern, date, values, &job->terms.form);
    if (text_is_longer(prefix, PREFIX_MAX) || values_spell_field(series, prefix, &job->terms.form))
        return job_fail(job, SEQ_INVALID,
                        "vars make the prefix of series %s longer than %d characters, or spell a "
                        "field such as {n}",
                        series->name, PREFIX_MAX);

    job->ask.prefix = scope_add(arena, job->scope, prefix);
    job->terms.prefix_as_seen =
        scope_add(arena, job->scope, render_as_seen(arena, series, date, values, prefix));
    job->terms.key_scope = job->ask.key ? key_scope(series, arena, values) : NULL;
    take_settings(series, job);
    return true;
}

static void resolve_selection(const struct series *series, struct job *job,
                              const int date[DATE_PARTS], const char *const *values)
{
    struct arena *arena = &job->arena;
    size_t size = DATE_PARTS * sizeof *date;
    struct code_form form;
    const char *sample = pattern_render(arena, &series->pattern, date,
                                        series_sample_values(arena, series, values), &form);
    job->selection.sample = scope_add(arena, job->scope, sample);
    job->selection.date = job->ask.date ? memcpy(arena_alloc(arena, size), date, size) : NULL;
    job->selection.values = values;
}

bool series_resolve(const struct series *series, struct job *job)
{
    if (!series)
        return job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.series);
    int date[DATE_PARTS];
    const char **values = arena_new(&job->arena, const char *, series->variable_count);
    if (!read_values(series, job, values) || !read_date(series, job, date))
        return false;
    if (!job->action->lists_rows)
        return resolve_row(series, job, date, values);
    resolve_selection(series, job, date, values);
    return true;
}

void series_lend_width(const struct config *file, struct job *job)
{
    const char *prefix = unscoped(job->ask.prefix);
    for (size_t i = 0; prefix && strstr(prefix, CODE_COUNTER) && i < file->series_count; i++) {
        const struct series *series = &file->series[i];
        const char **any_values = arena_new(&job->arena, const char *, series->variable_count);
        if (series_owns(series, NULL, any_values, prefix)) {
            job->terms.form.width = series->pattern.width;
            return;
        }
    }
}
