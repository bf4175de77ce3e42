/* Series that are stored at run time. */
#include "rig.h"

#define INVOICE "define name=invoice pattern=INV-{yyyy}-{n:5}"
#define NEXT "next series=invoice date=2026-03-01"

TEST(a_stored_series_draws_and_outlasts_a_restart)
{
    start("");
    SHOWS(INVOICE, "name=invoice pattern=INV-{yyyy}-{n:5} source=stored version=1 updateBy=test");
    GIVES(NEXT, "INV-2026-00001");
    start("");
    GIVES(NEXT, "INV-2026-00002");
}

TEST(a_new_name_works_on_another_server_at_once)
{
    on("b");
    start("");
    FAILS(NEXT, "not_found");
    on("a");
    start("");
    DO(INVOICE);
    on("b");
    GIVES(NEXT, "INV-2026-00001");
}

TEST(a_change_holds_here_at_once_and_soon_on_another_server)
{
    start("");
    DO(INVOICE);
    GIVES(NEXT, "INV-2026-00001");
    on("b");
    start("");
    GIVES(NEXT, "INV-2026-00002");
    DO("define name=invoice version=1 pattern=RE-{yyyy}-{n:3}");
    GIVES(NEXT, "RE-2026-003");
    on("a");
    WAIT_UNTIL(strcmp(GET("preview series=invoice date=2026-03-01", ""), "RE-2026-004") == 0);
}

TEST(a_changed_pattern_prints_no_code_twice)
{
    start("");
    DO(INVOICE);
    GIVES(NEXT, "INV-2026-00001");
    DO("define name=invoice version=1 restart=never");
    GIVES(NEXT, "INV-2026-00002");
}

TEST(of_two_saves_from_one_version_the_second_is_stale)
{
    start("");
    DO(INVOICE);
    SHOWS("define name=invoice version=1 start=100", "version=2");
    FAILS("define name=invoice version=1 start=200", "stale_version");
    FAILS("define name=invoice start=200", "no_version");
    SHOWS("series_info name=invoice", "start=100 version=2");
}

TEST(a_define_changes_only_what_is_given_and_unset_restores_defaults)
{
    start("");
    DO(INVOICE " timezone=Asia/Shanghai maxLength=20 yearStarts=04-01");
    SHOWS("define name=invoice version=1 start=7",
          "pattern=INV-{yyyy}-{n:5} timezone=Asia/Shanghai maxLength=20 yearStarts=04-01 start=7");
    SHOWS("define name=invoice version=2 unset=start,maxLength",
          "start=1 maxLength=null timezone=Asia/Shanghai");
    FAILS("define name=invoice version=3 unset=colour", "invalid", "colour");
    GIVES("next series=invoice date=2026-12-31T16:30:00Z", "INV-2027-00001");
}

TEST(a_variable_is_a_list_a_glob_or_json)
{
    start("");
    SHOWS("define name=s pattern={a}/{b}/{c}/{n:1} vars.a=X,Y vars.b=T? 'vars.c=[\"1,5\", \"*\"]'",
          "vars.a.#=2 vars.a.1=Y vars.b=T? vars.c.#=2 vars.c.0=1,5");
    GIVES("next series=s vars.a=Y vars.b=T7 vars.c=1,5", "Y/T7/1,5/1");
    FAILS("next series=s vars.a=Z vars.b=T7 vars.c=1,5", "invalid", "vars.a");
    FAILS("next series=s vars.a=Y vars.b=T77 vars.c=1,5", "invalid", "vars.b");
    FAILS("next series=s vars.a=Y vars.b=T7 vars.c=other", "invalid", "vars.c");
    SHOWS("define name=s version=1 pattern={a}/{b}/{n:1} vars.a=Z",
          "vars.a=Z vars.b=T? vars.c=absent");
}

TEST(a_dry_run_shows_an_example_and_stores_nothing)
{
    start("");
    SHOWS("define name=s pattern=A{n:3}{check:mod97} dryRun=true", "example=A00168");
    FAILS("series_info name=s", "not_found");
    FAILS("next series=s", "not_found");
}

TEST(a_bad_setting_is_as_clear_as_in_the_file_and_stores_nothing)
{
    static const char *const cases[][2] = {
        {"pattern=INV", "pattern: INV"},
        {"pattern={x}{n:3}", "pattern: '{x}{n:3}'"},
        {"pattern=A{n:3} timezone=Mars/Base", "pattern: 'A{n:3}', timezone: Mars/Base"},
        {"pattern=A{n:3} restart=monthly", "pattern: 'A{n:3}', restart: monthly"},
        {"pattern=A{n:3} restart=hourly", "pattern: 'A{n:3}', restart: hourly"},
        {"pattern=A{n:3} yearStarts=13-01", "pattern: 'A{n:3}', year_starts: 13-01"},
    };
    start("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *in_file = objection_to(text("series: [{name: s, %s}]", cases[i][1]));
        HOLDS(in_file, "expected");
        FAILS(text("define name=s %s", cases[i][0]), "invalid", strstr(in_file, "expected"));
    }
    FAILS("define name=s", "invalid", "pattern");
    SHOWS("series_page", "total=0");
}

TEST(undefine_leaves_the_rows)
{
    start("");
    DO(INVOICE);
    DO(NEXT);
    DO("undefine name=invoice");
    FAILS(NEXT, "not_found");
    FAILS("undefine name=invoice", "not_found");
    DO(INVOICE);
    GIVES(NEXT, "INV-2026-00002");
}

TEST(a_name_in_the_file_cannot_be_stored_without_a_tenant)
{
    start("series: [{name: invoice, pattern: 'F{n:2}'}]");
    FAILS(INVOICE, "duplicate");
    SHOWS("series_info name=invoice", "source=file pattern=F{n:2} example=F01");
}

TEST(the_page_has_both_sources_in_the_order_of_their_names)
{
    start("series: [{name: b-file, pattern: 'F{n:2}'}]");
    DO("define name=c-stored pattern=C{n:2}");
    DO("define name=a-stored pattern=A{n:2}");
    SHOWS("series_page", "total=3 records.*.name=a-stored,b-file,c-stored");
    SHOWS("series_page name=stored", "total=2 records.*.source=stored,stored");
    SHOWS("series_page size=2 current=2", "total=3 records.*.name=c-stored");
}

TEST(a_stored_series_is_warned_of_others_that_print_alike)
{
    start("series: [{name: monthly, pattern: 'RE{yy}{MM}-{n:3}'}]");
    HOLDS(GET("define name=y pattern=RE{yy}{MM}-{n:3} restart=yearly", "warnings"), "monthly");
}

TEST(stored_series_live_in_the_first_backend_wherever_their_rows_do)
{
    const char *both = "backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"
                       "rules: [{match: 'INV*', backend: far}]";
    start(both);
    DO(INVOICE);
    GIVES(NEXT, "INV-2026-00001");
    SHOWS("info INV-2026-", "backend=far");
    on("b");
    start("");
    SHOWS("series_info name=invoice", "source=stored");
}

TEST(a_stored_pattern_must_give_a_prefix_that_can_be_named)
{
    start("");
    FAILS("define name=s 'pattern= {n:3}'", "invalid", "white space");
}
