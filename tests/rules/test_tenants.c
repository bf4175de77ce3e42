/* Each tenant has its own rows, keys, ledger and stored series. */
#include "rig.h"

#define TWO_BACKENDS "backends: [{name: main, driver: memory}, {name: far, driver: memory}]\n"

TEST(two_tenants_print_the_same_code_and_see_only_their_own)
{
    start("");
    DO("define tenant=a name=invoice pattern=INV-{yyyy}-{n:5} ledger=true");
    DO("define tenant=b name=invoice pattern=INV-{yyyy}-{n:5} ledger=true");
    DO("define tenant=b name=credit pattern=CR{n:5}");
    GIVES("next tenant=a series=invoice date=2026-01-01 key=1", "INV-2026-00001");
    GIVES("next tenant=b series=invoice date=2026-01-01 key=1", "INV-2026-00001");
    GIVES("next tenant=b series=invoice date=2026-01-01 key=2", "INV-2026-00002");
    SHOWS("page tenant=a", "total=1 records.0.prefix=INV-2026- records.0.seqName=INV-2026- "
                           "records.0.tenant=a records.0.sequence=1");
    SHOWS(
        "ledger tenant=a INV-2026-",
        "total=1 records.0.tenant=a records.0.prefix=INV-2026- records.0.lastCode=INV-2026-00001");
    SHOWS("series_page tenant=a", "records.*.name=invoice records.*.tenant=a");
    FAILS("next tenant=a series=credit", "not_found");
}

TEST(without_a_tenant_nothing_of_any_tenant_shows)
{
    start("rules: [{match: '*', ledger: true}]");
    DO("define tenant=a name=s pattern=A{n:4}");
    DO("next tenant=a A key=k");
    SHOWS("page", "total=0");
    SHOWS("series_page", "total=0");
    FAILS("info A", "not_found");
    FAILS("next series=s", "not_found");
    GIVES("generate A key=k size=2", "A0001,A0002");
    SHOWS("info A", "tenant=null");
}

TEST(the_id_of_another_tenants_row_is_not_found)
{
    start("");
    DO("next tenant=b SECRET");
    static const char *const commands[] = {"info id=1", "update id=1 remark=x",
                                           "delete id=1 force=true"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        FAILS(commands[i], "not_found");
        FAILS(text("%s tenant=a", commands[i]), "not_found");
        assert_null(strstr(run(text("%s tenant=a", commands[i]))->error.message, "SECRET"));
    }
    SHOWS("info id=1 tenant=b", "prefix=SECRET remark=null");
}

TEST(a_code_alone_finds_only_the_tenants_own_row)
{
    start("rules: [{match: '*', ledger: true}]");
    DO("next tenant=a A key=of-a");
    DO("next tenant=b A key=of-b");
    SHOWS("ledger tenant=a code=A0001", "records.*.key=of-a");
}

TEST(a_renamed_row_stays_with_its_tenant)
{
    start("");
    DO("create tenant=a OLD");
    SHOWS("update tenant=a id=1 version=0 prefix=NEW", "prefix=NEW tenant=a");
    FAILS("info NEW", "not_found");
    GIVES("next tenant=a NEW", "NEW0001");
}

TEST(overlap_is_judged_within_a_tenant)
{
    start("series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}]");
    GIVES("next tenant=a series=r date=2026-01-01", "R202601-0001");
    GIVES("next tenant=b R202601-", "R202601-0001");
    GIVES("next R202601-", "R202601-0001");
    FAILS("next tenant=a R202601-", "overlap", " R2026{MM}-{n}");
}

TEST(tenants_whose_names_run_into_their_prefixes_stay_apart)
{
    start("");
    GIVES("next tenant=a1 1", "10001");
    GIVES("next tenant=a 11", "110001");
    GIVES("next tenant=a 1", "10001");
    SHOWS("page tenant=a", "total=2");
}

TEST(no_message_shows_how_a_tenant_is_stored)
{
    static const char *const refused[] = {"info NONE",
                                          "create A",
                                          "delete id=1",
                                          "generate A size=10",
                                          "rewind A sequence=0 reason=x",
                                          "void A code=A7"};
    start("rules: [{match: A, overflow: refuse, ledger: true}]");
    DO("create tenant=a A codeLength=1");
    DO("next tenant=a A");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        const struct reply *reply = run(text("%s tenant=a", refused[i]));
        assert_int_not_equal(reply->status, SEQ_OK);
        assert_null(strchr(reply->error.message, 0x1F));
    }
}

TEST(a_series_in_the_file_serves_a_tenant_unless_it_has_stored_its_own)
{
    start("series: [{name: s, pattern: 'F{n:2}'}]");
    GIVES("next tenant=a series=s", "F01");
    DO("define tenant=a name=s pattern=OWN{n:2}");
    GIVES("next tenant=a series=s", "OWN02");
    GIVES("next tenant=b series=s", "F01");
    SHOWS("series_page tenant=a", "total=1 records.0.source=stored");
    DO("undefine tenant=a name=s");
    GIVES("next tenant=a series=s", "F03");
}

TEST(a_tenant_has_1_to_63_printable_characters)
{
    g_autofree char *longest = g_strnfill(63, 't');
    start("");
    FAILS("next A tenant=", "invalid", "tenant");
    FAILS("next A 'tenant=a\037b'", "invalid", "tenant");
    FAILS(text("next A tenant=%st", longest), "invalid", "tenant");
    GIVES(text("next %s tenant=%s key=k", longest, longest), text("%s0001", longest));
    SHOWS(text("limit %s tenant=%s max=5", longest, longest), "max=5");
}

TEST(rules_match_the_prefix_without_its_tenant)
{
    start("rules: [{match: 'NO*', auto_create: false}]");
    FAILS("next tenant=a NO", "not_found");
    GIVES("next tenant=NO A", "A0001");
}

TEST(a_tenants_backend_comes_ahead_of_a_rules_and_the_rule_decides_the_rest)
{
    start(TWO_BACKENDS "tenants: [{match: 'eu-*', backend: far}]\n"
                       "rules: [{match: A, backend: main, ledger: true}]");
    DO("next tenant=eu-1 A");
    DO("next tenant=us-1 A");
    SHOWS("info tenant=eu-1 A", "backend=far ledger=true");
    SHOWS("info tenant=us-1 A", "backend=main");
    SHOWS("page tenant=eu-1", "records.*.backend=far");
    SHOWS("tenants", "total=2 records.*.name=eu-1,us-1");
}

TEST(a_tenant_that_is_sent_to_another_backend_does_not_start_again)
{
    start(TWO_BACKENDS);
    GIVES("next tenant=eu-1 A", "A0001");
    start(TWO_BACKENDS "tenants: [{match: 'eu-*', backend: far}]");
    FAILS("next tenant=eu-1 A", "would_repeat", "micro-seq move");
}

TEST(the_list_of_tenants_has_those_with_rows_or_series)
{
    start("");
    DO("next A");
    DO("next tenant=carol A");
    DO("next tenant=carol B");
    DO("next tenant=anna A");
    DO("define tenant=bob name=s pattern=S{n:1}");
    SHOWS("tenants", "total=3 records.*.name=anna,bob,carol");
    SHOWS("tenants name=o", "records.*.name=bob,carol");
    SHOWS("tenants size=2 current=2", "total=3 records.*.name=carol");
}

TEST(a_name_that_only_looks_like_a_tenants_is_refused)
{
    start("");
    GIVES("next INV tenant=acme", "INV0001");
    FAILS("next INV 'tenant=acme '", "invalid", "tenant");
    FAILS("next INV tenant=acme\u200b", "invalid", "invisible");
}
