/* Several witnesses: after a restore, the backend is held until each has added its marks. */
#include "restores.h"

/* Stops `a` at SO0150 and `b` at SO0250, and returns a backup at SO0100 that lists both. */
static struct fake_table *draw_on_two(const char *yaml)
{
    start_as("a", yaml);
    DO("generate SO size=50");
    start_as("b", yaml);
    DO("generate SO size=50");
    struct fake_table *old = backup();
    on("a");
    DO("generate SO size=50");
    stop();
    on("b");
    DO("generate SO size=100");
    DO("next THEIRS length=6");
    stop();
    on("a");
    return old;
}

TEST(the_hold_names_the_silent_witness_and_ends_when_it_is_heard)
{
    restart_on(draw_on_two(LEDGER), LEDGER);
    FAILS("next SO", "would_repeat", "b.witness", "recover --margin");
    FAILS("next NEW", "would_repeat");
    FAILS("audit SO", "would_repeat", "b.witness");
    SHOWS("backends", "0.held=true 0.up=true");
    start(LEDGER);
    FAILS("next SO", "would_repeat");

    start_as("b", LEDGER);
    GIVES("next SO", "SO0251");
    on("a");
    GIVES("next THEIRS", "THEIRS000002");
    SHOWS("backends", "0.held=false");
    SHOWS("audit SO", "lost=150 complete=false");
}

TEST(the_hold_is_for_every_server)
{
    restart_on(draw_on_two(""), "");
    FAILS("next SO", "would_repeat");
    start_as("new", "");
    FAILS("next SO", "would_repeat", "b.witness");
    start_as("without a witness", "witness: off");
    FAILS("next SO", "would_repeat", "b.witness");
}

TEST(a_hold_refuses_edits_that_would_outdate_the_awaited_marks)
{
    restart_on(draw_on_two(""), "");
    FAILS("next SO", "would_repeat");
    const char *version = GET("info SO", "version");
    FAILS(text("update id=1 version=%s sequence=1 force=true", version), "would_repeat", "held");
    FAILS(text("update id=1 version=%s prefix=OLD force=true", version), "would_repeat", "held");
    FAILS("delete id=1 force=true", "would_repeat", "held");
}

TEST(running_servers_add_their_marks_unasked)
{
    struct fake_table *old = draw_on_two("");
    start_as("a", "");
    DO("next MINE");
    start_as("b", "");
    DO("next THEIRS");
    RESTORE(old);
    SOON_SHOWS("info SO", "sequence=250");
    WAIT_UNTIL(run("preview MINE")->status == SEQ_OK);
    GIVES("next MINE", "MINE0002");
    GIVES("next THEIRS", "THEIRS000003");
}

TEST(a_copy_is_held_though_its_first_server_is_new)
{
    fake_restore_as_copy(DB, draw_on_two(""));
    start_as("new", "");
    FAILS("next SO", "would_repeat", "a.witness", "b.witness");
}

TEST(a_copy_is_held_though_its_first_server_has_missed_nothing)
{
    start("");
    DO("next SO");
    stop();
    start_as("b", "");
    struct fake_table *old = draw_past_a_backup("");
    stop();
    fake_restore_as_copy(DB, old);
    start_as("a", "");
    FAILS("next SO", "would_repeat", "b.witness");
    start_as("b", "");
    GIVES("next SO", "SO0252");
}

TEST(a_copy_knows_that_it_is_one_without_any_witness)
{
    struct fake_table *old = draw_past_a_backup("witness: off");
    stop();
    fake_restore_as_copy(DB, old);
    start("witness: off");
    FAILS("next SO", "would_repeat", "recover --margin", "0 is right");
}

TEST(without_a_witness_a_running_server_holds_what_went_back)
{
    RESTORE(draw_past_a_backup("witness: off"));
    FAILS("next SO", "would_repeat", "recover --margin");
    start("witness: off");
    FAILS("next SO", "would_repeat", "recover --margin");
}

TEST(a_second_restore_during_a_hold_awaits_everyone_again)
{
    start_as("c", "");
    DO("next THIRD");
    stop();
    struct fake_table *old = draw_on_two("");
    restart_on(old, "");
    FAILS("next SO", "would_repeat");
    struct fake_table *half_repaired = backup();
    start_as("b", "");
    FAILS("next SO", "would_repeat", "c.witness");
    stop();
    fake_restore_as_copy(DB, half_repaired);
    start_as("c", "");
    FAILS("next SO", "would_repeat", "b.witness");
}

TEST(another_witness_is_remembered_though_the_backup_does_not_list_it)
{
    struct fake_table *old = draw_past_a_backup("");
    on("b");
    start("");
    GIVES("next SO", "SO0251");
    on("a");
    GIVES("next OTHER", "OTHER0001");
    on("b");
    stop();
    on("a");
    restart_on(old, "");
    FAILS("next SO", "would_repeat", "b.witness");
}

TEST(a_restore_of_the_counters_alone_is_held_too)
{
    struct fake_table *old = draw_on_two("");
    struct fake_table mixed = *backup();
    mixed.rows = old->rows;
    mixed.count = old->count;
    restart_on(&mixed, "");
    FAILS("next THEIRS", "would_repeat", "b.witness");
    start_as("b", "");
    GIVES("next SO", "SO0251");
    GIVES("next THEIRS", "THEIRS000002");
}

TEST(without_a_witness_a_reused_id_is_not_taken_for_a_rename)
{
    start("witness: off");
    DO("next OTHER");
    struct fake_table *old = backup();
    DO("generate SO size=250");
    RESTORE(old);
    start_as("b", "witness: off");
    for (int times = 0; times < 3; times++)
        DO("next NEWCOMER");
    SHOWS("info NEWCOMER", "id=2");
    on("a");
    FAILS("next SO", "would_repeat", "recover --margin");
    SHOWS("info SO", "sequence=250");
}

TEST(a_hold_stops_a_cache_as_well)
{
    const char *yaml = "rules: [{match: LOG, cache: 1000}]";
    struct fake_table *old = draw_on_two(yaml);
    start(yaml);
    GIVES("next LOG", "LOG0001");
    RESTORE(old);
    SOON_SHOWS("backends", "0.held=true");
    FAILS("next LOG", "would_repeat");
}

TEST(a_new_server_or_a_lost_witness_stops_nothing)
{
    draw_on_two("");
    start_as("new", "");
    GIVES("next SO", "SO0251");
    start_as("a", "witness: another");
    GIVES("next SO", "SO0252");
    start("");
    GIVES("next SO", "SO0253");
}
