/* A witness in a database, which servers share, and what happens when it fails. */
#include "restores.h"

#include <unistd.h>

#define WITNESS fake_named("witness")

static void break_witness(unsigned calls)
{
    fake_inject(WITNESS, (struct fake_fault){.calls = calls, .outcome = SEQ_REFUSED});
}

static void mend_witness(void)
{
    fake_inject(WITNESS, (struct fake_fault){0});
    SOON_SHOWS("backends", "0.up=true");
}

TEST(a_new_server_goes_on_above_every_code_after_any_restore)
{
    struct fake_table *old = draw_past_a_backup(SHARED);
    stop();
    start_as("b", SHARED);
    DO("next THEIRS");
    stop();
    RESTORE(old);
    start_as("c", SHARED);
    GIVES("next SO", "SO0251");
    stop();
    fake_restore_as_copy(DB, old);
    start_as("d", SHARED);
    GIVES("next SO", "SO0252");
    GIVES("next THEIRS", "THEIRS0002");
    assert_int_not_equal(access(file_named("a.witness"), F_OK), 0);
}

TEST(a_server_that_slept_through_a_recovery_does_not_begin_another)
{
    start_as("a", SHARED LEDGER);
    DO("generate SO size=10");
    struct fake_table *old = backup();
    DO("advance SO sequence=500");
    start_as("b", SHARED LEDGER);
    DO("rewind SO sequence=10 reason=typo");
    RESTORE(old);
    GIVES("next SO", "SO0011");
    on("a");
    GIVES("next SO", "SO0012");
}

TEST(a_server_that_changes_to_it_hands_its_file_over)
{
    struct fake_table *before = draw_past_a_backup("");
    start(SHARED);
    GIVES("next OTHER", "OTHER0001");
    struct fake_table *after = backup();
    assert_int_equal(unlink(file_named("a.witness")), 0);
    DO("next OTHER");
    restart_on(after, SHARED);
    GIVES("next OTHER", "OTHER0003");
    restart_on(before, SHARED);
    GIVES("next SO", "SO0251");
}

TEST(a_file_is_handed_over_even_after_a_restore)
{
    restart_on(draw_past_a_backup(""), SHARED);
    GIVES("next SO", "SO0251");
}

TEST(a_witness_that_is_behind_copies_the_database_again)
{
    start(SHARED);
    DO("next SO");
    struct fake_table stale = fake_copy(WITNESS);
    struct fake_table *old = draw_past_a_backup(SHARED);
    fake_restore(WITNESS, &stale);
    fake_table_clear(&stale);
    GIVES("next OTHER", "OTHER0001");
    restart_on(old, SHARED);
    GIVES("next SO", "SO0252");
}

TEST(a_witness_that_was_restored_with_the_database_cannot_vouch)
{
    start(SHARED);
    DO("next SO");
    stop();
    struct fake_table stale = fake_copy(WITNESS);
    struct fake_table *old = backup();
    draw_past_a_backup(SHARED);
    stop();
    fake_restore_as_copy(WITNESS, &stale);
    fake_table_clear(&stale);
    fake_restore_as_copy(DB, old);
    start(SHARED);
    FAILS("next SO", "would_repeat", "recover --margin");
}

TEST(it_must_not_be_a_backend)
{
    HOLDS(objection_to("witness: {driver: memory, database: main}\n"
                       "backends: [{name: main, driver: memory, database: main}]"),
          "no backend");
    start(ELSEWHERE);
    DO("next A");
    start_as("b", "witness: {driver: memory, database: elsewhere}");
    FAILS("next A", "unavailable", "database of a backend");
}

TEST(while_it_cannot_be_written_no_number_leaves_and_nothing_is_spent)
{
    struct fake_table *old = draw_past_a_backup(SHARED);
    break_witness(FAKE_WRITE);
    FAILS("next SO", "unavailable", "witness");
    FAILS("advance SO sequence=900", "unavailable", "witness");
    FAILS("define name=s pattern=S{n:2}", "unavailable", "witness");
    SOON_SHOWS("backends", "0.up=false");
    assert_int_equal(backup()->rows[0].sequence, 250);
    mend_witness();
    GIVES("next SO", "SO0251");
    restart_on(old, SHARED);
    GIVES("next SO", "SO0252");
}

TEST(while_it_is_out_of_reach_no_tables_are_created)
{
    break_witness(FAKE_CONNECT);
    start(SHARED);
    FAILS("next SO", "unavailable", "witness");
    assert_true(backup()->missing);
    mend_witness();
    GIVES("next SO", "SO0001");
}

TEST(a_failure_after_the_commit_is_uncertain_and_the_key_replays)
{
    struct fake_table *old = draw_past_a_backup(SHARED);
    FAULT(.calls = FAKE_COMMIT, .prefix = "SO", .blocks = true);
    send_off("next SO key=k");
    WAIT_UNTIL(fake_state(DB).strikes > 0);
    break_witness(FAKE_WRITE);
    HEAL();
    FAILS("await 1", "uncertain", "witness");
    mend_witness();
    GIVES("next SO key=k", "SO0251");
    restart_on(old, SHARED);
    GIVES("next SO", "SO0252");
}
