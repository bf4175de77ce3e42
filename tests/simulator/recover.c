/* `micro-seq recover`: when it must succeed, when it must not, and what a margin protects. */
#include "round.h"

/* Each margin may double the counters, so they get none beyond this. */
#define LARGEST_MARGIN 10000000

static bool run_recover(struct round *round, int server, const char *margin)
{
    callers_expect_recover(round);
    tell(round, "recover runs beside server %d, with the margin %s", server,
         margin ? margin : "left out");
    world_while_asleep(give_heartbeats);
    bool succeeded = server_recover(config_of(round, server), margin);
    world_while_asleep(NULL);
    return succeeded;
}

/* A backup from before the first witness lists none, so only a witness's own server finds it. */
static bool knows_of_a_witness(const struct round *round, int server)
{
    bool is_known = !round->is_recovering || round->witness_of[server] != NO_WITNESS;
    for (int i = 0; i < MOST_SERVERS; i++)
        is_known |= round->witnesses[i].backup != NULL;
    return is_known && has_a_witness(round);
}

/* Returns false if it needs a margin, which takes a cause. */
static bool recover_without_margin(struct round *round, int server)
{
    fault_arm(round, NO_SERVER, false);
    bool succeeded = run_recover(round, server, NULL);
    if (fault_disarm(round) && !succeeded)
        succeeded = run_recover(round, server, NULL);
    DEMAND(round, succeeded || round->has_lost_a_witness || !knows_of_a_witness(round, server),
           "recover fails though every witness can be heard");
    round->tally->recoveries += succeeded;
    return succeeded;
}

static void recover_with_margin(struct round *round, int server, int64_t margin)
{
    if (!run_recover(round, server, text("%" PRId64, margin)))
        fail(round, "recover fails though it has a margin");
    round->tally->margins++;
}

void recover_from_restore(struct round *round, const GArray *restored, int64_t highest)
{
    int server = random_server(round);
    /* As the manual says, a server whose witness the backup does not list comes first. */
    while (has_a_witness(round) && !knows_of_a_witness(round, server))
        server = (server + 1) % round->server_count;
    if (recover_without_margin(round, server))
        return;
    int64_t margin = highest <= LARGEST_MARGIN && ONE_IN(round, 2) ? highest : 0;
    recover_with_margin(round, server, margin);

    /* A margin protects only the rows of the backup, at the widths that they have there. */
    g_autoptr(GArray) protected = g_array_copy((GArray *)restored);
    for (guint i = 0; i < protected->len; i++)
        g_array_index(protected, struct row, i).reached += margin;
    forgive_lost_codes(round, NO_WITNESS, round->widths_are_vague ? NULL : protected);
}

/* The hold must stay while a listed witness is silent, and end by itself once that is back. */
static void recover_with_a_silent_witness(struct round *round, int server, int silent)
{
    stop_servers_of(round, silent);
    DEMAND(round, !run_recover(round, server, NULL), "recover did not wait for witness %d", silent);
    pass_time(round, SECONDS(1));
    enum seq_status status = draw_once(round, server, OR(SEQ_WOULD_REPEAT));
    DEMAND(round, status != SEQ_OK || has_cache(round), "the hold did not wait for witness %d",
           silent);
    round->tally->holds += status == SEQ_WOULD_REPEAT;
    start_stopped_servers(round);
}

void step_recover_needlessly(struct round *round)
{
    int server = random_server(round);
    int other = round->witness_of[random_server(round)];
    pass_time(round, SECONDS(1));
    g_autoptr(GArray) before = rows_read(round);
    if (other != NO_WITNESS && other != round->witness_of[server] && !round->has_lost_a_witness)
        recover_with_a_silent_witness(round, server, other);
    else if (!recover_without_margin(round, server))
        recover_with_margin(round, server, 0);
    pass_time(round, SECONDS(1));
    pass_time(round, SECONDS(1));
    /* A copy cannot tell whether its original confirmed the pending batch, so that one counts. */
    if (!has_cache(round) && !round->has_copied_a_witness)
        rows_demand_unmoved(round, before);
    draw_once(round, server, 0);
}
