/* The three guards, and transactions that fail at any step. */
#include "fake.h"
#include "unit.h"

#include "base/clock.h"
#include "config/config.h"
#include "engine/chores.h"
#include "engine/serve.h"
#include "sequence/actions.h"

static struct backend_config backend = {
    .name = "main", .driver_name = "memory", .driver = &fake_driver, .timeout = SECOND};
static struct config config = {.backends = &backend, .backend_count = 1, .holders = 1};
static struct database database;
static char stamp[64]; /* each draw has an engine of its own, which need not sync again */

/* How many of a group's last jobs come only after its first search, and those jobs. */
static size_t late_count;
static struct jobs latecomers;

static const char *const *keys; /* of a group's jobs, or NULL */

static void admit(struct group *group)
{
    jobs_append(&group->jobs, &latecomers);
}

static int set_up(void **state G_GNUC_UNUSED)
{
    late_count = 0;
    keys = NULL;
    fake = (struct fake){0};
    database_init(&database, &config, 0);
    struct engine engine;
    engine_init(&engine, &database);
    assert_int_equal(engine_connect(&engine, OPEN_CREATE), SEQ_DONE);
    assert_int_equal(engine_start(&engine), SEQ_DONE);
    g_strlcpy(stamp, engine.stamp, sizeof stamp);
    engine_clear(&engine);
    fake.commits = fake.steps = 0;
    return 0;
}

static int tear_down(void **state G_GNUC_UNUSED)
{
    database_clear(&database);
    return 0;
}

/* Draws one number from each prefix in one group. A refused draw gives minus its status. */
static enum seq_outcome draw_group(const char *const *prefixes, size_t count, int64_t *numbers,
                                   int64_t patience)
{
    g_autofree struct job *jobs = g_new(struct job, count);
    struct group group = {.admit = admit};
    for (size_t i = 0; i < count; i++) {
        job_init(&jobs[i], &action_draw);
        jobs[i].file = config_hold(&config);
        jobs[i].ask.prefix = prefixes[i];
        jobs[i].ask.key = keys ? keys[i] : NULL;
        jobs[i].ask.draw.count = 1;
        jobs[i].terms.form = (struct code_form){prefixes[i], "", 4};
        jobs[i].rule = config_rule(&config, prefixes[i]);
        jobs_push(i + late_count < count ? &group.jobs : &latecomers, &jobs[i]);
    }
    struct engine engine;
    engine_init(&engine, &database);
    connection_open(&engine.connection, OPEN_CREATE);
    engine.stamp = g_strdup(stamp);
    engine.is_synced = true;
    enum seq_outcome outcome = engine_write(&engine, &group, clock_now() + patience);
    engine_clear(&engine);
    if (outcome == SEQ_DONE && group.verdict != GROUP_SERVED)
        outcome = SEQ_REFUSED;
    for (size_t i = 0; i < count; i++) {
        const struct answer *answer = &jobs[i].answer;
        numbers[i] = answer->status == SEQ_OK ? answer->first : -(int64_t)answer->status;
        job_clear(&jobs[i]);
    }
    return outcome;
}

/* Returns 0 if the transaction failed. */
static int64_t draw(const char *prefix)
{
    int64_t number = 0;
    return draw_group(&prefix, 1, &number, 60 * SECOND) == SEQ_DONE ? number : 0;
}

enum {
    THREADS = 8,
    DRAWS = 20
};

static void *draw_many(void *numbers)
{
    for (size_t i = 0; i < DRAWS; i++)
        ((int64_t *)numbers)[i] = draw("A");
    return NULL;
}

TEST(the_mutex_admits_one_transaction_at_a_time)
{
    int64_t numbers[THREADS][DRAWS];
    pthread_t threads[THREADS];
    fake.pause = 100;
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, draw_many, numbers[i]);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    assert_int_equal(fake.most_open_transactions, 1);
    bool seen[THREADS * DRAWS + 1] = {false};
    for (size_t i = 0; i < (size_t)THREADS * DRAWS; i++) {
        int64_t number = numbers[i / DRAWS][i % DRAWS];
        assert_in_range(number, 1, THREADS * DRAWS);
        assert_false(seen[number]);
        seen[number] = true;
    }
}

static void rival_draws_once(void)
{
    fake_draw("A", 5);
    fake.rival = NULL;
}

/* No version can guard a row that does not exist yet. */
TEST(isolation_stops_two_servers_creating_one_prefix)
{
    fake.rival = rival_draws_once;
    assert_int_equal(draw("A"), 6);
    assert_int_equal(fake.table.count, 1);
}

TEST(a_database_without_isolation_is_refused)
{
    fake.admits_no_isolation = true;
    assert_int_equal(draw("A"), 0);
    assert_int_equal(fake.table.count, 0);
}

TEST(the_version_guard_stops_a_lost_update)
{
    fake_draw("A", 1);
    fake.lacks_isolation = true;
    fake.rival = rival_draws_once;
    assert_int_equal(draw("A"), 7);
    assert_int_equal(fake.table.rows[0].sequence, 7);
    assert_int_equal(database.gate.retries, 1);
}

static void rival_always_draws(void)
{
    fake_draw("A", 100);
}

TEST(endless_conflict_ends_at_the_deadline_and_spends_nothing)
{
    int64_t number = 0;
    fake.rival = rival_always_draws;
    assert_int_equal(draw_group((const char *[]){"A"}, 1, &number, 20 * MILLISECOND), SEQ_CONFLICT);
    assert_int_equal(fake.table.rows[0].sequence % 100, 0);
    assert_int_equal(fake.open_transactions, 0);
}

TEST(a_group_is_one_commit_and_a_refusal_fails_no_neighbour)
{
    int64_t numbers[4];
    fake_draw("A", 10000);
    assert_int_equal(draw_group((const char *[]){"A1", "A", "B", "B"}, 4, numbers, 0), SEQ_DONE);
    assert_memory_equal(numbers, ((int64_t[]){1, -SEQ_OVERLAP, 1, 2}), sizeof numbers);
    assert_int_equal(fake.commits, 2);
}

TEST(latecomers_share_the_commit_and_meet_the_same_guards)
{
    int64_t numbers[4];
    fake_draw("A", 10001);
    fake_draw("C", 7);
    late_count = 3;
    assert_int_equal(draw_group((const char *[]){"B", "A1", "C", "B"}, 4, numbers, 0), SEQ_DONE);
    assert_memory_equal(numbers, ((int64_t[]){1, -SEQ_OVERLAP, 8, 2}), sizeof numbers);
    assert_int_equal(fake.commits, 3);
}

TEST(a_latecomer_cannot_draw_past_the_neighbours_that_were_read)
{
    int64_t numbers[2];
    fake_draw("A2", 1);
    fake_draw("A", 19998);
    assert_int_equal(draw("A"), 19999);
    late_count = 1;
    assert_int_equal(draw_group((const char *[]){"A", "A"}, 2, numbers, 0), SEQ_DONE);
    assert_memory_equal(numbers, ((int64_t[]){20000, -SEQ_OVERLAP}), sizeof numbers);
}

static int steps_of_two_keyed_draws(const char *key, const char *other_key)
{
    int64_t numbers[2];
    keys = (const char *[]){key, other_key};
    fake.steps = 0;
    assert_int_equal(draw_group((const char *[]){"A", "A"}, 2, numbers, 0), SEQ_DONE);
    assert_int_equal(numbers[1], numbers[0] + 1);
    keys = NULL;
    return fake.steps;
}

TEST(a_latecomers_key_costs_a_remote_database_no_further_search)
{
    fake.is_remote = true;
    steps_of_two_keyed_draws("a", "b");
    int together = steps_of_two_keyed_draws("c", "d");
    late_count = 1;
    assert_int_equal(steps_of_two_keyed_draws("e", "f"), together);
    fake.is_remote = false;
    assert_int_equal(steps_of_two_keyed_draws("g", "h"), together + 1);
}

/* Returns false once the transaction has fewer steps than `step`. */
static bool check_failure_at(int step, enum seq_outcome failure)
{
    tear_down(NULL);
    set_up(NULL);
    fake_draw("A", 5);
    fake.fail_at = step;
    fake.failure = failure;
    int64_t numbers[2];
    enum seq_outcome outcome = draw_group((const char *[]){"A", "NEW"}, 2, numbers, 60 * SECOND);
    if (fake.steps < step)
        return false;

    bool committed = failure == SEQ_CONFLICT;
    assert_int_equal(outcome, committed ? SEQ_DONE : failure);
    assert_int_equal(fake.open_transactions, 0);
    assert_int_equal(draw("A"), 6 + committed);
    assert_int_equal(draw("NEW"), 1 + committed);
    return true;
}

TEST(a_failure_at_any_step_spends_nothing)
{
    static const enum seq_outcome failures[] = {SEQ_CONFLICT, SEQ_LOCKED, SEQ_LOST, SEQ_REFUSED,
                                                SEQ_FAILED};
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++) {
        int step = 1;
        while (check_failure_at(step, failures[i]))
            step++;
        assert_true(step > 5); /* begin, find, update, insert and commit at least */
    }
}

TEST(an_unknown_commit_is_not_repeated_and_its_number_is_not_reused)
{
    assert_int_equal(draw("A"), 1);
    int before = fake.steps;
    assert_int_equal(draw("A"), 2);
    assert_int_equal(fake.steps - before, 4); /* begin, find, update, commit */

    int64_t number = 0;
    fake.fail_at = fake.steps + 4;
    fake.failure = SEQ_UNKNOWN;
    assert_int_equal(draw_group((const char *[]){"A"}, 1, &number, 60 * SECOND), SEQ_UNKNOWN);
    assert_int_equal(draw("A"), 4);
}

TEST(a_table_that_went_back_is_noticed_without_a_witness)
{
    assert_int_equal(draw("A"), 1);
    struct fake_table backup = fake.table;
    assert_int_equal(draw("A"), 2);
    assert_int_equal(draw("B"), 1);
    fake.table = backup;
    assert_int_equal(draw("A"), 0);
    assert_int_equal(draw("B"), 0);
    assert_int_equal(fake.table.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(the_mutex_admits_one_transaction_at_a_time),
        CASE(isolation_stops_two_servers_creating_one_prefix),
        CASE(a_database_without_isolation_is_refused),
        CASE(the_version_guard_stops_a_lost_update),
        CASE(endless_conflict_ends_at_the_deadline_and_spends_nothing),
        CASE(a_group_is_one_commit_and_a_refusal_fails_no_neighbour),
        CASE(latecomers_share_the_commit_and_meet_the_same_guards),
        CASE(a_latecomer_cannot_draw_past_the_neighbours_that_were_read),
        CASE(a_latecomers_key_costs_a_remote_database_no_further_search),
        CASE(a_failure_at_any_step_spends_nothing),
        CASE(an_unknown_commit_is_not_repeated_and_its_number_is_not_reused),
        CASE(a_table_that_went_back_is_noticed_without_a_witness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
