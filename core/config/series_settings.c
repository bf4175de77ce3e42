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
    struct date_field field;
    bool is_field = date_field_at(arena_printf(arena, "{%s}", name), &field);
    return *name && !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-")] &&
           strcmp(name, "n") != 0 && (!is_field || field.may_be_hidden);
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
            counter_in(variable->values[i], NULL))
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
    return !text_is_longer(pattern_render(arena, &series->pattern, date, values, "", &form),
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
    const char *ordered_dates;
};

/* A width changes no prefix, and so is no part of it. */
static const char *signature_of(struct arena *arena, const struct series *series)
{
    const struct pattern *pattern = &series->pattern;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%x %d", pattern->period, series->year_starts);
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count;
         piece++)
        g_string_append_printf(text, "\t%d%s", piece->kind,
                               piece->text ? piece->text : series->variable_names[piece->variable]);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
    return arena_strndup(arena, digest, 16);
}

static const char *shortest_value(const struct variable *variable, struct arena *arena)
{
    if (!variable->values) {
        g_auto(GStrv) stretches = g_strsplit(variable->glob, "*", -1);
        g_autofree char *value = g_strjoinv("", stretches);
        return *value ? arena_strdup(arena, value) : "x";
    }
    const char *shortest = *variable->values;
    for (const char *const *value = variable->values; *value; value++)
        shortest = g_utf8_strlen(*value, -1) < g_utf8_strlen(shortest, -1) ? *value : shortest;
    return shortest;
}

static const char *flaw_of(struct arena *arena, const struct spellings *keys,
                           const struct series *series)
{
    const unsigned fiscal = 1U << DATE_FISCAL_START | 1U << DATE_FISCAL_END;
    if (series->year_starts != 101 && g_strcmp0(series->texts.restart, "yearly") == 0 &&
        !(series->pattern.printed & fiscal))
        return arena_printf(arena,
                            "series %s would start again on January 1, though its %s is %s; print "
                            "the fiscal year, with {fyyyy} or {fyy}",
                            series->name, keys->year_starts, series->texts.year_starts);
    if (series->max_length == 0)
        return NULL;

    const char **values = arena_new(arena, const char *, series->variable_count);
    for (size_t i = 0; i < series->variable_count; i++)
        values[i] = shortest_value(&series->variables[i], arena);
    GDate new_year = {0};
    g_date_set_dmy(&new_year, 1, G_DATE_JANUARY, 2000);
    struct code_form form;
    pattern_render(arena, &series->pattern, series_period(series, &new_year, 0).date, values, "",
                   &form);
    long length = g_utf8_strlen(code_format(arena, &form, series->start), -1);
    return length <= series->max_length
               ? NULL
               : arena_printf(arena,
                              "series %s can draw nothing: its shortest code has %ld characters, "
                              "which is more than its %s",
                              series->name, length, keys->max_length);
}

static void read_ordering(struct section entry, const struct spellings *keys, struct series *series)
{
    series->gapless = (enum gapless)section_choice(entry, "gapless", gapless_names, GAPLESS_NONE);
    series->texts.gapless = series->gapless ? gapless_names[series->gapless] : NULL;
    series->ordered_dates = section_boolean(entry, keys->ordered_dates, false);
    series->ledger = section_boolean(entry, "ledger", false) || series->gapless;
    if (series->ordered_dates && series->gapless == GAPLESS_PARALLEL)
        section_fail(entry, keys->ordered_dates,
                     "expected gapless: serial beside it, since parallel gives a number that comes "
                     "back to a later draw");
}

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
    read_ordering(entry, keys, series);
    series->start = section_integer(entry, "start", 1, INT64_MAX, 1);
    series->max_length = section_integer(entry, keys->max_length, 1, 1000, 0);
    texts->max_past = section_text(entry, keys->max_past);
    series->max_past = section_duration(entry, keys->max_past, "0d", "36500d", NEVER);
    texts->max_future = section_text(entry, keys->max_future);
    series->max_future = section_duration(entry, keys->max_future, "0d", "36500d", NEVER);
    if (series->pattern.counter.length > 0 && series->start > series->pattern.counter.largest)
        section_fail(entry, "start", "expected a number that fits the pattern's mask");
    if (entry.reader->failed)
        return;
    series->signature = signature_of(entry.reader->arena, series);
    series->flaw = flaw_of(entry.reader->arena, keys, series);
}

void read_series(struct config *config, struct section root)
{
    static const struct spellings in_file = {"year_starts", "max_length", "max_past", "max_future",
                                             "ordered_dates"};
    static const char *const keys[] = {"name",          "pattern",     "vars",     "timezone",
                                       "restart",       "year_starts", "ledger",   "overflow",
                                       "start",         "max_length",  "max_past", "max_future",
                                       "ordered_dates", "gapless",     NULL};

    struct section *entries = section_children(root, "series", &config->series_count);
    config->series = arena_new(&config->arena, struct series, config->series_count);
    for (size_t i = 0; i < config->series_count; i++) {
        section_allow(entries[i], keys, NULL);
        config->series[i].name = section_own_name(entries, i, PREFIX_MAX);
        read_settings(entries[i], &in_file, &config->series[i]);
        bool takes_tickets = false;
        for (size_t j = 0; !root.reader->failed && j < config->backend_count; j++)
            takes_tickets |= backend_takes_tickets(&config->backends[j]);
        if (config->series[i].gapless && !takes_tickets)
            section_fail(entries[i], "gapless", "expected " NEEDS_TICKETS);
    }
}

bool series_from_json(struct arena *arena, const char *name, json_t *settings,
                      struct series *series, struct seq_error *error)
{
    static const struct spellings in_api = {"yearStarts", "maxLength", "maxPast", "maxFuture",
                                            "orderedDates"};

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
