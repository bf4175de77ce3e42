/* A key belongs to a series and its named values, and to a period once it is old. */
#include "rig.h"

#define SHOP_FIRST "{shop}-{till}-{n:3}"
#define TILL_FIRST "T{till}/{shop}/{n:3}"
#define IN_FILE(pattern) "series: [{name: s, pattern: '" pattern "', vars: {shop: '*', till: '*'}}]"
#define DEFINE(pattern) "define name=s vars.shop=* vars.till=* pattern=" pattern
#define YEARLY "series: [{name: s, pattern: 'I{yyyy}-{n:3}', ledger: true}]"

#define SHOP_1 "next series=s key=k vars.shop=1 vars.till=2"
#define SHOP_2 "next series=s key=k vars.shop=2 vars.till=1"

static void expect_each_shop_to_get_its_own(const char *tenant)
{
    GIVES(text(SHOP_2 " %s", tenant), "T1/2/001");
    GIVES(text(SHOP_1 " %s", tenant), "1-2-001");
}

static void age_the_first_entry(void)
{
    struct fake_table *table = backup();
    table->entries[0].time = "2020-03-01T10:00:00Z";
    RESTORE(table);
}

TEST(variables_change_places_across_a_restart)
{
    start(IN_FILE(SHOP_FIRST));
    GIVES(SHOP_1, "1-2-001");
    start(IN_FILE(TILL_FIRST));
    expect_each_shop_to_get_its_own("");
}

TEST(variables_change_places_in_a_define)
{
    start("");
    DO(DEFINE(SHOP_FIRST));
    GIVES(SHOP_1, "1-2-001");
    DO(DEFINE(TILL_FIRST) " version=1");
    expect_each_shop_to_get_its_own("");
}

TEST(variables_change_places_across_an_undefine)
{
    start("");
    DO(DEFINE(SHOP_FIRST));
    GIVES(SHOP_1, "1-2-001");
    DO("undefine name=s");
    DO(DEFINE(TILL_FIRST));
    expect_each_shop_to_get_its_own("");
}

TEST(variables_change_places_in_a_tenants_own_series)
{
    start(IN_FILE(SHOP_FIRST));
    GIVES(SHOP_1 " tenant=t", "1-2-001");
    DO(DEFINE(TILL_FIRST) " tenant=t");
    expect_each_shop_to_get_its_own("tenant=t");
}

TEST(long_values_that_differ_only_at_their_ends_have_keys_and_counts_of_their_own)
{
    const char *next = text("next series=s key=k vars.shop=%025d vars.till=%024d", 0, 0);
    start(IN_FILE(SHOP_FIRST));
    const char *first = GET(text("%s1", next), "");
    HOLDS(GET(text("%s2", next), ""), "2-001");
    GIVES(text("%s1", next), first);
}

TEST(a_young_key_replays_in_another_period)
{
    start(YEARLY);
    GIVES("next series=s key=order-1 date=2020-12-31", "I2020-001");
    GIVES("next series=s key=order-1 date=2021-01-01", "I2020-001");
}

TEST(an_old_key_with_a_date_in_another_period_is_no_retry)
{
    start(YEARLY);
    DO("next series=s key=order-1 date=2020-03-01");
    age_the_first_entry();
    FAILS("next series=s key=order-1 date=2021-03-01", "key_reused");
    GIVES("next series=s key=order-1 date=2020-12-31", "I2020-001");
    GIVES("next series=s key=order-1", "I2020-001");
    SHOWS("page", "total=1");
}

TEST(an_old_key_replays_in_its_own_period_under_a_new_pattern)
{
    start(YEARLY);
    DO("next series=s key=order-1 date=2020-03-01");
    age_the_first_entry();
    start("series: [{name: s, pattern: 'R{yyyy}-{n:3}', ledger: true}]");
    GIVES("next series=s key=order-1 date=2020-04-01", "I2020-001");
    FAILS("next series=s key=order-1 date=2021-04-01", "key_reused");
}

TEST(confirm_and_void_do_not_find_a_key_of_another_period_at_any_age)
{
    start(YEARLY);
    DO("next series=s key=order-1 date=2020-03-01");
    DO("next series=s key=order-2 date=2021-03-01");
    FAILS("void series=s key=order-1 date=2021-03-01", "not_found");
    FAILS("confirm series=s key=order-1 date=2021-03-01", "not_found");
    age_the_first_entry();
    FAILS("void series=s key=order-1 date=2021-03-01", "not_found");
    SHOWS("ledger I2020-", "records.*.kind=draw");
}
