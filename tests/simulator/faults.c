/* What goes wrong at a driver call: an error, an outage, a crash, or other servers in between. */
#include "round.h"

static struct round *current;

static const char *name_of(enum fake_call call)
{
    static const char *const names[] = {
        "a connect", "a begin",  "a search", "a listing",
        "a write",   "a commit", "a flush",  "the reply to a commit"};
    return names[g_bit_nth_lsf(call, -1)];
}

static void let_rivals_work(struct round *round)
{
    round->fault.is_rivals_turn = true;
    callers_interfere(round);
    for (int i = 0; i < round->server_count; i++) {
        if (i == round->fault.server || !round->servers[i])
            continue;
        server_serve(round->servers[i]);
        if (ONE_IN(round, 2))
            server_heartbeat(round->servers[i]);
    }
    round->fault.is_rivals_turn = false;
}

void give_heartbeats(void)
{
    current->fault.is_rivals_turn = true;
    int first = random_server(current);
    for (int i = 0; i < current->server_count; i++) {
        struct server *server = current->servers[(first + i) % current->server_count];
        if (server)
            server_heartbeat(server);
    }
    current->fault.is_rivals_turn = false;
}

static enum seq_outcome random_error(struct round *round, enum fake_call call)
{
    static const enum seq_outcome errors[] = {SEQ_LOST, SEQ_REFUSED, SEQ_FAILED, SEQ_LOCKED,
                                              SEQ_CONFLICT};
    if (call == FAKE_COMMITTED || (call == FAKE_COMMIT && ONE_IN(round, 2)))
        return SEQ_UNKNOWN;
    if (call == FAKE_FLUSH)
        return SEQ_FAILED;
    return round->fault.kind == FAULT_ERROR && call != FAKE_CONNECT ? ANY_OF(round, errors)
                                                                    : SEQ_LOST;
}

static enum seq_outcome strike(struct round *round, const struct fake *database,
                               enum fake_call call)
{
    static const char *const kinds[] = {[FAULT_ERROR] = "an error",
                                        [FAULT_OUTAGE] = "an outage",
                                        [FAULT_CRASH] = "a crash",
                                        [FAULT_RIVAL] = "the other servers' turn"};
    struct fault *fault = &round->fault;
    enum seq_outcome outcome = fault->kind == FAULT_RIVAL ? SEQ_DONE : random_error(round, call);
    bool is_witness = database != fake_named("main");
    tell(round, "%s comes at %s of the %s (outcome %d)", kinds[fault->kind], name_of(call),
         is_witness ? "witness" : "database", outcome);
    fault->struck = database;
    fault->has_split_a_commit = fault->kind == FAULT_RIVAL && (call & (FAKE_WRITE | FAKE_COMMIT));
    round->tally->witness_faults += is_witness;
    round->tally->errors += fault->kind == FAULT_ERROR || fault->kind == FAULT_OUTAGE;
    round->tally->crashes += fault->kind == FAULT_CRASH;
    round->tally->rivals += fault->kind == FAULT_RIVAL;
    round->tally->uncertain += outcome == SEQ_UNKNOWN;
    if (fault->kind == FAULT_RIVAL)
        let_rivals_work(round);
    return outcome;
}

static enum seq_outcome intercept(struct fake *database, enum fake_call call)
{
    struct fault *fault = &current->fault;
    bool may_wait_for_lock = call == FAKE_BEGIN && database->writer;
    /* A blocked call is tried again until the timeout, which a millisecond a try would drag out. */
    bool is_blocked = database->fault.calls & call;
    world_wait(may_wait_for_lock ? SECONDS(2) : MILLISECONDS(is_blocked ? 200 : 1));
    if (fault->kind == FAULT_NONE || fault->is_rivals_turn)
        return SEQ_DONE;
    if (fault->struck) {
        bool is_down = fault->kind == FAULT_OUTAGE && fault->struck == database;
        return is_down || fault->kind == FAULT_CRASH ? SEQ_LOST : SEQ_DONE;
    }
    bool strikes = (fault->calls & call) && fault->countdown-- == 0;
    return strikes ? strike(current, database, call) : SEQ_DONE;
}

void faults_attach(struct round *round)
{
    struct fake *database = fake_named("main");
    current = round;
    round->has_faults = !ONE_IN(round, 5);
    database->intercept = intercept;
    database->writers_queue = ONE_IN(round, 2);
    database->first_write_locks = true;
    if (ONE_IN(round, 5))
        database->fingerprint = NULL;
    for (int i = 0; i < MOST_SERVERS; i++)
        witness_database(i)->intercept = intercept;
}

void crash_server(struct round *round, int server)
{
    round->fault = (struct fault){FAULT_CRASH, server, .struck = fake_named("main")};
    stop_server(round, server);
    round->fault = (struct fault){0};
}

void fault_arm(struct round *round, int server, bool allows_rivals)
{
    static const enum fault_kind kinds[] = {FAULT_ERROR, FAULT_ERROR, FAULT_OUTAGE, FAULT_CRASH};
    if (!round->has_faults || !ONE_IN(round, 3))
        return;
    struct fault *fault = &round->fault;
    *fault = (struct fault){.server = server};
    fault->kind = allows_rivals && ONE_IN(round, 2) ? FAULT_RIVAL : ANY_OF(round, kinds);
    bool at_a_commit = ONE_IN(round, 3);
    fault->calls = at_a_commit ? FAKE_COMMIT | FAKE_COMMITTED : FAKE_ANY | FAKE_COMMITTED;
    /* A draw takes a few calls, and a repair or a command takes many. */
    int reach = ONE_IN(round, 4) || server == NO_SERVER ? 6 : 1;
    fault->countdown = random_below(round, reach * (at_a_commit ? 6 : 16));
}

bool fault_disarm(struct round *round)
{
    const struct fault fault = round->fault;
    round->fault = (struct fault){0};
    if (!fault.struck)
        return false;
    if (fault.kind == FAULT_CRASH && fault.server != NO_SERVER) {
        crash_server(round, fault.server);
        start_server(round, fault.server);
    } else if (fault.struck != fake_named("main") || fault.has_split_a_commit) {
        /*
         * A server may take a moment to find that its witness works again. And a rival may have
         * had the witness drop a commit, so that it cannot vouch for a `recover` until it catches
         * up.
         */
        pass_time(round, SECONDS(1));
    }
    return true;
}

struct reply insist(struct round *round, int server, const char *command, unsigned excused,
                    bool allows_rivals)
{
    fault_arm(round, server, allows_rivals);
    struct reply reply = ask(round, server, command, excused | TROUBLE);
    bool was_disturbed = fault_disarm(round);
    if (!(OR(reply.status) & TROUBLE))
        return reply;
    DEMAND(round, was_disturbed, "%s failed without a fault: %s", command, reply.error.message);
    return ask(round, server, command, excused);
}
