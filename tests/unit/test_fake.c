/* What the simulator relies on in the driver in memory: copies, flushes and separate databases. */
#include "fake.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static struct seq_error error;
static struct seq_traits traits;

static struct seq_store *open_with(const char *option, const char *value, bool defers_flush)
{
    const struct seq_param items[] = {{"name", "main"}, {option, value}};
    const struct seq_access access = {.may_create = true, .defers_flush = defers_flush};
    struct seq_store *store = NULL;
    assert_int_equal(fake_driver.open(&(struct seq_settings){items, 2}, &access, &store, &error),
                     SEQ_DONE);
    assert_int_equal(fake_driver.inspect(store, &traits, &error), SEQ_DONE);
    return store;
}

/* Commits one new meta. */
static enum seq_outcome put(struct seq_store *store, const char *kind, const char *name)
{
    enum seq_outcome outcome = fake_driver.begin(store, SEQ_WRITE, &error);
    if (outcome == SEQ_DONE)
        outcome = fake_driver.metas_put(store, &(struct seq_meta){kind, name, "", 1}, 1, &error);
    return outcome == SEQ_DONE ? fake_driver.commit(store, &error) : outcome;
}

static void databases_have_their_own_contents_and_faults(void **state G_GNUC_UNUSED)
{
    struct seq_store *one = open_with("database", "one", false);
    struct seq_store *other = open_with("path", "/some/folder/other", false);
    fake_inject(fake_named("one"), (struct fake_fault){.calls = FAKE_ANY, .outcome = SEQ_REFUSED});
    assert_int_equal(put(one, "k", "a"), SEQ_REFUSED);
    assert_int_equal(put(other, "k", "a"), SEQ_DONE);
    assert_int_equal(fake_named("one")->table.meta_count, 0);
    assert_int_equal(fake_named("other")->table.meta_count, 1);
    assert_string_not_equal(fake_named("one")->fingerprint, fake_named("other")->fingerprint);
    fake_driver.close(one);
    fake_driver.close(other);
}

static void only_a_copy_ends_the_next_write_transaction(void **state G_GNUC_UNUSED)
{
    struct seq_store *store = open_with("database", "one", false);
    const char *original = traits.fingerprint;
    fake_restore(fake_named("one"), &(struct fake_table){0});
    assert_int_equal(put(store, "k", "a"), SEQ_DONE);

    fake_restore_as_copy(fake_named("one"), &(struct fake_table){0});
    assert_int_equal(fake_driver.begin(store, SEQ_SNAPSHOT, &error), SEQ_DONE);
    assert_int_equal(fake_driver.rollback(store, &error), SEQ_DONE);
    assert_int_equal(put(store, "k", "a"), SEQ_LOST);
    fake_driver.close(store);

    store = open_with("database", "one", false);
    assert_string_not_equal(traits.fingerprint, original);
    assert_int_equal(put(store, "k", "a"), SEQ_DONE);
    fake_driver.close(store);
}

static void a_power_cut_drops_what_was_not_flushed(void **state G_GNUC_UNUSED)
{
    struct fake *database = fake_named("one");
    struct seq_store *store = open_with("database", "one", true);
    assert_int_equal(put(store, "k", "a"), SEQ_DONE);
    assert_int_equal(fake_driver.flush(store, &error), SEQ_DONE);
    assert_int_equal(put(store, "k", "b"), SEQ_DONE);
    assert_int_equal(put(store, "k", "c"), SEQ_DONE);
    fake_inject(database, (struct fake_fault){.calls = FAKE_FLUSH, .outcome = SEQ_FAILED});
    assert_int_equal(fake_driver.flush(store, &error), SEQ_FAILED);
    assert_int_equal(database->unflushed, 2);

    fake_cut_power(database);
    assert_int_equal(database->table.meta_count, 1);
    assert_int_equal(put(store, "k", "b"), SEQ_LOST);
    fake_driver.close(store);

    store = open_with("database", "one", false);
    assert_int_equal(put(store, "k", "b"), SEQ_DONE);
    fake_cut_power(database);
    assert_int_equal(database->table.meta_count, 2);
    fake_driver.close(store);
}

static void add_name(void *names, const struct seq_meta *meta)
{
    g_string_append_printf(names, "%s/%s ", meta->kind, meta->name);
}

static void expect_listing(struct seq_store *store, struct seq_meta_filter filter,
                           const char *expected)
{
    g_autoptr(GString) names = g_string_new(NULL);
    assert_int_equal(fake_driver.metas_list(store, &filter, add_name, names, &error), SEQ_DONE);
    assert_string_equal(names->str, expected);
}

static void a_listing_can_go_on_into_later_kinds(void **state G_GNUC_UNUSED)
{
    struct seq_store *store = open_with("database", "one", false);
    const char *metas[][2] = {{"c", "1"}, {"b", "2"}, {"b", "1"}, {"a", "3"}};
    for (size_t i = 0; i < G_N_ELEMENTS(metas); i++)
        assert_int_equal(put(store, metas[i][0], metas[i][1]), SEQ_DONE);
    expect_listing(store, (struct seq_meta_filter){"b", "1", .limit = 9}, "b/2 ");
    expect_listing(store, (struct seq_meta_filter){"b", "1", .later_kinds = true, .limit = 9},
                   "b/2 c/1 ");
    expect_listing(store, (struct seq_meta_filter){"", .later_kinds = true, .limit = 2},
                   "a/3 b/1 ");
    fake_driver.close(store);
}

static struct seq_ticket probe(struct seq_store *store, const char *id)
{
    struct seq_ticket ticket = {.id = id};
    assert_int_equal(fake_driver.tickets_probe(store, &ticket, 1, &error), SEQ_DONE);
    return ticket;
}

static void tickets_follow_their_sessions(void **state G_GNUC_UNUSED)
{
    struct fake *database = fake_named("one");
    struct seq_store *store = open_with("database", "one", false);
    const char *ids[] = {"a", "b", "undone", "rolled back"};
    for (int i = 0; i < 4; i++)
        assert_true(fake_ticket_insert(database, ids[i], MAX(i, 1)));
    assert_false(fake_ticket_insert(database, "a", 9));
    assert_int_equal(probe(store, "undone").session, 2);
    fake_ticket_undo(database, "undone");
    fake_session_rollback(database, 3);

    assert_int_equal(fake_driver.begin(store, SEQ_WRITE, &error), SEQ_DONE);
    assert_int_equal(fake_driver.tickets_claim(store, ids + 2, 2, &error), SEQ_DONE);
    assert_int_equal(fake_driver.tickets_claim(store, ids, 1, &error), SEQ_LOCKED);
    assert_true(fake_session_commit(database, 1));
    assert_int_equal(fake_driver.tickets_claim(store, ids, 1, &error), SEQ_CONFLICT);
    assert_int_equal(fake_driver.tickets_remove(store, ids, 1, &error), SEQ_DONE);
    struct fake_table backup = fake_copy(database);
    assert_int_equal(fake_driver.commit(store, &error), SEQ_DONE);
    assert_int_equal(probe(store, "a").state, SEQ_TICKET_ABSENT);
    assert_int_equal(probe(store, "b").state, SEQ_TICKET_COMMITTED);

    assert_true(fake_ticket_insert(database, "c", 1));
    fake_restore(database, &backup);
    assert_false(fake_session_commit(database, 1));
    assert_int_equal(probe(store, "a").state, SEQ_TICKET_COMMITTED);
    fake_table_clear(&backup);
    fake_driver.close(store);
}

static int drop_databases(void **state G_GNUC_UNUSED)
{
    fake_drop_all();
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(databases_have_their_own_contents_and_faults, drop_databases),
        cmocka_unit_test_teardown(only_a_copy_ends_the_next_write_transaction, drop_databases),
        cmocka_unit_test_teardown(a_power_cut_drops_what_was_not_flushed, drop_databases),
        cmocka_unit_test_teardown(a_listing_can_go_on_into_later_kinds, drop_databases),
        cmocka_unit_test_teardown(tickets_follow_their_sessions, drop_databases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
