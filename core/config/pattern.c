#include "config/pattern.h"

#include "base/error.h"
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

static bool parse_counter(struct parser *parser, const char *width)
{
    struct pattern *pattern = parser->pattern;
    if (pattern->width > 0)
        return error_set(parser->error, "expected exactly one {n:WIDTH}, but there are two");
    if (!text_is_digits(width) || !text_to_integer(width, &pattern->width) || pattern->width < 1 ||
        pattern->width > CODE_MAX_WIDTH)
        return error_set(parser->error, "expected {n:WIDTH} with a width from 1 to %d",
                         CODE_MAX_WIDTH);
    return true;
}

/* `text` starts with "{", and the first "}" is `length` bytes on. */
static bool parse_field(struct parser *parser, const char *text, size_t length, struct piece *piece)
{
    const struct date_field *field = date_field_at(text);
    if (field) {
        *piece = (struct piece){.kind = PIECE_DATE, .field = field};
        parser->pattern->printed |= BIT(field->part);
        return true;
    }

    const char *name = arena_strndup(parser->arena, text + 1, length - 1);
    if (name[0] == 'n' && (name[1] == ':' || name[1] == '\0')) {
        piece->kind = PIECE_COUNTER;
        return parse_counter(parser, name[1] ? name + 2 : "");
    }
    for (size_t i = 0; i < parser->variable_count; i++) {
        if (strcmp(name, parser->variables[i]) == 0) {
            *piece = (struct piece){.kind = PIECE_VARIABLE, .variable = i};
            return true;
        }
    }
    return error_set(parser->error,
                     "unknown field {%s}; expected {n:WIDTH}, {yyyy}, {yy}, {MM}, {dd}, {HH}, "
                     "{fyyyy}, {fyy}, {fyyyy_end}, {fyy_end} or a variable declared under vars",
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

    *pattern = (struct pattern){.pieces = arena_new(arena, struct piece, strlen(text))};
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

bool pattern_restart(struct pattern *pattern, enum restart restart, struct seq_error *error)
{
    static const struct {
        unsigned parts; /* beside the year */
        const char *needs;
    } periods[] = {
        [RESTART_YEARLY] = {0, "a year"},
        [RESTART_MONTHLY] = {BIT(DATE_MONTH), "a year and {MM}"},
        [RESTART_DAILY] = {BIT(DATE_MONTH) | BIT(DATE_DAY), "a year, {MM} and {dd}"},
    };

    if (restart == RESTART_NEVER) {
        pattern->period = 0;
        return true;
    }
    unsigned parts = periods[restart].parts;
    if (!(pattern->printed & ANY_YEAR) || (pattern->printed & parts) != parts)
        return error_set(error, "expected the pattern to print %s, or its codes would repeat",
                         periods[restart].needs);

    /* A fiscal year runs through New Year without a break. */
    bool fiscal = restart == RESTART_YEARLY && (pattern->printed & FISCAL_YEAR);
    pattern->period = pattern->printed & (parts | (fiscal ? FISCAL_YEAR : ANY_YEAR));
    return true;
}

/* What a piece other than the counter prints. */
static const char *print_piece(struct arena *arena, const struct piece *piece,
                               const int date[DATE_PARTS], const char *const *values)
{
    if (piece->kind != PIECE_DATE)
        return piece->kind == PIECE_TEXT ? piece->text : values[piece->variable];
    struct code_form form = {"", "", (int64_t)piece->field->digits};
    return code_format(arena, &form, date[piece->field->part] % (code_largest(form.width) + 1));
}

const char *pattern_render(struct arena *arena, const struct pattern *pattern,
                           const int date[DATE_PARTS], const char *const *values,
                           struct code_form *form)
{
    g_autoptr(GString) row = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool standing = false;
    *form = (struct code_form){"", "", pattern->width};

    for (size_t i = 0; i < pattern->count; i++) {
        const struct piece *piece = &pattern->pieces[i];
        if (piece->kind == PIECE_COUNTER) {
            form->head = arena_strdup(arena, text->str);
            g_string_truncate(text, 0);
            g_string_append(row, CODE_COUNTER);
            continue;
        }
        const char *printed = print_piece(arena, piece, date, values);
        bool stands = piece->kind == PIECE_DATE && !(pattern->period & BIT(piece->field->part));
        g_string_append(text, printed);
        g_string_append(row, stands ? piece->field->spelling : printed);
        standing |= stands;
    }
    form->tail = arena_strdup(arena, text->str);

    bool ordinary = *form->head && !*form->tail && !standing;
    return ordinary ? form->head : arena_strdup(arena, row->str);
}
