/*
 * The witnesses of a round, and their accidents while the database is sound. None of those excuses
 * a repeat, a gap or a hold.
 */
#include "round.h"

struct fake *witness_database(int witness)
{
    return fake_named(text("witness%d", witness));
}

void choose_witnesses(struct round *round)
{
    bool has_none = round->options->without_witness || ONE_IN(round, 10);
    round->has_shared_witness = ONE_IN(round, 4);
    int count = round->has_shared_witness ? 1 : 1 + random_below(round, round->server_count);
    for (int i = 0; i < round->server_count; i++)
        round->witness_of[i] = has_none ? NO_WITNESS : i % count;
    if (ONE_IN(round, 8))
        round->witness_of[random_server(round)] = NO_WITNESS;
}

const char *witness_setting(const struct round *round, int server)
{
    int witness = round->witness_of[server];
    if (witness == NO_WITNESS)
        return "off";
    return round->has_shared_witness ? text("{driver: memory, database: witness%d}", witness)
                                     : text("witness%d", witness);
}

int count_servers_of(const struct round *round, int witness)
{
    int count = 0;
    for (int i = 0; i < round->server_count; i++)
        count += round->witness_of[i] == witness;
    return count;
}

bool has_a_witness(const struct round *round)
{
    return count_servers_of(round, NO_WITNESS) < round->server_count;
}

bool all_have_one_witness(const struct round *round)
{
    return has_a_witness(round) &&
           count_servers_of(round, round->witness_of[0]) == round->server_count;
}

void stop_servers_of(struct round *round, int witness)
{
    for (int i = 0; i < round->server_count; i++)
        if (round->witness_of[i] == witness)
            stop_server(round, i);
}

void replace_witness(struct round *round, int witness, const struct fake_table *contents)
{
    if (contents)
        fake_restore_as_copy(witness_database(witness), contents);
    else
        fake_remove(witness_database(witness));
    round->witnesses[witness].has_drawn_since_backup = false;
    drop_table(&round->witnesses[witness].backup);
    round->has_lost_a_witness = true;
}

/* Gives a witness that is new or behind the time to catch up, and the others to learn of it. */
static void resume(struct round *round, int server, const GArray *before)
{
    start_stopped_servers(round);
    pass_time(round, SECONDS(1));
    pass_time(round, SECONDS(1));
    if (!has_cache(round))
        rows_demand_unmoved(round, before);
    draw_once(round, server, 0);
}

static void lose(struct round *round, int server)
{
    int witness = round->witness_of[server];
    if (ONE_IN(round, 2))
        stop_servers_of(round, witness);
    tell(round, "witness %d is lost", witness);
    replace_witness(round, witness, NULL);
    round->tally->losses++;
}

/* The copy is of any witness, as it was at the latest backup or as it is now. */
static void overwrite(struct round *round, int server)
{
    int witness = round->witness_of[server];
    int source = round->witness_of[random_server(round)];
    source = source == NO_WITNESS ? witness : source;
    stop_servers_of(round, witness);
    const struct fake_table *older = round->witnesses[source].backup;
    bool is_older = older && !round->was_restored && ONE_IN(round, 2);
    struct fake_table present = fake_copy(witness_database(source));
    tell(round, "witness %d is replaced by %s copy of witness %d", witness,
         is_older ? "an older" : "a", source);
    replace_witness(round, witness, is_older ? older : &present);
    fake_table_clear(&present);
    round->has_copied_a_witness = true;
    round->tally->copies++;
}

static void cut_power(struct round *round, int server)
{
    int witness = round->witness_of[server];
    for (int i = 0; i < round->server_count; i++)
        if (round->witness_of[i] == witness)
            crash_server(round, i);
    tell(round, "the power of witness %d is cut", witness);
    fake_cut_power(witness_database(witness));
    round->witnesses[witness].has_drawn_since_backup = false;
    round->tally->power_cuts++;
}

static void join(struct round *round, int server)
{
    int witness = 0;
    while (!round->has_shared_witness && count_servers_of(round, witness) > 0)
        witness++;
    stop_server(round, server);
    round->witness_of[server] = witness;
    /* A witness that was there before never learns what this server has done without it. */
    if (count_servers_of(round, witness) > 1)
        drop_backup(round);
    round->tally->joins++;
}

void step_change_a_witness(struct round *round)
{
    static void (*const accidents[])(struct round *, int) = {lose, overwrite, cut_power, cut_power};
    if (round->options->without_witness)
        return;
    g_autoptr(GArray) before = rows_read(round);
    int server = random_server(round);
    if (round->witness_of[server] == NO_WITNESS)
        join(round, server);
    else
        ANY_OF(round, accidents)(round, server);
    resume(round, server, before);
}

/* Numbers in a cache are already in the witness, and so may still be handed out. */
static void demand_refusals(struct round *round, int server)
{
    g_autoptr(GArray) before = rows_read(round);
    enum seq_status status = draw_once(round, server, OR(SEQ_UNAVAILABLE));
    DEMAND(round, status != SEQ_OK || has_cache(round), "a code was given out without its witness");
    AUTO_REPLY edit = ask(round, server, "create prefix=unwitnessed", OR(SEQ_UNAVAILABLE));
    DEMAND(round, !edit.value, "an edit was made without its witness");
    DEMAND(round, strstr(edit.error.message, "witness"), "the refusal does not name the witness");
    if (!has_cache(round))
        rows_demand_unmoved(round, before);
    round->tally->blocks++;
}

static void block(struct round *round, int server, struct fake *database)
{
    static const struct blockage {
        unsigned calls;
        enum seq_outcome outcome;
    } blocks[] = {
        {.calls = FAKE_ANY, .outcome = SEQ_LOST},
        {.calls = FAKE_BEGIN, .outcome = SEQ_LOCKED},
        {.calls = FAKE_WRITE, .outcome = SEQ_REFUSED},
        {.calls = FAKE_COMMIT, .outcome = SEQ_FAILED},
    };
    const struct blockage *fault = &ANY_OF(round, blocks);
    tell(round, "witness %d is blocked (outcome %d)", round->witness_of[server], fault->outcome);
    fake_inject(database, (struct fake_fault){.calls = fault->calls, .outcome = fault->outcome});
    demand_refusals(round, server);
}

/* A mark must reach the disk within a second, or else the server must stop giving out numbers. */
static void test_the_flush(struct round *round, int server, struct fake *database)
{
    int64_t before = database->commits;
    if (draw_once(round, server, 0) != SEQ_OK || database->commits == before ||
        database->unflushed == 0)
        return;
    int64_t marked = database->commits;
    bool fails = ONE_IN(round, 2);
    if (fails) {
        tell(round, "witness %d cannot flush", round->witness_of[server]);
        fake_inject(database, (struct fake_fault){.calls = FAKE_FLUSH, .outcome = SEQ_FAILED});
    }
    pass_time(round, SECONDS(1));
    if (fails)
        demand_refusals(round, server);
    else
        DEMAND(round, database->commits - database->unflushed >= marked,
               "a mark is not on the disk after a second");
}

void step_block_a_witness(struct round *round)
{
    int server = random_server(round);
    if (round->witness_of[server] == NO_WITNESS)
        return;
    struct fake *database = witness_database(round->witness_of[server]);
    if (!round->has_shared_witness && ONE_IN(round, 3))
        test_the_flush(round, server, database);
    else
        block(round, server, database);
    tell(round, "witness %d works", round->witness_of[server]);
    fake_inject(database, (struct fake_fault){0});
    pass_time(round, SECONDS(1));
    draw_once(round, server, 0);
}
