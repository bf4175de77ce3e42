/* Counters that go back on purpose: no false alarm, and no excuse for a later restore. */
#include "restores.h"

TEST(a_forced_edit_through_another_server_is_no_going_back)
{
    draw_past_a_backup("");
    DO("next GONE");
    on("b");
    start("");
    DO(text("update id=1 version=%s sequence=7 force=true", GET("info SO", "version")));
    DO("delete id=2 force=true");
    on("a");
    GIVES("next SO", "SO0008");
    start("");
    GIVES("next GONE", "GONE0001");
    SHOWS("backends", "0.held=false");
}

TEST(a_mark_older_than_a_forced_edit_that_the_backup_has_is_ignored)
{
    draw_past_a_backup("");
    DO(text("update id=1 version=%s sequence=7 force=true", GET("info SO", "version")));
    struct fake_table *old = backup();
    GIVES("next SO", "SO0008");
    restart_on(old, "");
    GIVES("next SO", "SO0009");
}

TEST(a_forced_edit_that_the_restore_lost_excuses_nothing)
{
    struct fake_table *old = draw_past_a_backup("");
    DO(text("update id=1 version=%s sequence=200 force=true", GET("info SO", "version")));
    GIVES("next SO", "SO0201");
    restart_on(old, "");
    assert_true(strcmp(GET("next SO", ""), "SO0201") > 0);
}

TEST(a_write_between_two_blocks_keeps_the_first_from_going_back)
{
    const char *yaml = "rules: [{match: SO, cache: 10}]";
    start(yaml);
    GIVES("next SO", "SO0001");
    on("b");
    start(yaml);
    SHOWS("advance SO sequence=1", "sequence=10");
    on("a");
    DO("generate SO size=5");
    SOON_SHOWS("info SO", "sequence=20");
    stop();
    on("b");
    GIVES("next SO key=k", "SO0011");
}

static void lower_by_force(int sequence)
{
    DO(text("update id=1 version=%s sequence=%d force=true", GET("info SO", "version"), sequence));
}

static void rewind_to(int sequence)
{
    DO(text("rewind SO sequence=%d reason=typo", sequence));
}

TEST(an_edit_that_would_repeat_codes_needs_force)
{
    start("");
    DO("next SO");
    FAILS("update id=1 version=1 sequence=0", "would_repeat", "force");
    FAILS("update id=1 version=1 prefix=OLD", "would_repeat", "force");
    FAILS("delete id=1", "would_repeat", "force");
    GIVES("next SO", "SO0002");
}

TEST(a_forced_rename_is_obeyed_by_every_server)
{
    draw_past_a_backup("");
    start_as("b", "");
    DO(text("update id=1 version=%s prefix=OLD force=true", GET("info SO", "version")));
    on("a");
    GIVES("next SO", "SO0001");
    GIVES("next OLD", "OLD0251");
}

static void edit_while_a_is_away(const char *yaml, void (*undo)(int))
{
    start(yaml);
    DO("generate SO size=5");
    DO("advance SO sequence=9000");
    stop();
    start_as("b", yaml);
    undo(5);
    stop();
    start_as("a", yaml);
    GIVES("next SO", "SO0006");
}

TEST(a_mark_from_before_a_forced_edit_is_ignored)
{
    edit_while_a_is_away("", lower_by_force);
}

TEST(a_mark_from_before_a_rewind_is_ignored)
{
    edit_while_a_is_away(LEDGER, rewind_to);
}

TEST(numbers_that_a_cache_gave_back_are_no_going_back)
{
    for (int number = 1; number <= 3; number++) {
        start("rules: [{match: '*', cache: 1000}]");
        GIVES("next LOG", text("LOG%04d", number));
    }
}

TEST(a_replay_through_another_server_is_marked_there_without_a_false_alarm)
{
    const char *yaml = "rules: [{match: SO, cache: 10}]";
    start(yaml);
    GIVES("next SO key=k", "SO0001");
    GIVES("next SO", "SO0002");
    on("b");
    start(yaml);
    GIVES("next SO key=k", "SO0001");
    on("a");
    stop();
    on("b");
    GIVES("next SO key=l", "SO0003");
    SHOWS("backends", "0.held=false");
}

static void on_both(const char *command)
{
    on("b");
    DO(command);
    on("a");
    DO(command);
}

/* Restores under `a` and `b`, and returns once the hold has ended. */
static void go_back(const struct fake_table *table, const char *yaml)
{
    on("b");
    stop();
    on("a");
    stop();
    fake_restore_as_copy(DB, table);
    start(yaml);
    FAILS("next SO", "would_repeat");
    start_as("b", yaml);
    DO("next OTHER");
    on("a");
}

static void mistype(void (*undo)(int))
{
    int sequence = (int)g_ascii_strtoll(GET("info SO", "sequence"), NULL, 10);
    DO("advance SO sequence=9000");
    undo(sequence);
}

static void restore_two_histories(const char *yaml, void (*undo)(int))
{
    start(yaml);
    start_as("b", yaml);
    on_both("generate SO size=5");
    struct fake_table *before_the_edits = backup();
    mistype(undo);
    DO("generate SO size=5");
    on("b");
    mistype(undo);
    DO("generate SO size=5");
    struct fake_table *after_the_edits = backup();

    go_back(before_the_edits, yaml);
    mistype(undo);
    GIVES("next SO", "SO0021");
    on("b");
    DO("generate SO size=9");

    go_back(after_the_edits, yaml);
    GIVES("next SO", "SO0031");
}

TEST(forced_edits_that_a_second_restore_brings_back_excuse_no_later_mark)
{
    restore_two_histories("", lower_by_force);
}

TEST(rewinds_that_a_second_restore_brings_back_excuse_no_later_mark)
{
    restore_two_histories(LEDGER, rewind_to);
}

/* The backup shows 11 to 9000 as a jump, but 11 to 15 have been drawn since. */
TEST(a_rewind_that_a_restore_undid_cannot_be_made_again)
{
    start(LEDGER);
    start_as("b", LEDGER);
    on_both("generate SO size=5");
    DO("advance SO sequence=9000");
    struct fake_table *old = backup();
    rewind_to(10);
    on("b");
    DO("generate SO size=5");
    go_back(old, LEDGER);
    FAILS("rewind SO sequence=10 reason=again", "would_repeat");
    GIVES("next SO", "SO9001");
}
