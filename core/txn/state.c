#include "txn/state.h"

#include "base/error.h"

static const char owner; /* of the parsed state in a working copy */

struct meta_state *state_ask(struct txn *txn)
{
    return txn_ask_meta(txn, META_DATABASE, "state");
}

static const void *parse_state(struct arena *arena, const char *text)
{
    json_auto_t *json = json_object_from(text);
    if (!json_object_get(json, "cacheEpoch"))
        return NULL;
    struct database_state state = {
        .identity = json_text_at(arena, json, "identity"),
        .fingerprint = json_text_at(arena, json, "fingerprint"),
        .anew_address = json_text_at(arena, json, "anewAddress"),
        .anew_witness = json_text_at(arena, json, "anewWitness"),
        .stamp = json_text_at(arena, json, "stamp"),
        .bulk_change = json_text_at(arena, json, "bulkChange"),
        .arrival = json_text_at(arena, json, "arrival"),
        .has_tickets = json_flag_at(json, "hasTickets"),
        .cache_epoch = json_number_at(json, "cacheEpoch"),
        .hold = {.name = json_text_at(arena, json, "hold"),
                 .fingerprint = json_text_at(arena, json, "holdFingerprint"),
                 .awaited = json_text_at(arena, json, "awaited"),
                 .awaits_margin = json_flag_at(json, "awaitsMargin")},
    };
    return arena_copy(arena, &state);
}

struct database_state *state_of(struct txn *txn)
{
    struct database_state *state = txn_scratch(txn, &owner);
    if (state)
        return state;
    const struct meta_state *meta = txn_meta(txn, META_DATABASE, "state");
    const struct database_state *stored = txn_parse(txn, meta, parse_state);
    if (meta->meta.value && !stored)
        txn_fault_damaged(txn, meta);
    state = arena_new(&txn->arena, struct database_state, 1);
    if (stored)
        *state = *stored;
    return txn_keep(txn, &owner, state, NULL);
}

void state_touch(struct txn *txn)
{
    const struct database_state *state = state_of(txn);
    /* clang-format off */
    json_t *json = json_pack("{ss* ss* ss* ss* ss* ss* ss* so* sI ss* ss* ss* so*}",
                             "identity", state->identity,
                             "fingerprint", state->fingerprint,
                             "anewAddress", state->anew_address,
                             "anewWitness", state->anew_witness,
                             "stamp", state->stamp,
                             "bulkChange", state->bulk_change,
                             "arrival", state->arrival,
                             "hasTickets", state->has_tickets ? json_true() : NULL,
                             "cacheEpoch", (json_int_t)state->cache_epoch,
                             "hold", state->hold.name,
                             "holdFingerprint", state->hold.fingerprint,
                             "awaited", state->hold.awaited,
                             "awaitsMargin", state->hold.awaits_margin ? json_true() : NULL);
    /* clang-format on */
    txn_put_meta(txn, state_ask(txn), json_take_text(&txn->arena, json));
}

void state_save(struct txn *txn)
{
    state_of(txn)->stamp = txn_random_name(txn);
    state_touch(txn);
}

void state_note_bulk_change(struct txn *txn)
{
    state_of(txn)->bulk_change = txn_random_name(txn);
    state_save(txn);
}

void state_drop_caches(struct txn *txn)
{
    state_of(txn)->cache_epoch++;
    state_touch(txn);
}

const char *txn_random_name(struct txn *txn)
{
    g_autofree char *name = g_uuid_string_random();
    return arena_strdup(&txn->arena, name);
}

void state_explain_hold(const struct txn *txn, const struct hold *hold, bool names_witnesses,
                        struct seq_error *error)
{
    const char *name = txn_backend_name(txn);
    const char *margin =
        "run micro-seq recover --margin N, with N above the most numbers that one sequence can "
        "have given out unseen (0 is right after a plain move to another disk)";
    if (hold->awaited)
        error_set(error,
                  "backend %s is held, since its database may have lost commits. " HOW_TO_BE_HEARD
                  ". If one is gone for good, %s. It awaits %s",
                  name, margin, names_witnesses ? hold->awaited : "those that the log names");
    else if (hold->awaits_margin)
        error_set(error,
                  "backend %s is held until micro-seq recover --margin has finished; run it again "
                  "if it was interrupted",
                  name);
    else
        error_set(error,
                  "backend %s is held, since its database may have lost commits and no witness "
                  "knows all that it had; %s",
                  name, margin);
}

void state_explain_foreign(const struct txn *txn, struct seq_error *error)
{
    error_set(error,
              "the database of backend %s is a copy at a new address, or is behind one that had "
              "its sequences before. Run micro-seq recover to go on above that one's codes, "
              "recover --forget if this one is to stand alone, or bring the sequences over with "
              "move or import",
              txn_backend_name(txn));
}

bool state_check_usable(struct txn *txn, struct job *job)
{
    const struct hold *hold = &state_of(txn)->hold;
    struct seq_error error;
    if (txn->database->is_foreign)
        state_explain_foreign(txn, &error);
    else if (hold->name)
        state_explain_hold(txn, hold, !job->caller.tenant, &error);
    else
        return true;
    return job_fail(job, SEQ_WOULD_REPEAT, "%s", error.message);
}
