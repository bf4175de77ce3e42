/* Seeded properties of code formatting, scrambling, quoting and overlap. */
#include "unit.h"

#include "code/code.h"
#include "code/overlap.h"
#include "code/pattern.h"
#include "code/scramble.h"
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

#define ANY_OF(array) (array)[between(0, G_N_ELEMENTS(array) - 1)]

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
    static const char *const tails[] = {
        "", "", "", "1", "{check:luhn}", "{check:gs1}", "{check:be97}"};
    int overlaps = 0;
    for (int i = 0; i < 20000; i++) {
        bool huge = i % 4 == 0;
        int64_t last = MAX(huge ? any_number() : between(1, 1200), 1);
        int64_t first = last - between(0, 30);
        const char *own_tail = ANY_OF(tails);
        const char *tail = ANY_OF(tails);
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

/* A row of a random pattern, with every code that it counts as having printed. */
struct sample {
    const char *prefix;
    struct layout layout;
    struct printed printed;
    GPtrArray *codes;
    bool is_whole; /* false where it leaves open more years than `codes` covers */
};

static void make_sample(struct sample *sample)
{
    static const char *const texts[] = {"", "", "1", "0", "I", "A", "-"};
    static const char *const dates[] = {"",    "",         "{MMM}",      "{MM:roman}",
                                        "{y}", "{yy+543}", "{yyyy+543}", "{yyyy-1911}"};
    static const char *const counters[] = {"{n:1}",
                                           "{n:3}",
                                           "{n:A#}",
                                           "{n:XX}",
                                           "{n:#AX}",
                                           "{n:######:scramble=w}",
                                           "{n:XXXX:scramble=w}"};
    static const char *const checks[] = {"", "", "", "{check:be97}", "{check:mod97}"};
    const char *date = ANY_OF(dates);
    bool leads = between(0, 1);
    const char *before = ANY_OF(texts);
    const char *counter = ANY_OF(counters);
    const char *after = ANY_OF(texts);
    const char *text = arena_printf(&arena, "T%s%s%s%s%s%s", leads ? date : "", before, counter,
                                    after, leads ? "" : date, ANY_OF(checks));
    struct pattern pattern;
    struct seq_error error;
    assert_true(pattern_parse(&arena, text, NULL, 0, &pattern, &error));
    /* The year of an era cannot be left open where only digits part it from the counter. */
    struct pattern open = pattern;
    bool may_be_open = pattern_restart(&open, RESTART_NEVER, &error);
    assert_true(may_be_open || g_str_has_prefix(date, "{yyyy"));
    bool is_open = *date && may_be_open && between(0, 2);
    pattern = is_open ? open : pattern;

    sample->printed = (struct printed){&sample->layout, pattern.width, between(1, 25)};
    sample->is_whole = !is_open || !g_str_has_prefix(date, "{yyyy");
    sample->codes = g_ptr_array_new();
    int first = (int)between(0, 99);
    int count = !is_open ? 1 : date[1] == 'M' || date[2] == '}' ? 12 : 100;
    for (int i = first; i < first + count; i++) {
        const int day[DATE_PARTS] = {[DATE_YEAR] = 1950 + i, [DATE_MONTH] = 1 + i % 12};
        struct code_form form;
        sample->prefix = pattern_render(&arena, &pattern, day, NULL, "", &form);
        for (int64_t number = 1; number <= sample->printed.last; number++)
            g_ptr_array_add(sample->codes, code_format(&arena, &form, number));
    }
    sample->layout = layout_of(&arena, sample->prefix);
}

/* A counter that can print these characters, or NULL. */
static const char *any_counter_for(const char *characters)
{
    if (!characters[strspn(characters, G_CSET_DIGITS)] && between(0, 1))
        return CODE_COUNTER;
    char *mask = arena_strdup(&arena, characters);
    for (char *place = mask; *place; place++) {
        if (!g_ascii_isalnum(*place))
            return NULL;
        *place = strchr(counter_alphabet('X'), *place) && between(0, 1) ? 'X'
                 : g_ascii_isdigit(*place)                              ? '#'
                                                                        : 'A';
    }
    bool scrambles = strlen(mask) >= 6 && between(0, 1);
    return arena_printf(&arena, "{n:%s%s}", mask, scrambles ? SCRAMBLE_OPTION "other" : "");
}

/* A run of another form, whose numbers lie near the one that prints this code. */
static bool make_rival(const char *code, struct code_run *run)
{
    int32_t length = (int32_t)strlen(code);
    int32_t end = between(0, 1) ? length : (int32_t)between(2, length);
    int start = (int)between(MAX(end - 8, 1), end - 1);
    const char *counter =
        any_counter_for(arena_strndup(&arena, code + start, (size_t)(end - start)));
    if (!counter)
        return false;
    const char *prefix = arena_printf(&arena, "%.*s%s%s", start, code, counter, code + end);
    int64_t number = 0;
    assert_true(code_parse(&arena, prefix, code, &run->form, &number));
    run->first = number + between(-20, 8);
    run->first = MAX(run->first, 1);
    run->last = run->first + between(0, 20);
    if (run->form.counter)
        run->last = MIN(run->last, run->form.counter->largest);
    return run->first <= run->last;
}

static int64_t first_shared(const struct code_run *run, GHashTable *codes)
{
    for (int64_t number = run->first; number <= run->last; number++)
        if (g_hash_table_contains(codes, code_format(&arena, &run->form, number)))
            return number;
    return 0;
}

/* Returns whether they overlap. */
static bool check_rival(const struct code_run *run, const struct sample *sample, GHashTable *codes)
{
    int64_t shared = first_shared(run, codes);
    int64_t found = overlap_first(run, &sample->printed);
    if (sample->is_whole ? found != shared : shared > 0 && (found == 0 || found > shared))
        fail_msg("%s meets %s at %" PRId64 ", not %" PRId64,
                 code_format(&arena, &run->form, run->first), sample->prefix, shared, found);
    if (shared == 0 || !run->form.counter || run->first == run->last)
        return shared > 0;

    const char *template = code_run_template(&arena, run);
    struct search search = {sample->prefix, counter_in(sample->prefix, NULL) != NULL};
    assert_true(overlap_is_possible(template, &sample->printed));
    overlap_ask_template(template, strlen(run->form.head), note_ask, &search);
    assert_true(search.asked);
    return true;
}

TEST(overlap_is_found_with_masks_scrambling_names_and_eras)
{
    int counts[2] = {0, 0};
    for (int i = 0; i < 1500; i++) {
        struct sample sample = {0};
        make_sample(&sample);
        g_autoptr(GPtrArray) list = sample.codes;
        g_autoptr(GHashTable) codes = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint j = 0; j < list->len; j++)
            g_hash_table_add(codes, list->pdata[j]);
        struct code_run run;
        for (int j = 0; j < 10; j++)
            if (make_rival(list->pdata[between(0, (int32_t)list->len - 1)], &run))
                counts[check_rival(&run, &sample, codes)]++;
        arena_clear(&arena);
    }
    assert_true(counts[false] > 1000 && counts[true] > 1000);
}

TEST(a_masked_number_reads_back)
{
    static const char *const places[] = {"#", "A", "X"};
    for (int i = 0; i < 5000; i++) {
        const char *mask = arena_printf(&arena, "X%s", any_text(places, 3, 11));
        const char *prefix = arena_printf(&arena, "T{n:%s%s}", mask,
                                          strlen(mask) >= 6 && i % 2 ? SCRAMBLE_OPTION "w" : "");
        struct code_form form = code_form_of(&arena, prefix, 1);
        int64_t number = i % 5 ? 1 + any_number() % form.counter->largest : form.counter->largest;
        const char *code = code_format(&arena, &form, number);
        int64_t parsed = 0;
        assert_int_equal(strlen(code), 1 + strlen(mask));
        assert_true(code_parse(&arena, prefix, code, &form, &parsed));
        assert_int_equal(parsed, number);
    }
}

static struct ff1_text ff1_text_of(const char *numerals, unsigned radix)
{
    size_t length = strlen(numerals);
    return (struct ff1_text){
        radix, (unsigned)length,
        g_ascii_strtoull(arena_strndup(&arena, numerals, length / 2), NULL, radix),
        g_ascii_strtoull(numerals + length / 2, NULL, radix)};
}

/* The figures are samples 1 to 3 of NIST's "FF1 samples" for SP 800-38G: all those with AES-128. */
TEST(ff1_agrees_with_the_published_samples)
{
    static const uint8_t key[] = {0x2B, 0x7E, 0x15, 0x16, 0x28, 0xAE, 0xD2, 0xA6,
                                  0xAB, 0xF7, 0x15, 0x88, 0x09, 0xCF, 0x4F, 0x3C};
    static const struct {
        unsigned radix;
        const char *tweak;
        const char *texts[2]; /* plain, and enciphered */
    } samples[] = {{10, "", {"0123456789", "2433477484"}},
                   {10, "9876543210", {"0123456789", "6124200773"}},
                   {36, "7777pqrs777", {"0123456789abcdefghi", "a9tv40mll9kdu509eum"}}};
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        for (size_t from = 0; from < 2; from++) {
            struct ff1_text text = ff1_text_of(samples[i].texts[from], samples[i].radix);
            struct ff1_text expected = ff1_text_of(samples[i].texts[1 - from], samples[i].radix);
            ff1(key, (const uint8_t *)samples[i].tweak, strlen(samples[i].tweak), &text, from == 1);
            assert_int_equal(text.left, expected.left);
            assert_int_equal(text.right, expected.right);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_code_is_padded_never_cut_and_parses_back),
        CASE(quoted_words_read_back_as_they_were),
        CASE(overlap_is_found_exactly_and_its_row_is_asked_for),
        CASE(overlap_is_found_with_masks_scrambling_names_and_eras),
        CASE(a_masked_number_reads_back),
        CASE(ff1_agrees_with_the_published_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
