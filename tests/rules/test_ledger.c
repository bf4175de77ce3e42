/* The life of a number: confirm, void and withdrawn, and finding entries. */
#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"
#define YEARLY "series: [{name: s, pattern: 'I{yyyy}-{n:3}', ledger: true}]"

TEST(confirm_appends_one_entry_and_repeating_it_returns_that)
{
    start(LEDGER);
    DO("next A");
    SHOWS("confirm A code=A0001 ref=doc-1", "id=2 kind=confirm first=1 last=1 ref=doc-1 by=test");
    SHOWS("confirm A code=A0001 ref=doc-1", "id=2");
    FAILS("confirm A code=A0001 ref=doc-2", "duplicate", "doc-1");
    SHOWS("ledger A", "records.*.kind=confirm,draw records.1.open=0");
}

TEST(only_a_drawn_number_under_a_ledger_can_be_confirmed)
{
    start("rules: [{match: A, ledger: true}]");
    DO("next A");
    DO("next PLAIN");
    FAILS("confirm A code=A0002", "not_found");
    FAILS("confirm A code=A01", "not_found");
    FAILS("confirm A key=none", "not_found");
    FAILS("confirm A", "invalid");
    FAILS("confirm PLAIN code=PLAIN0001", "invalid", "ledger");
}

TEST(a_key_stands_in_for_all_the_codes_of_its_draw)
{
    start(LEDGER);
    DO("generate A size=3 key=k1");
    DO("generate A size=2 key=k2");
    SHOWS("confirm A key=k1", "first=1 last=3");
    SHOWS("void A key=k2", "first=4 last=5 lastCode=A0005");
    SHOWS("audit A", "confirmed=3 voided=2 open=0");
}

TEST(through_a_series_a_key_finds_its_row_in_any_period)
{
    start(YEARLY);
    DO("next series=s date=2020-05-05 key=k1");
    DO("next series=s date=2020-05-06 key=k2");
    SHOWS("confirm series=s key=k1", "prefix=I2020- firstCode=I2020-001");
    SHOWS("void series=s key=k2", "prefix=I2020- firstCode=I2020-002");
}

TEST(a_key_whose_numbers_are_all_voided_is_withdrawn)
{
    start(LEDGER);
    GIVES("next A key=d1", "A0001");
    DO("void A code=A0001");
    FAILS("next A key=d1", "withdrawn");
    GIVES("next A key=d2", "A0002");
}

TEST(a_batch_replays_until_its_last_code_is_voided)
{
    start(YEARLY);
    DO("generate series=s date=2026-01-01 size=2 key=k");
    DO("void I2026- code=I2026-002");
    GIVES("generate series=s date=2026-01-01 size=2 key=k", "I2026-001,I2026-002");
    DO("void I2026- code=I2026-001");
    FAILS("generate series=s date=2027-01-01 size=2 key=k", "withdrawn");
}

TEST(confirm_and_void_end_voided_in_either_order)
{
    start(LEDGER);
    DO("next A key=k1");
    DO("next A key=k2");
    on("b");
    start(LEDGER);
    DO("confirm A key=k1");
    DO("void A key=k2");
    on("a");
    DO("void A key=k1");
    FAILS("confirm A key=k2", "withdrawn");
    FAILS("confirm A key=k1", "withdrawn");
    SHOWS("ledger A after=2", "records.*.kind=confirm,void,void");
    SHOWS("audit A", "confirmed=0 voided=2 open=0 intact=true");
}

TEST(thirty_thousand_numbers_are_voided_in_one_entry)
{
    start(LEDGER);
    DO("generate A size=20000");
    DO("generate A size=20000");
    SHOWS("void A code=A10001 lastCode=A40000 reason=unused", "id=3 first=10001 last=40000");
    SHOWS("void A code=A10001 lastCode=A40000 reason=again", "id=3 reason=unused");
    SHOWS("ledger A", "total=3 records.*.open=0,0,10000");
    SHOWS("audit A", "voided=30000 open=10000");
    FAILS("confirm A code=A25000", "withdrawn");
}

TEST(a_range_must_rise_and_lie_within_what_was_drawn)
{
    start(LEDGER);
    DO("generate A size=5");
    FAILS("void A code=A0004 lastCode=A0002", "invalid", "lastCode");
    FAILS("void A code=A0004 lastCode=A0006", "not_found");
    SHOWS("ledger A", "total=1");
}

TEST(ranges_that_overlap_count_each_number_once)
{
    start(LEDGER);
    DO("generate A size=9");
    DO("confirm A code=A0002");
    DO("void A code=A0003");
    DO("void A code=A0002 lastCode=A0005 force=true");
    DO("void A code=A0004 lastCode=A0007");
    SHOWS("ledger A kind=draw", "records.0.open=3");
    SHOWS("audit A", "confirmed=0 voided=6 open=3");
}

TEST(open_lists_the_draws_that_a_crash_left_with_their_keys)
{
    start(LEDGER);
    DO("next A key=done");
    DO("next A key=dropped");
    DO("generate A size=2 key=half");
    DO("next A key=lost");
    DO("confirm A key=done");
    DO("void A key=dropped");
    DO("confirm A code=A0003");
    SHOWS("ledger A open=true", "total=2 records.*.key=lost,half records.*.open=1,1");
}

TEST(entries_are_found_by_kind_number_key_and_code)
{
    start(LEDGER);
    DO("generate A size=3 key=k");
    DO("advance A sequence=10");
    DO("void A code=A0002");
    SHOWS("ledger A kind=jump", "records.*.id=2");
    SHOWS("ledger A number=2", "records.*.kind=void,draw");
    SHOWS("ledger A number=7", "records.*.kind=jump");
    SHOWS("ledger A key=k", "records.*.id=1");
    SHOWS("ledger code=A0003", "records.*.id=1");
    SHOWS("ledger_export A kind=void", "*.id=3");
    FAILS("ledger A kind=other", "invalid", "kind");
}

TEST(the_key_of_a_draw_through_a_series_finds_its_entry)
{
    start(YEARLY);
    DO("next series=s date=2026-01-01 key=k1");
    DO("next series=s date=2026-01-01 key=k2");
    SHOWS("ledger series=s date=2026-01-01 key=k2", "records.*.first=2");
    SHOWS("ledger I2026- key=k2", "records.*.first=2");
}

TEST(from_and_to_are_days_of_the_document_or_else_of_the_entry)
{
    start(YEARLY);
    DO("next series=s date=2020-01-31");
    DO("next series=s date=2020-02-01");
    DO("next series=s date=2020-02-29");
    DO("next I2020-");
    SHOWS("ledger I2020- from=2020-02-01 to=2020-02-29", "records.*.date=2020-02-29,2020-02-01");
    SHOWS("ledger I2020- from=2021-01-01", "records.*.first=4 records.0.date=null");
    FAILS("ledger I2020- from=2020-02-30", "invalid", "from");
}

TEST(an_export_of_a_row_that_does_not_exist_is_not_found)
{
    start(LEDGER);
    DO("create A");
    GIVES("ledger_export A", "");
    FAILS("ledger_export B", "not_found");
}

TEST(a_key_from_before_the_ledger_does_not_replay_a_voided_code)
{
    start("");
    DO("next A key=k");
    start("rules: [{match: '*', ledger: true}]");
    DO("void A code=A0001 reason=r");
    FAILS("next A key=k", "withdrawn", "A0001");
}
