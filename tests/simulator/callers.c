/*
 * What gapless callers do: they draw, wait their turn, lose replies, and commit or roll back, whole
 * or to a savepoint. A transaction may stay open while the other steps of a round go by.
 */
#include "callers.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_CALLER(name, round)                                                            \
    for (struct caller *name = (round)->callers->each; name < (round)->callers->each + CALLERS; \
         name++)
/* NOLINTEND(bugprone-macro-parentheses) */

void callers_open(struct round *round)
{
    struct callers *callers = round->callers = g_new0(struct callers, 1);
    for (int i = 0; i < CALLERS; i++)
        callers->each[i].session = i + 1;
    for (int mode = 0; mode < MODES; mode++)
        callers->documents[mode] = g_hash_table_new(NULL, NULL);
    documents_begin(callers);
}

void callers_close(struct round *round)
{
    for (int mode = 0; mode < MODES; mode++)
        g_hash_table_unref(round->callers->documents[mode]);
    g_clear_pointer(&round->callers, g_free);
}

static struct ticket *last_ticket(struct caller *caller)
{
    return caller->ticket_count > 0 ? &caller->tickets[caller->ticket_count - 1] : NULL;
}

/* Such a caller may ask again or roll back, but has nothing to commit. */
static bool is_in_doubt(struct caller *caller)
{
    return last_ticket(caller) && last_ticket(caller)->first == 0;
}

/* Whether another caller has a number of the serial sequence, or with `perhaps` may have one. */
static bool is_held_up(struct round *round, const struct caller *own, bool perhaps)
{
    FOR_EACH_CALLER (caller, round)
        for (int i = 0; caller != own && i < caller->ticket_count; i++)
            if (caller->tickets[i].mode == SERIAL && (perhaps || caller->tickets[i].first > 0))
                return true;
    return false;
}

static void doubt_due_numbers(struct round *round)
{
    FOR_EACH_CALLER (caller, round)
        caller->request.due = 0;
}

static void roll_back_to(struct round *round, struct caller *caller, int kept)
{
    tell(round, "session %" PRId64 " rolls back, and keeps %d tickets", caller->session, kept);
    for (int i = kept; kept > 0 && i < caller->ticket_count; i++)
        fake_ticket_undo(fake_named("main"), caller->tickets[i].id);
    if (kept == 0)
        fake_session_rollback(fake_named("main"), caller->session);
    caller->ticket_count = kept;
    round->tally->savepoints += kept > 0;
    round->tally->rollbacks += kept == 0;
}

static void commit(struct round *round, struct caller *caller)
{
    tell(round, "session %" PRId64 " commits", caller->session);
    if (!fake_session_commit(fake_named("main"), caller->session))
        fail(round, "the tickets of an open transaction are gone");
    for (int i = 0; i < caller->ticket_count; i++)
        documents_commit(round, &caller->tickets[i]);
    caller->ticket_count = 0;
    round->tally->commits++;
}

static void decide(struct round *round, struct caller *caller)
{
    if (caller->ticket_count == 0 || caller->request.is_under_way)
        return;
    doubt_due_numbers(round);
    if (is_in_doubt(caller) || ONE_IN(round, 2))
        roll_back_to(round, caller, random_below(round, caller->ticket_count));
    else
        commit(round, caller);
}

void callers_interfere(struct round *round)
{
    decide(round, &ANY_OF(round, round->callers->each));
}

/* Sends the draw for the last ticket, which may be a repeat. */
static void send_request(struct round *round, struct caller *caller)
{
    const struct ticket *ticket = last_ticket(caller);
    struct request *request = &caller->request;
    *request = (struct request){.is_under_way = true, .server = random_server(round)};
    request->command =
        text("generate %s size=%" PRId64 " ticket=%s",
             documents_target(round->callers, ticket->mode), ticket->size, ticket->id);
    tell(round, "session %" PRId64 " sends ticket %s to server %d", caller->session, ticket->id,
         request->server);
    server_send(round->servers[request->server], request->command, &request->reply);
}

static void draw(struct round *round, struct caller *caller)
{
    struct callers *callers = round->callers;
    struct ticket ticket = {text("t%d", ++callers->tickets_made)};
    ticket.mode = ONE_IN(round, 2) ? SERIAL : PARALLEL;
    ticket.size = ONE_IN(round, 3) ? 2 + random_below(round, 2) : 1;
    bool is_certain = !callers->was_restored;
    FOR_EACH_CALLER (other, round)
        is_certain &= !is_in_doubt(other) || last_ticket(other)->mode != ticket.mode;
    int64_t due = is_certain ? documents_lowest_free(callers, ticket.mode, ticket.size) : 0;

    if (!fake_ticket_insert(fake_named("main"), ticket.id, caller->session))
        fail(round, "a new ticket cannot be inserted");
    caller->tickets[caller->ticket_count++] = ticket;
    doubt_due_numbers(round);
    send_request(round, caller);
    caller->request.due = due;
}

static void accept_codes(struct round *round, struct caller *caller)
{
    const struct request *request = &caller->request;
    struct ticket *ticket = last_ticket(caller);
    const char *code = pick(request->reply.value, "0");
    int64_t first = g_ascii_strtoll(strchr(code, '-') + 1, NULL, 10);
    for (int64_t i = 0; i < ticket->size; i++)
        DEMAND(round,
               pick(request->reply.value, text("%" PRId64, i)) ==
                   documents_code(ticket->mode, first + i),
               "the codes of ticket %s are not consecutive", ticket->id);
    DEMAND(round, ticket->first == 0 || ticket->first == first,
           "ticket %s got another answer the second time", ticket->id);
    DEMAND(round, request->due == 0 || request->due == first, "%s was given out in place of %s",
           code, documents_code(ticket->mode, request->due));
    DEMAND(round, ticket->mode != SERIAL || !is_held_up(round, caller, false),
           "two open transactions have serial numbers");
    round->tally->turns += request->has_waited;

    int witness = round->witness_of[request->server];
    if (ticket->first == 0 && request->due > 0 && witness != NO_WITNESS && !round->is_recovering)
        round->witnesses[witness].has_drawn_since_backup = true;
    if (ticket->first == 0 && ONE_IN(round, 8)) {
        tell(round, "the reply is lost");
        round->tally->lost_replies++;
    } else {
        ticket->first = first;
    }
}

static void receive(struct round *round, struct caller *caller)
{
    struct request *request = &caller->request;
    struct reply *reply = &request->reply;
    tell_reply(round, request->server, request->command, reply);
    unsigned excused = (request->was_disturbed ? TROUBLE : 0) |
                       (request->has_waited ? OR(SEQ_CONTENTION) : 0) |
                       (last_ticket(caller)->has_met_recover ? OR(SEQ_KEY_REUSED) : 0) |
                       (may_be_held(round) ? OR(SEQ_WOULD_REPEAT) : 0);
    DEMAND(round, OR(reply->status) & (OR(SEQ_OK) | excused), "%s was refused: %s",
           request->command, reply->error.message);
    round->was_noticed |= reply->status == SEQ_WOULD_REPEAT;
    if (reply->value)
        accept_codes(round, caller);
    reply_clear(reply);
    request->is_under_way = false;
}

static bool is_answered(const struct reply *reply)
{
    return reply->value || reply->status != SEQ_OK;
}

/* Serves every request, and takes the replies. One that stays without must be waiting its turn. */
static void serve(struct round *round)
{
    struct request *struck = &ANY_OF(round, round->callers->each).request;
    if (struck->is_under_way) {
        fault_arm(round, struck->server, true);
        server_serve(round->servers[struck->server]);
        bool was_disturbed = fault_disarm(round);
        FOR_EACH_CALLER (caller, round)
            caller->request.was_disturbed |= was_disturbed;
    }
    for (int i = 0; i < round->server_count; i++)
        server_serve(round->servers[i]);
    FOR_EACH_CALLER (caller, round) {
        struct request *request = &caller->request;
        if (request->is_under_way && is_answered(&request->reply))
            receive(round, caller);
        request->has_waited |= request->is_under_way;
    }
}

static void wait_and_serve(struct round *round, int64_t microseconds)
{
    pass_time(round, microseconds);
    for (int i = 0; i < round->server_count; i++)
        server_serve(round->servers[i]);
    serve(round);
    FOR_EACH_CALLER (caller, round)
        DEMAND(round,
               !caller->request.is_under_way || caller->request.was_disturbed ||
                   (last_ticket(caller)->mode == SERIAL && is_held_up(round, caller, true)),
               "ticket %s waits for nobody", last_ticket(caller)->id);
}

static bool is_anyone_waiting(struct round *round)
{
    FOR_EACH_CALLER (caller, round)
        if (caller->request.is_under_way)
            return true;
    return false;
}

/* Only the end of its transaction may settle a number. */
static void try_to_void(struct round *round, const struct ticket *ticket)
{
    const char *code = documents_code(ticket->mode, ticket->first);
    const char *command =
        text("void %s code=%s", documents_target(round->callers, ticket->mode), code);
    AUTO_REPLY reply = ask(round, random_server(round), command, OR(SEQ_INVALID));
    DEMAND(round, !reply.value, "%s was voided while its transaction was open", code);
}

static void act(struct round *round, struct caller *caller)
{
    if (caller->request.is_under_way)
        return;
    if (caller->ticket_count > 0 && ONE_IN(round, 2)) {
        decide(round, caller);
    } else if (is_in_doubt(caller) || (caller->ticket_count > 0 && ONE_IN(round, 5))) {
        doubt_due_numbers(round);
        send_request(round, caller);
    } else if (caller->ticket_count < MOST_TICKETS) {
        draw(round, caller);
    } else if (!round->is_recovering) {
        try_to_void(round, &caller->tickets[0]);
    }
}

/* Those who still wait get their turn, or run out of time. */
static void end_waiting(struct round *round)
{
    for (int tries = 0; tries < CALLERS && is_anyone_waiting(round) && !ONE_IN(round, 4); tries++) {
        FOR_EACH_CALLER (caller, round)
            decide(round, caller);
        wait_and_serve(round, MILLISECONDS(30));
    }
    if (is_anyone_waiting(round)) {
        wait_and_serve(round, SECONDS(10));
        round->tally->timeouts++;
    }
    if (is_anyone_waiting(round))
        fail(round, "a draw waits beyond its timeout");
}

void step_callers(struct round *round)
{
    for (int left = 3 + random_below(round, 8); left > 0; left--) {
        act(round, &ANY_OF(round, round->callers->each));
        if (ONE_IN(round, 3))
            act(round, &ANY_OF(round, round->callers->each));
        serve(round);
        if (is_anyone_waiting(round))
            wait_and_serve(round, MILLISECONDS(30));
    }
    end_waiting(round);
    bool is_certain = !round->is_recovering;
    FOR_EACH_CALLER (caller, round)
        is_certain &= !is_in_doubt(caller);
    if (is_certain && ONE_IN(round, 3))
        documents_audit(round);
}

void callers_note_restore(struct round *round, bool witnesses_know_all)
{
    FOR_EACH_CALLER (caller, round)
        caller->ticket_count = 0;
    round->callers->was_restored = true;
    bool can_be_noticed = round->is_copy;
    for (int i = 0; i < MOST_SERVERS; i++)
        can_be_noticed |= round->witnesses[i].has_drawn_since_backup;
    /* No witness learns of a caller's commit until a server has settled it. */
    if (!witnesses_know_all)
        documents_begin(round->callers);
    else if (!can_be_noticed)
        documents_forgive(round);
}

void callers_expect_recover(struct round *round)
{
    FOR_EACH_CALLER (caller, round)
        for (int i = 0; i < caller->ticket_count; i++)
            caller->tickets[i].has_met_recover = true;
    round->callers->was_restored = true;
}

void callers_expect_import(struct round *round)
{
    round->callers->was_restored = true;
}

void callers_finish(struct round *round)
{
    FOR_EACH_CALLER (caller, round)
        while (caller->ticket_count > 0)
            decide(round, caller);
    documents_fill_gaps(round);
    documents_audit(round);
    for (int i = 0; i < 3 && fake_named("main")->table.ticket_count > 0; i++)
        pass_time(round, SECONDS(10));
    DEMAND(round, fake_named("main")->table.ticket_count == 0, "tickets stay in their table");
}
