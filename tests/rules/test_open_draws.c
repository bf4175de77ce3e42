/* Finding the draws that are still open, and settling many numbers in one call. */
#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"
#define BRANCHES "series: [{name: s, pattern: '{b}{yy}{MM}-{n:2}', vars: {b: '?'}, ledger: true}]"

static void start_with_six_of_ten_confirmed(void)
{
    start(LEDGER);
    DO("generate A size=10 key=k");
    DO("confirm A code=A0001 lastCode=A0003");
    DO("confirm A code=A0006 lastCode=A0008");
}

TEST(a_sweep_without_a_date_covers_every_period_and_value)
{
    start(BRANCHES);
    DO("next series=s vars.b=A date=2020-12-31");
    DO("next series=s vars.b=B date=2020-12-31");
    DO("next series=s vars.b=A date=2021-01-01");
    DO("next series=s vars.b=B date=2021-01-01");
    DO("confirm B2101- code=B2101-01");
    SHOWS("ledger series=s open=true", "total=3 records.*.prefix=A2101-,B2012-,A2012-");
    SHOWS("ledger series=s open=true vars.b=A", "records.*.prefix=A2101-,A2012-");
    SHOWS("ledger series=s open=true date=2020-12-01", "records.*.prefix=B2012-,A2012-");
    SHOWS("ledger series=s open=true size=2 current=2", "total=3 records.*.prefix=A2012-");
    SHOWS("ledger series=s open=true after=1", "records.*.id=2,3");
    SHOWS("ledger_export series=s open=true", "*.id=1,2,3");
}

TEST(a_sweep_covers_every_backend)
{
    start("backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"
          "rules: [{match: 'B*', backend: far}]\n" BRANCHES);
    DO("next series=s vars.b=A date=2020-12-31");
    DO("next series=s vars.b=B date=2020-12-31");
    SHOWS("ledger series=s open=true", "total=2 records.#=2");
    SHOWS("audit series=s date=2020-12-31", "open=2 sequences.*.prefix=A2012-,B2012-");
    SHOWS("page series=s backend=far", "records.*.prefix=B2012-");
}

TEST(older_than_leaves_out_recent_draws)
{
    start(BRANCHES);
    DO("next series=s vars.b=A date=2020-12-31 key=old");
    DO("next series=s vars.b=A date=2020-12-31 key=recent");
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) then = g_date_time_add_hours(now, -1);
    g_autofree char *time = g_date_time_format(then, "%FT%TZ");
    struct fake_table *table = backup();
    table->entries[0].time = text("%s", time);
    RESTORE(table);
    SHOWS("ledger series=s open=true olderThan=10m", "total=1 records.*.key=old");
    SHOWS("ledger A2012- olderThan=10m", "total=1 records.*.key=old");
    SHOWS("ledger series=s open=true olderThan=2h", "total=0");
    FAILS("ledger A2012- olderThan=10", "invalid", "olderThan");
}

TEST(a_draw_lists_its_open_ranges)
{
    start_with_six_of_ten_confirmed();
    SHOWS("ledger A kind=draw", "records.0.open=4 records.0.openRanges.*.first=4,9 "
                                "records.0.openRanges.*.last=5,10");
    DO("void A code=A0009");
    DO("next A");
    SHOWS("ledger A open=true",
          "records.0.openRanges.*.first=11 records.1.openRanges.*.first=4,10");
    DO("confirm A key=k");
    SHOWS("ledger A key=k kind=draw", "records.0.openRanges.#=0");
}

TEST(a_void_of_several_numbers_counts_the_confirmed_ones_and_is_refused)
{
    start_with_six_of_ten_confirmed();
    FAILS("void A code=A0001 lastCode=A0010", "invalid", "6 ", "only=open", "force");
    FAILS("void A key=k", "invalid", "6 ");
    FAILS("void A key=k only=some", "invalid", "only");
    SHOWS("audit A", "confirmed=6 open=4 voided=0");
    DO("void A code=A0001");
    SHOWS("audit A", "confirmed=5 voided=1");
}

TEST(only_open_voids_the_rest_and_can_be_repeated)
{
    start_with_six_of_ten_confirmed();
    for (int i = 0; i < 2; i++) {
        DO("void A code=A0001 lastCode=A0010 only=open");
        SHOWS("audit A", "confirmed=6 voided=4 open=0 ranges.*.first=4,9 intact=true");
        SHOWS("ledger A kind=void", "total=2");
    }
}

TEST(force_voids_the_confirmed_numbers_too)
{
    start_with_six_of_ten_confirmed();
    DO("void A code=A0001 lastCode=A0010 force=true");
    SHOWS("audit A", "confirmed=0 voided=10 open=0");
}

TEST(one_call_confirms_120_sales_of_two_draws)
{
    start(LEDGER);
    DO("generate A size=100");
    DO("generate A size=100");
    for (int i = 0; i < 2; i++)
        SHOWS("confirm A code=A0001 lastCode=A0120 ref=till-7", "id=3 first=1 last=120");
    SHOWS("ledger A kind=draw", "records.*.open=80,0");
    SHOWS("audit A", "confirmed=120 open=80");
}

TEST(a_range_to_confirm_must_rise_and_hold_only_numbers_in_use)
{
    start(LEDGER);
    DO("generate A size=5");
    DO("void A code=A0003");
    FAILS("confirm A code=A0002 lastCode=A0001", "invalid", "lastCode");
    FAILS("confirm A code=A0004 lastCode=A0006", "not_found");
    FAILS("confirm A code=A0001 lastCode=A0005", "withdrawn");
    SHOWS("audit A", "confirmed=0");
}

TEST(confirm_of_a_key_passes_over_its_voided_numbers)
{
    start(LEDGER);
    DO("generate A size=5 key=k");
    DO("void A code=A0003");
    DO("confirm A key=k ref=doc");
    DO("confirm A key=k ref=doc");
    SHOWS("audit A", "confirmed=4 voided=1 open=0 intact=true");
}
