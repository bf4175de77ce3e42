/* What a series makes of dates and rows. */
#include "config/series.h"
#include "base/clock.h"
#include "base/text.h"

GDate series_day_at(const struct series *series, int64_t unix_time, int *hour)
{
    int interval = g_time_zone_find_interval(series->zone, G_TIME_TYPE_UNIVERSAL, unix_time);
    return clock_day(unix_time + g_time_zone_get_offset(series->zone, interval), hour);
}

/* Its Thursday decides which year a week belongs to. */
static int week_year(const GDate *day)
{
    GDate thursday = *day;
    g_date_set_julian(&thursday,
                      g_date_get_julian(day) + G_DATE_THURSDAY - g_date_get_weekday(day));
    return g_date_get_year(&thursday);
}

void series_date_parts(const struct series *series, const GDate *day, int hour,
                       int parts[DATE_PARTS])
{
    parts[DATE_YEAR] = g_date_get_year(day);
    parts[DATE_MONTH] = (int)g_date_get_month(day);
    parts[DATE_DAY] = g_date_get_day(day);
    parts[DATE_HOUR] = hour;
    parts[DATE_DAY_OF_YEAR] = (int)g_date_get_day_of_year(day);
    parts[DATE_WEEK] = (int)g_date_get_iso8601_week_of_year(day);
    parts[DATE_WEEK_YEAR] = week_year(day);

    int months = parts[DATE_MONTH] - series->year_starts / 100 -
                 (parts[DATE_DAY] < series->year_starts % 100);
    parts[DATE_QUARTER] = (months + 12) % 12 / 3 + 1;
    parts[DATE_FISCAL_START] = parts[DATE_YEAR] - (months < 0);
    parts[DATE_FISCAL_END] = parts[DATE_FISCAL_START] + (series->year_starts != 101);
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

const char *series_example(struct arena *arena, const struct series *series)
{
    const char *const *values = series_sample_values(arena, series, NULL);
    int hour = 0;
    int date[DATE_PARTS];
    GDate today = series_day_at(series, clock_unix(), &hour);
    series_date_parts(series, &today, hour, date);
    struct code_form form;
    pattern_render(arena, &series->pattern, date, values, &form);
    return code_format(arena, &form, series->start);
}

static const char *variable_at(const struct series *series, size_t index)
{
    const struct piece *piece = &series->pattern.pieces[index];
    return piece->kind == PIECE_VARIABLE ? series->variable_names[piece->variable] : NULL;
}

/* The index of the first piece that prints the variable, or -1. */
static int64_t place_of(const struct series *series, const char *name)
{
    for (size_t i = 0; name && i < series->pattern.count; i++)
        if (g_strcmp0(variable_at(series, i), name) == 0)
            return (int64_t)i;
    return -1;
}

const char *series_reorders(struct arena *arena, const struct series *before,
                            const struct series *after)
{
    const char *const *names = after->variable_names;
    for (size_t i = 0; i < after->variable_count; i++)
        for (size_t j = 0; j < after->variable_count; j++)
            if (place_of(after, names[i]) < place_of(after, names[j]) &&
                place_of(before, names[j]) >= 0 &&
                place_of(before, names[j]) < place_of(before, names[i]))
                return arena_printf(arena,
                                    "the new pattern of series %s prints {%s} before {%s}, so a "
                                    "key from before could replay the code of other values; give "
                                    "the series a new name",
                                    after->name, names[i], names[j]);
    return NULL;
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
        if (allowed && !strstr(value, CODE_COUNTER) && matches_from(test, index + 1, end))
            return true;
    }
    return false;
}

static bool matches_date(const struct ownership *test, const struct date_field *field,
                         const char *rest)
{
    if (strspn(rest, G_CSET_DIGITS) < field->digits)
        return false;
    int number = 0;
    for (size_t i = 0; i < field->digits; i++)
        number = number * 10 + (rest[i] - '0');
    return test->date
               ? number == test->date[field->part] % (code_largest((int64_t)field->digits) + 1)
               : number >= field->min && number <= field->max;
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
        return matches_date(test, piece->field, rest) &&
               matches_from(test, index + 1, rest + piece->field->digits);
    const char *text = piece->kind == PIECE_COUNTER && pattern_is_plain(pattern) ? "" : piece->text;
    return g_str_has_prefix(rest, text) && matches_from(test, index + 1, rest + strlen(text));
}

bool series_owns(const struct series *series, const int *date_or_null, const char *const *values,
                 const char *prefix)
{
    g_autofree bool *tried = g_new0(bool, (strlen(prefix) + 1) * series->pattern.count);
    return g_utf8_validate(prefix, -1, NULL) &&
           matches_from(&(struct ownership){series, date_or_null, values, prefix, tried}, 0,
                        prefix);
}
