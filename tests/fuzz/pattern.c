/* Series patterns: parsing loses nothing, and every code leads back to its row and its number. */
#include "fuzz.h"

#include "code/pattern.h"

static const char *const names[] = {"branch", "x"};
static const char *const values[] = {"BER", "7"};

/* In the order of date_part. They differ in every part. */
static const int dates[][DATE_PARTS] = {{2026, 2027, 2026, 12, 31, 23, 4, 53, 2026, 365},
                                        {2099, 2100, 2100, 1, 2, 0, 1, 52, 2099, 2}};

static void check_pieces(const struct pattern *pattern, const char *text)
{
    size_t counters = 0;
    for (size_t i = 0; i < pattern->count; i++) {
        const struct piece *piece = &pattern->pieces[i];
        counters += piece->kind == PIECE_COUNTER;
        if (piece->kind == PIECE_COUNTER && pattern->counter.length == 0) {
            char *end = NULL;
            REQUIRE(g_str_has_prefix(text, "{n:") && g_ascii_isdigit(text[3]));
            REQUIRE(g_ascii_strtoll(text + 3, &end, 10) == pattern->width && *end == '}');
            text = end + 1;
            continue;
        }
        REQUIRE(piece->kind != PIECE_TEXT || !strpbrk(piece->text, "{}"));
        g_autofree char *spelling = piece->kind == PIECE_VARIABLE
                                        ? g_strconcat("{", names[piece->variable], "}", NULL)
                                        : g_strdup(piece->text);
        REQUIRE(strncmp(text, spelling, strlen(spelling)) == 0);
        text += strlen(spelling);
    }
    REQUIRE(!*text && counters == 1);
    REQUIRE(pattern->width >= 1 && pattern->width <= CODE_MAX_WIDTH);
}

/* A series refuses a date before an era that it prints. */
static bool can_print(const struct pattern *pattern, const int *date)
{
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count;
         piece++)
        if (piece->kind == PIECE_DATE && date_field_value(piece->field, date) < piece->field->min)
            return false;
    return true;
}

/* With two parts of no fixed length, a code may be read in more than one way. */
static bool reads_one_way(const struct pattern *pattern)
{
    size_t elastic = pattern->counter.length == 0;
    for (const struct piece *piece = pattern->pieces; piece < pattern->pieces + pattern->count;
         piece++)
        elastic +=
            pattern_leaves_open(pattern, piece) && piece->field->shortest < piece->field->longest;
    return elastic <= 1;
}

/* Returns the row's prefix. */
static const char *check_codes(struct arena *arena, const struct pattern *pattern, const int *date)
{
    struct code_form form;
    const char *prefix = pattern_render(arena, pattern, date, values, "", &form);
    REQUIRE(*prefix && g_utf8_validate(prefix, -1, NULL));

    int64_t full = form.counter ? form.counter->largest : code_largest(pattern->width);
    const int64_t numbers[] = {1, full, form.counter ? full / 2 : INT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        const char *code = code_format(arena, &form, numbers[i]);
        struct code_form found;
        int64_t number = 0;
        REQUIRE(!strpbrk(code, "{}"));
        REQUIRE(code_parse(arena, prefix, code, &found, &number));
        REQUIRE(strcmp(code_format(arena, &found, number), code) == 0);
        REQUIRE(!reads_one_way(pattern) ||
                (number == numbers[i] && strcmp(found.head, form.head) == 0 &&
                 strcmp(found.tail, form.tail) == 0));
    }
    return prefix;
}

static void check_rows(struct arena *arena, const struct pattern *pattern)
{
    REQUIRE((pattern->period & ~pattern->printed) == 0);
    if (!can_print(pattern, dates[0]))
        return;
    const char *first = check_codes(arena, pattern, dates[0]);
    const char *second = check_codes(arena, pattern, dates[1]);
    REQUIRE((strcmp(first, second) == 0) == (pattern->period == 0));
}

static void check_message(const struct seq_error *error)
{
    REQUIRE(strstr(error->message, "expected") || strstr(error->message, "unknown field"));
    REQUIRE(g_utf8_validate(error->message, -1, NULL));
}

static void check_pattern(struct arena *arena, const char *text, size_t variable_count)
{
    struct pattern pattern;
    struct seq_error error = {0};
    if (!pattern_parse(arena, text, names, variable_count, &pattern, &error)) {
        check_message(&error);
        return;
    }
    check_pieces(&pattern, text);
    check_rows(arena, &pattern);
    for (enum restart restart = RESTART_YEARLY; restart <= RESTART_WEEKLY; restart++) {
        struct pattern narrowed = pattern;
        if (!pattern_restart(&narrowed, restart, &error)) {
            check_message(&error);
            continue;
        }
        REQUIRE((narrowed.period == 0) == (restart == RESTART_NEVER));
        check_rows(arena, &narrowed);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct arena arena = {0};
    for (size_t declared = 0; declared <= G_N_ELEMENTS(names); declared++)
        check_pattern(&arena, text, declared);
    arena_clear(&arena);
    return 0;
}
