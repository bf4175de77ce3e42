/* Tables that stay on schema 1, and what tells release 1.0 to keep away from those that do not. */
#include "rig.h"

#define YAML                                                             \
    "rules: [{match: L, ledger: true}, {match: LOG, cache: 10}]\n"       \
    "series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}," \
    " {name: week, pattern: 'W{wyy}{ww}{DDD}-{n:2}', restart: weekly},"  \
    " {name: check, pattern: 'C{n:2}{check:luhn}'}]"

static const char *const needs_schema_2[] = {
    "next A tenant=t",
    "next series=week",
    "next series=check",
    "limit L max=100",
    "confirm L code=L0001",
    "void L code=L0001 lastCode=L0003",
    "rewind L sequence=5 reason=typo",
};

static void use_every_feature_of_1_0(void)
{
    GIVES("generate L size=3 key=k", "L0001,L0002,L0003");
    GIVES("generate L size=3 key=k", "L0001,L0002,L0003");
    DO("void L code=L0002");
    DO("advance L sequence=10");
    SHOWS("ledger L", "records.*.kind=jump,void,draw");
    SHOWS("ledger L key=k", "total=1");
    GIVES("next LOG", "LOG0001");
    GIVES("next series=r date=2026-01-01 key=k", "R202601-0001");
    GIVES("next series=r date=2027-01-01 key=k", "R202601-0001");
    const char *id = GET("create A1 sequence=1", "id");
    DO("advance A sequence=10000");
    FAILS("next A", "overlap");
    DO(text("update id=%s remark=note", id));
    DO(text("delete id=%s force=true", id));
    SHOWS("page", "total=4");
}

TEST(schema_1_keeps_every_feature_of_1_0)
{
    DB->stays_on_schema_1 = true;
    start(YAML);
    use_every_feature_of_1_0();
    SHOWS("backends", "0.schemaVersion=1 0.up=true");
}

TEST(schema_1_keeps_the_guard_against_going_back)
{
    DB->stays_on_schema_1 = true;
    start("");
    DO("next A");
    struct fake_table *old = backup();
    DO("next A");
    RESTORE(old);
    GIVES("next A", "A0003");
}

TEST(what_needs_schema_2_is_unavailable_and_names_the_way_out)
{
    DB->stays_on_schema_1 = true;
    start(YAML);
    use_every_feature_of_1_0();
    for (size_t i = 0; i < G_N_ELEMENTS(needs_schema_2); i++)
        FAILS(needs_schema_2[i], "unavailable", "micro-seq schema memory");
    FAILS("define name=s pattern=S{n:2}", "unavailable", "micro-seq schema memory");
    FAILS("audit L", "unavailable", "micro-seq schema memory");
    FAILS("ledger L open=true", "unavailable", "micro-seq schema memory");
    FAILS("next series=unknown", "not_found");
    GIVES("next L", "L0011");
}

TEST(only_what_1_0_would_mishandle_raises_the_oldest_reader)
{
    start("witness: off\n" YAML);
    use_every_feature_of_1_0();
    DO("define name=s pattern=S{n:2} start=5");
    DO("next series=s");
    DO("audit L");
    DO("preview series=check");
    SHOWS("page tenant=t", "total=0");
    FAILS("confirm L code=L9999", "not_found");
    SHOWS("backends", "0.schemaVersion=2");
    stop();
    const struct fake_table *untouched = backup();
    assert_int_equal(untouched->oldest_reader, 0);

    for (size_t i = 0; i < G_N_ELEMENTS(needs_schema_2); i++) {
        RESTORE(untouched);
        start("witness: off\n" YAML);
        DO(needs_schema_2[i]);
        stop();
        assert_int_equal(backup()->oldest_reader, 2);
    }
}
