/* Seeded properties of code formatting, quoting and overlap. */
#include "unit.h"

#include "code/code.h"
#include "code/overlap.h"
#include "common/words.h"

#include <inttypes.h>

static GRand *dice;
static struct arena arena;

static int set_up(void **state G_GNUC_UNUSED)
{
    dice = g_rand_new_with_seed(20261225);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    g_rand_free(dice);
    arena_clear(&arena);
    return 0;
}

static int64_t between(int32_t low, int32_t high)
{
    return g_rand_int_range(dice, low, high + 1);
}

/* Of any magnitude, and often next to a power of ten. */
static int64_t any_number(void)
{
    int64_t top = code_largest(between(1, 19));
    uint64_t bits = (uint64_t)g_rand_int(dice) << 32 | g_rand_int(dice);
    int64_t number = (int64_t)(bits % (uint64_t)top);
    return between(0, 2) ? number : top - between(0, 2);
}

static const char *any_text(const char *const *pieces, int32_t count, int32_t longest)
{
    const char *text = "";
    for (int64_t left = between(0, longest); left > 0; left--)
        text = arena_printf(&arena, "%s%s", text, pieces[between(0, count - 1)]);
    return text;
}

TEST(a_code_is_padded_never_cut_and_parses_back)
{
    static const char *const pieces[] = {"A", "0", "9", "-", "订", " "};
    for (int i = 0; i < 5000; i++) {
        struct code_form form = {any_text(pieces, 6, 4), any_text(pieces, 6, 3), between(1, 32)};
        int64_t number = any_number();
        const char *code = code_format(&arena, &form, number);
        assert_string_equal(code, arena_printf(&arena, "%s%0*" PRId64 "%s", form.head,
                                               (int)form.width, number, form.tail));

        struct code_form found;
        int64_t parsed = -1;
        const char *prefix = arena_printf(&arena, "%s{n}%s", form.head, form.tail);
        assert_true(code_parse(&arena, prefix, code, &found, &parsed));
        assert_int_equal(parsed, number);
        assert_string_equal(code_format(&arena, &found, parsed), code);
    }
}

TEST(quoted_words_read_back_as_they_were)
{
    static const char *const pieces[] = {"a", " ", "\"", "\\", "=", "订", "　", "'", "\n", "\t"};
    for (int i = 0; i < 5000; i++) {
        const char *texts[3];
        g_autoptr(GString) line = g_string_new("OK");
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++) {
            texts[j] = any_text(pieces, 10, 6);
            words_append_word(g_string_append_c(line, ' '), texts[j]);
        }
        g_string_append_c(line, '\n');

        struct words words;
        size_t used = 0;
        assert_int_equal(words_scan_line(line->str, line->len, &words, &used), SCAN_DONE);
        assert_int_equal(used, line->len);
        assert_int_equal(words.count, 1 + G_N_ELEMENTS(texts));
        for (size_t j = 0; j < G_N_ELEMENTS(texts); j++)
            assert_string_equal(words.items[j + 1].text,
                                g_strdelimit(arena_strdup(&arena, texts[j]), "\n\t", ' '));
    }
}

struct other {
    const char *prefix;
    int64_t width;
    int64_t last;
};

/* The definition of overlap, tried on one number. */
static bool prints_alike(const struct code_run *own, int64_t number, const struct other *other)
{
    struct arena scratch = {0};
    const char *code = code_format(&scratch, &own->form, number);
    struct code_form form;
    int64_t theirs = 0;
    bool alike = code_parse(&scratch, other->prefix, code, &form, &theirs) && theirs >= 1 &&
                 theirs <= other->last && form.width == code_digits(theirs, other->width);
    arena_clear(&scratch);
    return alike;
}

struct search {
    const char *prefix;
    bool asked;
};

static void note_ask(void *context, const char *low, const char *high)
{
    struct search *search = context;
    search->asked |=
        strcmp(search->prefix, low) >= 0 && strcmp(search->prefix, high ? high : low) <= 0;
}

static bool is_asked_for(const struct code_run *own, int64_t number, const char *prefix)
{
    struct search search = {prefix, false};
    struct code_run part = *own;
    assert_true(code_run_narrow(&part, code_digits(number, own->form.width)));
    overlap_ask_plain(code_format(&arena, &part.form, part.first),
                      code_format(&arena, &part.form, part.last), note_ask, &search);
    return search.asked;
}

/* Returns whether they overlap. */
static bool check_pair(const struct code_run *own, const struct other *other)
{
    int64_t first = 0;
    for (int64_t back = 0; back <= own->last - own->first; back++)
        first = prints_alike(own, own->last - back, other) ? own->last - back : first;

    struct layout layout = layout_of(&arena, other->prefix);
    struct printed printed = {&layout, other->width, other->last};
    assert_int_equal(overlap_first(own, &printed), first);
    if (first == 0)
        return false;
    int64_t last = overlap_last(&own->form, first, &printed);
    assert_true(last >= first && prints_alike(own, last, other));
    if (last < code_largest(code_digits(first, own->form.width)))
        assert_false(prints_alike(own, last + 1, other));
    assert_true(strstr(other->prefix, CODE_COUNTER) || is_asked_for(own, first, other->prefix));
    return true;
}

TEST(overlap_is_found_exactly_and_its_row_is_asked_for)
{
    static const char *const digits[] = {"0", "1", "9"};
    static const char *const tails[] = {"", "", "", "1", "{check:luhn}", "{check:gs1}"};
    int overlaps = 0;
    for (int i = 0; i < 20000; i++) {
        bool huge = i % 4 == 0;
        int64_t last = MAX(huge ? any_number() : between(1, 1200), 1);
        int64_t first = last - between(0, 30);
        const char *own_tail = tails[between(0, 5)];
        const char *tail = tails[between(0, 5)];
        struct code_run own = {{arena_printf(&arena, "A%s", any_text(digits, 3, 2)), own_tail,
                                between(1, huge ? 21 : 4)},
                               MAX(first, 1),
                               last};
        struct other other = {
            arena_printf(&arena, "A%s%s%s", any_text(digits, 3, 2), *tail ? "{n}" : "", tail),
            between(1, huge ? 21 : 4), huge ? any_number() : between(0, 20000)};
        overlaps += check_pair(&own, &other);
    }
    assert_true(overlaps > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_code_is_padded_never_cut_and_parses_back),
        CASE(quoted_words_read_back_as_they_were),
        CASE(overlap_is_found_exactly_and_its_row_is_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
