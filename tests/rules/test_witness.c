/* One witness: what it keeps of a database, and gives back after a restore. */
#include "restores.h"

TEST(a_restore_while_stopped_goes_on_above_the_marks)
{
    struct fake_table *old = draw_past_a_backup("");
    DO("next NEW length=6");
    DO("next tenant=t SO");
    restart_on(old, "");
    GIVES("next SO", "SO0251");
    GIVES("next NEW", "NEW000002");
    GIVES("next tenant=t SO", "SO0002");
}

TEST(a_restore_under_a_running_server_is_noticed_before_the_next_number)
{
    struct fake_table *old = draw_past_a_backup("");
    DO("next OTHER");
    RESTORE(old);
    GIVES("next SO", "SO0251");
    SHOWS("info OTHER", "sequence=1");
}

TEST(an_idle_server_notices_a_restore)
{
    RESTORE(draw_past_a_backup(""));
    SOON_SHOWS("info SO", "sequence=250");
}

TEST(the_same_backup_can_be_restored_twice)
{
    struct fake_table *old = draw_past_a_backup("");
    RESTORE(old);
    GIVES("next SO", "SO0251");
    restart_on(old, "");
    GIVES("next SO", "SO0252");
}

TEST(programs_on_one_configuration_share_the_witness)
{
    start("");
    DO("next SO");
    struct fake_table *old = backup();
    on("b");
    start_beside("a", "");
    GIVES("next SO", "SO0002");
    stop();
    RESTORE(old);
    on("a");
    GIVES("next SO", "SO0003");
}

TEST(the_witness_lies_where_the_configuration_says)
{
    struct fake_table *old = draw_past_a_backup("witness: kept");
    assert_int_equal(access(file_named("kept"), F_OK), 0);
    stop();
    on("b");
    restart_on(old, "witness: kept");
    GIVES("next SO", "SO0251");
}

TEST(a_database_without_an_identity_at_a_known_address_is_older)
{
    struct fake_table *old = draw_past_a_backup("");
    old->meta_count = 0;
    restart_on(old, "");
    GIVES("next SO", "SO0251");
}

TEST(a_copy_at_the_same_address_goes_on_at_once)
{
    fake_restore_as_copy(DB, draw_past_a_backup(""));
    GIVES("next SO", "SO0251");
}

TEST(other_operations_do_not_make_it_forget)
{
    static const char *const commands[] = {"generate SO size=0", "advance SO sequence=120",
                                           "update id=1 remark=x"};
    struct fake_table *old = draw_past_a_backup("");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        RESTORE(old);
        for (int times = 0; times < 5; times++)
            DO(commands[i]);
        GIVES("next SO", text("SO%04zu", 251 + i));
    }
}

TEST(it_has_the_sequences_that_were_there_before_it)
{
    start("witness: off");
    DO("next OLD length=6");
    struct fake_table *old = backup();
    DO("advance OLD sequence=500");
    start("");
    DO("next OTHER");
    restart_on(old, "");
    GIVES("next OLD", "OLD000501");
}

TEST(marks_keep_tenants_and_odd_prefixes_apart)
{
    static const char *const rows[] = {"A", "A 'tenant=a b'", "A 'tenant=\u79df\\'",
                                       "'# 5 \"\u8ba2\" \\t%s-'", "series=spaced"};
    const char *yaml = "series: [{name: spaced, pattern: ' {n:3} / x '}]";
    const char *expected[G_N_ELEMENTS(rows)];
    struct fake_table *old = draw_past_a_backup(yaml);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        DO(text("generate %s size=%zu", rows[i], i + 1));
        expected[i] = GET(text("preview %s", rows[i]), "");
    }
    restart_on(old, yaml);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        GIVES(text("next %s", rows[i]), expected[i]);
}

TEST(a_closed_year_a_max_and_a_stored_series_stand)
{
    const char *yaml = "series: [{name: y, pattern: 'Y{yyyy}-{n:3}'}]";
    start(yaml);
    DO("next series=y date=2025-12-31");
    DO("next SO");
    DO("define name=gone pattern=G{n:2}");
    struct fake_table *old = backup();
    DO("limit series=y date=2025-12-31 closed=true");
    DO("limit SO max=2");
    DO("define name=late pattern=L{n:2}");
    DO("define tenant=t name=theirs pattern=T{n:2}");
    DO("undefine name=gone");
    restart_on(old, yaml);
    GIVES("next SO", "SO0002");
    FAILS("next SO", "exhausted");
    FAILS("next series=y date=2025-12-31", "exhausted", "closed");
    GIVES("next series=late", "L01");
    GIVES("next tenant=t series=theirs", "T01");
    FAILS("next series=gone", "not_found");
}

TEST(a_limit_that_was_lifted_stays_lifted)
{
    start("");
    DO("next SO");
    DO("limit SO closed=true");
    struct fake_table *old = backup();
    DO("limit SO closed=false");
    restart_on(old, "");
    GIVES("next SO", "SO0002");
}

TEST(lost_numbers_keep_the_audit_incomplete_until_they_are_settled)
{
    restart_on(draw_past_a_backup(LEDGER), LEDGER);
    GIVES("next SO", "SO0251");
    SHOWS("ledger SO after=0", "records.*.kind=draw,jump,draw records.*.last=100,250,251");
    SHOWS("audit SO", "lost=150 skipped=0 complete=false intact=true ranges.*.state=lost "
                      "ranges.0.first=101 ranges.0.last=250");
    DO("confirm SO code=SO0101");
    SHOWS("audit SO", "lost=149 confirmed=1 complete=false");
    DO("void SO code=SO0102 lastCode=SO0250 reason=unused");
    SHOWS("audit SO", "lost=0 voided=149 complete=true intact=true");
}

TEST(an_audit_never_calls_a_database_complete_that_is_behind)
{
    RESTORE(draw_past_a_backup(LEDGER));
    const struct reply *reply = run("audit SO");
    if (reply->status == SEQ_OK) /* the server has repaired it meanwhile */
        assert_string_equal(pick(reply->value, "lost"), "150");
    else
        assert_int_equal(reply->status, SEQ_WOULD_REPEAT);
}

TEST(after_a_restore_of_the_counters_alone_a_neighbour_still_overlaps)
{
    start("");
    DO("advance WEB sequence=10000");
    struct fake_table *old = backup();
    GIVES("next WEB1", "WEB10001");
    struct fake_table mixed = *backup();
    mixed.rows = old->rows;
    mixed.count = old->count;
    RESTORE(&mixed);
    FAILS("next WEB", "overlap", "WEB10001");
    restart_on(&mixed, "");
    FAILS("next WEB", "overlap", "WEB10001");
}

TEST(a_row_that_recovery_makes_again_is_guarded_against_overlap)
{
    struct fake_table *old =
        draw_past_a_backup("series: [{name: r, pattern: 'R{yyyy}{MM}-{n:4}', restart: yearly}]");
    GIVES("next series=r date=2026-01-01", "R202601-0001");
    restart_on(old, "");
    FAILS("next R202601-", "overlap");
}

TEST(a_restore_does_not_lose_a_former_width)
{
    start("");
    DO("next Z");
    struct fake_table *old = backup();
    GIVES("next A0", "A00001");
    DO(text("update id=%s codeLength=6", GET("info A0", "id")));
    stop();
    RESTORE(old);
    start("");
    FAILS("next A length=5", "overlap", "A00001");
}

TEST(a_width_comes_back_though_the_backup_has_the_higher_counter)
{
    const char *yaml = "rules: [{match: LOG, cache: 100}]";
    start(yaml);
    GIVES("next LOG", "LOG0001");
    struct fake_table *old = backup();
    start(yaml);
    DO("update id=1 codeLength=5");
    GIVES("next LOG key=k", "LOG00002");
    restart_on(old, yaml);
    FAILS("generate LOG0 size=2", "overlap", "LOG");
}

TEST(a_cached_block_is_a_mark_too)
{
    struct fake_table *old = draw_past_a_backup("rules: [{match: LOG, cache: 10}]");
    GIVES("next LOG", "LOG0001");
    RESTORE(old);
    GIVES("next LOG key=k", "LOG0011");
}
