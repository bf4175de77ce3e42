#include "series/resolve.h"

#include "base/scope.h"
#include "base/text.h"
#include "series/uses.h"

static bool check_value(struct job *job, const char *name, const struct variable *variable,
                        const char *value)
{
    if (text_is_blank(value) || text_has_control(value) || counter_in(value, NULL))
        return job_fail(job, SEQ_INVALID, "vars.%s must be printable text, without {n}", name);
    /* What was drawn for a value must still be settled and audited once that has left the list. */
    if (job->action->params == PARAMS_AUDIT || job->action->params == PARAMS_SETTLE)
        return true;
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

static bool read_period(const struct series *series, struct job *job, GDate *today,
                        struct period *period)
{
    int hour = 0;
    GDate day = *today = series_day_at(series, clock_unix(), &hour);
    if (job->ask.date && !read_day(series, job->ask.date, &day, &hour))
        return job_fail(job, SEQ_INVALID,
                        "date must be a real day such as 2026-12-31, or a time with its offset "
                        "such as 2026-12-31T16:30:00Z, not \"%s\"",
                        job->ask.date);
    *period = series_period(series, &day, hour);
    return true;
}

static bool set_days(const struct series *series, struct job *job, GDate today,
                     const struct period *period)
{
    job->terms.today = clock_format_day(&today);
    job->terms.day = clock_format_day(&period->day);
    return check_distance(series, job, &today, &period->day);
}

/* The code that names a job's numbers, or NULL. */
static const char *code_of(const struct job *job)
{
    enum params params = job->action->params;
    return params == PARAMS_EDIT     ? job->ask.edit.code
           : params == PARAMS_SETTLE ? job->ask.settle.code
           : params == PARAMS_LIST   ? job->ask.list.code
                                     : NULL;
}

/*
 * A code tells the values and the date that are not given. It may be of an earlier pattern, unless
 * it is to be advanced to.
 */
static bool read_code(const struct series *series, struct job *job, const char **values,
                      struct period *period)
{
    const char *code = code_of(job);
    bool advances = job->action->params == PARAMS_EDIT;
    struct reading reading;
    if (!code)
        return true;
    if (!series_read(&job->arena, series, job->scope, code, READ_CODE, values, &reading) &&
        (!advances || reading.has_wrong_check ||
         !series_read(&job->arena, series, job->scope, code, READ_TYPED_CODE, values, &reading)))
        return !advances ||
               job_fail(
                   job, SEQ_INVALID,
                   reading.has_wrong_check
                       ? "code %s has a wrong check digit for series %s, whose codes look like %s"
                       : "code %s is none of series %s, whose codes look like %s",
                   code, series->name, series_example(&job->arena, series, job->scope));
    if (advances && job->ask.date && !period_has(&reading.period, &period->day))
        return job_fail(job, SEQ_INVALID, "code %s is of another period than date %s", code,
                        job->ask.date);
    for (size_t i = 0; i < series->variable_count; i++)
        values[i] = reading.values[i];
    if (!job->ask.date)
        *period = reading.period;
    if (advances)
        job->ask.edit.sequence = reading.number;
    return true;
}

const char *series_named_values(struct arena *arena, const struct series *series,
                                const char *const *values)
{
    const char **items = arena_new(arena, const char *, series->variable_count);
    size_t count = 0;
    for (size_t i = 0; i < series->variable_count; i++) {
        if (!values[i])
            continue;
        char *item = arena_concat(arena, series->variable_names[i], "=", values[i], NULL);
        for (char *letter = item; *letter != '='; letter++)
            *letter = g_ascii_tolower(*letter);
        items[count++] = item;
    }
    if (count > 1)
        qsort(items, count, sizeof *items, text_compare_pointers);
    const char *named = count > 0 ? items[0] : "";
    for (size_t i = 1; i < count; i++)
        named = arena_concat(arena, named, "\t", items[i], NULL);
    return named;
}

/* Release 1.1 filed a key under the bare values, in the order in which the pattern printed them. */
static const char *legacy_key_scope(const struct series *series, struct arena *arena,
                                    const char *const *values)
{
    const char *scope = arena_concat(arena, "\t", series->name, NULL);
    for (size_t i = 0; i < series->pattern.count; i++)
        if (series->pattern.pieces[i].kind == PIECE_VARIABLE)
            scope =
                arena_concat(arena, scope, "\t", values[series->pattern.pieces[i].variable], NULL);
    return scope;
}

/* Control characters keep the parts of these names apart. They are stored, and so must stay. */
static void set_member(const struct series *series, struct job *job, const char *const *values,
                       const struct period *period)
{
    struct arena *arena = &job->arena;
    const char *named = series_named_values(arena, series, values);
    const char *tag = values_tag(arena, named);
    struct member *member = arena_new(arena, struct member, 1);
    *member =
        (struct member){.series = arena_strdup(arena, series->name),
                        .signature = arena_strdup(arena, series->signature),
                        .flaw = arena_strdup(arena, series->flaw),
                        .values = named,
                        .lineage = arena_concat(arena, job->scope, series->name, "\n", tag, NULL),
                        .closures = arena_concat(arena, job->scope, series->name, NULL),
                        .legacy_key_scope = *named ? legacy_key_scope(series, arena, values) : NULL,
                        .period = *period};
    member->use = use_name(arena, series->name, named, job->ask.prefix);
    job->member = member;
    if (job->ask.key && job->ask.series)
        job->terms.key_scope =
            arena_concat(arena, "\t", series->name, *tag ? "\t\t" : "", tag, NULL);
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
        return counter_in(prefix, NULL) != NULL;
    const char *const sides[] = {form->head, form->tail};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        struct date_field field;
        for (const char *spelt = sides[i]; (spelt = date_field_in(spelt, &field)); spelt++)
            if (series->pattern.has_check || form->counter || !date_field_is_regular(&field))
                return true;
    }
    return counter_in(form->head, NULL) || counter_in(form->tail, NULL) ||
           count_checks(form->tail) > series->pattern.has_check;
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
        text_as_seen(arena, pattern_render(arena, &series->pattern, date, trimmed, "", &form));
    return strcmp(seen, prefix) != 0 ? seen : NULL;
}

static void take_settings(const struct series *series, struct job *job)
{
    const struct pattern *pattern = &series->pattern;
    job->terms.start = series->start;
    job->terms.max_length = series->max_length;
    job->terms.ledger = series->ledger;
    job->terms.refuse_overflow = series->refuse_overflow;
    job->terms.ordered_dates = series->ordered_dates;
    job->terms.gapless = series->gapless;
    job->cacheable &= !series->ledger && !series->refuse_overflow && series->max_length == 0 &&
                      !series->ordered_dates && pattern->period == pattern->printed;
}

static bool check_era(const struct series *series, struct job *job, const struct period *period)
{
    for (size_t i = 0; i < series->pattern.count; i++) {
        const struct date_field *field = series->pattern.pieces[i].field;
        if (field && date_field_value(field, period->date) < field->min)
            return job_fail(job, SEQ_INVALID, "date %s is before the first year of %s",
                            clock_format_day(&period->day).text, field->spelling);
    }
    return true;
}

bool series_apply(const struct series *series, struct job *job, const char *const *values,
                  const struct period *period)
{
    struct arena *arena = &job->arena;
    const char *prefix =
        pattern_render(arena, &series->pattern, period->date, values, job->scope, &job->terms.form);
    if (text_is_longer(prefix, PREFIX_MAX) || values_spell_field(series, prefix, &job->terms.form))
        return job_fail(job, SEQ_INVALID,
                        "vars make the prefix of series %s longer than %d characters, or spell a "
                        "field such as {n}",
                        series->name, PREFIX_MAX);

    job->ask.prefix = scope_add(arena, job->scope, prefix);
    job->terms.prefix_as_seen =
        scope_add(arena, job->scope, render_as_seen(arena, series, period->date, values, prefix));
    take_settings(series, job);
    set_member(series, job, values, period);
    return check_era(series, job, period);
}

/* A page goes by the date only if one is given, and so does a search for open draws. */
static void set_selection(const struct series *series, struct job *job, const char *const *values,
                          const struct period *period)
{
    struct arena *arena = &job->arena;
    struct code_form form;
    const char *sample =
        pattern_render(arena, &series->pattern, period->date,
                       series_sample_values(arena, series, values), job->scope, &form);
    bool any_period =
        !job->ask.date &&
        (job->action->lists_rows || (job->action->params == PARAMS_LIST && job->ask.list.open));
    job->selection =
        (struct selection){.sample = scope_add(arena, job->scope, sample),
                           .signature = arena_strdup(arena, series->signature),
                           .backends = config_series_backends(job->file, series, job->scope, arena),
                           .period = any_period ? NULL : arena_copy(arena, period),
                           .values = values,
                           .named_values = series_named_values(arena, series, values)};
}

/* Closing is the one limit that a whole period can have. */
static bool may_omit_values(const struct job *job)
{
    const struct limit_params *limit = &job->ask.limit;
    return job->action->spans_series && (job->action->params != PARAMS_LIMIT ||
                                         (limit->closed && !limit->max && !limit->valid_until));
}

bool series_resolve(const struct series *series, struct job *job)
{
    if (!series)
        return job_fail(job, SEQ_NOT_FOUND, "there is no series named %s", job->ask.series);
    GDate today;
    struct period period;
    const char **values = arena_new(&job->arena, const char *, series->variable_count);
    if (!read_values(series, job, values) || !read_period(series, job, &today, &period) ||
        !read_code(series, job, values, &period) || !set_days(series, job, today, &period))
        return false;
    if (job->action->lists_rows || job->action->spans_series)
        set_selection(series, job, values, &period);
    if (job->action->lists_rows)
        return true;
    for (size_t i = 0; i < series->variable_count; i++)
        if (!values[i])
            return may_omit_values(job) ||
                   job_fail(job, SEQ_INVALID, "vars.%s is needed for series %s",
                            series->variable_names[i], series->name);
    return series_apply(series, job, values, &period);
}
