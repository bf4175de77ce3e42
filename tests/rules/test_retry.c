/* What a backend does about each outcome that its driver reports. */
#include "rig.h"

#define IMPATIENT "backends: [{name: main, driver: memory, timeout: 2s}]"

/* Leaves A at 1, with the connection made. */
static void start_with_a(const char *yaml)
{
    start(yaml);
    GIVES("next A", "A0001");
}

/* Makes one group of a draw of A and one of B, in which `fault` strikes whatever writes A. */
static void group_a_and_b(struct fake_fault fault)
{
    FAULT(FAKE_COMMIT, "FIRST", .blocks = true);
    send_off("next FIRST");
    WAIT_UNTIL(fake_state(DB).strikes == 1);
    send_off("next A");
    SOON_SHOWS("backends", "0.waiting=2");
    send_off("next B");
    SOON_SHOWS("backends", "0.waiting=3");
    fake_inject(DB, fault);
}

TEST(a_passing_failure_is_repeated_unseen_and_skips_no_number)
{
    static const enum seq_outcome outcomes[] = {SEQ_CONFLICT, SEQ_LOCKED, SEQ_LOST, SEQ_FAILED};
    static const enum fake_call calls[] = {FAKE_WRITE, FAKE_COMMIT};
    start_with_a("");
    int number = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(calls); k++) {
            FAULT(calls[k], "A", outcomes[i], .times = 1);
            GIVES("next A", text("A%04d", ++number));
            assert_int_equal(fake_state(DB).strikes, 1);
        }
    }
}

TEST(conflicts_are_repeated_on_the_same_connection)
{
    start_with_a("");
    int connects = fake_state(DB).connects;
    FAULT(FAKE_COMMIT, "A", SEQ_CONFLICT, .times = 5);
    GIVES("next A", "A0002");
    assert_int_equal(fake_state(DB).strikes, 5);
    assert_int_equal(fake_state(DB).connects, connects);
}

TEST(endless_conflict_is_contention_and_spends_nothing)
{
    start_with_a(IMPATIENT);
    FAULT(FAKE_COMMIT, "A", SEQ_CONFLICT);
    FAILS("next A", "contention", "nothing was spent");
    HEAL();
    GIVES("next A", "A0002");
}

TEST(a_locked_prefix_goes_last_and_keeps_no_neighbour_waiting)
{
    start_with_a("");
    group_a_and_b((struct fake_fault){FAKE_WRITE, "A", SEQ_LOCKED});
    GIVES("await 3", "B0001");
    GIVES("next C", "C0001");
    HEAL();
    GIVES("await 2", "A0002");
}

TEST(a_lock_that_stays_is_unavailable)
{
    start_with_a(IMPATIENT);
    FAULT(FAKE_WRITE, "A", SEQ_LOCKED);
    FAILS("next A", "unavailable", "locked", "nothing was spent");
    HEAL();
    GIVES("next A", "A0002");
}

TEST(a_lost_connection_is_made_again)
{
    start_with_a("");
    int connects = fake_state(DB).connects;
    FAULT(FAKE_WRITE, "A", SEQ_LOST, .times = 1);
    GIVES("next A", "A0002");
    assert_true(fake_state(DB).connects > connects);
}

TEST(a_database_that_is_down_is_unavailable_until_it_is_back)
{
    start_with_a("");
    FAULT(FAKE_ANY, NULL, SEQ_LOST);
    FAILS("next A", "unavailable", "main", "failed to order");
    FAILS("info A", "unavailable", "failed to order");
    SHOWS("backends", "0.up=false");
    HEAL();
    SOON_SHOWS("backends", "0.up=true 0.problem=null");
    GIVES("next A", "A0002");
}

TEST(a_backend_that_is_down_does_not_affect_another)
{
    start("backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"
          "rules: [{match: 'F*', backend: far}]");
    GIVES("next A", "A0001");
    GIVES("next F", "F0001");
    FAULT(FAKE_ANY, NULL, SEQ_LOST);
    FAILS("next A", "unavailable");
    GIVES("next F", "F0002");
}

TEST(a_read_only_database_is_unavailable_and_not_tried_again)
{
    start_with_a("");
    FAULT(FAKE_WRITE, "A", SEQ_REFUSED, .times = 1);
    FAILS("next A", "unavailable", "failed to order", "nothing was spent");
    GIVES("next A", "A0002");
}

TEST(an_unknown_commit_is_uncertain_and_its_numbers_go_to_nobody)
{
    start_with_a("");
    FAULT(FAKE_COMMIT, "A", SEQ_UNKNOWN, .times = 1);
    FAILS("generate A size=3", "uncertain", "same key");
    GIVES("next A", "A0005");
}

TEST(a_key_recovers_the_numbers_of_an_unknown_commit)
{
    start_with_a("");
    FAULT(FAKE_COMMIT, "A", SEQ_UNKNOWN, .times = 1);
    FAILS("next A key=k", "uncertain");
    GIVES("next A key=k", "A0002");
    GIVES("next A", "A0003");
}

TEST(an_unknown_commit_is_uncertain_for_its_whole_group)
{
    start_with_a("");
    group_a_and_b((struct fake_fault){FAKE_COMMIT, "A", SEQ_UNKNOWN, .times = 1});
    FAILS("await 2", "uncertain");
    FAILS("await 3", "uncertain");
    GIVES("next B", "B0002");
}

TEST(any_other_error_is_internal_for_the_prefix_to_blame_alone)
{
    start_with_a("");
    group_a_and_b((struct fake_fault){FAKE_WRITE, "A", SEQ_FAILED});
    FAILS("await 2", "internal", "failed to order", "nothing was spent");
    GIVES("await 3", "B0001");
    HEAL();
    GIVES("next A", "A0002");
}

TEST(a_database_that_hangs_before_the_commit_is_unavailable)
{
    start_with_a(IMPATIENT);
    FAULT(FAKE_WRITE, "A", .blocks = true);
    FAILS("next A", "unavailable", "nothing was spent");
    HEAL();
    SOON_SHOWS("backends", "0.up=true");
    GIVES("next A", "A0002");
}

TEST(a_commit_that_hangs_is_uncertain)
{
    start_with_a(IMPATIENT);
    FAULT(FAKE_COMMIT, "A", .blocks = true);
    FAILS("next A", "uncertain");
    HEAL();
    SOON_SHOWS("backends", "0.up=true");
    GIVES("next A", "A0003");
}

TEST(a_database_without_isolation_gets_no_write)
{
    DB->admits_no_isolation = true;
    start("");
    FAILS("next A", "unavailable", "SERIALIZABLE");
    assert_int_equal(backup()->count, 0);
}
