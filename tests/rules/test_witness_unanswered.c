/* A commit whose reply was lost: it has no mark yet, but its numbers can be read back. */
#include "restores.h"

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

TEST(a_replay_of_a_marked_number_leaves_the_row_alone)
{
    start("");
    DO("next SO key=k");
    DO("next SO key=k");
    SHOWS("info SO", "version=1");
}

TEST(without_a_restore_it_leaves_no_gap_and_no_hold)
{
    start_as("silent", YEARLY);
    DO("next series=s date=2026-05-05");
    stop();
    start_as("a", YEARLY);
    draw_without_a_reply("next series=s date=2026-05-05");
    start(YEARLY);
    GIVES("next series=s date=2026-05-05", "S2026-003");
    SHOWS("ledger S2026-", "records.*.kind=draw,draw,draw");
}

TEST(a_rewind_without_a_reply_excuses_no_later_mark)
{
    start(LEDGER);
    DO("generate S2026- size=100");
    struct fake_table *before = backup();
    DO("advance S2026- sequence=102");
    draw_without_a_reply("rewind S2026- sequence=100 reason=typo");
    struct fake_table *after = backup();
    restart_on(before, LEDGER);
    const char *first = GET("next S2026-", "");
    restart_on(after, LEDGER);
    assert_true(strcmp(GET("next S2026-", ""), first) > 0);
}
