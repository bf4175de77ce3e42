/*
 * The rules that need a narrow table or a clock, on a sheet filled by hand. The rest are in rules/.
 */
#include "unit.h"

#include "base/error.h"
#include "engine/action.h"
#include "engine/guards/recent_rows.h"
#include "engine/sheet.h"

static struct backend_config backend = {.name = "main"};
static struct config config = {.backends = &backend, .backend_count = 1, .key_ttl = SECOND};
static struct sheet sheet;
static struct job job;

static int set_up(void **state G_GNUC_UNUSED)
{
    struct seq_traits traits = {.serializable = true,
                                .exact = true,
                                .max_sequence = INT32_MAX,
                                .max_version = INT32_MAX,
                                .schema = 2};
    sheet_init(&sheet, &config, 0, &traits);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    job_clear(&job);
    sheet_clear(&sheet);
    return 0;
}

static struct row_state *stored(const char *prefix, int64_t sequence)
{
    struct seq_row row = {
        .id = sheet.rows->len + 1, .prefix = prefix, .sequence = sequence, .code_length = 4};
    sheet_add_row(&sheet, &row, NULL);
    return sheet_row(&sheet, prefix);
}

static struct request *prepare(const struct action *action, const char *prefix)
{
    job_clear(&job);
    job_init(&job, action);
    job.ask.prefix = prefix;
    job.terms.form = (struct code_form){prefix, "", 4};
    job.terms.prints_no_code = true; /* since no neighbours have been loaded */
    return &job.ask;
}

/* The first code, or the name of the error. */
static const char *outcome(void)
{
    job.action->decide(&sheet, &job);
    if (job_failed(&job) || job.answer.count == 0)
        return status_describe(job.answer.status)->name;
    return code_format(&job.arena, &job.answer.form, job.answer.first);
}

static const char *draw(const char *prefix, int64_t size, const char *key)
{
    prepare(&action_draw, prefix)->count = size;
    job.ask.key = key;
    return outcome();
}

TEST(the_column_limits_the_counter_and_the_version_wraps)
{
    struct row_state *row = stored("A", INT32_MAX - 1);
    row->stored.version = INT32_MAX;
    assert_string_equal(draw("A", 2, NULL), "exhausted");
    assert_false(row->outcome.changed);
    assert_true(row->outcome.near_ceiling);
    assert_string_equal(draw("A", 1, NULL), "A2147483647");
    assert_string_equal(draw("A", 1, NULL), "exhausted");
    assert_int_equal(row->row.version, 0);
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

TEST(a_draw_whose_neighbours_were_not_loaded_is_not_judged)
{
    struct row_state *row = stored("A", 7);
    prepare(&action_draw, "A")->count = 1;
    job.terms.prints_no_code = false;
    assert_string_equal(outcome(), "internal");
    assert_false(row->outcome.changed);
}

TEST(an_edit_cannot_set_a_counter_below_what_a_restore_lost)
{
    stored("A", 100)->history.floor = 250;
    struct request *ask = prepare(&action_update, NULL);
    ask->id = 1;
    ask->version = 0;
    ask->sequence = 120;
    assert_string_equal(outcome(), "would_repeat");
    assert_string_equal(draw("A", 1, NULL), "A0251");
}

TEST(on_schema_1_only_a_newer_version_of_the_same_row_explains_a_lower_counter)
{
    struct recent_row known = {.id = 1, .version = INT32_MAX, .create_time = "2026-01-01 00:00:00"};
    struct seq_row row = {.id = 1, .version = INT32_MAX - 1, .create_time = known.create_time};
    assert_false(recent_row_is_older(&known, &row, INT32_MAX));
    row.version = 0;
    assert_true(recent_row_is_older(&known, &row, INT32_MAX));
    row.create_time = "2026-02-02 00:00:00";
    assert_false(recent_row_is_older(&known, &row, INT32_MAX));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_column_limits_the_counter_and_the_version_wraps),
        CASE(a_key_replays_until_it_expires),
        CASE(a_draw_whose_neighbours_were_not_loaded_is_not_judged),
        CASE(an_edit_cannot_set_a_counter_below_what_a_restore_lost),
        CASE(on_schema_1_only_a_newer_version_of_the_same_row_explains_a_lower_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
