/* Masks, scrambled counters and the less usual fields, under each of the other rules. */
#include "restores.h"

#include <stdlib.h>

#define HIDDEN "T{n:######:scramble=k3v9q}"

static const char *series_with(const char *pattern, const char *settings)
{
    return text("series: [{name: s, pattern: '%s', %s}]\n", pattern, settings);
}

TEST(a_mask_carries_into_its_letters_and_then_ends)
{
    start(series_with("P-{n:AA###}", "overflow: widen"));
    GIVES("next series=s", "P-AA001");
    DO("advance series=s code=P-AA998");
    GIVES("generate series=s size=2", "P-AA999,P-AB000");
    DO("advance series=s code=P-ZZ998");
    SHOWS("info series=s", "sequence=675998 left=1");
    FAILS("generate series=s size=2", "exhausted");
    GIVES("next series=s", "P-ZZ999");
    FAILS("next series=s", "exhausted");
    FAILS("preview series=s", "exhausted");
}

TEST(a_counter_cannot_be_set_beyond_its_mask)
{
    start(series_with("P-{n:A#}", "ledger: true"));
    DO("next series=s");
    assert_int_not_equal(run("advance series=s sequence=260")->status, SEQ_OK);
    assert_int_not_equal(run("update id=1 version=1 sequence=260")->status, SEQ_OK);
    GIVES("next series=s", "P-A2");
    FAILS("define name=late pattern=Q{n:A#} start=260", "invalid", "start");
}

TEST(a_mask_of_x_leaves_out_the_letters_that_are_misread)
{
    start(series_with("L{n:X}", ""));
    GIVES("generate series=s size=31", "L1,L2,L3,L4,L5,L6,L7,L8,L9,LA,LB,LC,LD,LE,LF,LG,LH,LJ,LK,"
                                       "LM,LN,LP,LQ,LR,LS,LT,LV,LW,LX,LY,LZ");
}

TEST(a_scrambled_series_gives_each_code_once_in_no_visible_order)
{
    enum {
        CODES = 999999,
        BATCH = CODES / 11
    };
    g_autofree bool *seen = g_new0(bool, CODES + 1);
    long before = 0;
    int rises = 0;
    int near = 0;
    start(series_with(HIDDEN, ""));
    for (int drawn = 0; drawn < CODES; drawn += BATCH) {
        AUTO_REPLY reply = call(current_server(), text("generate series=s size=%d", BATCH));
        assert_int_equal(reply.status, SEQ_OK);
        assert_int_equal(reply.value->count, BATCH);
        for (size_t i = 0; i < BATCH; i++) {
            const char *code = reply.value->items[i].text;
            long printed = strtol(code + 1, NULL, 10);
            assert_true(*code == 'T' && strlen(code) == 7 && strspn(code + 1, G_CSET_DIGITS) == 6);
            assert_true(printed >= 1 && !seen[printed]);
            seen[printed] = true;
            rises += printed > before;
            near += labs(printed - before) <= 1000;
            before = printed;
        }
    }
    /* In a random order, half of the steps rise, and two in a thousand are that short. */
    assert_in_range(rises, 497000, 503000);
    assert_in_range(near, 1700, 2300);
    FAILS("next series=s", "exhausted");
}

/* These codes were worked out apart from this program. Labels carry them, so they never change. */
TEST(scrambled_codes_are_the_same_on_every_server)
{
    start_as("a", series_with(HIDDEN, ""));
    GIVES("next series=s", "T371291");
    start_as("b", series_with(HIDDEN, ""));
    GIVES("generate series=s size=2", "T685515,T974981");
    DO("advance series=s sequence=999998");
    GIVES("next series=s", "T899172");
}

TEST(each_word_and_each_tenant_has_its_own_order)
{
    start("series: [{name: s, pattern: '" HIDDEN "'},"
          " {name: other, pattern: 'T{n:######:scramble=other}'}]");
    const char *own = GET("next series=s tenant=t", "");
    assert_string_not_equal(own, GET("preview series=s", ""));
    assert_string_not_equal(own, GET("preview series=s tenant=u", ""));
    assert_string_not_equal(GET("preview series=other", ""), GET("preview series=s", ""));
    SHOWS(text("parse code=%s tenant=t", own), "number=1 drawn=true tenant=t");
}

TEST(what_cannot_be_scrambled)
{
    start("");
    FAILS("define name=s pattern=T{n:######:scramble}", "invalid", "{n:######:scramble=");
    FAILS("define name=s pattern=T{n:#####:scramble=w}", "invalid", "a million");
    FAILS("define name=s pattern=T{n:6:scramble=w}", "invalid", "a mask");
    DO("define name=s pattern=T{n:XXXX:scramble=w}");
}

TEST(an_edit_must_not_scramble_into_old_codes)
{
    start("");
    DO("define name=s pattern=T{n:6}");
    DO("next series=s");
    FAILS("define name=s version=1 pattern=" HIDDEN, "invalid", "old codes");
    DO("define name=s version=1 pattern=U{n:######:scramble=one}");
    SHOWS(text("parse code=%s", GET("next series=s", "")), "number=2");
    FAILS("define name=s version=2 pattern=U{n:######:scramble=two}", "invalid", "old codes");
    FAILS("define name=s version=2 pattern=U{n:6}", "invalid", "old codes");
}

TEST(a_plain_sequence_stops_before_a_scrambled_code)
{
    start(series_with(HIDDEN, ""));
    GIVES("next series=s", "T371291");
    DO("create T codeLength=6 sequence=371289");
    FAILS("generate T size=5", "overlap", "T371291");
    DO("next T");
    FAILS("next T", "overlap", "T371291", HIDDEN);
}

TEST(a_scrambled_series_stops_before_a_plain_code)
{
    start(series_with(HIDDEN, ""));
    DO("create T codeLength=6 sequence=371290");
    GIVES("next T", "T371291");
    FAILS("next series=s", "overlap", "T371291");
}

TEST(a_roman_month_in_a_yearly_series)
{
    start(series_with("{n:3}/SK/{MM:roman}/{yyyy}", "restart: yearly"));
    GIVES("next series=s date=2026-01-10", "001/SK/I/2026");
    GIVES("next series=s date=2026-08-10", "002/SK/VIII/2026");
    GIVES("next series=s date=2027-01-10", "001/SK/I/2027");
}

TEST(the_year_of_another_era)
{
    start(
        "series: [{name: th, pattern: 'IV{yyyy+543}-{n:4}'},"
        " {name: tw, pattern: '{yyyy-1911}/{n:2}'}, {name: late, pattern: 'R{yyyy-2030}-{n:2}'}]");
    GIVES("next series=th date=2026-06-01", "IV2569-0001");
    GIVES("next series=tw date=2026-06-01", "115/01");
    FAILS("next series=late date=2026-06-01", "invalid", "{yyyy-2030}");
}

TEST(an_era_year_is_read_at_the_length_that_it_has_now)
{
    start(series_with("A{yyyy-1911}{n:4}", ""));
    SHOWS("parse code=A1150317", "prefix=A115 number=317");
    SHOWS("advance series=s code=A1150317", "prefix=A115 sequence=317");
    GIVES("next series=s date=2026-06-01", "A1150318");
}

/* Number 1 in the year 11 and number 11 in the year 1 would both print as F111. */
TEST(an_era_year_that_is_left_open_must_stand_apart_from_the_counter)
{
    start("");
    FAILS("define name=s pattern=F{yyyy-2015}{n:1} restart=never", "invalid");
    FAILS("define name=s pattern=F{n:1}0{yyyy-2015} restart=never", "invalid");
    DO("define name=s pattern=F{yyyy-2015}-{n:1} restart=never");
}

TEST(a_year_of_one_digit_goes_on_counting_ten_years_later)
{
    start(series_with("Y{y}-{n:2}", "restart: yearly, max_past: 9000d"));
    GIVES("next series=s date=2016-06-01", "Y6-01");
    GIVES("next series=s date=2017-06-01", "Y7-01");
    GIVES("next series=s date=2026-06-01", "Y6-02");
}

TEST(the_belgian_check_is_97_for_no_remainder)
{
    start(series_with("{n:10}{check:be97}", "start: 96"));
    GIVES("generate series=s size=3", "000000009696,000000009797,000000009801");
    FAILS("parse code=000000009700", "invalid", "check digit");
}

TEST(a_misspelt_field_names_the_one_that_was_meant)
{
    start("");
    FAILS("define name=s pattern=INV-{YYYY}-{n:4}", "invalid", "did you mean {yyyy}?");
    FAILS("define name=s pattern=INV-{yyyy}{mm}-{n:4}", "invalid", "did you mean {MM}?");
    HOLDS(objection_to(series_with("INV-{YYYY}-{n:4}", "")), "did you mean {yyyy}?");
    DO("define name=s pattern=INV-{YYYY}-{n:4} vars.YYYY=A,B");
    GIVES("next series=s vars.YYYY=B", "INV-B-0001");
}

TEST(parse_takes_a_code_as_it_is_typed)
{
    start(series_with("K-{n:XXX}", ""));
    DO("generate series=s size=33");
    SHOWS("parse code=' k-oli '", "code=K-011 series=s number=33 drawn=true state=null");
    SHOWS("parse code=K-012", "number=34 drawn=false");
    FAILS("parse code=K-01U", "not_found");
}

TEST(of_two_series_that_fit_a_code_the_one_that_drew_it_wins)
{
    start("series: [{name: a, pattern: 'T{n:X#}'}, {name: b, pattern: 'T{n:A#}'}]");
    GIVES("next series=b", "TA1");
    SHOWS("parse code=TA1", "series=b number=1 drawn=true");
    GIVES("next series=a", "T01");
    SHOWS("parse code=T01", "series=a number=1 drawn=true");
}

/* Each new field, in a row of its own period and left open. */
static const struct form {
    const char *pattern;
    const char *restart;
    const char *first; /* its code for 1; NULL where that is scrambled */
} forms[] = {
    {"A{v}-{n:AA###}", "never", "AX-AA001"},
    {"B{v}{n:XX}/{yy}", "yearly", "BX01/26"},
    {"C{v}{n:XXXXXX:scramble=w}", "never", NULL},
    {"D{v}{yy}{MMM}{n:######:scramble=w}{check:luhn}", "yearly", NULL},
    {"E{v}{yyyy}{MMM}{n:3}", "monthly", "EX2026AUG001"},
    {"F{v}{yyyy}{MMM}{n:3}", "yearly", "FX2026AUG001"},
    {"{n:3}/G{v}/{MM:roman}/{yyyy}", "monthly", "001/GX/VIII/2026"},
    {"H{v}{yyyy}{MM:roman}{n:3}", "yearly", "HX2026VIII001"},
    {"I{v}{y}{n:3}", "yearly", "IX6001"},
    {"J{v}{y}{n:3}", "never", "JX6001"},
    {"K{v}{yyyy+543}-{n:3}", "yearly", "KX2569-001"},
    {"L{v}{yyyy-1911}-{n:3}", "never", "LX115-001"},
    {"M{v}{yy+543}{n:3}", "never", "MX69001"},
    {"N{v}{yyyy}{n:3}{check:be97}", "yearly", "NX202600159"},
    {"O{v}{yyyy-1911}{n:3}", "yearly", "OX115001"},
};

#define FORMS_END (forms + G_N_ELEMENTS(forms))

static const char *all_forms(const char *settings)
{
    const char *list = "";
    for (const struct form *form = forms; form < FORMS_END; form++)
        list = text("%s{name: s%td, pattern: '%s', restart: %s, vars: {v: [X, Y]}, %s},", list,
                    form - forms, form->pattern, form->restart, settings);
    return text("series: [%s]\n", list);
}

static const char *named(const struct form *form)
{
    return text("series=s%td vars.v=X date=2026-08-15", form - forms);
}

static const char *draw(const struct form *form, const char *options)
{
    return GET(text("next %s %s", named(form), options), "");
}

TEST(each_form_prints_and_parses)
{
    start(all_forms(""));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        const char *code = GET(text("preview %s", named(form)), "");
        if (form->first)
            assert_string_equal(code, form->first);
        for (int number = 1; number <= 40; number++) {
            assert_string_equal(draw(form, ""), code);
            SHOWS(text("parse code=%s", code),
                  text("code=%s series=s%td vars.v=X number=%d drawn=true", code, form - forms,
                       number));
            code = GET(text("preview %s", named(form)), "");
        }
        SHOWS(text("parse code=%s", code), "number=41 drawn=false");
    }
}

TEST(each_form_goes_on_from_its_last_code)
{
    start(all_forms(""));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        const char *last = GET(text("generate %s size=3 tenant=t", named(form)), "2");
        const char *next = GET(text("preview %s tenant=t", named(form)), "");
        const struct reply *row = run(text("info %s tenant=t", named(form)));
        DO(text("delete id=%s force=true tenant=t", pick(row->value, "id")));
        SHOWS(text("advance series=s%td code=%s tenant=t", form - forms, last), "sequence=3");
        assert_string_equal(draw(form, "tenant=t"), next);
    }
}

TEST(each_form_comes_from_a_cached_block_as_it_would_without)
{
    start(text("%srules: [{match: '*', cache: 10}]", all_forms("")));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        for (int number = 1; number <= 25; number++)
            SHOWS(text("parse code=%s tenant=t", draw(form, "tenant=t")),
                  text("number=%d drawn=true", number));
    }
}

TEST(each_form_repeats_for_a_key)
{
    start(all_forms(""));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        const char *command = text("generate %s size=3 key=k", named(form));
        const char *codes = GET(command, "");
        assert_null(strstr(codes, draw(form, "")));
        start(all_forms(""));
        GIVES(command, codes);
    }
}

TEST(each_form_is_in_the_ledger_as_it_was_printed)
{
    start(all_forms("ledger: true"));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        const char *codes[] = {draw(form, ""), draw(form, "key=k"), draw(form, ""), draw(form, "")};
        SHOWS(text("ledger %s after=0", named(form)),
              text("records.*.firstCode=%s,%s,%s,%s", codes[0], codes[1], codes[2], codes[3]));
        SHOWS(text("ledger code=%s", codes[2]), "total=1 records.0.first=3");
        SHOWS(text("confirm %s code=%s", named(form), codes[0]), text("lastCode=%s", codes[0]));
        SHOWS(text("void %s key=k", named(form)), text("firstCode=%s", codes[1]));
        SHOWS(text("void %s code=%s lastCode=%s", named(form), codes[2], codes[3]),
              "first=3 last=4");
        SHOWS(text("parse code=%s", codes[0]), "state=confirmed");
        SHOWS(text("parse code=%s", codes[3]), "state=voided");
        SHOWS(text("audit %s", named(form)), "confirmed=1 voided=3 complete=true intact=true");
    }
}

TEST(each_form_goes_on_after_a_restore)
{
    const char *next[G_N_ELEMENTS(forms)];
    start(all_forms("ledger: true"));
    struct fake_table *empty = backup();
    for (const struct form *form = forms; form < FORMS_END; form++) {
        DO(text("generate %s size=5", named(form)));
        next[form - forms] = GET(text("preview %s", named(form)), "");
    }
    restart_on(empty, all_forms("ledger: true"));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        assert_string_equal(draw(form, ""), next[form - forms]);
        SHOWS(text("audit %s", named(form)), "lost=5 open=1");
    }
}

/*
 * Defines a series whose first code is this one, with a mask at the last place that can start one.
 */
static void define_rival(const char *code, const char *tenant)
{
    int place = (int)strlen(code) - 1;
    while (strchr("0A", code[place]))
        place--;
    bool is_digit = g_ascii_isdigit(code[place]);
    DO(text("define name=rival tenant=%s pattern=%.*s{n:%s}%s start=%d", tenant, place, code,
            is_digit ? "#" : "A", code + place + 1, code[place] - (is_digit ? '0' : 'A')));
}

TEST(each_form_and_a_rival_refuse_a_code_that_the_other_has_given)
{
    start(all_forms(""));
    for (const struct form *form = forms; form < FORMS_END; form++) {
        const char *own = text("%s tenant=own%td", named(form), form - forms);
        const char *code = GET(text("next %s", own), "");
        define_rival(code, text("own%td", form - forms));
        FAILS(text("next series=rival tenant=own%td", form - forms), "overlap", code);

        own = text("%s tenant=rival%td", named(form), form - forms);
        code = GET(text("preview %s", own), "");
        define_rival(code, text("rival%td", form - forms));
        GIVES(text("next series=rival tenant=rival%td", form - forms), code);
        FAILS(text("next %s", own), "overlap", code);
    }
}

#define ANY_OF(array) (array)[g_rand_int_range(dice, 0, G_N_ELEMENTS(array))]

static const char *any_pattern(GRand *dice)
{
    static const char *const years[] = {"",         "{yyyy}",     "{y}",
                                        "{yy+543}", "{yyyy+543}", "{yyyy-1911}"};
    static const char *const months[] = {"", "", "{MM}", "{MMM}", "{MM:roman}"};
    static const char *const counters[] = {"{n:1}", "{n:4}", "{n:AA#}", "{n:XXX}",
                                           "{n:XXXX:scramble=w}"};
    static const char *const texts[] = {"", "", "", "-", "1", "I"};
    static const char *const checks[] = {"", "", "{check:be97}", "{check:luhn}"};
    const char *fields[4] = {"{v}"};
    fields[1] = ANY_OF(years);
    fields[2] = ANY_OF(months);
    fields[3] = ANY_OF(counters);
    const char *pattern = "";
    for (int left = G_N_ELEMENTS(fields); left > 0; left--) {
        int chosen = g_rand_int_range(dice, 0, left);
        pattern = text("%s%s%s", pattern, ANY_OF(texts), fields[chosen]);
        fields[chosen] = fields[left - 1];
    }
    return text("%s%s", pattern, ANY_OF(checks));
}

TEST(every_code_of_a_random_pattern_parses_to_its_series_values_and_number)
{
    static const char *const restarts[] = {"", "restart=never", "restart=yearly"};
    static const char *const values[] = {"B", "V", "1", "11"};
    g_autoptr(GRand) dice = g_rand_new_with_seed(20261229);
    int parsed = 0;
    start("");
    for (int i = 0; i < 300; i++) {
        const char *pattern = any_pattern(dice);
        if (run(text("define name=s tenant=t%d pattern=%s vars.v=B,V,1,11 %s", i, pattern,
                     ANY_OF(restarts)))
                ->status != SEQ_OK)
            continue;
        for (int turn = 0; turn < 4; turn++) {
            const char *value = ANY_OF(values);
            const char *target = text("series=s tenant=t%d vars.v=%s date=2026-%02d-01", i, value,
                                      g_rand_int_range(dice, 1, 13));
            const struct reply *reply = run(text("generate %s size=7", target));
            if (reply->status == SEQ_OVERLAP)
                continue;
            assert_int_equal(reply->status, SEQ_OK);
            const char *code = pick(reply->value, "6");
            SHOWS(text("parse tenant=t%d code=%s", i, code),
                  text("series=s vars.v=%s number=%s drawn=true", value,
                       GET(text("info %s", target), "sequence")));
            parsed++;
        }
    }
    assert_true(parsed > 600);
}
