#include "config/series_reading.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    STEPS_MAX = 5000, /* variables without separators can split a text in very many ways */
    DATE_STEPS = 200, /* what finding the days costs */
};

struct reader_state {
    struct arena *arena;
    const struct series *series;
    const char *scope;
    enum reading_mode mode;
    struct reading *reading;
    int steps;
    /* If set, the year of another era is read only at the length that it has then. */
    const int *today;

    const char **values;
    struct date_clue *clues;
    size_t clue_count;
    const char *counter; /* where it is written, and the check */
    const char *check;
    const char *text;
};

static bool starts_with(const struct reader_state *state, const char *text, const char *start)
{
    return (state->mode == READ_TYPED_CODE ? g_ascii_strncasecmp : strncmp)(text, start,
                                                                            strlen(start)) == 0;
}

static bool find_date(struct reader_state *state)
{
    struct reading *reading = state->reading;
    int hour = 0;
    GDate day = series_day_at(state->series, clock_unix(), &hour);
    state->steps += DATE_STEPS;
    if (!period_find(state->clues, state->clue_count, state->series->year_starts, &day,
                     &reading->first, &reading->last))
        return false;
    g_date_clamp(&day, &reading->first, &reading->last);
    for (size_t i = 0; i < state->clue_count; i++)
        hour = state->clues[i].field->part == DATE_HOUR ? state->clues[i].value : hour;
    reading->period = series_period(state->series, &day, hour);
    return true;
}

static bool read_number(struct reader_state *state)
{
    struct reading *reading = state->reading;
    const char *written = arena_strndup(state->arena, state->counter, (size_t)reading->digits);
    if (reading->form.counter)
        reading->number =
            counter_read(reading->form.counter, written, state->mode == READ_TYPED_CODE);
    else if (!text_to_integer(written, &reading->number))
        return false;
    if (reading->number < 1)
        return false;

    const struct check_digit *check = NULL;
    const char *spelt = code_find_check(reading->form.tail, &check);
    if (!spelt || !state->check)
        return !spelt;
    struct code_form form = reading->form;
    form.width = state->mode == READ_CODE ? reading->digits : MAX(form.width, reading->digits);
    const char *code = code_format(state->arena, &form, reading->number);
    bool is_right =
        strncmp(code + strlen(code) - strlen(spelt + strlen(check->spelling)) - check->digits,
                state->check, check->digits) == 0;
    reading->has_wrong_check |= !is_right;
    return is_right;
}

static bool conclude(struct reader_state *state)
{
    struct reading *reading = state->reading;
    if (!find_date(state))
        return false;
    reading->values = state->values;
    reading->prefix = pattern_render(state->arena, &state->series->pattern, reading->period.date,
                                     state->values, state->scope, &reading->form);
    return !text_is_longer(reading->prefix, PREFIX_MAX) &&
           (state->mode == READ_PREFIX ? strcmp(reading->prefix, state->text) == 0
                                       : read_number(state));
}

static bool read_from(struct reader_state *state, size_t index, const char *rest);

static bool try_value(struct reader_state *state, size_t index, const char *rest, const char *value)
{
    const char **slot = &state->values[state->series->pattern.pieces[index].variable];
    const char *before = *slot;
    *slot = value;
    if (starts_with(state, rest, value) && read_from(state, index + 1, rest + strlen(value)))
        return true;
    *slot = before;
    return false;
}

static bool read_variable(struct reader_state *state, size_t index, const char *rest)
{
    size_t which = state->series->pattern.pieces[index].variable;
    const struct variable *variable = &state->series->variables[which];
    if (state->values[which])
        return try_value(state, index, rest, state->values[which]);
    for (const char *const *value = variable->values; value && *value; value++)
        if (starts_with(state, rest, *value) &&
            try_value(state, index, rest, arena_strdup(state->arena, *value)))
            return true;
    for (const char *end = rest; !variable->values && *end && state->steps++ < STEPS_MAX;) {
        end = g_utf8_next_char(end);
        const char *value = arena_strndup(state->arena, rest, (size_t)(end - rest));
        if (text_matches(variable->glob, value) && !text_is_blank(value) &&
            !counter_in(value, NULL) && try_value(state, index, rest, value))
            return true;
    }
    return false;
}

static bool read_date(struct reader_state *state, size_t index, const char *rest)
{
    const struct date_field *field = state->series->pattern.pieces[index].field;
    size_t usual =
        state->today && field->offset != 0
            ? strlen(date_field_print(field, MAX(date_field_value(field, state->today), field->min))
                         .text)
            : 0;
    for (size_t length = usual ? usual : field->shortest;
         length <= MIN(usual ? usual : field->longest, strlen(rest)); length++) {
        int value = date_field_read(field, rest, length, state->mode == READ_TYPED_CODE);
        state->clues[state->clue_count++] = (struct date_clue){field, value};
        if (value >= 0 && read_from(state, index + 1, rest + length))
            return true;
        state->clue_count--;
    }
    return false;
}

static bool read_counter(struct reader_state *state, size_t index, const char *rest)
{
    const struct pattern *pattern = &state->series->pattern;
    size_t mask = pattern->counter.length;
    size_t shortest = mask > 0 || state->mode == READ_CODE ? (size_t)pattern->width : 1;
    size_t longest = mask > 0 ? MIN(mask, strspn(rest, G_CSET_DIGITS G_CSET_A_2_Z G_CSET_a_2_z))
                              : strspn(rest, G_CSET_DIGITS);
    for (size_t digits = shortest; digits <= longest; digits++) {
        state->counter = rest;
        state->reading->digits = (int64_t)digits;
        if (read_from(state, index + 1, rest + digits))
            return true;
    }
    return false;
}

static bool read_from(struct reader_state *state, size_t index, const char *rest)
{
    const struct pattern *pattern = &state->series->pattern;
    if (index == pattern->count || state->steps++ >= STEPS_MAX)
        return index == pattern->count && !*rest && conclude(state);

    const struct piece *piece = &pattern->pieces[index];
    bool is_code = state->mode != READ_PREFIX;
    if (piece->kind == PIECE_VARIABLE)
        return read_variable(state, index, rest);
    if (piece->kind == PIECE_DATE && (is_code || !pattern_leaves_open(pattern, piece)))
        return read_date(state, index, rest);
    if (piece->kind == PIECE_COUNTER && is_code)
        return read_counter(state, index, rest);
    if (piece->kind == PIECE_CHECK && is_code) {
        size_t digits = check_digit_at(piece->text)->digits;
        state->check = rest;
        return strspn(rest, G_CSET_DIGITS) >= digits && read_from(state, index + 1, rest + digits);
    }
    const char *text = piece->kind == PIECE_COUNTER && pattern_is_plain(pattern) ? "" : piece->text;
    return starts_with(state, rest, text) && read_from(state, index + 1, rest + strlen(text));
}

static bool has_era(const struct pattern *pattern)
{
    for (size_t i = 0; i < pattern->count; i++)
        if (pattern->pieces[i].field && pattern->pieces[i].field->offset != 0)
            return true;
    return false;
}

bool series_read(struct arena *arena, const struct series *series, const char *scope,
                 const char *text, enum reading_mode mode, const char *const *given,
                 struct reading *reading)
{
    struct reader_state state = {.arena = arena,
                                 .series = series,
                                 .scope = scope,
                                 .mode = mode,
                                 .reading = reading,
                                 .text = text};
    *reading = (struct reading){0};
    if (!starts_with(&state, text, series_lead(series)) || !g_utf8_validate(text, -1, NULL))
        return false;
    state.values = arena_new(arena, const char *, series->variable_count);
    state.clues = arena_new(arena, struct date_clue, series->pattern.count);
    for (size_t i = 0; given && i < series->variable_count; i++)
        state.values[i] = given[i];
    if (has_era(&series->pattern)) {
        GDate day = series_day_at(series, clock_unix(), NULL);
        struct period today = series_period(series, &day, 0);
        struct reader_state first_try = state;
        first_try.today = today.date;
        if (read_from(&first_try, 0, text))
            return true;
    }
    return read_from(&state, 0, text);
}
