/* With ordered_dates, the dates of a sequence's draws never go back. */
#include "rig.h"

#define ORDERED(settings) \
    "series: [{name: s, pattern: 'I{yyyy}-{n:3}', ordered_dates: true, " settings "}]\n"
#define ON(day) "next series=s date=2026-" day

TEST(a_draw_dated_before_the_latest_is_refused_and_spends_nothing)
{
    start(ORDERED(""));
    GIVES(ON("05-10"), "I2026-001");
    FAILS(ON("05-09"), "out_of_order", "2026-05-10");
    FAILS("preview series=s date=2026-05-09", "out_of_order");
    GIVES(ON("05-10"), "I2026-002");
    GIVES(ON("05-11"), "I2026-003");
}

TEST(the_order_holds_across_servers_and_restarts)
{
    start(ORDERED(""));
    DO(ON("05-10"));
    on("b");
    start(ORDERED(""));
    FAILS(ON("05-09"), "out_of_order");
    DO(ON("05-12"));
    on("a");
    FAILS(ON("05-11"), "out_of_order");
}

TEST(each_sequence_has_its_own_order)
{
    start(ORDERED(""));
    DO("next series=s date=2027-01-02");
    GIVES(ON("12-31"), "I2026-001");
    GIVES(ON("01-01") " tenant=t", "I2026-001");
}

TEST(a_retry_is_answered_after_later_draws)
{
    start(ORDERED(""));
    DO(ON("05-10") " key=k");
    DO(ON("05-11"));
    GIVES(ON("05-10") " key=k", "I2026-001");
}

TEST(a_draw_stops_counting_once_all_of_it_is_voided)
{
    start(ORDERED("ledger: true"));
    DO(ON("05-10"));
    DO("generate series=s size=2 date=2026-12-05");
    DO("void I2026- code=I2026-002");
    FAILS(ON("05-12"), "out_of_order", "2026-12-05");
    DO("void I2026- code=I2026-003");
    FAILS(ON("05-09"), "out_of_order", "2026-05-10");
    GIVES(ON("05-12"), "I2026-004");
    FAILS(ON("05-11"), "out_of_order", "2026-05-12");
}

TEST(a_released_draw_does_not_count)
{
    start(ORDERED("gapless: serial"));
    DO(ON("05-10") " confirm=true");
    assert_true(fake_ticket_insert(DB, "undone", 1));
    GIVES(ON("12-05") " ticket=undone", "I2026-002");
    fake_session_rollback(DB, 1);
    FAILS(ON("05-09") " confirm=true", "out_of_order", "2026-05-10");
    GIVES(ON("05-12") " confirm=true", "I2026-002");
}

TEST(the_order_outlasts_an_edit_of_the_width)
{
    start(ORDERED(""));
    DO(ON("05-10"));
    start("series: [{name: s, pattern: 'I{yyyy}-{n:5}', ordered_dates: true}]");
    FAILS(ON("05-09"), "out_of_order");
}

TEST(a_cached_block_keeps_the_order)
{
    start(ORDERED("") "rules: [{match: '*', cache: 10}]");
    DO(ON("05-10"));
    DO(ON("05-12"));
    FAILS(ON("05-11"), "out_of_order");
    FAILS(ON("05-10"), "out_of_order");
}

TEST(draws_from_before_the_setting_count_and_unset_ends_it)
{
    start("");
    SHOWS("define name=s pattern=I{yyyy}-{n:3} ledger=true", "orderedDates=false");
    DO(ON("05-10"));
    DO(ON("05-01"));
    SHOWS("define name=s version=1 orderedDates=true", "orderedDates=true");
    FAILS(ON("05-05"), "out_of_order", "2026-05-10");
    DO("define name=s version=2 unset=orderedDates");
    GIVES(ON("05-05"), "I2026-003");
}
