/*
 * A seeded property of a series under edits: no code comes twice, and each number is the next above
 * those of every sequence that has drawn, for the same values, on a date in the same period.
 */
#include "rig.h"

#include <stdlib.h>

enum {
    ROUNDS = 40,
    STEPS = 40
};

static const char *const patterns[] = {"A{v}{yyyy}{MM}-{n:3}",
                                       "A{v}{yyyy}{MM}-{n:5}",
                                       "A{v}{yyyy}{MM}-{n:###}",
                                       "B{v}{yy}{MMM}{n:AA#}",
                                       "{n:3}/{v}/{MM:roman}/{yyyy}",
                                       "C{yyyy+543}{MM}{v}{n:XX}",
                                       "D{v}{y}{MM}{n:3}{check:be97}",
                                       "E{v}{yy}{MM}{n:XXXX:scramble=one}",
                                       "E{v}{yy}{MM}{n:XXXX:scramble=two}",
                                       "E{v}{yy}{MM}{n:4}"};
static const char *const dates[] = {"2025-12-31", "2026-01-01", "2026-01-31", "2026-08-15"};

/* Two dates are in one period if they agree in so many characters. */
static const struct restart {
    const char *name;
    size_t characters;
} restarts[] = {{"never", 0}, {"yearly", 4}, {"monthly", 7}};

struct draw {
    const char *code;
    const char *prefix;
    const char *date;
    char value;
    long long number;
};

struct round {
    GRand *dice;
    const char *tenant;
    const struct restart *restart;
    const char *version; /* as a parameter */
    struct draw draws[STEPS];
    size_t count;
    int carried; /* how many draws went on from another sequence */
};

#define ANY_OF(round, array) (array)[g_rand_int_range((round)->dice, 0, G_N_ELEMENTS(array))]

static bool is_about_scrambling(const struct reply *reply)
{
    return reply->status == SEQ_INVALID && strstr(reply->error.message, "old codes");
}

static void edit(struct round *round)
{
    const struct restart *restart = &ANY_OF(round, restarts);
    const struct reply *reply =
        run(text("define name=s tenant=%s pattern=%s restart=%s vars.v=X,Y %s", round->tenant,
                 ANY_OF(round, patterns), restart->name, round->version));
    if (is_about_scrambling(reply))
        return;
    if (reply->status != SEQ_OK)
        fail_msg("%s", reply->error.message);
    round->restart = restart;
    round->version = text("version=%s", pick(reply->value, "version"));
}

static long long counter_of(const struct round *round, const char *prefix)
{
    long long counter = 0;
    for (const struct draw *each = round->draws; each < round->draws + round->count; each++)
        counter = strcmp(each->prefix, prefix) == 0 ? each->number : counter;
    return counter;
}

static long long expected_number(const struct round *round, const struct draw *draw)
{
    long long highest = counter_of(round, draw->prefix);
    for (const struct draw *each = round->draws; each < round->draws + round->count; each++)
        if (each->value == draw->value &&
            strncmp(each->date, draw->date, round->restart->characters) == 0)
            highest = MAX(highest, counter_of(round, each->prefix));
    return highest + 1;
}

static bool goes_on_above_longer_period(const struct round *round, const struct draw *draw)
{
    for (const struct draw *each = round->draws; each < round->draws + round->count; each++)
        if (each->value == draw->value &&
            (strstr(each->prefix, "{M") || strstr(each->prefix, "{y") ||
             strstr(each->prefix, "{d")) &&
            counter_of(round, each->prefix) + 1 == draw->number)
            return draw->number > expected_number(round, draw);
    return false;
}

static void draw_one(struct round *round)
{
    struct draw draw = {.date = ANY_OF(round, dates)};
    draw.value = g_rand_boolean(round->dice) ? 'X' : 'Y';
    const char *target =
        text("series=s tenant=%s date=%s vars.v=%c", round->tenant, draw.date, draw.value);
    const struct reply *reply = run(text("next %s", target));
    if (is_about_scrambling(reply) || reply->status == SEQ_OVERLAP)
        return;
    if (reply->status != SEQ_OK)
        fail_msg("%s: %s", target, reply->error.message);
    draw.code = pick(reply->value, "");
    draw.prefix = GET(text("info %s", target), "prefix");
    draw.number = strtoll(GET(text("info %s", target), "sequence"), NULL, 10);

    for (size_t i = 0; i < round->count; i++)
        assert_string_not_equal(round->draws[i].code, draw.code);
    /* It also goes on above a row of a longer period that may have printed the same text. */
    if (draw.number != expected_number(round, &draw) && !goes_on_above_longer_period(round, &draw))
        fail_msg("%s gave %s, but the next number was %lld", target, draw.code,
                 expected_number(round, &draw));
    round->carried += draw.number > counter_of(round, draw.prefix) + 1;
    round->draws[round->count++] = draw;
}

TEST(the_count_goes_on_and_every_code_is_found_again)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(20261229);
    size_t drawn = 0;
    int carried = 0;
    start("rules: [{match: '*', ledger: true}]");
    for (int i = 0; i < ROUNDS; i++) {
        struct round round = {
            .dice = dice, .tenant = text("t%d", i), .restart = restarts, .version = ""};
        for (int step = 0; step < STEPS; step++)
            (step == 0 || g_rand_int_range(dice, 0, 4) == 0 ? edit : draw_one)(&round);
        for (const struct draw *each = round.draws; each < round.draws + round.count; each++)
            SHOWS(text("parse code=%s tenant=%s", each->code, round.tenant),
                  text("series=s vars.v=%c prefix=%s number=%lld drawn=true state=open",
                       each->value, each->prefix, each->number));
        drawn += round.count;
        carried += round.carried;
    }
    assert_true(drawn > ROUNDS * STEPS * 2 / 3 && carried > ROUNDS);
}
