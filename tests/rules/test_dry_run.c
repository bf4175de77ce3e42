/* Dry runs, and how many codes a sequence has left. */
#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"

/* Runs a command as a dry run, which must show these parts and commit nothing. */
#define WOULD_SHOW(command, parts)                         \
    do {                                                   \
        int64_t commits = fake_state(DB).commits;          \
        SHOWS(command " dryRun=true", parts);              \
        assert_int_equal(fake_state(DB).commits, commits); \
    } while (0)

static void start_with_three_draws(const char *yaml)
{
    start(yaml);
    DO("generate A size=3");
}

TEST(create)
{
    start_with_three_draws("");
    WOULD_SHOW("create B sequence=41 codeLength=6",
               "prefix=B sequence=41 next=B000042 refusal=null");
    FAILS("info B", "not_found");
    SHOWS("create B", "next=null refusal=null");
}

TEST(update)
{
    start_with_three_draws("");
    WOULD_SHOW("update id=1 codeLength=6", "codeLength=6 next=A000004");
    GIVES("next A", "A0004");
}

TEST(advance)
{
    start_with_three_draws(LEDGER);
    WOULD_SHOW("advance A sequence=500", "sequence=500 next=A0501");
    WOULD_SHOW("advance NEW sequence=7", "sequence=7 next=NEW0008");
    GIVES("next A", "A0004");
    SHOWS("ledger A", "records.*.kind=draw,draw");
    SHOWS("page", "total=1");
}

TEST(limit)
{
    start_with_three_draws("");
    WOULD_SHOW("limit A max=5", "max=5 left=2 next=A0004");
    WOULD_SHOW("limit A max=3", "left=0 next=null refusal=exhausted");
    WOULD_SHOW("limit A closed=true", "closed=true next=null refusal=exhausted");
    HOLDS(GET("limit A closed=true dryRun=true", "refusalMessage"), "closed");
    GIVES("generate A size=3", "A0004,A0005,A0006");
}

TEST(limit_of_a_series)
{
    start("series: [{name: s, pattern: 'S{b}-{n:2}', vars: {b: [A, B]}}]");
    DO("next series=s vars.b=A");
    WOULD_SHOW("limit series=s vars.b=A closed=true", "closed=true refusal=exhausted");
    WOULD_SHOW("limit series=s closed=true", "closed=true");
    GIVES("next series=s vars.b=A", "SA-02");
    GIVES("next series=s vars.b=B", "SB-01");
}

TEST(delete)
{
    start_with_three_draws("");
    DO("delete id=1 force=true dryRun=true");
    GIVES("next A", "A0004");
}

TEST(void_of_a_range)
{
    start_with_three_draws(LEDGER);
    WOULD_SHOW("void A code=A0001 lastCode=A0002", "kind=void first=1 last=2");
    SHOWS("audit A", "open=3 voided=0 intact=true");
}

TEST(define_shows_where_the_count_would_go_on)
{
    start("");
    DO("define name=s pattern=A{n:3}");
    DO("generate series=s size=30");
    WOULD_SHOW("define name=s version=1 pattern=B{n:3}", "example=B001 next=B031");
    DO("limit series=s closed=true");
    WOULD_SHOW("define name=s version=1 pattern=B{n:3}", "next=null refusal=exhausted");
}

TEST(a_dry_run_foresees_an_overlap)
{
    start("");
    DO("next A0");
    WOULD_SHOW("create A codeLength=5", "next=null refusal=overlap");
}

TEST(a_dry_run_gets_the_error_of_the_real_call)
{
    static const char *const cases[][2] = {
        {"create A", "duplicate"},
        {"update id=1 version=1 sequence=1", "would_repeat"},
        {"update id=1 version=7 sequence=9", "stale_version"},
        {"advance s sequence=5", "invalid"},
        {"limit A validUntil=soon", "invalid"},
        {"delete id=1", "would_repeat"},
        {"delete id=9", "not_found"},
        {"void A code=A0009", "not_found"},
    };
    start_with_three_draws(LEDGER "series: [{name: s, pattern: 'S{n:2}'}]");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *message = text("%s", run(text("%s dryRun=true", cases[i][0]))->error.message);
        FAILS(text("%s dryRun=true", cases[i][0]), cases[i][1]);
        FAILS(cases[i][0], cases[i][1], message);
    }
}

TEST(a_dry_run_leaves_a_cached_block_alone)
{
    start_with_three_draws("rules: [{match: A, cache: 10}]");
    DO("advance A sequence=500 dryRun=true");
    DO("limit A closed=true dryRun=true");
    GIVES("next A", "A0004");
}

TEST(a_draw_in_the_same_batch_sees_nothing_of_a_dry_run)
{
    start_with_three_draws("");
    FAULT(.calls = FAKE_COMMIT, .blocks = true);
    send_off("next A");
    WAIT_UNTIL(fake_state(DB).strikes > 0);
    send_off("advance A sequence=500 dryRun=true");
    SOON_SHOWS("backends", "0.waiting=2");
    send_off("next A");
    SOON_SHOWS("backends", "0.waiting=3");
    HEAL();
    SHOWS("await 2", "next=A0501");
    GIVES("await 3", "A0005");
}

TEST(left_is_null_where_nothing_will_stop_the_sequence)
{
    start_with_three_draws("");
    SHOWS("info A", "left=null");
}

TEST(left_counts_to_the_nearest_of_the_width_and_the_limits)
{
    start_with_three_draws("rules: [{match: A, overflow: refuse}]");
    SHOWS("info A", "left=9996");
    SHOWS("limit A max=50000", "left=9996");
    SHOWS("limit A max=10", "left=7");
    SHOWS("page", "records.*.left=7");
    SHOWS("limit A closed=true", "left=0");
    SHOWS("limit A closed=none validUntil=2020-01-01", "left=0");
}

TEST(left_counts_to_a_series_max_length_and_to_the_end_of_a_mask)
{
    start("series: [{name: s, pattern: 'S{n:2}', max_length: 4}, {name: m, pattern: 'M{n:A#}'}]");
    DO("next series=s");
    SHOWS("info series=s", "left=998");
    SHOWS("info S", "left=998");
    DO("generate series=s size=998");
    SHOWS("info S", "left=0");
    FAILS("next series=s", "exhausted");
    DO("next series=m");
    SHOWS("info series=m", "left=258");
}
