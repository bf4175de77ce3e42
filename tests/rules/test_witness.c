/* The witness: a database that is gone, older or another one never starts the codes again. */
#include "rig.h"

#include <stdio.h>
#include <unistd.h>

#define ELSEWHERE "backends: [{name: main, driver: memory, database: elsewhere}]\n"

static const struct fake_table no_tables = {.missing = true};

/* Leaves SO at 250, and returns a backup that was made at 100. */
static struct fake_table *draw_past_a_backup(const char *yaml)
{
    start(yaml);
    DO("generate SO size=100");
    struct fake_table *old = backup();
    DO("generate SO size=150");
    return old;
}

static void restart_on(const struct fake_table *table, const char *yaml)
{
    stop();
    RESTORE(table);
    start(yaml);
}

TEST(a_restore_while_stopped_goes_on_above_the_marks)
{
    struct fake_table *old = draw_past_a_backup("");
    DO("next NEW length=6");
    DO("next tenant=t SO");
    restart_on(old, "");
    GIVES("next SO", "SO0251");
    GIVES("next NEW", "NEW000002");
    GIVES("next tenant=t SO", "SO0002");
}

TEST(a_restore_under_a_running_server_is_noticed_before_the_next_number)
{
    struct fake_table *old = draw_past_a_backup("");
    DO("next OTHER");
    RESTORE(old);
    GIVES("next SO", "SO0251");
    SHOWS("info OTHER", "sequence=1");
}

TEST(an_idle_server_notices_a_restore)
{
    RESTORE(draw_past_a_backup(""));
    SOON_SHOWS("info SO", "sequence=250");
}

TEST(the_same_backup_can_be_restored_twice)
{
    struct fake_table *old = draw_past_a_backup("");
    RESTORE(old);
    GIVES("next SO", "SO0251");
    restart_on(old, "");
    GIVES("next SO", "SO0252");
}

TEST(a_raised_counter_is_a_jump_under_a_ledger)
{
    const char *yaml = "rules: [{match: SO, ledger: true}]";
    restart_on(draw_past_a_backup(yaml), yaml);
    GIVES("next SO", "SO0251");
    SHOWS("ledger SO after=0", "records.*.kind=draw,jump,draw records.*.last=100,250,251");
    SHOWS("audit SO", "complete=true intact=true");
}

TEST(a_row_that_recovery_makes_again_is_guarded_against_overlap)
{
    struct fake_table *old =
        draw_past_a_backup("series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}]");
    GIVES("next series=r date=2026-01-01", "R202601-0001");
    restart_on(old, "");
    FAILS("next R202601-", "overlap");
}

TEST(a_cached_block_is_a_mark_too)
{
    struct fake_table *old = draw_past_a_backup("rules: [{match: LOG, cache: 10}]");
    GIVES("next LOG", "LOG0001");
    RESTORE(old);
    GIVES("next LOG key=k", "LOG0011");
}

TEST(programs_on_one_configuration_share_the_witness)
{
    start("");
    DO("next SO");
    struct fake_table *old = backup();
    on("b");
    start_beside("a", "");
    GIVES("next SO", "SO0002");
    stop();
    RESTORE(old);
    on("a");
    GIVES("next SO", "SO0003");
}

TEST(a_restore_holds_a_database_that_other_witnesses_have_used)
{
    on("b");
    start("");
    DO("next SO");
    on("a");
    struct fake_table *old = draw_past_a_backup("");
    on("b");
    GIVES("next SO", "SO0252");
    stop();
    on("a");
    restart_on(old, "");
    FAILS("next SO", "would_repeat", "recover");
    FAILS("next NEW", "would_repeat", "recover");
    SHOWS("backends", "0.held=true 0.up=true");
    SHOWS("info SO", "sequence=251");

    on("b");
    start("");
    FAILS("next SO", "would_repeat", "recover");
    SOON_SHOWS("info SO", "sequence=252");
    on("without a witness");
    start("witness: off");
    FAILS("next SO", "would_repeat", "recover");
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
    FAILS("next SO", "would_repeat", "recover");
}

TEST(missing_tables_are_not_made_again_and_the_server_resumes_when_they_are_back)
{
    draw_past_a_backup("");
    struct fake_table *current = backup();
    RESTORE(&no_tables);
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
    FAILS("next SO", "unavailable", "create");
    assert_true(backup()->missing);
}

TEST(another_database_is_refused_only_where_it_is_behind)
{
    draw_past_a_backup("");
    DO("next AHEAD");
    on("b");
    start(ELSEWHERE);
    DO("generate AHEAD size=5");
    stop();
    on("a");
    start(ELSEWHERE);
    FAILS("next SO", "would_repeat", "export", "import", "recover");
    FAILS("info SO", "not_found");
    GIVES("next AHEAD", "AHEAD0006");
    GIVES("next NEW", "NEW0001");
    DO("advance SO sequence=250");
    GIVES("next SO", "SO0251");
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

TEST(a_copy_at_another_address_is_another_database)
{
    fake_restore(fake_named("elsewhere"), draw_past_a_backup(""));
    start(ELSEWHERE);
    FAILS("next SO", "would_repeat");
    SHOWS("info SO", "sequence=100");
}

TEST(the_prefixes_of_a_removed_backend_do_not_start_again)
{
    start("backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"
          "rules: [{match: 'F*', backend: far}]");
    GIVES("next F", "F0001");
    start("");
    FAILS("next F", "would_repeat", "export", "import");
    GIVES("next F-NEW", "F-NEW0001");
}

TEST(a_database_without_an_identity_at_a_known_address_is_older)
{
    struct fake_table *old = draw_past_a_backup("");
    old->meta_count = 0;
    restart_on(old, "");
    GIVES("next SO", "SO0251");
}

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

TEST(a_torn_end_is_no_error)
{
    struct fake_table *old = draw_past_a_backup("");
    stop();
    FILE *file = fopen(file_named("a.witness"), "a");
    assert_non_null(file);
    fputs("half a li", file);
    fclose(file);
    restart_on(old, "");
    GIVES("next SO", "SO0251");
    restart_on(old, "");
    GIVES("next SO", "SO0252");
}

TEST(a_witness_that_is_off_or_cannot_be_written_stops_no_draw)
{
    start("witness: off");
    GIVES("next SO", "SO0001");
    assert_int_not_equal(access(file_named("a.witness"), F_OK), 0);
    start("witness: a.yaml/below-a-file");
    GIVES("next SO", "SO0002");
}

TEST(the_witness_lies_where_the_configuration_says)
{
    struct fake_table *old = draw_past_a_backup("witness: kept");
    assert_int_equal(access(file_named("kept"), F_OK), 0);
    stop();
    on("b");
    restart_on(old, "witness: kept");
    GIVES("next SO", "SO0251");
}

TEST(a_restore_does_not_lose_a_former_width)
{
    start("");
    DO("next Z");
    struct fake_table *old = backup();
    GIVES("next A0", "A00001");
    DO(text("update id=%s codeLength=6", GET("info A0", "id")));
    stop();
    RESTORE(old);
    start("");
    FAILS("next A length=5", "overlap", "A00001");
}

/* The witness then lacks the draw, as it does when a server is killed between commit and mark. */
static void draw_without_a_reply(const char *command)
{
    FAULT(.calls = FAKE_COMMIT, .outcome = SEQ_UNKNOWN, .prefix = "S2026-", .times = 1);
    FAILS(command, "uncertain");
}

#define YEARLY "series: [{name: s, pattern: 'S{yyyy}-{n:3}', ledger: true}]"

TEST(a_replay_marks_a_number_that_its_draw_did_not)
{
    start(YEARLY);
    DO("next series=s date=2026-05-05");
    struct fake_table *old = backup();
    draw_without_a_reply("next series=s date=2026-05-05 key=k");
    GIVES("next series=s date=2026-05-05 key=k", "S2026-002");
    restart_on(old, YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
}

TEST(a_replay_in_the_next_period_marks_the_row_of_its_draw)
{
    start(YEARLY);
    DO("next series=s date=2026-05-05");
    struct fake_table *old = backup();
    draw_without_a_reply("next series=s date=2026-12-31 key=k");
    GIVES("next series=s date=2027-01-01 key=k", "S2026-002");
    restart_on(old, YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
}

TEST(a_confirm_marks_a_number_that_was_read_from_the_ledger)
{
    start(YEARLY);
    DO("next series=s date=2026-05-05");
    struct fake_table *old = backup();
    draw_without_a_reply("next series=s date=2026-05-05");
    DO("confirm S2026- code=S2026-002");
    restart_on(old, YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
}

TEST(a_restore_goes_on_above_a_number_that_was_only_read_from_the_ledger)
{
    start(YEARLY);
    DO("next series=s date=2026-05-05");
    struct fake_table *old = backup();
    draw_without_a_reply("next series=s date=2026-05-05");
    SHOWS("ledger S2026-", "total=2");
    DO("next OTHER");
    restart_on(old, YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
}

TEST(a_restore_goes_on_above_an_advance_that_was_only_read_back)
{
    start("");
    DO("next S2026-");
    struct fake_table *old = backup();
    DO("next S2026-");
    draw_without_a_reply("advance S2026- sequence=500");
    SHOWS("info S2026-", "sequence=500");
    restart_on(old, "");
    GIVES("next S2026-", "S2026-0501");
}

TEST(a_restore_brings_back_a_row_whose_creation_was_only_read_back)
{
    start("");
    DO("next OTHER");
    struct fake_table *old = backup();
    DO("next OTHER");
    draw_without_a_reply("create S2026- sequence=500 codeLength=6");
    restart_on(old, "");
    GIVES("next S2026-", "S2026-000501");
}

TEST(a_commit_that_failed_leaves_no_gap_in_a_ledger)
{
    start(YEARLY);
    DO("next series=s date=2026-05-05");
    FAULT(.calls = FAKE_COMMIT, .outcome = SEQ_REFUSED, .prefix = "S2026-", .times = 1);
    FAILS("generate series=s date=2026-05-05 size=9", "unavailable");
    start(YEARLY);
    struct fake_table *old = backup();
    GIVES("next series=s date=2026-05-05", "S2026-002");
    restart_on(old, YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
}

TEST(a_forced_edit_outdates_an_unanswered_advance)
{
    start("");
    draw_without_a_reply("advance S2026- sequence=500");
    on("b");
    start("");
    DO("delete id=1 force=true");
    struct fake_table *old = backup();
    on("a");
    DO("next OTHER");
    restart_on(old, "");
    SOON_SHOWS("backends", "0.held=true");
    FAILS("info S2026-", "not_found");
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
    GIVES("next SO key=l", "SO0012");
    SHOWS("backends", "0.held=false");
}

TEST(a_replay_of_a_marked_number_leaves_the_row_alone)
{
    start("");
    DO("next SO key=k");
    DO("next SO key=k");
    SHOWS("info SO", "version=1");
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

static void start_on_another_database(void)
{
    on("its maker");
    start(ELSEWHERE);
    DO("next OTHER");
    stop();
    on("a");
    start(ELSEWHERE);
}

TEST(the_codes_of_a_former_database_are_refused_to_other_prefixes)
{
    const char *series = "series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}]\n";
    start(series);
    GIVES("next WEB1", "WEB10001");
    GIVES("next A0", "A00001");
    GIVES("next series=r date=2026-01-01", "R202601-0001");
    start_on_another_database();
    DO("advance WEB sequence=10000");
    FAILS("next WEB", "overlap", "WEB10001", "advance WEB to 10001");
    FAILS("next A length=5", "overlap", "A00001");
    FAILS("next R202601-", "overlap", "R202601-0001");
    GIVES("next R202602-x", "R202602-x0001");
}

TEST(a_backup_from_before_a_move_is_raised_to_the_marks_of_the_old_address)
{
    struct fake_table *old = draw_past_a_backup("");
    stop();
    fake_restore(fake_named("elsewhere"), backup());
    start(ELSEWHERE);
    DO("next OTHER");
    fake_restore(fake_named("elsewhere"), old);
    GIVES("next SO", "SO0251");
}

TEST(a_rewind_is_refused_below_the_mark_of_another_database)
{
    const char *rules = "rules: [{match: INV, ledger: true}]\n";
    start(rules);
    DO("advance INV sequence=3");
    fake_restore(fake_named("elsewhere"), backup());
    GIVES("next INV", "INV0004");
    start(text("%s" ELSEWHERE, rules));
    FAILS("rewind INV sequence=1 reason=typo", "would_repeat", "recover");
}

TEST(a_width_comes_back_though_the_backup_has_the_higher_counter)
{
    const char *yaml = "rules: [{match: LOG, cache: 100}]";
    start(yaml);
    GIVES("next LOG", "LOG0001");
    struct fake_table *old = backup();
    start(yaml);
    DO("update id=1 codeLength=5");
    GIVES("next LOG key=k", "LOG00002");
    restart_on(old, yaml);
    FAILS("generate LOG0 size=2", "overlap", "LOG");
}

TEST(an_advance_past_the_mark_of_another_database_keeps_its_width)
{
    start("");
    GIVES("next A length=5", "A00001");
    start_on_another_database();
    SHOWS("advance A sequence=100", "codeLength=4");
    FAILS("next A0", "overlap", "A00001");
}
