/* What a series makes of dates and rows. */
#include "config/series.h"

#include "base/clock.h"
#include "base/text.h"

const char *const gapless_names[] = {"none", "serial", "parallel", NULL};

GDate series_day_at(const struct series *series, int64_t unix_time, int *hour)
{
    int interval = g_time_zone_find_interval(series->zone, G_TIME_TYPE_UNIVERSAL, unix_time);
    return clock_day(unix_time + g_time_zone_get_offset(series->zone, interval), hour);
}

struct period series_period(const struct series *series, const GDate *day, int hour)
{
    struct period period = {
        .day = *day, .parts = series->pattern.period, .year_starts = series->year_starts};
    date_parts_of(day, hour, series->year_starts, period.date);
    return period;
}

const char *series_lead(const struct series *series)
{
    return series->pattern.pieces->kind == PIECE_TEXT ? series->pattern.pieces->text : "";
}

const char *const *series_sample_values(struct arena *arena, const struct series *series,
                                        const char *const *given)
{
    const char **values = arena_new(arena, const char *, series->variable_count);
    for (size_t i = 0; i < series->variable_count; i++) {
        const struct variable *variable = &series->variables[i];
        values[i] = given && given[i] ? given[i]
                    : variable->values
                        ? variable->values[0]
                        : g_strdelimit(arena_strdup(arena, variable->glob), "*?", 'X');
    }
    return values;
}

const char *series_sample(struct arena *arena, const struct series *series, const char *scope,
                          struct code_form *form)
{
    int hour = 0;
    GDate today = series_day_at(series, clock_unix(), &hour);
    struct period period = series_period(series, &today, hour);
    return pattern_render(arena, &series->pattern, period.date,
                          series_sample_values(arena, series, NULL), scope, form);
}

const char *series_example(struct arena *arena, const struct series *series, const char *scope)
{
    struct code_form form;
    series_sample(arena, series, scope, &form);
    return code_format(arena, &form, series->start);
}

struct ownership {
    const struct series *series;
    const int *date;
    const char *const *values;
    const char *prefix;
    /* Variables can split a prefix in very many ways, so no piece is tried twice at one place. */
    bool *tried;
};

static bool matches_from(const struct ownership *test, size_t index, const char *rest);

static bool matches_variable(const struct ownership *test, size_t index, const char *rest)
{
    size_t which = test->series->pattern.pieces[index].variable;
    const struct variable *variable = &test->series->variables[which];
    for (const char *end = rest; *end;) {
        end = g_utf8_next_char(end);
        g_autofree char *value = g_strndup(rest, (size_t)(end - rest));
        bool allowed = test->values[which] ? strcmp(value, test->values[which]) == 0
                       : variable->values  ? g_strv_contains(variable->values, value)
                                           : text_matches(variable->glob, value);
        if (allowed && !counter_in(value, NULL) && matches_from(test, index + 1, end))
            return true;
    }
    return false;
}

static bool matches_date(const struct ownership *test, size_t index, const char *rest)
{
    const struct date_field *field = test->series->pattern.pieces[index].field;
    for (size_t length = field->shortest; length <= MIN(field->longest, strlen(rest)); length++) {
        int value = date_field_read(field, rest, length, false);
        if (value >= 0 && (!test->date || value == date_field_value(field, test->date)) &&
            matches_from(test, index + 1, rest + length))
            return true;
    }
    return false;
}

static bool matches_from(const struct ownership *test, size_t index, const char *rest)
{
    const struct pattern *pattern = &test->series->pattern;
    if (index == pattern->count)
        return !*rest;
    bool *tried = &test->tried[(size_t)(rest - test->prefix) * pattern->count + index];
    if (*tried)
        return false;
    *tried = true;

    const struct piece *piece = &pattern->pieces[index];
    if (piece->kind == PIECE_VARIABLE)
        return matches_variable(test, index, rest);
    if (piece->kind == PIECE_DATE && !pattern_leaves_open(pattern, piece))
        return matches_date(test, index, rest);
    const char *text = piece->kind == PIECE_COUNTER && pattern_is_plain(pattern) ? "" : piece->text;
    return g_str_has_prefix(rest, text) && matches_from(test, index + 1, rest + strlen(text));
}

bool series_owns(const struct series *series, const int *date_or_null, const char *const *values,
                 const char *prefix)
{
    if (!g_utf8_validate(prefix, -1, NULL))
        return false;
    bool *tried = g_new0(bool, (strlen(prefix) + 1) * series->pattern.count);
    bool owns =
        matches_from(&(struct ownership){series, date_or_null, values, prefix, tried}, 0, prefix);
    g_free(tried);
    return owns;
}
