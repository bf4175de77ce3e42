#include "witness/lines.h"

#include "base/json.h"
#include "base/text.h"

#define MARK "m\t"
#define INTENT "i\t"
#define COMMITS "c\t"
#define DATABASE "d\t"

static void append_numbers(GString *text, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append(text, text_of_integer(MAX(numbers[i], 0)).text);
        g_string_append_c(text, i + 1 < count ? '\t' : '\n');
    }
}

static bool read_numbers(const char *text, int64_t *const *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!g_ascii_isdigit(*text))
            return false;
        for (*numbers[i] = 0; g_ascii_isdigit(*text); text++)
            if (__builtin_mul_overflow(*numbers[i], 10, numbers[i]) ||
                __builtin_add_overflow(*numbers[i], *text - '0', numbers[i]))
                return false;
        if (*text++ != (i + 1 < count ? '\t' : '\n'))
            return false;
    }
    return true;
}

void line_append_mark(GString *text, const struct mark *mark)
{
    /* Only another program can have stored such a prefix, and no request can name it. */
    if (strpbrk(mark->prefix, "\t\n"))
        return;
    const int64_t numbers[] = {mark->database, mark->commits,   mark->sequence,    mark->width,
                               mark->edits,    mark->past.bits, mark->past.reached};
    g_string_append(text, mark->is_intent ? INTENT : MARK);
    g_string_append_c(g_string_append(text, mark->prefix), '\t');
    append_numbers(text, numbers, G_N_ELEMENTS(numbers) - (mark->past.bits ? 0 : 2));
}

bool line_read_mark(const char *line, struct mark *mark)
{
    int64_t *const numbers[] = {&mark->database, &mark->commits,   &mark->sequence,    &mark->width,
                                &mark->edits,    &mark->past.bits, &mark->past.reached};
    mark->is_intent = g_str_has_prefix(line, INTENT);
    if (!mark->is_intent && !g_str_has_prefix(line, MARK))
        return false;
    const char *end = strpbrk(line + strlen(MARK), "\t\n");
    mark->past = (struct past_widths){0};
    return end && *end == '\t' &&
           (read_numbers(end + 1, numbers, G_N_ELEMENTS(numbers) - 2) ||
            read_numbers(end + 1, numbers, G_N_ELEMENTS(numbers)));
}

void line_append_commits(GString *text, int64_t database, int64_t commits)
{
    append_numbers(g_string_append(text, COMMITS), (const int64_t[]){database, commits}, 2);
}

bool line_read_commits(const char *line, int64_t *database, int64_t *commits)
{
    return g_str_has_prefix(line, COMMITS) &&
           read_numbers(line + strlen(COMMITS), (int64_t *const[]){database, commits}, 2);
}

void line_append_database(GString *text, const struct witnessed *database)
{
    struct arena arena = {0};
    json_t *json =
        json_pack("{sI ss ss ss sI sI so}", "number", (json_int_t)database->number, "identity",
                  database->identity, "address", database->address, "backend", database->backend,
                  "commits", (json_int_t)database->commits, "recoveries",
                  (json_int_t)database->recoveries, "others", json_object_from(database->others));
    g_string_append_printf(text, DATABASE "%s\n", json_take_text(&arena, json));
    arena_clear(&arena);
}

bool line_read_database(const char *line, struct arena *arena, struct witnessed *database)
{
    if (!g_str_has_prefix(line, DATABASE))
        return false;
    json_auto_t *json = json_object_from(
        arena_strndup(arena, line + strlen(DATABASE), strcspn(line, "\n") - strlen(DATABASE)));
    *database = (struct witnessed){
        .number = json_number_at(json, "number"),
        .identity = json_text_at(arena, json, "identity"),
        .address = json_text_at(arena, json, "address"),
        .backend = json_text_at(arena, json, "backend"),
        .commits = json_number_at(json, "commits"),
        .recoveries = json_number_at(json, "recoveries"),
        .others = json_take_text(arena, json_incref(json_object_get(json, "others"))),
    };
    return database->number > 0 && database->identity && database->address && database->backend;
}

const char *line_prefix(struct arena *arena, const char *line)
{
    return arena_strndup(arena, line + strlen(MARK), strcspn(line + strlen(MARK), "\t"));
}

char *line_key(const char *prefix)
{
    return g_strconcat(MARK, prefix, "\t", NULL);
}

/* The tab that ends a prefix sorts below every character that one can hold. */
int line_compare(const char *one, const char *other)
{
    for (size_t i = 1;; i++)
        if (one[i] != other[i] || !one[i] || (one[i] == '\t' && i >= strlen(MARK)))
            return (unsigned char)one[i] - (unsigned char)other[i];
}
