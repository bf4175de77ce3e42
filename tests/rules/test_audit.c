/* The audit: the state of every number, and the chain of hashes. */
#include "rig.h"

#define LEDGER "rules: [{match: '*', ledger: true}]\n"

/* Entries 1 to 4: a draw of 1 to 3, a void of 2, a jump over 4 to 10, and a draw of 11. */
static struct fake_table *start_with_four_entries(void)
{
    start(LEDGER);
    DO("generate A size=3 key=k");
    DO("void A code=A0002 reason=misprint");
    DO("advance A sequence=10 reason=paper");
    DO("next A");
    SHOWS("audit A", "intact=true problem=null unsealed=0");
    return backup();
}

static void remove_entry(struct fake_table *table, size_t index)
{
    memmove(&table->entries[index], &table->entries[index + 1],
            (--table->entry_count - index) * sizeof *table->entries);
}

static void expect_broken_at(const struct fake_table *table, const char *place)
{
    RESTORE(table);
    SHOWS("audit A", "intact=false");
    HOLDS(GET("audit A", "problem"), place);
}

TEST(every_number_is_in_one_state)
{
    start_with_four_entries();
    DO("confirm A code=A0001");
    SHOWS("audit A", "prefix=A since=1 sequence=11 confirmed=1 open=2 voided=1 skipped=7 "
                     "unaccounted=0 complete=true more=false ranges.*.state=voided,skipped "
                     "ranges.*.first=2,4 ranges.*.last=2,10 ranges.*.reason=misprint,paper");
}

TEST(numbers_from_before_the_ledger_was_turned_on_become_a_jump)
{
    start("");
    DO("generate A size=40");
    start(LEDGER);
    DO("next A");
    SHOWS("audit A", "since=1 sequence=41 open=1 skipped=40 complete=true");
}

TEST(a_ledger_that_release_1_0_began_midway_covers_nothing_before)
{
    struct seq_row row = {.id = 1, .prefix = "A", .sequence = 41, .code_length = 4};
    struct seq_entry draw = {
        1, "draw", "A", 41, 41, "A0041", "A0041", .time = "2026-08-30T10:00:00Z", .open = 1};
    RESTORE(&((struct fake_table){.rows = &row, .count = 1, .entries = &draw, .entry_count = 1}));
    start(LEDGER);
    DO("next A");
    SHOWS("audit A", "since=41 sequence=42 open=2 skipped=0 unaccounted=0 complete=true");
}

TEST(numbers_drawn_while_the_rule_was_off_are_unaccounted_until_a_jump)
{
    start(LEDGER);
    DO("next A");
    start("");
    DO("generate A size=3");
    start(LEDGER);
    SHOWS("audit A", "unaccounted=3 complete=false intact=true ranges.*.state=unaccounted "
                     "ranges.0.first=2 ranges.0.last=4");
    DO("next A");
    SHOWS("audit A", "unaccounted=0 skipped=3 open=2 complete=true");
}

TEST(a_voided_number_of_a_jump_is_voided_and_not_skipped)
{
    start(LEDGER);
    DO("advance A sequence=5");
    DO("void A code=A0003");
    SHOWS("audit A", "skipped=4 voided=1 ranges.*.state=skipped,voided,skipped");
}

TEST(at_most_100_ranges_are_shown)
{
    start(LEDGER);
    DO("generate A size=202");
    for (int number = 2; number <= 200; number += 2)
        DO(text("void A code=A%04d", number));
    SHOWS("audit A", "voided=100 ranges.#=100 more=false");
    DO("void A code=A0202");
    SHOWS("audit A", "voided=101 open=101 ranges.#=100 more=true");
}

TEST(a_row_that_does_not_exist_has_no_audit)
{
    start(LEDGER);
    FAILS("audit A", "not_found");
}

TEST(the_hashes_follow_the_manuals_recipe)
{
    static const char *const fields[] = {"kind",      "tenant",   "prefix", "first", "last",
                                         "firstCode", "lastCode", "key",    "by",    "reason",
                                         "time",      "date",     "ref"};
    start("series: [{name: s, pattern: '\u8ba2{yy}-{n:2}', ledger: true}]");
    DO("generate tenant=t series=s date=2026-01-01 size=2 key=k");
    DO("confirm tenant=t \u8ba226- code=\u8ba226-01 ref=doc");
    DO("void tenant=t \u8ba226- code=\u8ba226-02 reason=gone");
    DO("limit tenant=t \u8ba226- closed=true");
    SHOWS("ledger_export tenant=t \u8ba226-", "*.kind=draw,confirm,void,limit");

    const struct seq_value *entries = run("ledger_export tenant=t \u8ba226-")->value;
    const char *hash = NULL;
    for (const struct seq_value *entry = entries->items; entry < entries->items + 4; entry++) {
        const char *input = hash ? text("64:%s\n", hash) : "-\n";
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
            const char *value = pick(entry, fields[i]);
            bool is_null = seq_member(entry, fields[i])->kind == SEQ_NULL;
            input =
                is_null ? text("%s-\n", input) : text("%s%zu:%s\n", input, strlen(value), value);
        }
        g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, input, -1);
        hash = fake_intern(sum);
        assert_string_equal(pick(entry, "hash"), hash);
    }
    SHOWS("audit tenant=t \u8ba226-", text("head=%s", hash));
}

TEST(a_deleted_void_breaks_the_chain_at_the_next_entry)
{
    struct fake_table *table = start_with_four_entries();
    remove_entry(table, 1);
    expect_broken_at(table, "3");
}

TEST(a_change_to_any_field_breaks_the_chain_there)
{
    struct fake_table *table = start_with_four_entries();
    struct seq_entry *entry = &table->entries[1];
    const char **texts[] = {&entry->reason, &entry->by,         &entry->key,
                            &entry->time,   &entry->first_code, &entry->last_code,
                            &entry->date,   &entry->ref,        &entry->hash};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *original = *texts[i];
        *texts[i] = "rewritten";
        expect_broken_at(table, "2");
        *texts[i] = original;
    }
    entry->first = 1;
    expect_broken_at(table, "2");
}

TEST(reordered_entries_break_the_chain)
{
    struct fake_table *table = start_with_four_entries();
    struct seq_entry second = table->entries[1];
    table->entries[1] = table->entries[2];
    table->entries[2] = second;
    table->entries[1].id = 2;
    table->entries[2].id = 3;
    expect_broken_at(table, "2");
}

TEST(a_cut_end_shows_only_against_an_earlier_head)
{
    struct fake_table *table = start_with_four_entries();
    const char *head = GET("audit A", "head");
    remove_entry(table, 3);
    table->rows[0].sequence = 10;
    stop(); /* a witness would notice the counter */
    RESTORE(table);
    start(LEDGER "witness: off");
    SHOWS("audit A", "intact=true complete=true");
    SHOWS(text("audit A head=%s", head), "intact=false");
}

TEST(the_chain_still_passes_through_an_earlier_head)
{
    start_with_four_entries();
    const char *head = GET("audit A", "head");
    DO("next A");
    DO("confirm A code=A0001");
    assert_string_not_equal(GET("audit A", "head"), head);
    SHOWS(text("audit A head=%s", head), "intact=true");
}

TEST(a_ledger_whose_hashes_were_removed_with_an_entry_is_not_intact)
{
    struct fake_table *table = start_with_four_entries();
    remove_entry(table, 1);
    for (size_t i = 0; i < table->entry_count; i++)
        table->entries[i].hash = NULL;
    expect_broken_at(table, "entry 1 has no hash");
    DO("next A");
    start(LEDGER);
    SHOWS("audit A", "intact=false unsealed=3");
}

TEST(an_entry_that_is_added_without_a_hash_is_noticed)
{
    struct fake_table *table = start_with_four_entries();
    struct seq_entry forged = table->entries[1];
    forged.id = 5;
    forged.hash = NULL;
    struct seq_entry entries[] = {table->entries[0], table->entries[1], table->entries[2],
                                  table->entries[3], forged};
    struct fake_table longer = *table;
    longer.entries = entries;
    longer.entry_count = G_N_ELEMENTS(entries);
    expect_broken_at(&longer, "entry 5");
}

/* The upgrade makes entry 3, the seal. */
static void start_on_a_ledger_of_release_1_0(void)
{
    struct seq_row row = {.id = 1, .prefix = "A", .sequence = 3, .code_length = 4};
    struct seq_entry entries[] = {
        {1, "draw", "A", 1, 3, "A0001", "A0003", .time = "2026-08-30T10:00:00Z", .open = 2},
        {2, "void", "A", 2, 2, "A0002", "A0002", .time = "2026-08-30T10:01:00Z"}};
    RESTORE(&((struct fake_table){.rows = &row, .count = 1, .entries = entries, .entry_count = 2}));
    start(LEDGER);
    DO("next A");
}

TEST(entries_that_release_1_0_wrote_are_sealed_once_and_still_count)
{
    start_on_a_ledger_of_release_1_0();
    start(LEDGER);
    DO("confirm A code=A0001");
    SHOWS("audit A", "unsealed=2 intact=true confirmed=1 voided=1 open=2 complete=true");
    SHOWS("ledger A after=0", "records.*.kind=draw,void,seal,draw,confirm records.0.hash=null");
}

TEST(a_sealed_entry_cannot_be_changed_or_removed)
{
    start_on_a_ledger_of_release_1_0();
    struct fake_table *table = backup();
    table->entries[1].reason = "rewritten";
    expect_broken_at(table, "3");
    remove_entry(table, 1);
    expect_broken_at(table, "3");
}

TEST(numbers_below_the_start_were_never_given_out)
{
    start("series: [{name: s, pattern: 'I-{n:5}', start: 5000, ledger: true}]");
    DO("next series=s");
    FAILS("confirm series=s code=I-00003", "not_found");
    FAILS("void series=s code=I-00007 reason=r", "not_found");
    SHOWS("audit series=s", "since=5000 complete=true");
}

TEST(a_ledger_without_its_first_entries_is_incomplete)
{
    struct fake_table *table = start_with_four_entries();
    remove_entry(table, 0);
    RESTORE(table);
    SHOWS("audit A", "since=1 unaccounted=2 complete=false intact=false");
}

TEST(an_entry_that_is_slipped_in_before_the_first_is_noticed)
{
    struct fake_table *table = start_with_four_entries();
    struct seq_entry forged = table->entries[1];
    forged.id = 0;
    struct seq_entry entries[] = {forged, table->entries[0], table->entries[1], table->entries[2],
                                  table->entries[3]};
    struct fake_table longer = *table;
    longer.entries = entries;
    longer.entry_count = G_N_ELEMENTS(entries);
    expect_broken_at(&longer, "entry 0");
}
