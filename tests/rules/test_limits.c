/* Limits on a row, and taking back a jump. */
#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"
#define YEARLY "series: [{name: s, pattern: 'I{yyyy}-{n:4}', ledger: true}]"

TEST(a_draw_past_max_is_exhausted_as_a_whole)
{
    start("");
    DO("advance A sequence=1498");
    SHOWS("limit A max=1500", "max=1500 validUntil=null closed=false fullness=99");
    FAILS("generate A size=3", "exhausted", "max");
    GIVES("generate A size=2", "A1499,A1500");
    FAILS("next A", "exhausted");
    FAILS("increment A", "exhausted");
    SHOWS("limit A max=none", "max=null");
    GIVES("next A", "A1501");
}

TEST(valid_until_is_the_last_day_for_which_it_draws)
{
    start(YEARLY);
    SHOWS("limit series=s date=2999-01-01 validUntil=2999-06-30", "validUntil=2999-06-30");
    GIVES("next series=s date=2999-06-30", "I2999-0001");
    FAILS("next series=s date=2999-07-01", "exhausted", "2999-06-30");
}

TEST(valid_until_is_the_last_day_on_which_it_draws)
{
    start(YEARLY);
    DO("limit I2020- validUntil=2020-06-30");
    FAILS("next series=s date=2020-06-01", "exhausted", "2020-06-30");
    FAILS("next I2020-", "exhausted");
    DO("limit I2020- validUntil=none");
    GIVES("next series=s date=2020-06-01", "I2020-0001");
}

TEST(a_closed_year_refuses_a_late_document_but_replays_confirms_and_voids)
{
    start(YEARLY);
    DO("generate series=s date=2026-12-30 size=2 key=k");
    SHOWS("limit series=s date=2026-01-01 closed=true", "closed=true");
    FAILS("next series=s date=2026-12-31", "exhausted", "closed");
    GIVES("generate series=s date=2026-12-30 size=2 key=k", "I2026-0001,I2026-0002");
    DO("confirm I2026- code=I2026-0001");
    DO("void I2026- code=I2026-0002");
    GIVES("next series=s date=2027-01-01", "I2027-0001");
    DO("limit I2026- closed=false");
    GIVES("next series=s date=2026-12-31", "I2026-0003");
}

TEST(a_limit_changes_only_what_is_given_and_holds_on_every_server)
{
    start("");
    DO("next A");
    on("b");
    start("");
    DO("limit A max=1");
    SHOWS("limit A validUntil=2999-01-01", "max=1 validUntil=2999-01-01");
    on("a");
    FAILS("next A", "exhausted");
    FAILS("preview A", "exhausted");
    SHOWS("page", "records.0.max=1");
}

TEST(a_limit_is_an_entry_under_a_ledger_and_repeating_it_adds_none)
{
    start(LEDGER);
    DO("next A");
    DO("limit A max=1500");
    DO("limit A max=1500");
    SHOWS("ledger A", "records.*.kind=limit,draw records.0.first=0 records.0.last=0");
    HOLDS(GET("ledger A", "records.0.reason"), "1500");
    SHOWS("audit A", "open=1 complete=true intact=true");
}

TEST(bad_limits_are_invalid)
{
    start("");
    FAILS("limit A max=many", "invalid", "max");
    FAILS("limit A max=-1", "invalid", "max");
    FAILS("limit A validUntil=2026-02-30", "invalid", "validUntil");
    FAILS("limit A closed=perhaps", "invalid", "closed");
    SHOWS("page", "total=0");
}

TEST(rewind_undoes_a_mistaken_advance_for_good)
{
    const char *yaml = "rules: [{match: INV, ledger: true, overflow: refuse}]";
    start(yaml);
    DO("next INV");
    DO("advance INV sequence=1000000");
    FAILS("next INV", "exhausted");
    DO("rewind INV sequence=1 reason=typo");
    SHOWS("ledger INV", "records.0.kind=rewind records.0.first=2 records.0.last=1000000 "
                        "records.0.reason=typo");
    start(yaml);
    GIVES("next INV", "INV0002");
    SHOWS("audit INV", "sequence=2 open=2 skipped=0 complete=true intact=true");
}

TEST(a_rewind_through_another_server_is_no_going_back)
{
    start(LEDGER);
    DO("next A");
    DO("advance A sequence=500");
    on("b");
    start(LEDGER);
    DO("rewind A sequence=1 reason=typo");
    on("a");
    GIVES("next A", "A0002");
}

TEST(rewind_may_stop_inside_a_jump_and_pass_over_several)
{
    start(LEDGER);
    DO("create A sequence=10");
    DO("update id=1 version=0 sequence=20");
    DO("advance A sequence=30");
    DO("rewind A sequence=25 reason=typo");
    DO("rewind A sequence=5 reason=typo");
    GIVES("next A", "A0006");
    SHOWS("audit A", "sequence=6 skipped=5 open=1 complete=true");
}

TEST(repeating_a_rewind_adds_no_entry)
{
    start(LEDGER);
    DO("advance A sequence=30");
    DO("rewind A sequence=5 reason=typo");
    DO("rewind A sequence=5 reason=typo");
    SHOWS("ledger A", "records.*.kind=rewind,jump");
}

TEST(rewind_never_passes_a_drawn_number)
{
    start(LEDGER);
    DO("generate A size=2");
    DO("advance A sequence=100");
    FAILS("rewind A sequence=1 reason=typo", "would_repeat");
    GIVES("next A", "A0101");
    FAILS("rewind A sequence=2 reason=typo", "would_repeat");
    DO("void A code=A0101");
    FAILS("rewind A sequence=100 reason=typo", "would_repeat");
}

TEST(rewind_never_passes_numbers_that_were_drawn_without_an_entry)
{
    start("");
    DO("generate A size=3");
    start(LEDGER);
    DO("advance A sequence=10");
    FAILS("rewind A sequence=2 reason=typo", "would_repeat");
    start("");
    DO("next A");
    start(LEDGER);
    FAILS("rewind A sequence=10 reason=typo", "would_repeat");
    DO("advance A sequence=20");
    FAILS("rewind A sequence=10 reason=typo", "would_repeat");
    DO("rewind A sequence=11 reason=typo");
}

TEST(rewind_never_passes_a_jump_that_recovery_wrote)
{
    start(LEDGER);
    DO("next A");
    struct fake_table *old = backup();
    DO("generate A size=4");
    stop();
    RESTORE(old);
    start(LEDGER);
    SOON_SHOWS("info A", "sequence=5");
    FAILS("rewind A sequence=1 reason=typo", "would_repeat");
}

TEST(rewind_needs_a_ledger_a_reason_and_a_lower_number)
{
    start("rules: [{match: A, ledger: true}]");
    DO("advance A sequence=9");
    DO("advance PLAIN sequence=9");
    FAILS("rewind PLAIN sequence=1 reason=typo", "invalid", "ledger");
    FAILS("rewind A sequence=1", "invalid", "reason");
    FAILS("rewind A sequence=10 reason=typo", "invalid");
    SHOWS("info A", "sequence=9");
}

TEST(a_mistyped_prefix_is_neither_closed_nor_made)
{
    start("rules: [{match: 'X*', auto_create: false}]");
    FAILS("limit INV-2062 closed=true", "not_found", "INV-2062");
    FAILS("limit XA max=5", "not_found", "auto_create");
    SHOWS("page", "total=0");
}
