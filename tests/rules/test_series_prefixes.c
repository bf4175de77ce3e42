/* A series' sequence that is named by its prefix or by a code, and names that only come near. */
#include "rig.h"

#define INVOICE "series: [{name: invoice, pattern: 'INV-{yyyy}-{n:5}'}]"
#define FROM_5001 "series: [{name: s, pattern: 'INV-{yyyy}-{n:6}', start: 5001, ledger: true}]"
#define IN_2026 " date=2026-05-05"

TEST(a_limit_by_prefix_makes_the_row_as_its_series_would)
{
    start(FROM_5001);
    SHOWS("limit INV-2026- max=999999", "codeLength=6 sequence=5000 ledger=true");
    GIVES("next series=s" IN_2026, "INV-2026-005001");
    SHOWS("audit INV-2026-", "since=5001 skipped=0 complete=true");
}

TEST(a_draw_or_a_create_by_prefix_makes_the_row_as_its_series_would)
{
    start(FROM_5001);
    GIVES("preview INV-2026-", "INV-2026-005001");
    GIVES("next INV-2026-", "INV-2026-005001");
    SHOWS("ledger INV-2026-", "records.*.kind=draw");
    SHOWS("create INV-2027-", "codeLength=6 sequence=5000 ledger=true");
    GIVES("next INV-other-", "INV-other-0001");
}

TEST(a_stored_series_shapes_the_rows_of_its_own_tenant_alone)
{
    start("");
    DO("define tenant=a name=s pattern=S-{n:6} start=70");
    GIVES("next tenant=a S-", "S-000070");
    GIVES("next tenant=b S-", "S-0001");
}

TEST(a_barcode_that_is_advanced_by_its_prefix_keeps_its_length)
{
    start("series: [{name: ean, pattern: '401234{n:6}{check:gs1}'}]");
    DO("advance 401234{n}{check:gs1} sequence=412");
    GIVES("next series=ean", "4012340004132");
}

TEST(a_prefix_that_ends_in_a_space_is_not_trimmed_into_another)
{
    start("series: [{name: s, pattern: 'RE {n:4}'}]");
    SHOWS("advance 'RE ' sequence=500", "'prefix=RE '");
    GIVES("next series=s", "RE 0501");
    SHOWS("advance 'RE ' sequence=600", "'prefix=RE '");
    SHOWS("page", "total=1");
    SHOWS("advance 'OTHER ' sequence=5", "prefix=OTHER");
}

TEST(a_new_prefix_that_is_the_name_of_a_series_is_refused)
{
    start(INVOICE);
    DO("define name=credit pattern=CR{n:3}");
    FAILS("next invoice", "invalid", "series=invoice");
    FAILS("preview invoice", "invalid", "series=invoice");
    FAILS("advance invoice sequence=5", "invalid", "series=invoice");
    FAILS("limit invoice max=5", "invalid", "series=invoice");
    FAILS("generate credit size=2", "invalid", "series=credit");
    SHOWS("page", "total=0");
}

TEST(advance_refuses_a_near_miss_and_says_what_was_meant)
{
    start(INVOICE);
    FAILS("advance INV-2026 sequence=317", "invalid", "INV-2026-");
    FAILS("advance INV-2026/ sequence=317", "invalid", "INV-2026-");
    FAILS("advance INV-2026-- sequence=317", "invalid", "\"INV-2026-\"");
    FAILS("advance INV-2026-00317 sequence=317", "invalid", "series=invoice code=INV-2026-00317");
    FAILS("advance INV-{yyyy}-{n:5} sequence=317", "invalid", "series=invoice");
    SHOWS("page", "total=0");
    DO("advance INV-2026- sequence=317");
    GIVES("next series=invoice" IN_2026, "INV-2026-00318");
}

TEST(create_makes_a_near_miss_which_is_then_a_sequence_like_any_other)
{
    start(INVOICE);
    DO("create invoice");
    DO("create INV-2026");
    GIVES("next invoice", "invoice0001");
    SHOWS("advance INV-2026 sequence=317", "sequence=317 series=null");
}

TEST(advance_reads_the_date_the_values_and_the_number_from_a_code)
{
    start("series: [{name: s, pattern: '{b}/{yy}{MM}/{n:4}', vars: {b: [BER, MUC]}}]");
    SHOWS("advance series=s code=MUC/2503/0317", "prefix=MUC/2503/ sequence=317 codeLength=4");
    GIVES("next series=s vars.b=MUC date=2025-03-31", "MUC/2503/0318");
    SHOWS("advance series=s code=MUC/2503/0100", "sequence=318");
    SHOWS("page", "total=1");
}

TEST(advance_refuses_a_code_that_is_not_of_the_series)
{
    start("series: [{name: s, pattern: '{yy}{n:5}{check:luhn}'}]");
    FAILS("advance series=s code=INV-1", "invalid", "INV-1");
    FAILS("advance series=s code=27000018", "invalid", "check");
    FAILS("advance series=s code=27000017 sequence=5", "invalid", "sequence");
    FAILS("advance A code=A0005", "invalid", "series");
    SHOWS("page", "total=0");
    DO("advance series=s code=27000017");
    GIVES("next series=s date=2027-01-01", "27000025");
}

TEST(a_count_that_was_only_advanced_goes_on_after_an_edit)
{
    start(INVOICE);
    DO("advance series=invoice code=INV-2026-00317");
    start("series: [{name: invoice, pattern: 'RE-{yyyy}-{n:5}'}]");
    GIVES("next series=invoice" IN_2026, "RE-2026-00318");
}
