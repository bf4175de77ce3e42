/* A series owns its sequences: its count, its audit and its closed periods outlast an edit. */
#include "rig.h"

#define OLD "pattern: 'INV-{yyyy}-{n:4}', ledger: true"
#define NEW "pattern: 'RE-{yyyy}-{n:4}', ledger: true"
#define BRANCHES(list) "pattern: 'I-{b}-{yyyy}-{n:2}', ledger: true, vars: {b: [" list "]}"
#define MONTHLY "pattern: 'R{yy}{MM}-{n:3}'"
#define YEARLY MONTHLY ", restart: yearly"
#define TWO_BACKENDS                                                          \
    "backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n" \
    "rules: [{match: 'RE*', backend: far}]\n"

#define IN_2025 " series=s date=2025-05-05"
#define IN_2026 " series=s date=2026-05-05"
#define ON_DAY(date, code) GIVES("next series=s date=" date, code)

static void start_series(const char *settings)
{
    start(text("series: [{name: s, %s}]", settings));
}

static void alter_ledger_of(const char *prefix)
{
    struct fake_table *table = backup();
    for (size_t i = 0; i < table->entry_count; i++)
        if (strcmp(table->entries[i].prefix, prefix) == 0)
            table->entries[i].by = "someone else";
    RESTORE(table);
}

TEST(the_count_goes_on_when_the_text_changes)
{
    start_series(OLD);
    DO("generate size=30" IN_2026);
    start_series(NEW);
    GIVES("preview" IN_2026, "RE-2026-0031");
    GIVES("next" IN_2026, "RE-2026-0031");
    ON_DAY("2027-01-01", "RE-2027-0001");
    SHOWS("audit RE-2026-", "since=31 open=1 skipped=0 complete=true");
}

TEST(the_count_goes_on_when_a_check_digit_is_added_or_changed)
{
    start("");
    DO("define name=s pattern=27{n:5}");
    DO("generate series=s size=30");
    DO("define name=s version=1 pattern=27{n:5}{check:luhn}");
    GIVES("next series=s", "27000314");
    DO("define name=s version=2 pattern=27{n:5}{check:gs1}");
    GIVES("next series=s", "27000328");
}

TEST(a_sequence_that_was_used_before_catches_up)
{
    start_series(OLD);
    DO("generate size=3" IN_2026);
    start_series(NEW);
    DO("generate size=2" IN_2026);
    start_series(OLD);
    GIVES("next" IN_2026, "INV-2026-0006");
    SHOWS("audit" IN_2026, "open=6 unaccounted=0 complete=true intact=true");
}

TEST(a_late_draw_for_an_earlier_period_goes_on_with_that_periods_count)
{
    start_series(OLD);
    DO("generate size=7" IN_2025);
    DO("generate size=3" IN_2026);
    start_series(NEW);
    GIVES("next" IN_2026, "RE-2026-0004");
    GIVES("next" IN_2025, "RE-2025-0008");
}

TEST(each_value_and_each_tenant_keeps_its_own_count)
{
    start_series(BRANCHES("A, B, C"));
    DO("generate size=5 vars.b=A" IN_2026);
    DO("generate size=2 vars.b=B" IN_2026);
    DO("generate size=8 vars.b=A tenant=t" IN_2026);
    start_series("pattern: '{b}/{yy}/{n:2}', vars: {b: [A, B, C]}");
    GIVES("next vars.b=A" IN_2026, "A/26/06");
    GIVES("next vars.b=B" IN_2026, "B/26/03");
    GIVES("next vars.b=C" IN_2026, "C/26/01");
    GIVES("next vars.b=A tenant=t" IN_2026, "A/26/09");
}

TEST(monthly_becomes_yearly)
{
    start_series(MONTHLY);
    DO("generate size=3" IN_2026);
    start_series(YEARLY);
    ON_DAY("2026-06-01", "R2606-004");
    ON_DAY("2026-05-31", "R2605-005");
    ON_DAY("2027-01-01", "R2701-001");
}

/* The yearly row may have printed for any month of its year, so each goes on above it. */
TEST(yearly_becomes_monthly)
{
    start_series(YEARLY);
    DO("generate size=3" IN_2026);
    start_series(MONTHLY);
    ON_DAY("2026-05-20", "R2605-004");
    ON_DAY("2026-06-01", "R2606-004");
    ON_DAY("2027-01-01", "R2701-001");
}

TEST(several_months_become_one_year_above_the_highest_of_them)
{
    start_series(MONTHLY);
    DO("generate size=9 series=s date=2025-12-05");
    DO("generate size=5 series=s date=2026-04-05");
    DO("generate size=3" IN_2026);
    start_series(YEARLY);
    ON_DAY("2026-04-30", "R2604-006");
}

TEST(a_count_that_never_restarted_becomes_yearly_and_back)
{
    start_series("pattern: 'I-{n:3}'");
    DO("generate size=3" IN_2026);
    start_series("pattern: 'I{yy}-{n:3}'");
    GIVES("next" IN_2026, "I26-004");
    GIVES("generate size=5 series=s date=2027-01-01", "I27-001,I27-002,I27-003,I27-004,I27-005");
    start_series("pattern: 'I-{n:3}'");
    ON_DAY("2027-01-02", "I-006");
}

TEST(a_calendar_year_becomes_a_fiscal_year)
{
    start_series("pattern: 'I{yy}-{n:3}'");
    DO("generate size=3 series=s date=2026-02-01");
    start_series("pattern: 'F{fyy}-{n:3}', year_starts: 04-01");
    ON_DAY("2026-03-31", "F25-004");
    ON_DAY("2026-04-01", "F26-001");
}

TEST(the_count_passes_through_a_pattern_that_never_drew)
{
    start_series(OLD);
    DO("generate size=3" IN_2026);
    start_series(MONTHLY);
    DO("preview" IN_2026);
    start_series(NEW);
    GIVES("next" IN_2026, "RE-2026-0004");
}

TEST(an_edit_of_the_new_row_before_its_first_draw_does_not_lose_the_count)
{
    static const char *const edits[] = {"limit max=900", "create", "advance sequence=2"};
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        start_series(OLD);
        DO(text("generate size=3 tenant=t%zu" IN_2026, i));
        start_series(NEW);
        DO(text("%s RE-2026- tenant=t%zu", edits[i], i));
        GIVES(text("next tenant=t%zu" IN_2026, i), "RE-2026-0004");
        SHOWS(text("audit tenant=t%zu" IN_2026, i), "open=4 complete=true intact=true");
    }
}

TEST(draws_by_prefix_from_a_series_row_count_too)
{
    start_series("pattern: 'A{n:3}'");
    DO("generate A size=3");
    start_series("pattern: 'B{n:3}'");
    GIVES("next series=s", "B004");
}

TEST(the_count_goes_on_from_a_renamed_row)
{
    start_series("pattern: 'A{n:3}'");
    DO("generate series=s size=3");
    DO("update id=1 version=1 prefix=B force=true");
    start_series("pattern: 'B{n:3}'");
    GIVES("next series=s", "B004");
    SHOWS("page series=s", "records.*.prefix=B");
}

TEST(the_count_outlasts_an_undefine)
{
    start("");
    DO("define name=s pattern=A{n:3}");
    DO("generate series=s size=4");
    DO("undefine name=s");
    DO("define name=s pattern=B{n:3}");
    GIVES("next series=s", "B005");
}

TEST(servers_with_the_old_and_the_new_pattern_share_one_count)
{
    start_series(OLD);
    GIVES("next" IN_2026, "INV-2026-0001");
    on("b");
    start_series(NEW);
    GIVES("next" IN_2026, "RE-2026-0002");
    on("a");
    GIVES("next" IN_2026, "INV-2026-0003");
    on("b");
    GIVES("next" IN_2026, "RE-2026-0004");
}

TEST(a_cached_series_goes_on_above_its_block_and_never_returns_to_it)
{
    start("rules: [{match: '*', cache: 10}]");
    DO("define name=s pattern=A{n:3}");
    GIVES("next series=s", "A001");
    GIVES("next series=s", "A002");
    SHOWS("info A", "sequence=10 series=s");
    DO("define name=s version=1 pattern=B{n:3}");
    GIVES("next series=s", "B011");
    DO("define name=s version=2 pattern=A{n:3}");
    GIVES("next series=s", "A021");
}

TEST(a_draw_from_a_cached_block_records_its_day)
{
    start("rules: [{match: '*', cache: 10}]");
    DO("define name=s pattern=R{yy}{MM}-{n:3} restart=yearly");
    ON_DAY("2026-05-05", "R2605-001");
    ON_DAY("2026-06-05", "R2606-002");
    DO("define name=s version=1 pattern=M{yy}{MM}-{n:3} restart=monthly");
    assert_true(strcmp(GET("next series=s date=2026-06-06", ""), "M2606-002") > 0);
    ON_DAY("2026-07-01", "M2607-001");
}

TEST(a_second_series_that_draws_from_a_cached_block_is_recorded)
{
    start("series: [{name: a, pattern: 'D{n:3}'}, {name: b, pattern: 'D{n:3}'}]\n"
          "rules: [{match: D, cache: 10}]");
    DO("next series=a");
    DO("next series=b");
    SHOWS("info D", "series=a,b");
}

TEST(two_series_on_one_row_are_both_recorded_and_can_part)
{
    start("");
    DO("define name=invoice pattern=D{n:3} ledger=true");
    DO("define name=credit pattern=D{n:3} ledger=true");
    GIVES("next series=invoice", "D001");
    GIVES("next series=credit", "D002");
    GIVES("next series=invoice", "D003");
    SHOWS("info D", "series=invoice,credit");
    DO("define name=credit version=1 pattern=C{n:3}");
    GIVES("next series=credit", "C004");
    GIVES("next series=invoice", "D004");
    SHOWS("audit series=credit", "sequences.*.prefix=D,C");
    SHOWS("audit series=invoice", "sequences.*.prefix=D");
}

TEST(a_row_of_no_series_lists_none)
{
    start_series(OLD);
    DO("next PLAIN");
    SHOWS("info PLAIN", "series=null");
}

TEST(define_refuses_an_edit_that_goes_to_another_backend)
{
    start(TWO_BACKENDS);
    DO("define name=s pattern=INV-{n:3}");
    DO("next series=s");
    FAILS("define name=s version=1 pattern=RE-{n:3}", "invalid", "backend far");
    GIVES("next series=s", "INV-002");
}

TEST(the_draw_refuses_an_edit_that_went_to_another_backend_over_a_restart)
{
    start(TWO_BACKENDS "series: [{name: s, " OLD "}]");
    DO("next" IN_2026);
    start(TWO_BACKENDS "series: [{name: s, " NEW "}]");
    FAILS("next" IN_2026, "invalid", "backend main", "backend far");
    FAILS("info RE-2026-", "not_found");
    ON_DAY("2027-01-01", "RE-2027-0001");
    SHOWS("audit backend=main" IN_2026, "sequences.*.prefix=INV-2026- open=1");
}

TEST(the_audit_covers_every_pattern_of_the_period)
{
    start_series(OLD);
    DO("next" IN_2025);
    DO("generate size=3" IN_2026);
    DO("confirm INV-2026- code=INV-2026-0001");
    start_series(NEW);
    SHOWS("audit" IN_2026, "sequences.*.prefix=INV-2026- confirmed=1 open=2");
    DO("generate size=2" IN_2026);
    DO("void code=RE-2026-0005" IN_2026);
    SHOWS("audit" IN_2026,
          "prefix=RE-2026- confirmed=1 open=3 voided=1 skipped=0 complete=true intact=true "
          "sequences.*.prefix=INV-2026-,RE-2026- sequences.*.open=2,1");
    FAILS("audit series=s date=2024-01-01", "not_found");
}

TEST(the_audit_names_an_altered_row_of_an_earlier_pattern)
{
    start_series(OLD);
    DO("next" IN_2026);
    start_series(NEW);
    DO("next" IN_2026);
    alter_ledger_of("INV-2026-");
    SHOWS("audit" IN_2026, "intact=false sequences.*.intact=false,true");
    HOLDS(GET("audit" IN_2026, "problem"), "INV-2026-");
}

TEST(the_audit_names_an_altered_row_of_a_branch_that_has_left_the_list)
{
    start_series(BRANCHES("A, B"));
    DO("next vars.b=A" IN_2026);
    DO("next vars.b=B" IN_2026);
    start_series(BRANCHES("A"));
    alter_ledger_of("I-B-2026-");
    SHOWS("audit" IN_2026, "intact=false open=2");
    HOLDS(GET("audit" IN_2026, "problem"), "I-B-2026-");
    SHOWS("audit vars.b=A" IN_2026, "intact=true open=1");
    SHOWS("audit vars.b=B" IN_2026, "intact=false open=1");
}

TEST(a_head_that_was_filed_before_an_edit_still_fits)
{
    start_series(OLD);
    DO("next" IN_2026);
    const char *head = GET("audit" IN_2026, "head");
    start_series(NEW);
    DO("next" IN_2026);
    SHOWS(text("audit head=%s" IN_2026, head), "intact=true");
    SHOWS(text("audit head=%064d" IN_2026, 0), "intact=false");
}

TEST(page_and_the_ledger_find_the_rows_of_earlier_patterns)
{
    start_series(OLD);
    DO("next" IN_2025);
    DO("next key=k" IN_2026);
    start_series(NEW);
    DO("next" IN_2026);
    SHOWS("page series=s", "total=3 records.*.series=s,s,s");
    SHOWS("page" IN_2026, "records.*.prefix=RE-2026-,INV-2026-");
    SHOWS("ledger" IN_2026, "total=2 records.*.firstCode=RE-2026-0002,INV-2026-0001");
    SHOWS("ledger key=k" IN_2026, "records.*.firstCode=INV-2026-0001");
    SHOWS("ledger code=INV-2026-0001" IN_2026, "total=1");
    SHOWS("ledger_export" IN_2026, "*.first=1,2");
}

TEST(a_code_of_an_earlier_pattern_is_confirmed_through_its_series)
{
    start_series(OLD);
    DO("generate size=2" IN_2026);
    DO("next key=k" IN_2026);
    start_series(NEW);
    DO("next" IN_2026);
    SHOWS("confirm key=k" IN_2026, "firstCode=INV-2026-0003");
    SHOWS("confirm code=INV-2026-0001" IN_2026, "prefix=INV-2026-");
    SHOWS("void code=INV-2026-0002" IN_2026, "prefix=INV-2026-");
}

TEST(a_closed_year_stays_closed_under_a_new_pattern)
{
    start_series(OLD);
    DO("next" IN_2025);
    SHOWS("limit closed=true" IN_2025, "closed=true");
    FAILS("next" IN_2025, "exhausted");
    FAILS("next INV-2025-", "exhausted");
    start_series(NEW);
    FAILS("next" IN_2025, "exhausted", "closed");
    FAILS("preview" IN_2025, "exhausted");
    FAILS("next RE-2025-", "exhausted");
    start_series(MONTHLY);
    FAILS("next series=s date=2025-12-31", "exhausted");
    ON_DAY("2026-01-01", "R2601-001");
}

TEST(a_closed_year_is_closed_to_a_branch_that_had_no_row)
{
    start_series(BRANCHES("A, B"));
    DO("next vars.b=A" IN_2025);
    DO("limit closed=true" IN_2025);
    FAILS("next vars.b=A" IN_2025, "exhausted");
    FAILS("next vars.b=B" IN_2025, "exhausted");
    start_series(BRANCHES("A, B, C"));
    FAILS("next vars.b=C" IN_2025, "exhausted");
    GIVES("next vars.b=C" IN_2026, "I-C-2026-01");
    GIVES("next vars.b=A tenant=t" IN_2025, "I-A-2025-01");
}

TEST(a_year_in_which_nothing_has_drawn_can_be_closed)
{
    start_series(BRANCHES("A, B"));
    DO("limit closed=true" IN_2025);
    FAILS("next vars.b=A" IN_2025, "exhausted");
}

TEST(a_period_is_closed_and_opened_for_the_given_values_alone)
{
    start_series(BRANCHES("A, B, C"));
    DO("limit closed=true vars.b=A" IN_2025);
    FAILS("next vars.b=A" IN_2025, "exhausted");
    GIVES("next vars.b=B" IN_2025, "I-B-2025-01");
    DO("limit closed=true" IN_2025);
    DO("limit closed=none vars.b=B" IN_2025);
    GIVES("next vars.b=B" IN_2025, "I-B-2025-02");
    FAILS("next vars.b=C" IN_2025, "exhausted");
    DO("limit closed=none" IN_2025);
    GIVES("next vars.b=A" IN_2025, "I-A-2025-01");
    GIVES("next vars.b=C" IN_2025, "I-C-2025-01");
}

TEST(a_closed_month_stays_closed_when_the_series_becomes_yearly)
{
    start_series(MONTHLY);
    DO("next" IN_2026);
    DO("limit closed=true" IN_2026);
    start_series(YEARLY);
    ON_DAY("2026-06-01", "R2606-002");
    FAILS("next" IN_2026, "exhausted");
}

TEST(closing_a_period_closes_the_rows_of_earlier_patterns)
{
    start_series(OLD);
    DO("next key=k" IN_2025);
    start_series(NEW);
    DO("limit closed=true" IN_2025);
    FAILS("next INV-2025-", "exhausted");
    GIVES("next key=k" IN_2025, "INV-2025-0001");
}

TEST(closing_a_period_stops_a_cached_block)
{
    start("series: [{name: s, pattern: 'I{b}{yy}-{n:2}', vars: {b: [A]}}]\n"
          "rules: [{match: '*', cache: 10}]");
    DO("next vars.b=A" IN_2025);
    DO("limit closed=true" IN_2025);
    FAILS("next vars.b=A" IN_2025, "exhausted");
}

TEST(a_closed_period_is_closed_in_every_backend)
{
    start(TWO_BACKENDS "series: [{name: s, pattern: '{b}{yy}-{n:2}', vars: {b: [IN, RE]}}]");
    DO("next vars.b=IN" IN_2025);
    DO("limit closed=true" IN_2025);
    FAILS("next vars.b=IN" IN_2025, "exhausted");
    FAILS("next vars.b=RE" IN_2025, "exhausted");
}

TEST(a_restore_loses_neither_the_count_nor_a_closed_period)
{
    start_series(OLD);
    DO("next OTHER");
    struct fake_table *before = backup();
    DO("generate size=3" IN_2026);
    DO("limit closed=true" IN_2025);
    stop();
    RESTORE(before);
    start_series(NEW);
    GIVES("next" IN_2026, "RE-2026-0004");
    FAILS("next" IN_2025, "exhausted");
}

TEST(a_setting_that_cannot_work_is_refused_where_it_is_newly_defined)
{
    start("");
    FAILS("define name=s pattern=I{yyyy}-{n:3} restart=yearly yearStarts=04-01", "invalid", "{fyy");
    FAILS("define name=s pattern=INV-{n:5} maxLength=8", "invalid", "9 characters", "maxLength");
    DO("define name=s pattern=INV-{n:5} maxLength=9");
    FAILS("define name=s version=1 pattern=INV-{n:6}", "invalid", "10 characters");
}

TEST(a_setting_that_cannot_work_is_a_warning_for_a_series_that_has_drawn)
{
    start_series("pattern: 'I{yyyy}-{n:3}', restart: yearly");
    DO("next" IN_2026);
    start("series: [{name: s, pattern: 'I{yyyy}-{n:3}', restart: yearly, year_starts: 04-01},"
          " {name: new, pattern: 'N{yyyy}-{n:3}', restart: yearly, year_starts: 04-01}]");
    HOLDS(GET("series_info name=s", "warnings"), "{fyy");
    GIVES("next" IN_2026, "I2026-002");
    ON_DAY("2027-05-05", "I2027-001");
    FAILS("next series=new", "invalid", "{fyy");
}
