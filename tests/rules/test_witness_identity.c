/* A database that is missing, a copy at a new address, or another one altogether. */
#include "restores.h"

TEST(missing_tables_are_not_made_again_and_the_server_resumes_when_they_are_back)
{
    draw_past_a_backup("");
    struct fake_table *current = backup();
    RESTORE(&(struct fake_table){.missing = true});
    FAILS("next SO", "unavailable", "do not exist", "recover", "recover --forget");
    start("");
    FAILS("next SO", "unavailable", "do not exist", "recover", "recover --forget");
    assert_true(backup()->missing);
    RESTORE(current);
    SOON_SHOWS("backends", "0.up=true");
    GIVES("next SO", "SO0251");
}

TEST(create_false_makes_no_first_tables)
{
    start("backends: [{name: main, driver: memory, create: false}]");
    FAILS("next SO", "unavailable", "create", "volume", "micro-seq init");
    assert_true(backup()->missing);
}

TEST(a_mistyped_address_without_tables_does_not_start_again)
{
    draw_past_a_backup("");
    start(ELSEWHERE);
    FAILS("next SO", "unavailable", "recover");
    assert_true(fake_state(fake_named("elsewhere")).table.missing);
    start("");
    GIVES("next SO", "SO0251");
}

static void expect_foreign(const char *command)
{
    FAILS(command, "would_repeat", "recover to go on", "recover --forget", "move or import");
}

static void make_another_database(const char *command)
{
    start_as("its maker", ELSEWHERE);
    DO(command);
    stop();
    on("a");
}

TEST(another_database_that_is_behind_takes_no_write)
{
    draw_past_a_backup("");
    make_another_database("generate AHEAD size=5");
    start(ELSEWHERE);
    expect_foreign("next SO");
    expect_foreign("next AHEAD");
    expect_foreign("next NEW");
    expect_foreign("advance SO sequence=250");
    FAILS("info SO", "not_found");
    start(ELSEWHERE);
    expect_foreign("next SO");
    start("");
    GIVES("next SO", "SO0251");
}

TEST(another_database_that_has_caught_up_goes_on)
{
    draw_past_a_backup("");
    make_another_database("advance SO sequence=250");
    start(ELSEWHERE);
    GIVES("next SO", "SO0251");
    start("");
    expect_foreign("next SO");
}

/* Leaves `a` running on the first database and `b` on another, both at SO0250. */
static void run_two_databases(void)
{
    draw_past_a_backup(SHARED);
    make_another_database("advance SO sequence=250");
    start_as("b", SHARED ELSEWHERE);
    DO("advance SO sequence=250");
}

TEST(a_successor_stops_once_the_former_database_draws_again)
{
    run_two_databases();
    on("a");
    GIVES("next SO", "SO0251");
    on("b");
    expect_foreign("next OTHER");
    expect_foreign("next SO");
}

TEST(a_former_database_stops_once_its_successor_draws)
{
    run_two_databases();
    GIVES("next SO", "SO0251");
    on("a");
    expect_foreign("next SO");
}

TEST(a_former_database_stops_though_its_successor_has_another_name)
{
    draw_past_a_backup("");
    make_another_database("advance SO sequence=250");
    start("backends: [{name: renamed, driver: memory, database: elsewhere}]");
    GIVES("next SO", "SO0251");
    start("");
    expect_foreign("next SO");
}

TEST(a_successor_must_pass_what_the_former_database_may_have_committed)
{
    draw_past_a_backup("");
    make_another_database("advance SO sequence=250");
    fake_inject(DB,
                (struct fake_fault){.calls = FAKE_COMMIT, .prefix = "SO", .outcome = SEQ_UNKNOWN});
    FAILS("next SO key=k", "uncertain");
    fake_inject(DB, (struct fake_fault){.calls = FAKE_CONNECT, .outcome = SEQ_LOST});
    start(ELSEWHERE);
    expect_foreign("next SO");
}

TEST(a_change_of_database_awaits_the_other_witnesses_of_the_former)
{
    draw_past_a_backup("");
    start_as("b", "");
    DO("next OTHER");
    on("a");
    GIVES("next SO", "SO0251");
    on("b");
    GIVES("next SO", "SO0252");
    make_another_database("advance SO sequence=251");
    start(ELSEWHERE);
    FAILS("next SO", "would_repeat", "b.witness");
    start_as("b", ELSEWHERE);
    expect_foreign("next SO");
}

TEST(a_database_that_has_all_that_two_witnesses_know_needs_no_command)
{
    draw_past_a_backup("");
    start_as("b", "");
    GIVES("next SO", "SO0251");
    on("a");
    GIVES("next SO", "SO0252");
    start(ELSEWHERE "witness: off");
    DO("advance SO sequence=252");
    start(ELSEWHERE);
    start_as("b", ELSEWHERE);
    GIVES("next SO", "SO0253");
    on("a");
    GIVES("next SO", "SO0254");
}

TEST(another_database_that_has_caught_up_still_guards_the_former_widths)
{
    start("");
    GIVES("next A length=5", "A00001");
    make_another_database("advance A sequence=100");
    start(ELSEWHERE);
    assert_int_not_equal(run("next A0")->status, SEQ_OK);
}

TEST(another_database_at_the_same_address_takes_no_write)
{
    draw_past_a_backup("");
    make_another_database("next OTHER");
    struct fake_table other = fake_copy(fake_named("elsewhere"));
    fake_restore_as_copy(DB, &other);
    fake_table_clear(&other);
    expect_foreign("next SO");
}

TEST(an_older_copy_at_a_new_address_never_resumes_and_leaves_the_original_alone)
{
    fake_restore(fake_named("elsewhere"), draw_past_a_backup(LEDGER));
    start(ELSEWHERE LEDGER);
    expect_foreign("next SO");
    expect_foreign("rewind SO sequence=1 reason=typo");
    expect_foreign("audit SO");
    SHOWS("info SO", "sequence=100");
    start(LEDGER);
    GIVES("next SO", "SO0251");
}

TEST(a_current_copy_at_a_new_address_is_refused_too)
{
    draw_past_a_backup("");
    stop();
    fake_restore(fake_named("elsewhere"), backup());
    start(ELSEWHERE);
    expect_foreign("next SO");
}

TEST(a_database_that_only_has_a_new_address_goes_on_and_keeps_its_marks)
{
    struct fake_table *old = draw_past_a_backup("");
    stop();
    rename_database();
    start(ELSEWHERE);
    GIVES("next OTHER", "OTHER0001");
    fake_restore(fake_named("elsewhere"), old);
    GIVES("next SO", "SO0251");
}

TEST(a_renamed_backend_is_still_the_same_database)
{
    restart_on(draw_past_a_backup(""),
               "backends: [{name: renamed, driver: memory, database: main}]");
    GIVES("next SO", "SO0251");
}
