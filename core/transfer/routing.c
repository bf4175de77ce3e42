#include "transfer/routing.h"

#include "base/error.h"
#include "transfer/consent.h"
#include "transfer/leftovers.h"
#include "txn/state.h"
#include "txn/territory.h"

enum {
    TRIES_MAX = 20,
};

static bool has_share(const struct round *round, size_t backend)
{
    const struct config *config = round->config;
    bool has = backend == 0;
    for (size_t i = 0; i < config->rule_count; i++)
        has |= config->rules[i].backend == backend;
    for (size_t i = 0; i < config->tenant_count; i++)
        has |= config->tenants[i].backend == backend;
    for (guint i = 0; !has && i < round->leftovers->len; i++) {
        const struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
        has = leftover->from == backend && !leftover->is_settled;
    }
    return has;
}

/* The backends that have a share, as an object of their names by their identities. */
static json_t *peers_of(const struct round *round)
{
    json_t *peers = json_object();
    for (size_t i = 0; i < round->config->backend_count; i++)
        if (round->engines[i] && has_share(round, i))
            json_object_set_new(peers, round->engines[i]->identity,
                                json_string(round->config->backends[i].name));
    return peers;
}

static void put_territory(struct txn *txn, const json_t *before, json_t *territory)
{
    if (json_equal(before, territory))
        return;
    txn_put_meta(txn, territory_meta(txn), json_take_text(&txn->arena, json_incref(territory)));
    state_save(txn);
}

static enum seq_outcome cede(struct txn *txn, struct party *party)
{
    const struct meta_state *meta = territory_meta(txn);
    json_auto_t *before = json_object_from(meta->meta.value);
    json_auto_t *territory =
        meta->meta.value ? json_deep_copy(before) : json_pack("{s[] s{}}", "tables", "peers");
    json_auto_t *table = territory_table(txn->config, txn->backend);
    json_t *tables = json_object_get(territory, "tables");
    size_t i = 0;
    while (i < json_array_size(tables) && !json_equal(json_array_get(tables, i), table))
        i++;
    if (i == json_array_size(tables))
        json_array_append(tables, table);
    json_object_update_new(json_object_get(territory, "peers"), peers_of(party->round));
    json_object_set_new(territory, "plan", json_string(territory_plan(&txn->arena, txn->config)));
    put_territory(txn, before, territory);
    party->ceded = json_take_text(&party->round->arena, json_incref(territory));
    party->version = meta->meta.version;
    return SEQ_DONE;
}

/* NULL if there are none. Too many become the one lead that stands for all. */
static json_t *awaited_leads(struct txn *txn, const struct round *round)
{
    const size_t leads_max = 100;
    json_auto_t *leads = json_array();
    const char *last = NULL;
    for (guint i = 0; i < round->leftovers->len && json_array_size(leads) <= leads_max; i++) {
        const struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
        if (leftover->to != txn->backend || leftover->is_settled)
            continue;
        const char *lead = territory_lead(&txn->arena, leftover->prefix);
        if (g_strcmp0(lead, last) != 0)
            json_array_append_new(leads, json_string(last = lead));
    }
    if (json_array_size(leads) > leads_max)
        return json_pack("[s]", "{");
    return last ? json_incref(leads) : NULL;
}

static enum seq_outcome gain(struct txn *txn, struct party *party)
{
    json_auto_t *before = json_object_from(territory_meta(txn)->meta.value);
    json_auto_t *territory =
        json_pack("{s[o] so ss sb so*}", "tables", territory_table(txn->config, txn->backend),
                  "peers", peers_of(party->round), "plan", territory_plan(&txn->arena, txn->config),
                  "proven", true, "awaits", awaited_leads(txn, party->round));
    put_territory(txn, before, territory);
    return consent_clear(txn);
}

/*
 * Whether a backend's database has taken the place of the one with this identity. It has not if it
 * knows that one as a peer, and nobody can tell if its witness has never seen that one, or if it
 * has not heard all the witnesses that have.
 */
static bool has_replaced(const struct party *party, const char *identity)
{
    const struct post *post = &party->round->engines[party->index]->post;
    json_auto_t *territory = json_object_from(party->territory);
    return !json_object_get(json_object_get(territory, "peers"), identity) &&
           !party->has_skipped_witness && (!post->witness || post_has_watched(post, identity));
}

static bool check_peer(struct round *round, const struct party *parties, const char *identity,
                       const char *name)
{
    for (size_t i = 0; i < round->config->backend_count; i++)
        if (round->engines[i] && strcmp(round->engines[i]->identity, identity) == 0)
            return true;
    size_t index = 0;
    bool has_name = config_find_backend(round->config, name, &index);
    if (has_name && !round->engines[index])
        return error_set(&round->error, "backend %s is down or held", name);
    if (has_name && has_replaced(&parties[index], identity))
        return true;
    const char *which = has_name ? "another database that was " : "";
    if (!round->abandons)
        return error_set(&round->error,
                         "%sbackend %s has had sequences, but is not in the configuration; add it, "
                         "or if it is gone for good, run micro-seq recover --margin 0",
                         which, name);
    const char *awaited = consent_awaited(round, parties);
    round->awaits_consent = awaited != NULL;
    return !awaited ||
           error_set(&round->error,
                     "the sequences of %sbackend %s stay refused, since witnesses may know later "
                     "codes. Run micro-seq recover --margin 0 with each, on this file and for all "
                     "backends; only then, if one is lost, give a margin above 0. They are %s",
                     which, name, awaited);
}

/* Territories know their peers by identity, so they would take one of two equal ones for both. */
static bool check_identities(struct round *round)
{
    const struct config *config = round->config;
    struct engine *const *engines = round->engines;
    for (size_t i = 0; i < config->backend_count; i++)
        for (size_t j = 0; engines[i] && j < i; j++)
            if (engines[j] && strcmp(engines[i]->identity, engines[j]->identity) == 0)
                return error_set(&round->error, SAME_IDENTITY, config->backends[j].name,
                                 config->backends[i].name, "NAME for the copy");
    return true;
}

/*
 * Where there is no proven territory yet, any backend that has ever been in use may have had a
 * share.
 */
static bool check_parties(struct round *round, const struct party *parties)
{
    bool is_proven = true;
    for (size_t i = 0; i < round->config->backend_count; i++) {
        json_auto_t *territory = json_object_from(parties[i].territory);
        const char *identity = NULL;
        json_t *name = NULL;
        is_proven &= !round->engines[i] || json_flag_at(territory, "proven");
        json_object_foreach (json_object_get(territory, "peers"), identity, name)
            if (!check_peer(round, parties, identity, json_string_value(name)))
                return false;
    }
    for (size_t i = 0; !is_proven && i < round->config->backend_count; i++)
        if (!round->engines[i] && (i == 0 || engine_may_have_existed(round->config, i)))
            return error_set(&round->error, "backend %s is down or held",
                             round->config->backends[i].name);
    return true;
}

static enum seq_outcome hand_over(struct round *round, struct party *parties)
{
    TRY(leftovers_shut(round, parties));
    if (round->shuts) /* their keys and entries are yet to be carried over */
        return SEQ_DONE;
    TRY(leftovers_release(round, parties));
    FOR_EACH_PARTY (party, round, parties)
        TRY(party_take_turn(party, gain));
    return SEQ_DONE;
}

static enum seq_outcome try_round(struct round *round)
{
    struct party *parties = arena_new(&round->arena, struct party, round->config->backend_count);
    g_array_set_size(round->leftovers, 0);
    for (size_t i = 0; i < round->config->backend_count; i++)
        parties[i] = (struct party){.round = round, .index = i};

    FOR_EACH_PARTY (party, round, parties) {
        TRY(party_take_turn(party, cede));
        party->territory = party->ceded;
    }
    FOR_EACH_PARTY (party, round, parties)
        TRY(party_take_turn(party, consent_gather)); /* which also notices another round */
    TRY(leftovers_fence(round, parties));
    round->is_complete = check_identities(round) && check_parties(round, parties);
    return round->is_complete ? hand_over(round, parties) : SEQ_DONE;
}

enum seq_outcome round_run(struct round *round)
{
    round->leftovers = g_array_new(FALSE, FALSE, sizeof(struct leftover));
    enum seq_outcome outcome = try_round(round);
    for (int tries = 1; outcome == SEQ_CONFLICT && tries < TRIES_MAX; tries++) {
        g_usleep((gulong)g_random_int_range(0, 10 * tries) * MILLISECOND);
        outcome = try_round(round);
    }
    round->is_complete &= outcome == SEQ_DONE;
    return outcome;
}

void round_clear(struct round *round)
{
    g_clear_pointer(&round->leftovers, g_array_unref);
    arena_clear(&round->arena);
}
