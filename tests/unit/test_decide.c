/*
 * The rules that need a narrow table or a clock, on a working copy filled by hand. The rest are in
 * rules/.
 */
#include "unit.h"

#include "base/error.h"
#include "overlap/register.h"
#include "sequence/actions.h"
#include "sequence/keys.h"
#include "txn/row.h"
#include "txn/state.h"
#include "witness/verdict.h"

static struct backend_config backend = {.name = "main"};
static struct config config = {.backends = &backend, .backend_count = 1, .key_ttl = SECOND};
static struct database database;
static struct connection connection = {
    .config = &backend,
    .traits = {
        .serializable = true, .exact = true, .max_sequence = INT32_MAX, .max_version = INT32_MAX}};
static struct txn txn;
static struct job job;

static enum seq_outcome find_nothing(struct seq_store *store G_GNUC_UNUSED,
                                     const struct seq_row_search *search G_GNUC_UNUSED,
                                     seq_row_fn *found G_GNUC_UNUSED, void *context G_GNUC_UNUSED,
                                     struct seq_error *error G_GNUC_UNUSED)
{
    return SEQ_DONE;
}

static int set_up(void **state G_GNUC_UNUSED)
{
    static const struct seq_driver empty = {.rows_find = find_nothing};
    connection.driver = &empty;
    database_init(&database, &config, 0);
    txn_init(&txn, &database, &connection);
    state_ask(&txn);
    for (const char *const *prefix = (const char *const[]){"A", "B", NULL}; *prefix; prefix++) {
        row_ask(&txn, *prefix);
        shapes_ask(&txn, *prefix);
    }
    assert_int_equal(txn_search(&txn), SEQ_DONE);
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    job_clear(&job);
    txn_clear(&txn);
    database_clear(&database);
    return 0;
}

static struct row_state *stored(const char *prefix, int64_t sequence)
{
    struct seq_row row = {
        .id = txn.rows->len + 1, .prefix = prefix, .sequence = sequence, .code_length = 4};
    txn_add_row(&txn, &row, NULL);
    return txn_row(&txn, prefix);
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
    job.action->decide(&txn, &job);
    if (job_failed(&job) || job.answer.count == 0)
        return status_describe(job.answer.status)->name;
    return code_format(&job.arena, &job.answer.form, job.answer.first);
}

static const char *draw(const char *prefix, int64_t size, const char *key)
{
    prepare(&action_draw, prefix)->draw.count = size;
    job.ask.key = key;
    if (key)
        assert_int_equal(keys_load_replay(&txn, &job, txn_row(&txn, prefix)), SEQ_DONE);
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
    txn.now += 2;
    assert_string_equal(draw("A", 3, "k"), "A0003");
}

TEST(a_draw_whose_neighbours_were_not_loaded_is_not_judged)
{
    struct row_state *row = stored("A", 7);
    prepare(&action_draw, "A")->draw.count = 1;
    job.terms.prints_no_code = false;
    assert_string_equal(outcome(), "internal");
    assert_false(row->outcome.changed);
}

TEST(what_was_not_loaded_does_not_pass_for_absent)
{
    assert_string_equal(draw("A", 1, NULL), "A0001");
    assert_null(txn.fault);
    draw("UNREAD", 1, NULL);
    assert_non_null(strstr(txn.fault, "UNREAD was not read"));
}

TEST(the_verdict_follows_from_the_facts)
{
    static const struct {
        struct facts facts;
        enum verdict verdict;
    } table[] = {
        {{.known_here = true}, VERDICT_CURRENT},
        {{.known_here = true, .known_elsewhere = true, .has_former = true}, VERDICT_CURRENT},
        {{.known_here = true, .is_held = true}, VERDICT_CURRENT},
        {{.known_here = false}, VERDICT_NEW},
        {{.known_elsewhere = true}, VERDICT_NEW}, /* a renamed folder */
        {{.has_former = true}, VERDICT_NEW},      /* all has been imported */
        {{.is_absent = true}, VERDICT_NEW},
        {{.is_absent = true, .has_former = true}, VERDICT_MISSING},
        {{.known_here = true, .lacks_commit = true}, VERDICT_BEHIND},
        {{.known_here = true, .below_mark = true}, VERDICT_BEHIND},
        {{.known_here = true, .is_copy = true}, VERDICT_BEHIND},
        {{.is_copy = true}, VERDICT_BEHIND}, /* met by a new witness, or without one */
        {{.known_here = true, .lacks_commit = true, .lacks_commit_elsewhere = true},
         VERDICT_BEHIND},
        {{.known_here = true, .is_held = true, .lacks_commit_elsewhere = true}, VERDICT_BEHIND},
        {{.known_elsewhere = true, .is_copy = true}, VERDICT_FOREIGN},
        {{.known_elsewhere = true, .is_copy = true, .is_held = true}, VERDICT_FOREIGN},
        {{.known_elsewhere = true, .lacks_commit_elsewhere = true}, VERDICT_FOREIGN},
        {{.known_here = true, .lacks_commit_elsewhere = true}, VERDICT_FOREIGN},
        {{.has_former = true, .behind_former = true}, VERDICT_FOREIGN},
        {{.known_here = true, .lacks_commit = true, .behind_former = true}, VERDICT_FOREIGN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (verdict_of(&table[i].facts) != table[i].verdict)
            fail_msg("row %zu of the table has the verdict %d", i, verdict_of(&table[i].facts));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_column_limits_the_counter_and_the_version_wraps),
        CASE(a_key_replays_until_it_expires),
        CASE(a_draw_whose_neighbours_were_not_loaded_is_not_judged),
        CASE(what_was_not_loaded_does_not_pass_for_absent),
        CASE(the_verdict_follows_from_the_facts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
