/* The fields and settings of a series. */
#include "rig.h"

static void start_series(const char *settings)
{
    start(text("series: [{name: s, %s}]", settings));
}

#define ON_DAY(date, code) GIVES("next series=s date=" date, code)

static const char *days_from_now(int days)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autoptr(GDateTime) then = g_date_time_add_days(now, days);
    g_autofree char *day = g_date_time_format(then, "%F");
    return text("next series=s date=%s", day);
}

TEST(each_period_begins_at_start_without_a_jump)
{
    start_series("pattern: 'I{yyyy}-{n:4}', start: 5000, ledger: true");
    GIVES("preview series=s date=2026-01-01", "I2026-5000");
    ON_DAY("2026-01-01", "I2026-5000");
    ON_DAY("2026-06-01", "I2026-5001");
    ON_DAY("2027-01-01", "I2027-5000");
    SHOWS("ledger I2026-", "records.*.kind=draw,draw");
    SHOWS("audit I2027-", "since=5000 sequence=5000 open=1 skipped=0 unaccounted=0 complete=true");
}

TEST(start_leaves_a_row_that_exists_alone)
{
    start("");
    DO("next I");
    start_series("pattern: 'I{n:4}', start: 5000");
    GIVES("next series=s", "I0002");
}

TEST(an_iso_week_runs_through_new_year)
{
    start_series("pattern: 'L{wyyyy}W{ww}-{n:3}'");
    ON_DAY("2026-12-31", "L2026W53-001");
    ON_DAY("2027-01-01", "L2026W53-002");
    ON_DAY("2027-01-04", "L2027W01-001");
    ON_DAY("2024-12-30", "L2025W01-001");
}

TEST(a_weekly_restart_leaves_the_day_open)
{
    start_series("pattern: '{wyy}{ww}/{DDD}-{n:2}', restart: weekly");
    ON_DAY("2026-12-31", "2653/365-01");
    ON_DAY("2027-01-03", "2653/003-02");
    ON_DAY("2027-01-04", "2701/004-01");
}

TEST(a_quarter_is_of_the_fiscal_year)
{
    start_series("pattern: 'F{fyy}Q{Q}{MM}-{n:2}', year_starts: 04-06, restart: quarterly");
    ON_DAY("2026-04-06", "F26Q104-01");
    ON_DAY("2026-07-05", "F26Q107-02");
    ON_DAY("2026-07-06", "F26Q207-01");
    ON_DAY("2027-04-05", "F26Q404-01");
}

TEST(the_day_of_the_year_knows_leap_years)
{
    start_series("pattern: '{yy}{DDD}-{n:1}'");
    ON_DAY("2028-12-31", "28366-1");
    ON_DAY("2027-03-01", "27060-1");
}

TEST(check_digits)
{
    start("series: [{name: luhn, pattern: '{yy}{n:5}{check:luhn}'},"
          " {name: gs1, pattern: '400638{n:6}{check:gs1}', start: 133393},"
          " {name: mod97, pattern: 'A{n:3}{check:mod97}'},"
          " {name: dashes, pattern: 'X-7992-7398-{n:2}-{check:luhn}/E', start: 71}]");
    GIVES("preview series=luhn date=2027-01-01", "27000017");
    GIVES("generate series=luhn date=2027-01-01 size=2", "27000017,27000025");
    GIVES("next series=gs1", "4006381333931");
    GIVES("next series=mod97", "A00168");
    GIVES("next series=dashes", "X-7992-7398-71-3/E");
}

TEST(keys_and_the_ledger_know_check_digits)
{
    start_series("pattern: '{yy}{n:5}{check:luhn}', ledger: true");
    GIVES("generate series=s date=2027-01-01 size=2 key=k", "27000017,27000025");
    GIVES("generate series=s date=2028-01-01 size=2 key=k", "27000017,27000025");
    SHOWS("ledger code=27000025",
          "total=1 records.0.firstCode=27000017 records.0.lastCode=27000025");
    FAILS("void series=s date=2027-01-01 code=27000026", "not_found");
    SHOWS("void series=s date=2027-01-01 code=27000025", "first=2 firstCode=27000025");
}

TEST(a_variable_named_like_a_new_field_stays_a_variable)
{
    start_series("pattern: '{Q}-{ww}-{n:2}', vars: {Q: [x], ww: [y]}");
    GIVES("next series=s vars.Q=x vars.ww=y", "x-y-01");
}

TEST(a_code_beyond_max_length_is_exhausted_and_spends_nothing)
{
    start_series("pattern: 'INV/{branch}/{n:5}', vars: {branch: '*'}, max_length: 16");
    GIVES("next series=s vars.branch=MUMBAI", "INV/MUMBAI/00001");
    FAILS("next series=s vars.branch=AMRITSAR", "exhausted", "16");
    SHOWS("page", "total=1");
    DO("advance series=s vars.branch=MUMBAI sequence=99998");
    FAILS("generate series=s vars.branch=MUMBAI size=2", "exhausted");
    GIVES("next series=s vars.branch=MUMBAI", "INV/MUMBAI/99999");
}

TEST(max_length_counts_characters_and_check_digits)
{
    start_series("pattern: '\u8ba2\u5355{n:1}{check:gs1}', start: 9, max_length: 4");
    GIVES("next series=s", "\u8ba2\u535593");
    FAILS("next series=s", "exhausted");
}

TEST(a_date_too_far_from_today_is_invalid_and_makes_no_row)
{
    start_series("pattern: 'I{yyyy}-{n:4}', max_past: 400d, max_future: 1d");
    FAILS("next series=s date=0026-09-10", "invalid", "date");
    FAILS("next series=s date=2962-09-10", "invalid", "date");
    FAILS(days_from_now(-402), "invalid");
    FAILS(days_from_now(3), "invalid");
    SHOWS("page", "total=0");
    DO(days_from_now(-399));
    DO(days_from_now(1));
}

TEST(a_series_ledger_stays_with_its_rows_for_every_request)
{
    start_series("pattern: 'L{n:4}', ledger: true");
    DO("next series=s");
    start("");
    DO("next L");
    SHOWS("info L", "ledger=true overflow=widen");
    SHOWS("ledger L", "records.*.kind=draw,draw");
}

TEST(a_series_refusal_stays_with_its_rows_for_every_request)
{
    start_series("pattern: 'O{n:1}', overflow: refuse, start: 9");
    GIVES("next series=s", "O9");
    start("");
    FAILS("next O", "exhausted");
    SHOWS("info O", "ledger=false overflow=refuse fullness=100");
}

TEST(a_rule_holds_where_the_series_does_not_ask)
{
    start("series: [{name: s, pattern: 'O{n:1}', ledger: false, overflow: widen, start: 9}]\n"
          "rules: [{match: O, ledger: true, overflow: refuse}]");
    GIVES("next series=s", "O9");
    FAILS("next series=s", "exhausted");
    SHOWS("ledger O", "total=1");
}

TEST(page_selects_the_rows_of_a_series_and_of_a_period)
{
    start_series("pattern: 'I-{v}-{yyyy}-{n:2}', vars: {v: [A, B]}");
    DO("next series=s vars.v=A date=2026-01-01");
    DO("next series=s vars.v=B date=2026-01-01");
    DO("next series=s vars.v=A date=2027-01-01");
    DO("next I-other");
    SHOWS("page series=s", "total=3");
    SHOWS("page series=s date=2026-05-05", "records.*.prefix=I-B-2026-,I-A-2026-");
    SHOWS("page series=s vars.v=A", "records.*.prefix=I-A-2027-,I-A-2026-");
}

TEST(page_selects_by_fullness_of_the_width_or_max)
{
    start("");
    DO("create LOW codeLength=2 sequence=10");
    DO("create HIGH codeLength=2 sequence=95");
    DO("create MAX codeLength=9 sequence=9");
    DO("limit MAX max=10");
    SHOWS("page minFullness=90", "total=2 records.*.prefix=MAX,HIGH records.*.fullness=90,95");
}

TEST(bad_settings_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"pattern: '{check:luhn}{n:3}'", "check"},
        {"pattern: '{n:3}{check:luhn}{check:gs1}'", "check"},
        {"pattern: '{n:3}{check:crc}'", "check:crc"},
        {"pattern: '{yyyy}{n:3}', restart: weekly", "{ww}"},
        {"pattern: '{yyyy}{ww}{n:3}', restart: weekly", "{wyy"},
        {"pattern: '{yyyy}{n:3}', restart: quarterly", "{Q}"},
        {"pattern: 'A{n:3}', start: 0", "start"},
        {"pattern: 'A{n:3}', max_past: 5", "max_past"},
        {"pattern: 'A{n:3}', overflow: wrap", "overflow"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        HOLDS(objection_to(text("series: [{name: s, %s}]", cases[i][0])), cases[i][1]);
}

TEST(a_key_still_replays_once_its_date_is_too_far_back)
{
    const char *late = text("%s key=k", days_from_now(-5));
    start_series("pattern: 'I{n:4}', max_past: 10d");
    GIVES(late, "I0001");
    start_series("pattern: 'I{n:4}', max_past: 3d");
    GIVES(late, "I0001");
    FAILS(text("%s key=new", days_from_now(-5)), "invalid", "max_past");
}
