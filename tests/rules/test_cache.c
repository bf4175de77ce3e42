/* Blocks of numbers that a server reserves and hands out from memory. */
#include "rig.h"

#define CACHED "rules: [{match: '*', cache: 10}]\n"

TEST(a_block_is_one_write)
{
    start(CACHED);
    GIVES("next A", "A0001");
    GIVES("generate A size=2", "A0002,A0003");
    GIVES("preview A", "A0004");
    SHOWS("info A", "sequence=10 version=1");
}

TEST(the_next_block_is_reserved_once_half_is_used)
{
    start(CACHED);
    DO("next A");
    DO("generate A size=4");
    SOON_SHOWS("info A", "sequence=20");
    SHOWS("generate A size=7", "0=A0006 6=A0012");
}

TEST(a_draw_larger_than_a_block_is_consecutive)
{
    start(CACHED);
    SHOWS("generate A size=25", "0=A0001 24=A0025");
    GIVES("next A", "A0026");
}

TEST(a_remainder_that_the_next_block_does_not_adjoin_is_skipped)
{
    start(CACHED);
    GIVES("next A", "A0001");
    GIVES("next A key=k", "A0011");
    SHOWS("generate A size=10", "0=A0012 9=A0021");
}

TEST(a_keyed_draw_goes_to_the_database_and_the_block_goes_on)
{
    start(CACHED);
    GIVES("next A", "A0001");
    GIVES("next A key=k", "A0011");
    GIVES("next A key=k", "A0011");
    GIVES("next A", "A0002");
}

TEST(a_new_row_gets_the_width_and_name_of_the_draw)
{
    start(CACHED);
    GIVES("next A length=6 seqName=Orders", "A000001");
    SHOWS("info A", "codeLength=6 seqName=Orders createBy=test");
}

TEST(two_servers_have_blocks_of_their_own)
{
    start(CACHED);
    GIVES("next A", "A0001");
    on("b");
    start(CACHED);
    GIVES("next A", "A0011");
    on("a");
    GIVES("next A", "A0002");
}

TEST(a_lone_server_restarts_without_a_gap)
{
    start(CACHED);
    GIVES("next A", "A0001");
    start(CACHED);
    GIVES("next A", "A0002");
}

TEST(nothing_is_given_back_below_another_servers_numbers)
{
    start(CACHED);
    GIVES("next A", "A0001");
    on("b");
    start("");
    GIVES("next A", "A0011");
    on("a");
    stop();
    on("b");
    GIVES("next A", "A0012");
}

TEST(an_edit_discards_the_blocks)
{
    start(CACHED);
    GIVES("next A", "A0001");
    DO("advance A sequence=50");
    GIVES("next A", "A0051");
    DO("update id=1 codeLength=6");
    GIVES("next A", "A000061");
}

TEST(reserved_numbers_outlast_an_outage)
{
    start(CACHED);
    GIVES("next A", "A0001");
    FAULT(FAKE_ANY, NULL, SEQ_LOST);
    SHOWS("generate A size=9", "0=A0002 8=A0010");
    FAILS("next A", "unavailable");
    HEAL();
    SOON_SHOWS("backends", "0.up=true");
    GIVES("next A", "A0011");
}

TEST(a_block_whose_commit_is_unknown_goes_to_nobody)
{
    start(CACHED);
    FAULT(FAKE_COMMIT, "A", SEQ_UNKNOWN, .times = 1);
    FAILS("next A", "uncertain");
    GIVES("next A", "A0011");
}

TEST(a_block_ends_with_a_refusing_width)
{
    start("rules: [{match: A, cache: 100, overflow: refuse}]");
    DO("create A codeLength=1");
    SHOWS("generate A size=9", "8=A9");
    FAILS("next A", "exhausted");
    SHOWS("info A", "sequence=9");
}

TEST(a_draw_too_large_for_a_refusing_width_spends_nothing)
{
    start("rules: [{match: A, cache: 100, overflow: refuse}]");
    DO("create A codeLength=1");
    FAILS("generate A size=12", "exhausted");
    SHOWS("info A", "sequence=0");
    GIVES("next A", "A1");
}

TEST(a_block_ends_before_another_prefixs_codes)
{
    start("rules: [{match: A, cache: 100}]");
    GIVES("next A1", "A10001");
    DO("advance A sequence=9998");
    GIVES("generate A size=2", "A9999,A10000");
    FAILS("next A", "overlap", "A1");
    SHOWS("info A", "sequence=10000");
}

TEST(a_draw_that_reaches_another_prefixs_codes_spends_nothing)
{
    start("rules: [{match: A, cache: 100}]");
    GIVES("next A1", "A10001");
    DO("advance A sequence=9998");
    FAILS("generate A size=3", "overlap");
    SHOWS("info A", "sequence=9998");
}

TEST(tenants_have_blocks_of_their_own)
{
    start(CACHED);
    GIVES("next A tenant=a", "A0001");
    GIVES("next A tenant=b", "A0001");
    GIVES("next A", "A0001");
    GIVES("next A tenant=a", "A0002");
    SHOWS("info A tenant=b", "sequence=10");
}

TEST(a_row_that_leaves_a_date_open_bypasses_the_cache)
{
    start(CACHED "series: [{name: r, pattern: 'R{yyyy}{MM}-{n:3}', restart: yearly}]");
    GIVES("next series=r date=2026-01-01", "R202601-001");
    SHOWS("info series=r date=2026-01-01", "sequence=1");
}

TEST(cached_codes_have_their_tail_and_check_digit)
{
    start(CACHED "series: [{name: s, pattern: '{yy}{n:5}{check:luhn}'}]");
    GIVES("next series=s date=2027-01-01", "27000017");
    GIVES("next series=s date=2027-01-01", "27000025");
    SHOWS("info series=s date=2027-01-01", "sequence=10");
}

TEST(a_cached_series_keeps_its_start_and_max_length)
{
    start(CACHED "series: [{name: s, pattern: 'S{n:1}', start: 8, max_length: 2}]");
    GIVES("next series=s", "S8");
    GIVES("next series=s", "S9");
    FAILS("next series=s", "exhausted");
}

TEST(a_series_ledger_or_refusal_bypasses_the_cache_for_every_request)
{
    start(CACHED "series: [{name: l, pattern: 'L{n:4}', ledger: true},"
                 " {name: o, pattern: 'O{n:4}', overflow: refuse}]");
    GIVES("next series=l", "L0001");
    GIVES("next L", "L0002");
    SHOWS("info L", "sequence=2");
    GIVES("next series=o", "O0001");
    GIVES("next O", "O0002");
    SHOWS("info O", "sequence=2");
}

TEST(a_row_with_limits_bypasses_the_cache)
{
    start(CACHED);
    GIVES("next A", "A0001");
    DO("limit A max=11");
    GIVES("next A", "A0011");
    FAILS("next A", "exhausted");
    DO("limit B validUntil=9000-01-01");
    GIVES("next B", "B0001");
    SHOWS("info B", "sequence=1");
}

TEST(codes_still_rise_after_a_draw_has_passed_the_cache_by)
{
    struct fake *witness = fake_named("witness");
    start(CACHED "witness: {driver: memory, database: witness}");
    GIVES("next A", "A0001");
    fake_inject(witness, (struct fake_fault){.calls = FAKE_WRITE, .outcome = SEQ_REFUSED});
    FAILS("next B", "unavailable", "witness");

    /* This draw arrives while the witness is down, and is served once that is back. */
    fake_inject(witness, (struct fake_fault){.calls = FAKE_WRITE, .blocks = true});
    send_off("next A");
    SOON_SHOWS("backends", "0.waiting=1");
    fake_inject(witness, (struct fake_fault){0});
    GIVES("await 1", "A0011");
    GIVES("next A", "A0012");
}
