/* Reading a series' settings, from the `series` section or as they were stored. */
#include "base/clock.h"
#include "base/text.h"
#include "config/sections.h"
#include "config/zone.h"

enum {
    VALUES_MAX = 10000 /* of one variable */
};

static bool is_variable_name(struct arena *arena, const char *name)
{
    const struct date_field *field = date_field_at(arena_printf(arena, "{%s}", name));
    return *name && !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")] &&
           strcmp(name, "n") != 0 && (!field || field->may_be_hidden);
}

static void read_variable(struct section vars, const char *name, struct variable *variable)
{
    if (!is_variable_name(vars.reader->arena, name))
        section_fail(vars, name,
                     "expected a name of letters, digits, _ and -, other than a built-in field's");
    if (!section_is_list(vars, name)) {
        variable->glob = section_text(vars, name);
        return;
    }
    size_t count = 0;
    variable->values = section_texts(vars, name, &count);
    if (count == 0)
        section_fail(vars, name, "expected at least one value, or a glob");
    if (count > VALUES_MAX)
        section_fail(vars, name, "expected at most %d values, not %zu; a glob allows any number",
                     VALUES_MAX, count);
    for (size_t i = 0; i < count; i++)
        if (text_is_blank(variable->values[i]) || text_has_control(variable->values[i]) ||
            strstr(variable->values[i], CODE_COUNTER))
            section_fail(vars, name, "expected printable values without {n}");
}

static void read_variables(struct section entry, struct series *series)
{
    struct section vars;
    if (!section_child(entry, "vars", &vars))
        return;
    const char **names = section_keys(vars, &series->variable_count);
    series->variable_names = names;
    series->variables = arena_new(entry.reader->arena, struct variable, series->variable_count);
    for (size_t i = 0; names[i]; i++) {
        read_variable(vars, names[i], &series->variables[i]);
        for (size_t j = 0; j < i; j++)
            if (g_ascii_strcasecmp(names[i], names[j]) == 0)
                section_fail(vars, names[i], "expected names that differ by more than case");
    }
}

static GTimeZone *read_zone(struct section entry, const char *name)
{
    GTimeZone *zone = zone_open(name ? name : "UTC");
    if (!zone)
        section_fail(entry, "timezone",
                     "unknown time zone \"%s\"; expected a name such as Europe/Berlin, or an "
                     "offset such as +08:00",
                     name);
    return zone;
}

static int read_year_start(struct section entry, const char *key, const char *text)
{
    const GDateYear not_a_leap_year = 2001;
    if (!text)
        return 101;
    if (g_regex_match_simple("^[0-9]{2}-[0-9]{2}$", text, 0, 0)) {
        int month = (int)g_ascii_strtoll(text, NULL, 10);
        int day = (int)g_ascii_strtoll(text + 3, NULL, 10);
        if (g_date_valid_dmy((GDateDay)day, (GDateMonth)month, not_a_leap_year))
            return month * 100 + day;
    }
    section_fail(entry, key, "expected a month and day that every year has, such as 04-01");
    return 101;
}

/* A pattern that is too long with the shortest values could never be drawn from. */
static bool can_fit(struct arena *arena, const struct series *series)
{
    const int date[DATE_PARTS] = {0};
    const char **values = arena_new(arena, const char *, series->variable_count);
    for (size_t i = 0; i < series->variable_count; i++)
        values[i] = "x";
    struct code_form form;
    return !text_is_longer(pattern_render(arena, &series->pattern, date, values, &form),
                           PREFIX_MAX);
}

static void read_pattern(struct section entry, struct series *series)
{
    static const char *const restarts[] = {"yearly",    "monthly", "daily", "never",
                                           "quarterly", "weekly",  NULL};

    struct arena *arena = entry.reader->arena;
    section_require(entry, "pattern");
    int restart = section_choice(entry, "restart", restarts, -1);
    series->texts.restart = restart >= 0 ? restarts[restart] : NULL;
    const char *text = series->texts.pattern = section_text(entry, "pattern");
    if (!text)
        return;

    struct seq_error error;
    if (!pattern_parse(arena, text, series->variable_names, series->variable_count,
                       &series->pattern, &error))
        section_fail(entry, "pattern", "%s", error.message);
    else if (restart >= 0 && !pattern_restart(&series->pattern, (enum restart)restart, &error))
        section_fail(entry, "restart", "%s", error.message);
    else if (!can_fit(arena, series))
        section_fail(entry, "pattern", "expected it to give a prefix of at most %d characters",
                     PREFIX_MAX);
}

/* The keys that the file writes with an underscore, and the API in camel case. */
struct spellings {
    const char *year_starts;
    const char *max_length;
    const char *max_past;
    const char *max_future;
};

static void read_settings(struct section entry, const struct spellings *keys, struct series *series)
{
    struct series_texts *texts = &series->texts;
    read_variables(entry, series);
    read_pattern(entry, series);
    texts->timezone = section_text(entry, "timezone");
    series->zone = read_zone(entry, texts->timezone);
    texts->year_starts = section_text(entry, keys->year_starts);
    series->year_starts = read_year_start(entry, keys->year_starts, texts->year_starts);

    int overflow = section_choice(entry, "overflow", OVERFLOW_NAMES, -1);
    texts->overflow = overflow >= 0 ? OVERFLOW_NAMES[overflow] : NULL;
    series->refuse_overflow = overflow == 1;
    series->ledger = section_boolean(entry, "ledger", false);
    series->start = section_integer(entry, "start", 1, INT64_MAX, 1);
    series->max_length = section_integer(entry, keys->max_length, 1, 1000, 0);
    texts->max_past = section_text(entry, keys->max_past);
    series->max_past = section_duration(entry, keys->max_past, "0d", "36500d", NEVER);
    texts->max_future = section_text(entry, keys->max_future);
    series->max_future = section_duration(entry, keys->max_future, "0d", "36500d", NEVER);
}

void read_series(struct config *config, struct section root)
{
    static const struct spellings in_file = {"year_starts", "max_length", "max_past", "max_future"};
    static const char *const keys[] = {
        "name",     "pattern", "vars",       "timezone", "restart",    "year_starts", "ledger",
        "overflow", "start",   "max_length", "max_past", "max_future", NULL};

    struct section *entries = section_children(root, "series", &config->series_count);
    config->series = arena_new(&config->arena, struct series, config->series_count);
    for (size_t i = 0; i < config->series_count; i++) {
        section_allow(entries[i], keys, NULL);
        config->series[i].name = section_own_name(entries, i, PREFIX_MAX);
        read_settings(entries[i], &in_file, &config->series[i]);
    }
}

bool series_from_json(struct arena *arena, const char *name, json_t *settings,
                      struct series *series, struct seq_error *error)
{
    static const struct spellings in_api = {"yearStarts", "maxLength", "maxPast", "maxFuture"};

    *series = (struct series){.name = arena_strdup(arena, name)};
    struct reader reader;
    read_settings(reader_open_json(&reader, settings, arena, error), &in_api, series);
    reader_close(&reader);
    return !reader.failed;
}

void series_clear(struct series *series)
{
    g_clear_pointer(&series->zone, g_time_zone_unref);
}
