/* Backups and restores, and what the manual has the operator do then. */
#include "round.h"

/* What a restore does to one witness that is a file. */
enum witness_fate {
    WITNESS_KEPT,
    WITNESS_LOST,
    WITNESS_UNPACKED,    /* as it was at the backup, in a new file */
    WITNESS_ROLLED_BACK, /* the same in place, by a disk snapshot that holds the database too */
};

struct restore {
    enum witness_fate fate;
    int witness; /* that meets the fate; NO_WITNESS if all are kept */
    bool as_copy;
};

void drop_table(struct fake_table **table)
{
    if (*table)
        fake_table_clear(*table);
    g_clear_pointer(table, g_free);
}

void drop_backup(struct round *round)
{
    drop_table(&round->backup);
    for (int i = 0; i < MOST_SERVERS; i++)
        drop_table(&round->witnesses[i].backup);
}

static struct fake_table *copy_of(struct fake *database)
{
    struct fake_table *table = g_new(struct fake_table, 1);
    *table = fake_copy(database);
    return table;
}

static void back_up(struct round *round)
{
    drop_backup(round);
    round->backup = copy_of(fake_named("main"));
    round->backup_fingerprint = fake_named("main")->fingerprint;
    for (int i = 0; i < MOST_SERVERS; i++) {
        bool is_used = count_servers_of(round, i) > 0;
        round->witnesses[i] = (struct witness){is_used ? copy_of(witness_database(i)) : NULL};
    }
    round->backups++;
    round->stored_since_backup = round->lowered_since_backup = false;
    tell(round, "a backup is made");
}

/* Draws again as some recent clients did, since their rows are those that went back. */
static void draw_again(struct round *round)
{
    for (int left = 1 + random_below(round, 4); left > 0 && round->receipts->len > 0; left--) {
        const struct receipt *receipt = random_receipt(round);
        struct draw draw = receipt->may_be_lost && strstr(receipt->command, "series=")
                               ? random_draw(round)
                               : receipt->draw;
        draw.server = strstr(draw.target, "series=stored") ? draw.server : random_server(round);
        try_draws(round, &draw, 1);
    }
}

bool may_be_held(const struct round *round)
{
    return round->is_recovering && (round->has_lost_a_witness || !all_have_one_witness(round));
}

/* Only the witness of server 0 is sure to know the stored series, and the round relies on them. */
static bool would_lose_series(const struct round *round, int lost_witness)
{
    return round->stored_since_backup && round->witness_of[0] == lost_witness;
}

static struct restore plan_restore(struct round *round)
{
    static const enum witness_fate fates[] = {WITNESS_LOST, WITNESS_UNPACKED, WITNESS_ROLLED_BACK};
    struct restore plan = {WITNESS_KEPT, NO_WITNESS};
    int witness = round->witness_of[random_server(round)];
    if (ONE_IN(round, 4) && witness != NO_WITNESS && !round->has_shared_witness &&
        round->witnesses[witness].backup && !would_lose_series(round, witness))
        plan = (struct restore){ANY_OF(round, fates), witness};
    plan.as_copy =
        fake_named("main")->fingerprint && plan.fate != WITNESS_ROLLED_BACK && ONE_IN(round, 2);
    return plan;
}

static bool witnesses_know_all(const struct round *round, const struct restore *plan)
{
    return plan->fate == WITNESS_KEPT && count_servers_of(round, NO_WITNESS) == 0;
}

/*
 * A cache that outlived such a restore would go on with numbers that nothing else remembers. A
 * server that remembers a counter would raise it again at any later time, with another hold, once
 * the rewind or the forced edit that lowered it is lost.
 */
static bool must_stop_servers(const struct round *round, const struct restore *plan)
{
    bool is_safe =
        witnesses_know_all(round, plan) && (plan->as_copy || all_have_one_witness(round));
    return plan->fate != WITNESS_KEPT || round->lowered_since_backup ||
           (has_cache(round) && !is_safe);
}

static void lose_the_tables(struct round *round)
{
    int server = random_server(round);
    if (!round->servers[server] || round->witness_of[server] == NO_WITNESS || has_cache(round))
        return;
    tell(round, "the tables are lost");
    fake_remove(fake_named("main"));
    enum seq_status status = draw_once(round, server, OR(SEQ_UNAVAILABLE));
    DEMAND(round, status == SEQ_UNAVAILABLE && fake_named("main")->table.missing,
           "tables were created though the witness knows some");
}

static void put_database_back(struct round *round, bool as_copy)
{
    struct fake *database = fake_named("main");
    if (as_copy && ONE_IN(round, 4))
        lose_the_tables(round);
    tell(round, "the backup is restored %s", as_copy ? "as a copy" : "in place");
    (as_copy ? fake_restore_as_copy : fake_restore)(database, round->backup);
    round->is_copy = database->fingerprint != round->backup_fingerprint;
    round->is_recovering = round->was_restored = true;
    round->was_noticed = false;
}

static void meet_fate(struct round *round, const struct restore *plan)
{
    struct witness *witness = &round->witnesses[plan->witness];
    if (plan->fate == WITNESS_ROLLED_BACK) {
        tell(round, "witness %d goes back with it, in place", plan->witness);
        fake_restore(witness_database(plan->witness), witness->backup);
        witness->has_drawn_since_backup = false;
        forgive_lost_codes(round, plan->witness, NULL);
        round->tally->snapshots++;
    } else {
        bool is_lost = plan->fate == WITNESS_LOST;
        tell(round, "witness %d %s", plan->witness, is_lost ? "is lost" : "goes back, as a copy");
        replace_witness(round, plan->witness, is_lost ? NULL : witness->backup);
        mark_lost_codes(round, plan->witness);
    }
    doubt_limits_of(round, plan->witness);
}

static bool needs_no_command(const struct round *round)
{
    bool is_noticed = round->is_copy || round->was_noticed || all_have_one_witness(round);
    for (int i = 0; i < MOST_SERVERS; i++)
        is_noticed |= round->witnesses[i].has_drawn_since_backup;
    return is_noticed && has_a_witness(round) && !round->has_lost_a_witness;
}

/* Returns the highest counter. The core may remember the rows' widths as former ones. */
static int64_t note_rows_before_restore(struct round *round)
{
    g_autoptr(GArray) rows = rows_read(round);
    round->widths_are_vague |= round->former_widths->len > 0 || round->was_lowered;
    if (round->widths_are_vague)
        g_array_append_vals(round->former_widths, rows->data, rows->len);
    int64_t highest = 0;
    for (guint i = 0; i < rows->len; i++)
        highest = MAX(highest, g_array_index(rows, struct row, i).reached);
    return highest;
}

static void restore(struct round *round)
{
    const struct restore plan = plan_restore(round);
    int64_t highest = note_rows_before_restore(round);
    bool stops = must_stop_servers(round, &plan) || ONE_IN(round, 2);
    for (int i = 0; stops && i < round->server_count; i++)
        stop_server(round, i);
    put_database_back(round, plan.as_copy);
    g_autoptr(GArray) restored = rows_read(round);

    mark_lost_codes(round, NO_WITNESS);
    doubt_limits_of(round, NO_WITNESS);
    /* Where there are witnesses, a hold ends without a thought for the servers that have none. */
    if (has_a_witness(round))
        forgive_lost_codes(round, NO_WITNESS, NULL);
    if (plan.fate != WITNESS_KEPT)
        meet_fate(round, &plan);
    start_stopped_servers(round);
    bool is_known = witnesses_know_all(round, &plan);
    bills_note_restore(round, is_known && !round->has_lost_a_witness);
    callers_note_restore(round, is_known);

    if (is_known && (round->is_copy || all_have_one_witness(round)) && ONE_IN(round, 2))
        step_callers(round);
    if (!ONE_IN(round, 4))
        draw_again(round);
    /* A server without a witness may remember a lost draw, and act on that at any later time. */
    stop_servers_of(round, NO_WITNESS);
    start_stopped_servers(round);
    if (!needs_no_command(round) || ONE_IN(round, 4))
        recover_from_restore(round, restored, highest);
    /* One server notices, the others add their marks, and then all learn that the hold is over. */
    for (int i = 0; i < 3; i++)
        pass_time(round, SECONDS(1));
    round->is_recovering = false;

    demand_limits_and_series(round);
    draw_again(round);
    doubt_receipts(round);
    if (!is_known)
        drop_backup(round);
    round->tally->restores++;
}

void step_back_up_or_restore(struct round *round)
{
    if (!round->backup || would_lose_series(round, NO_WITNESS) || ONE_IN(round, 5))
        back_up(round);
    else if (!round->options->without_restores)
        restore(round);
}
