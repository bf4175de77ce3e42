/* The numbering rules, on a sheet filled by hand. */
#include "unit.h"

#include "base/clock.h"
#include "base/error.h"
#include "engine/decide.h"
#include "engine/memory.h"

static struct backend_config backend = {.name = "main"};
static struct rule rule;
static struct config config = {
    .backends = &backend, .backend_count = 1, .rules = &rule, .rule_count = 1, .key_ttl = SECOND};
static struct sheet sheet;
static struct job job;

static int set_up(void **state G_GNUC_UNUSED)
{
    rule = (struct rule){.auto_create = true};
    sheet_init(&sheet, &config, 0, &(struct seq_traits){0, true, true, INT32_MAX, INT32_MAX, NULL});
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    arena_clear(&job.arena);
    sheet_clear(&sheet);
    return 0;
}

static struct line *stored(const char *prefix, int64_t sequence)
{
    struct seq_row row = {
        .id = sheet.lines->len + 1, .prefix = prefix, .sequence = sequence, .code_length = 4};
    sheet_add_row(&sheet, &row, NULL);
    return sheet_line(&sheet, prefix);
}

static struct request *prepare(enum job_kind kind, const char *prefix)
{
    arena_clear(&job.arena);
    job_init(&job, kind);
    job.ask.prefix = prefix;
    job.form = (struct code_form){prefix, "", 4};
    job.rule = prefix ? &rule : NULL;
    return &job.ask;
}

/* The first code, or the name of the error. */
static const char *outcome(void)
{
    decide(&sheet, &job);
    if (job.answer.status != SEQ_OK || job.answer.count == 0)
        return status_describe(job.answer.status)->name;
    return code_format(&job.arena, &job.answer.form, job.answer.first);
}

static const char *draw(const char *prefix, int64_t size, const char *key)
{
    prepare(JOB_DRAW, prefix)->size = size;
    job.ask.key = key;
    return outcome();
}

TEST(a_width_limit_refuses_the_whole_draw)
{
    rule.refuse_overflow = true;
    struct line *line = stored("A", 9998);
    assert_string_equal(draw("A", 2, NULL), "exhausted");
    assert_false(line->changed);
    assert_true(line->near_ceiling);
    assert_string_equal(draw("A", 1, NULL), "A9999");
}

TEST(the_column_limits_the_counter_and_the_version_wraps)
{
    struct line *line = stored("A", INT32_MAX - 1);
    line->stored.version = INT32_MAX;
    assert_string_equal(draw("A", 1, NULL), "A2147483647");
    assert_string_equal(draw("A", 1, NULL), "exhausted");
    assert_int_equal(line->row.version, 0);
}

TEST(a_key_replays_until_it_expires)
{
    assert_string_equal(draw("A", 2, "k"), "A0001");
    assert_string_equal(draw("A", 2, "k"), "A0001");
    assert_string_equal(draw("A", 3, "k"), "key_reused");
    assert_string_equal(draw("B", 3, "k"), "B0001");
    sheet.now += 2;
    assert_string_equal(draw("A", 3, "k"), "A0003");
}

TEST(an_overlap_names_the_other_prefix_and_the_way_out)
{
    stored("WEB1", 7);
    stored("WEB", 9999);
    assert_string_equal(draw("WEB", 2, NULL), "overlap");
    assert_non_null(strstr(job.answer.message, "prefix WEB1 "));
    assert_non_null(strstr(job.answer.message, "advance WEB to 10007"));

    prepare(JOB_DRAW, "WEB")->size = 100;
    job.block = true;
    assert_string_equal(outcome(), "WEB10000");
    assert_int_equal(job.answer.count, 1);
}

TEST(the_ledger_accounts_for_every_number)
{
    rule.ledger = true;
    struct line *line = stored("A", 41);
    line->ledger_top = 30;
    assert_string_equal(draw("A", 2, NULL), "A0042");
    prepare(JOB_ADVANCE, "A")->sequence = 100;
    assert_string_equal(outcome(), "ok");

    g_autoptr(GString) entries = g_string_new(NULL);
    for (guint i = 0; i < sheet.entries->len; i++) {
        const struct seq_entry *entry = &g_array_index(sheet.entries, struct seq_entry, i);
        g_string_append_printf(entries, "%s %s %s;", entry->kind, entry->first_code,
                               entry->last_code);
    }
    assert_string_equal(entries->str, "jump A0031 A0041;draw A0042 A0043;jump A0044 A0100;");

    prepare(JOB_DELETE, NULL)->id = 1;
    job.ask.force = true;
    assert_string_equal(outcome(), "would_repeat");
}

TEST(an_edit_cannot_set_a_counter_below_what_a_restore_lost)
{
    stored("A", 100)->floor = 250;
    struct request *ask = prepare(JOB_UPDATE, NULL);
    ask->id = 1;
    ask->version = 0;
    ask->sequence = 120;
    assert_string_equal(outcome(), "would_repeat");
    assert_string_equal(draw("A", 1, NULL), "A0251");
}

TEST(only_a_newer_version_of_the_same_row_lifts_the_floor)
{
    struct recollection known = {1, INT32_MAX, 250, 4, 1, "2026-01-01 00:00:00", false};
    struct seq_row row = {.id = 1, .version = INT32_MAX - 1, .create_time = known.create_time};
    assert_int_equal(memory_floor(&known, NULL, INT32_MAX), 250);
    assert_int_equal(memory_floor(&known, &row, INT32_MAX), 250);
    row.version = 0;
    assert_int_equal(memory_floor(&known, &row, INT32_MAX), 0);
    row.create_time = "2026-02-02 00:00:00";
    assert_int_equal(memory_floor(&known, &row, INT32_MAX), 250);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_width_limit_refuses_the_whole_draw),
        CASE(the_column_limits_the_counter_and_the_version_wraps),
        CASE(a_key_replays_until_it_expires),
        CASE(an_overlap_names_the_other_prefix_and_the_way_out),
        CASE(the_ledger_accounts_for_every_number),
        CASE(an_edit_cannot_set_a_counter_below_what_a_restore_lost),
        CASE(only_a_newer_version_of_the_same_row_lifts_the_floor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
