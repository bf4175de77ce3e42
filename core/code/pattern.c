#include "code/pattern.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"

#define BIT(part) (1U << (part))
#define FISCAL_YEAR (BIT(DATE_FISCAL_START) | BIT(DATE_FISCAL_END))
#define ANY_YEAR (FISCAL_YEAR | BIT(DATE_YEAR))

struct parser {
    struct arena *arena;
    const char *const *variables;
    size_t variable_count;
    struct pattern *pattern;
    struct seq_error *error;
};

/* `text` is the field, and `width` what follows its colon. */
static bool parse_counter(struct parser *parser, const char *text, const char *width,
                          struct piece *piece)
{
    struct pattern *pattern = parser->pattern;
    *piece = (struct piece){.kind = PIECE_COUNTER, .text = CODE_COUNTER};
    if (pattern->width > 0)
        return error_set(parser->error, "expected exactly one {n:WIDTH}, but there are two");
    if (*width && !g_ascii_isdigit(*width)) {
        if (!counter_at(text, &pattern->counter, parser->error))
            return false;
        pattern->width = (int64_t)pattern->counter.length;
        piece->text = arena_strndup(parser->arena, text, pattern->counter.spelt_length);
        return true;
    }
    if (strstr(width, ":scramble"))
        return error_set(parser->error,
                         "expected a mask to scramble, as in {n:######" SCRAMBLE_OPTION
                         "WORD}, and not a width");
    if (!text_is_digits(width) || !text_to_integer(width, &pattern->width) || pattern->width < 1 ||
        pattern->width > CODE_MAX_WIDTH)
        return error_set(parser->error, "expected {n:WIDTH} with a width from 1 to %d",
                         CODE_MAX_WIDTH);
    return true;
}

/* The field that other programs, or other habits, spell like this; or NULL. */
static const char *likely_field(struct arena *arena, const char *name)
{
    static const char *const synonyms[][2] = {{"year", "{yyyy}"},
                                              {"month", "{MM}"},
                                              {"mm", "{MM}"},
                                              {"m", "{MM}"},
                                              {"mmm", "{MMM}"},
                                              {"mon", "{MMM}"},
                                              {"mm:roman", "{MM:roman}"},
                                              {"day", "{dd}"},
                                              {"d", "{dd}"},
                                              {"ddd", "{DDD}"},
                                              {"hh", "{HH}"},
                                              {"hour", "{HH}"},
                                              {"q", "{Q}"},
                                              {"quarter", "{Q}"},
                                              {"week", "{ww}"},
                                              {"w", "{ww}"},
                                              {"yyyymm", "{yyyy}{MM}"},
                                              {"yyyymmdd", "{yyyy}{MM}{dd}"},
                                              {"yymmdd", "{yy}{MM}{dd}"},
                                              {"yymm", "{yy}{MM}"},
                                              {"seq", "{n:5}"},
                                              {"counter", "{n:5}"},
                                              {"number", "{n:5}"}};

    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++)
        if (strcmp(lower, synonyms[i][0]) == 0)
            return synonyms[i][1];
    if (name[0] == 'N' && name[1] == ':')
        return arena_concat(arena, "{n", name + 1, "}", NULL);
    if (*name && !name[strspn(name, "#0")])
        return arena_printf(arena, "{n:%zu}", strlen(name));
    const char *spelling = arena_concat(arena, "{", lower, "}", NULL);
    return date_field_at(spelling, &(struct date_field){0}) || check_digit_at(spelling) ? spelling
                                                                                        : NULL;
}

static bool parse_check(struct parser *parser, const struct check_digit *check, struct piece *piece)
{
    struct pattern *pattern = parser->pattern;
    if (pattern->width == 0 || pattern->has_check)
        return error_set(parser->error, "expected at most one check, and after the counter");
    *piece = (struct piece){.kind = PIECE_CHECK, .text = check->spelling};
    pattern->has_check = true;
    return true;
}

/* `text` starts with "{", and the first "}" is `length` bytes on. */
static bool parse_field(struct parser *parser, const char *text, size_t length, struct piece *piece)
{
    const char *name = arena_strndup(parser->arena, text + 1, length - 1);
    if (name[0] == 'n' && (name[1] == ':' || name[1] == '\0'))
        return parse_counter(parser, text, name[1] ? name + 2 : "", piece);
    /* A declared variable hides a field of the same name. */
    for (size_t i = 0; i < parser->variable_count; i++) {
        if (strcmp(name, parser->variables[i]) == 0) {
            *piece = (struct piece){.kind = PIECE_VARIABLE, .variable = i};
            return true;
        }
    }
    struct date_field read;
    if (date_field_at(text, &read)) {
        const struct date_field *field = arena_copy(parser->arena, &read);
        *piece = (struct piece){.kind = PIECE_DATE, .text = field->spelling, .field = field};
        parser->pattern->printed |= BIT(field->part);
        return true;
    }
    if (check_digit_at(text))
        return parse_check(parser, check_digit_at(text), piece);
    if (likely_field(parser->arena, name))
        return error_set(
            parser->error,
            "unknown field {%s}; did you mean %s? A variable must be declared under vars", name,
            likely_field(parser->arena, name));
    return error_set(
        parser->error,
        "unknown field {%s}; expected {n:WIDTH}, {n:MASK}, {yyyy}, {yy}, {y}, {yyyy+543}, {MM}, "
        "{MMM}, {MM:roman}, {dd}, {HH}, "
        "{fyyyy}, {fyy}, {fyyyy_end}, {fyy_end}, {Q}, {ww}, {wyyyy}, {wyy}, {DDD}, "
        "{check:luhn}, {check:gs1}, {check:mod97}, {check:be97} or a variable declared under vars",
        name);
}

static bool prints_variable(const struct pattern *pattern, size_t variable)
{
    for (size_t i = 0; i < pattern->count; i++)
        if (pattern->pieces[i].kind == PIECE_VARIABLE && pattern->pieces[i].variable == variable)
            return true;
    return false;
}

bool pattern_parse(struct arena *arena, const char *text, const char *const *variables,
                   size_t variable_count, struct pattern *pattern, struct seq_error *error)
{
    if (!g_utf8_validate(text, -1, NULL) || text_has_control(text))
        return error_set(error, "expected UTF-8 text without control characters");

    size_t braces = 0;
    for (const char *p = text; (p = strpbrk(p, "{}")); p++)
        braces++;
    *pattern = (struct pattern){.pieces = arena_new(arena, struct piece, braces + 1)};
    struct parser parser = {arena, variables, variable_count, pattern, error};
    while (*text) {
        struct piece *piece = &pattern->pieces[pattern->count++];
        size_t length = strcspn(text, "{}");
        if (length > 0) {
            *piece = (struct piece){.text = arena_strndup(arena, text, length)};
            text += length;
            continue;
        }
        length = 1 + strcspn(text + 1, "{}");
        if (text[0] != '{' || text[length] != '}')
            return error_set(error, "expected braces in pairs, each around one field");
        if (!parse_field(&parser, text, length, piece))
            return false;
        text += length + 1;
    }

    if (pattern->width == 0)
        return error_set(error, "expected exactly one {n:WIDTH}, such as {n:5}, but there is none");
    for (size_t i = 0; i < variable_count; i++)
        if (!prints_variable(pattern, i))
            return error_set(error, "expected {%s} in it, since vars declares that", variables[i]);
    pattern->period = pattern->printed;
    return true;
}

static bool prints_all(const struct pattern *pattern, unsigned parts)
{
    return (pattern->printed & parts) == parts;
}

/* The parts that name a period, or 0 where the pattern prints too little. */
static unsigned period_parts(const struct pattern *pattern, enum restart restart)
{
    const unsigned week = BIT(DATE_WEEK_YEAR) | BIT(DATE_WEEK);
    unsigned years = pattern->printed & ANY_YEAR;
    switch (restart) {
    case RESTART_YEARLY: /* a fiscal year runs through New Year without a break */
        return years & FISCAL_YEAR ? FISCAL_YEAR
               : years             ? years
                                   : pattern->printed & BIT(DATE_WEEK_YEAR);
    case RESTART_QUARTERLY:
        years = years & FISCAL_YEAR ? FISCAL_YEAR : years;
        return years && prints_all(pattern, BIT(DATE_QUARTER)) ? years | BIT(DATE_QUARTER) : 0;
    case RESTART_MONTHLY:
        return years && prints_all(pattern, BIT(DATE_MONTH)) ? years | BIT(DATE_MONTH) : 0;
    case RESTART_WEEKLY:
        return prints_all(pattern, week) ? week : 0;
    default:
        return years && (prints_all(pattern, BIT(DATE_MONTH) | BIT(DATE_DAY)) ||
                         prints_all(pattern, BIT(DATE_DAY_OF_YEAR)))
                   ? ~BIT(DATE_HOUR)
                   : 0;
    }
}

/* With two numbers of no fixed length side by side, 1 and 11 would print as 11 and 1 do. */
static bool is_ambiguous(const struct pattern *pattern)
{
    size_t unfixed = 0;
    for (const struct piece *piece = pattern->pieces;
         unfixed < 2 && piece < pattern->pieces + pattern->count; piece++) {
        if (piece->kind == PIECE_TEXT && piece->text[strspn(piece->text, G_CSET_DIGITS)])
            unfixed = 0;
        else if (piece->kind == PIECE_COUNTER)
            unfixed += pattern->counter.length == 0;
        else if (pattern_leaves_open(pattern, piece))
            unfixed += !piece->field->names && !date_field_is_regular(piece->field);
    }
    return unfixed >= 2;
}

bool pattern_restart(struct pattern *pattern, enum restart restart, struct seq_error *error)
{
    static const char *const needs[] = {
        [RESTART_YEARLY] = "a year",
        [RESTART_QUARTERLY] = "a year and {Q}",
        [RESTART_MONTHLY] = "a year and {MM}",
        [RESTART_WEEKLY] = "{ww} and its year, {wyyyy} or {wyy}",
        [RESTART_DAILY] = "a year, {MM} and {dd} (or {DDD})",
    };

    pattern->period =
        restart == RESTART_NEVER ? 0 : pattern->printed & period_parts(pattern, restart);
    if (is_ambiguous(pattern))
        return error_set(error, "expected a character that is no digit between the year of another "
                                "era and the counter, or its codes could repeat");
    return restart == RESTART_NEVER || pattern->period != 0 ||
           error_set(error, "expected the pattern to print %s, or its codes would repeat",
                     needs[restart]);
}

bool pattern_leaves_open(const struct pattern *pattern, const struct piece *piece)
{
    return piece->kind == PIECE_DATE && !(pattern->period & BIT(piece->field->part));
}

bool pattern_is_plain(const struct pattern *pattern)
{
    return pattern->count > 1 && pattern->pieces[pattern->count - 1].kind == PIECE_COUNTER &&
           pattern->period == pattern->printed && pattern->counter.length == 0;
}

/* What a piece prints. The counter and a check stay as they are spelt. */
static const char *print_piece(struct arena *arena, const struct piece *piece,
                               const int date[DATE_PARTS], const char *const *values)
{
    if (piece->kind != PIECE_DATE)
        return piece->kind == PIECE_VARIABLE ? values[piece->variable] : piece->text;
    return arena_strdup(arena,
                        date_field_print(piece->field, date_field_value(piece->field, date)).text);
}

static const char *join(struct arena *arena, const char *const *texts, size_t count)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += strlen(texts[i]);
    char *whole = arena_alloc(arena, length + 1);
    char *end = whole;
    for (size_t i = 0; i < count; i++)
        end = g_stpcpy(end, texts[i]);
    return whole;
}

const char *pattern_render(struct arena *arena, const struct pattern *pattern,
                           const int date[DATE_PARTS], const char *const *values, const char *scope,
                           struct code_form *form)
{
    const char **texts = arena_new(arena, const char *, pattern->count);
    size_t counter = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        texts[i] = print_piece(arena, &pattern->pieces[i], date, values);
        counter = pattern->pieces[i].kind == PIECE_COUNTER ? i : counter;
    }
    *form = (struct code_form){join(arena, texts, counter),
                               join(arena, texts + counter + 1, pattern->count - counter - 1),
                               pattern->width};
    if (pattern_is_plain(pattern))
        return form->head;

    for (size_t i = 0; i < pattern->count; i++)
        if (pattern_leaves_open(pattern, &pattern->pieces[i]))
            texts[i] = pattern->pieces[i].text;
    const char *prefix = join(arena, texts, pattern->count);
    if (pattern->counter.length > 0) {
        struct counter *masked = arena_copy(arena, &pattern->counter);
        masked->secret = scope_add(arena, scope, prefix);
        form->counter = masked;
    }
    return prefix;
}
