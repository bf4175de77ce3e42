/* One code, one draw: whatever the patterns, variables, widths, edits and reloads. */
#include "rig.h"

#include <stdlib.h>

#define RECEIPT "{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}"
#define TILLS "series: [{name: t, pattern: 'RCPT-{till}{n:3}/{yy}', vars: {till: ['1', '11']}}]"

/* Runs the advance that the draw's refusal names, through the same series. */
static void advance_as_told(const char *target)
{
    FAILS(text("next %s", target), "overlap", "advance");
    const char *advice = strstr(run(text("next %s", target))->error.message, "advance");
    const char *number = strstr(advice, " to ");
    assert_non_null(number);
    DO(text("advance %s sequence=%lld", target, strtoll(number + strlen(" to "), NULL, 10)));
}

TEST(two_series_that_differ_only_in_restart)
{
    start("series: [{name: m, pattern: 'RE{yy}{MM}-{n:3}'},"
          " {name: y, pattern: 'RE{yy}{MM}-{n:3}', restart: yearly}]");
    GIVES("generate series=m date=2027-03-01 size=2", "RE2703-001,RE2703-002");
    FAILS("next series=y date=2027-03-01", "overlap", "RE2703-001", "RE2703- ");
    advance_as_told("series=y date=2027-03-01");
    GIVES("next series=y date=2027-03-01", "RE2703-003");
    FAILS("next series=m date=2027-03-01", "overlap", "RE27{MM}-{n}");
    HOLDS(GET("series_info name=y", "warnings"), "m");
}

TEST(restart_is_edited)
{
    start("series: [{name: s, pattern: 'RE{yy}{MM}-{n:3}'}]");
    GIVES("next series=s date=2027-03-01", "RE2703-001");
    start("series: [{name: s, pattern: 'RE{yy}{MM}-{n:3}', restart: yearly}]");
    GIVES("next series=s date=2027-03-01", "RE2703-002");
}

TEST(a_written_year_is_edited_into_a_field)
{
    start("series: [{name: s, pattern: 'INV-2026-{n:5}', restart: never}]");
    GIVES("next series=s", "INV-2026-00001");
    start("series: [{name: s, pattern: 'INV-{yyyy}-{n:5}', restart: never}]");
    GIVES("next series=s date=2026-05-05", "INV-2026-00002");
}

TEST(a_plain_draw_after_a_series)
{
    start("series: [" RECEIPT "]");
    GIVES("next series=r date=2026-01-31", "R202601-0001");
    FAILS("next R202601-", "overlap", "R2026{MM}-{n}");
    FAILS("info R202601-", "not_found");
}

TEST(a_series_after_a_plain_draw)
{
    start("series: [" RECEIPT "]");
    GIVES("next R202601-", "R202601-0001");
    FAILS("next series=r date=2026-01-31", "overlap", "R202601-");
}

TEST(a_row_counts_for_every_real_date_that_it_leaves_open_and_no_other)
{
    start("series: [" RECEIPT "]");
    GIVES("next series=r date=2026-01-31", "R202601-0001");
    FAILS("next R202612-", "overlap");
    GIVES("next R202613-", "R202613-0001");
    GIVES("next R202600-", "R202600-0001");
    GIVES("next R202701-", "R202701-0001");
    GIVES("next R202602- length=5", "R202602-00001");
}

TEST(a_pattern_that_meets_itself)
{
    start(TILLS);
    GIVES("next series=t vars.till=11 date=2026-01-01", "RCPT-11001/26");
    DO("advance series=t vars.till=1 date=2026-01-01 sequence=999");
    FAILS("generate series=t vars.till=1 date=2026-01-01 size=2", "overlap", "RCPT-11001/26");
    GIVES("next series=t vars.till=1 date=2026-01-01", "RCPT-11000/26");
    advance_as_told("series=t vars.till=1 date=2026-01-01");
    GIVES("next series=t vars.till=1 date=2026-01-01", "RCPT-11002/26");
    SHOWS("series_info name=t", "warnings.#=1");
}

TEST(series_that_cannot_meet_have_no_warning)
{
    start("series: [" RECEIPT ", {name: i, pattern: 'I-{v}-{n:3}', vars: {v: ['1', '11']}}]");
    SHOWS("series_info name=r", "warnings.#=0");
    SHOWS("series_info name=i", "warnings.#=0");
}

TEST(series_that_share_a_counter_have_a_warning)
{
    start("series: [{name: invoice, pattern: 'D{n:4}'}, {name: credit, pattern: 'D{n:4}'}]");
    HOLDS(GET("series_info name=invoice", "warnings"), "credit");
}

TEST(a_former_width_counts_up_to_the_counter_of_its_time)
{
    start("");
    GIVES("next A0", "A00001");
    DO("update id=1 codeLength=6");
    GIVES("next A0", "A0000002");
    FAILS("next A length=5", "overlap", "A0");
    DO("create A codeLength=5 sequence=1");
    GIVES("next A", "A00002");
}

TEST(a_dry_run_leaves_the_former_widths_as_they_are)
{
    start("");
    GIVES("next A0", "A00001");
    DO("update id=1 codeLength=6");
    DO("update id=1 version=2 sequence=0 force=true dryRun=true");
    FAILS("next A length=5", "overlap", "A0");
}

TEST(a_check_digit_that_another_counter_would_print)
{
    start("series: [{name: s, pattern: '{yy}{n:5}{check:luhn}'}]");
    GIVES("next series=s date=2027-01-01", "27000017");
    DO("create 27 codeLength=6 sequence=15");
    GIVES("next 27", "27000016");
    FAILS("next 27", "overlap", "27000017");
    DO("advance 27 sequence=30");
    FAILS("next series=s date=2027-01-01", "overlap", "27000025");
}

TEST(rows_that_release_1_0_wrote_are_guarded_too)
{
    struct seq_row row = {.id = 1, .prefix = "R2026{MM}-{n}", .sequence = 7, .code_length = 4};
    RESTORE(&((struct fake_table){.rows = &row, .count = 1}));
    start("");
    FAILS("next R202603-", "overlap", "R2026{MM}-{n}");
}

TEST(a_row_that_another_server_has_just_made_is_guarded)
{
    start("");
    GIVES("next A", "A0001");
    on("b");
    start("series: [" RECEIPT "]");
    GIVES("next series=r date=2026-01-31", "R202601-0001");
    on("a");
    FAILS("next R202601-", "overlap");
}

TEST(overlap_allow_gives_the_guard_up)
{
    start("series: [" RECEIPT "]\nrules: [{match: R202601-, overlap: allow}]");
    GIVES("next series=r date=2026-01-31", "R202601-0001");
    GIVES("next R202601-", "R202601-0001");
}

TEST(increment_prints_no_code_and_so_never_overlaps)
{
    start("");
    GIVES("increment c:11", "1");
    GIVES("increment c:1 size=10000", "10000");
    GIVES("increment c:1", "10001");
}

TEST(a_prefix_that_only_looks_like_another)
{
    start("series: [{name: s, pattern: 'S-{v}-{n:3}', vars: {v: '*'}}]");
    DO("next ORD");
    DO("next caf\u00e9");
    DO("next series=s vars.v=BER");
    FAILS("next \ufeffORD", "overlap", "ORD");
    FAILS("next O\u200bRD", "overlap", "ORD");
    FAILS("next cafe\u0301", "overlap", "caf\u00e9");
    FAILS("next series=s 'vars.v=BER '", "overlap", "S-BER-");
    GIVES("next ord", "ord0001");
}

TEST(create_can_still_make_a_look_alike)
{
    start("");
    DO("next ORD");
    DO("create \ufeffORD");
    GIVES("next \ufeffORD", "\ufeffORD0001");
}

TEST(a_key_belongs_to_its_series_where_two_share_a_row)
{
    start("series: [{name: invoice, pattern: 'D{n:4}'}, {name: credit, pattern: 'D{n:4}'}]");
    GIVES("next series=invoice key=order-17", "D0001");
    GIVES("next series=credit key=order-17", "D0002");
    GIVES("next series=invoice key=order-17", "D0001");
    GIVES("next series=credit key=order-17", "D0002");
}

TEST(a_key_that_release_1_0_stored_for_a_series_replays_for_that_series_alone)
{
    struct seq_row row = {.id = 1, .prefix = "D", .sequence = 1, .code_length = 4};
    struct seq_key keys[] = {{"\tinvoice", "order-17", "D", "D", "", 1, 1, 4, "test", INT64_MAX},
                             {"D", "order-17", "D", "D", "", 1, 1, 4, "test", INT64_MAX}};
    RESTORE(&((struct fake_table){.rows = &row, .count = 1, .keys = keys, .key_count = 2}));
    start("series: [{name: invoice, pattern: 'D{n:4}'}, {name: credit, pattern: 'D{n:4}'}]");
    GIVES("next series=invoice key=order-17", "D0001");
    GIVES("next D key=order-17", "D0001");
    GIVES("next series=credit key=order-17", "D0002");
}

TEST(the_way_out_of_an_overlap_keeps_the_width)
{
    start("series: [{name: a, pattern: 'RE{yy}{MM}-{n:3}'},"
          " {name: b, pattern: 'RE{yy}{MM}-{n:3}', restart: yearly}]");
    GIVES("next series=a date=2027-03-01", "RE2703-001");
    FAILS("next series=b date=2027-03-01", "overlap", "advance RE27{MM}-{n} to 1 ", "series b");
    DO("advance RE27{MM}-{n} sequence=1");
    GIVES("next series=b date=2027-03-01", "RE2703-002");
    DO("next A0");
    FAILS("next A length=5", "overlap", "codeLength 5");
}
