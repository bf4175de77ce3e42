#include "transfer/party.h"

#include "base/error.h"
#include "txn/state.h"
#include "txn/territory.h"

struct turn {
    struct party *party;
    party_step *step;
};

static void ask_territory(struct txn *txn, void *context G_GNUC_UNUSED)
{
    territory_meta(txn);
}

static enum seq_outcome decide_turn(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                    void *context)
{
    const struct turn *turn = context;
    struct party *party = turn->party;
    txn->is_routed = true;
    if (state_of(txn)->hold.name || txn->database->is_foreign) {
        error_set(&txn->connection->error, "it is held");
        return SEQ_REFUSED;
    }
    party->is_overtaken = party->territory && !party->round->dry_run &&
                          territory_meta(txn)->meta.version != party->version;
    if (!party->is_overtaken)
        TRY(turn->step(txn, party));
    txn->discarded = party->round->dry_run;
    return SEQ_DONE;
}

enum seq_outcome party_blame(struct party *party, enum seq_outcome outcome)
{
    const struct connection *connection = &party->round->engines[party->index]->connection;
    if (outcome != SEQ_DONE)
        error_set(&party->round->error, "backend %s: %s", connection->config->name,
                  connection->error.message);
    return outcome;
}

enum seq_outcome party_take_turn(struct party *party, party_step *step)
{
    struct engine *engine = party->round->engines[party->index];
    TRY(party_blame(
        party, engine_transact(engine, &(struct work){.ask = ask_territory,
                                                      .decide = decide_turn,
                                                      .context = &(struct turn){party, step}})));
    if (party->is_overtaken)
        error_set(&party->round->error, "another server keeps changing the routing");
    return party->is_overtaken ? SEQ_CONFLICT : SEQ_DONE;
}
