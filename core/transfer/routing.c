#include "transfer/routing.h"

#include "base/error.h"
#include "base/scope.h"
#include "base/text.h"
#include "gapless/released.h"
#include "gapless/undecided.h"
#include "txn/row.h"
#include "txn/state.h"
#include "txn/territory.h"

enum {
    STRETCH = 1000,
    TRIES_MAX = 20,
};

/* What a round knows of one backend. */
struct party {
    struct round *round;
    size_t index;
    int64_t version;       /* of its territory, once it has ceded */
    const char *territory; /* as it was then; NULL before */
    bool is_overtaken;     /* by another round */

    /* What the next transaction works on, and what the last one left. */
    struct leftover **work;
    size_t work_count;
    const char *after;
    const char *next_after;
    const char *ceded;
};

typedef enum seq_outcome party_step(struct txn *txn, struct party *party);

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

static enum seq_outcome blame(struct party *party, enum seq_outcome outcome)
{
    const struct connection *connection = &party->round->engines[party->index]->connection;
    if (outcome != SEQ_DONE)
        error_set(&party->round->error, "backend %s: %s", connection->config->name,
                  connection->error.message);
    return outcome;
}

/* Runs a step in a transaction. It is SEQ_CONFLICT if the territory has changed since this round
 * ceded. */
static enum seq_outcome take_turn(struct party *party, party_step *step)
{
    struct engine *engine = party->round->engines[party->index];
    TRY(blame(party,
              engine_transact(engine, &(struct work){.ask = ask_territory,
                                                     .decide = decide_turn,
                                                     .context = &(struct turn){party, step}})));
    if (party->is_overtaken)
        error_set(&party->round->error, "another server keeps changing the routing");
    return party->is_overtaken ? SEQ_CONFLICT : SEQ_DONE;
}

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

/* Equal for two rounds that want the same, so that neither undoes the other. */
static json_t *plan_of(const struct round *round)
{
    json_auto_t *plan = json_array();
    for (size_t i = 0; i < round->config->backend_count; i++)
        json_array_append_new(plan, json_pack("[so]", round->config->backends[i].name,
                                              territory_table(round->config, i)));
    g_autofree char *text = json_dumps(plan, JSON_COMPACT);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return json_string(digest);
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
    json_object_set_new(territory, "plan", plan_of(party->round));
    put_territory(txn, before, territory);
    party->ceded = json_take_text(&party->round->arena, json_incref(territory));
    party->version = meta->meta.version;
    return SEQ_DONE;
}

static enum seq_outcome verify(struct txn *txn G_GNUC_UNUSED, struct party *party G_GNUC_UNUSED)
{
    return SEQ_DONE; /* take_turn() has compared the versions */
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
        json_pack("{s[o] so so sb so*}", "tables", territory_table(txn->config, txn->backend),
                  "peers", peers_of(party->round), "plan", plan_of(party->round), "proven", true,
                  "awaits", awaited_leads(txn, party->round));
    put_territory(txn, before, territory);
    return SEQ_DONE;
}

static bool check_peer(struct round *round, const char *identity, const char *name)
{
    for (size_t i = 0; i < round->config->backend_count; i++)
        if (round->engines[i] && strcmp(round->engines[i]->identity, identity) == 0)
            return true;
    size_t index = 0;
    if (config_find_backend(round->config, name, &index))
        return round->engines[index] ||
               error_set(&round->error, "backend %s is down or held", name);
    return round->abandons ||
           error_set(&round->error,
                     "backend %s has had sequences, but is not in the configuration; add it, or if "
                     "it is gone for good, run micro-seq recover --margin 0",
                     name);
}

/* Where there is no proven territory yet, any backend that has ever been in use may have had a
 * share. */
static bool check_parties(struct round *round, const struct party *parties)
{
    bool is_proven = true;
    for (size_t i = 0; i < round->config->backend_count; i++) {
        json_auto_t *territory = json_object_from(parties[i].territory);
        const char *identity = NULL;
        json_t *name = NULL;
        is_proven &= !round->engines[i] || json_flag_at(territory, "proven");
        json_object_foreach (json_object_get(territory, "peers"), identity, name)
            if (!check_peer(round, identity, json_string_value(name)))
                return false;
    }
    for (size_t i = 0; !is_proven && i < round->config->backend_count; i++)
        if (!round->engines[i] && (i == 0 || engine_may_have_existed(round->config, i)))
            return error_set(&round->error, "backend %s is down or held",
                             round->config->backends[i].name);
    return true;
}

struct survey {
    struct party *party;
    int64_t count;
    int64_t last_id;
};

static void consider_row(void *context, const struct seq_row *row,
                         const char *spelling G_GNUC_UNUSED)
{
    struct survey *survey = context;
    struct round *round = survey->party->round;
    survey->count++;
    survey->last_id = row->id;
    if (!row->prefix || !g_utf8_validate(row->prefix, -1, NULL) ||
        !text_is_name(unscoped(row->prefix), SIZE_MAX))
        return;
    struct leftover leftover = {.from = survey->party->index,
                                .to = config_rule(round->config, row->prefix).backend,
                                .sequence = row->sequence};
    if (leftover.to == leftover.from)
        return;
    leftover.prefix = arena_strdup(&round->arena, row->prefix);
    g_array_append_val(round->leftovers, leftover);
}

static enum seq_outcome survey(struct party *party)
{
    struct connection *connection = &party->round->engines[party->index]->connection;
    struct survey survey = {.party = party};
    do {
        struct seq_row_filter filter = {
            .window = {.ascending = true, .after = survey.last_id, .limit = STRETCH}};
        survey.count = 0;
        connection_progress(connection);
        TRY(blame(party, DRIVER_CALL(connection, rows_list, &filter, consider_row, &survey, NULL)));
    } while (survey.count == STRETCH);
    return SEQ_DONE;
}

static enum seq_outcome load_work(struct txn *txn, const struct party *party)
{
    for (size_t i = 0; i < party->work_count; i++)
        row_ask(txn, party->work[i]->prefix);
    return txn_search(txn);
}

/* In the old backend. */
static enum seq_outcome read_leftovers(struct txn *txn, struct party *party)
{
    TRY(load_work(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        party->work[i]->sequence = txn_row(txn, party->work[i]->prefix)->row.sequence;
        party->work[i]->is_fenced = territory_has_fence(txn, party->work[i]->prefix);
    }
    return SEQ_DONE;
}

/* In the new backend. A prefix that it has taken over may since have been lowered there on purpose.
 */
static enum seq_outcome fence(struct txn *txn, struct party *party)
{
    TRY(load_work(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        struct leftover *leftover = party->work[i];
        const struct row_state *row = txn_row(txn, leftover->prefix);
        leftover->new_sequence =
            row->live && !territory_is_shut(txn, leftover->prefix) ? row->row.sequence : -1;
        leftover->is_settled = leftover->is_fenced && !territory_has_fence(txn, leftover->prefix) &&
                               (leftover->new_sequence >= leftover->sequence ||
                                details_of(txn, leftover->prefix)->edits.made > 0);
    }
    for (size_t i = 0; i < party->work_count; i++) {
        if (party->work[i]->is_settled || territory_has_fence(txn, party->work[i]->prefix))
            continue;
        territory_set_fence(txn, party->work[i]->prefix, true);
        state_drop_caches(txn);
    }
    return SEQ_DONE;
}

/* In the old backend. */
static enum seq_outcome shut(struct txn *txn, struct party *party)
{
    for (size_t i = 0; i < party->work_count; i++)
        released_ask(txn, party->work[i]->prefix);
    TRY(read_leftovers(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        struct leftover *leftover = party->work[i];
        if (leftover->is_fenced ||
            (leftover->sequence > leftover->new_sequence && !party->round->shuts))
            continue;
        leftover->is_fenced = true;
        territory_shut(txn, leftover->prefix);
        TRY(gapless_forget_row(txn, leftover->prefix));
        state_drop_caches(txn);
    }
    return SEQ_DONE;
}

static int compare_leftovers(const void *one, const void *other)
{
    return strcmp(((const struct leftover *)one)->prefix, ((const struct leftover *)other)->prefix);
}

/* Whether every leftover of this prefix is shut, at no higher a number than its new backend has. */
static bool has_caught_up(const struct round *round, const char *prefix)
{
    GArray *leftovers = round->leftovers;
    guint i = 0;
    if (!g_array_binary_search(leftovers, &(struct leftover){.prefix = prefix}, compare_leftovers,
                               &i))
        return true;
    const struct leftover *each = (const void *)leftovers->data;
    while (i > 0 && strcmp(each[i - 1].prefix, prefix) == 0)
        i--;
    for (; i < leftovers->len && strcmp(each[i].prefix, prefix) == 0; i++)
        if (!each[i].is_settled && (!each[i].is_fenced || each[i].sequence > each[i].new_sequence))
            return false;
    return true;
}

/* In the new backend, for a stretch of its fences. */
static enum seq_outcome release(struct txn *txn, struct party *party)
{
    GPtrArray *fences = NULL;
    TRY(txn_list_metas(
        txn, &(struct seq_meta_filter){.kind = META_FENCE, .after = party->after, .limit = STRETCH},
        &fences));
    party->next_after = NULL;
    for (guint i = 0; i < fences->len; i++) {
        const char *prefix = ((const struct meta_state *)fences->pdata[i])->meta.name;
        if (config_rule(txn->config, prefix).backend == txn->backend &&
            has_caught_up(party->round, prefix))
            territory_set_fence(txn, prefix, false);
        if (i + 1 == STRETCH)
            party->next_after = arena_strdup(&party->round->arena, prefix);
    }
    return SEQ_DONE;
}

/* Runs a step for the unsettled leftovers that each backend has, or else is to get, a stretch at a
 * time. */
static enum seq_outcome for_leftovers(struct round *round, struct party *parties,
                                      bool in_new_backend, party_step *step)
{
    struct leftover *work[STRETCH];
    for (struct party *party = parties; party < parties + round->config->backend_count; party++) {
        party->work = work;
        party->work_count = 0;
        for (guint i = 0; i < round->leftovers->len; i++) {
            struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
            if ((in_new_backend ? leftover->to : leftover->from) == party->index &&
                round->engines[leftover->to] && !leftover->is_settled)
                work[party->work_count++] = leftover;
            if (party->work_count == STRETCH ||
                (party->work_count > 0 && i + 1 == round->leftovers->len)) {
                TRY(take_turn(party, step));
                party->work_count = 0;
            }
        }
        party->work = NULL;
    }
    return SEQ_DONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_PARTY(party)                                                                    \
    for (struct party *party = parties; party < parties + round->config->backend_count; party++) \
        if (round->engines[party->index])
/* NOLINTEND(bugprone-macro-parentheses) */

static enum seq_outcome hand_over(struct round *round, struct party *parties)
{
    TRY(for_leftovers(round, parties, false, shut));
    if (round->shuts) /* their keys and entries are yet to be carried over */
        return SEQ_DONE;
    FOR_EACH_PARTY(party)
    {
        do
            TRY(take_turn(party, release));
        while ((party->after = party->next_after));
    }
    for (guint i = 0; i < round->leftovers->len; i++) {
        struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
        leftover->is_settled |=
            round->engines[leftover->to] && has_caught_up(round, leftover->prefix);
    }
    FOR_EACH_PARTY(party)
    TRY(take_turn(party, gain));
    return SEQ_DONE;
}

static enum seq_outcome try_round(struct round *round)
{
    struct party *parties = arena_new(&round->arena, struct party, round->config->backend_count);
    g_array_set_size(round->leftovers, 0);
    for (size_t i = 0; i < round->config->backend_count; i++)
        parties[i] = (struct party){.round = round, .index = i};

    FOR_EACH_PARTY(party)
    {
        TRY(take_turn(party, cede));
        party->territory = party->ceded;
    }
    FOR_EACH_PARTY(party)
    TRY(take_turn(party, verify));
    FOR_EACH_PARTY(party)
    TRY(survey(party));
    g_array_sort(round->leftovers, compare_leftovers);
    TRY(for_leftovers(round, parties, false, read_leftovers));
    TRY(for_leftovers(round, parties, true, fence));
    round->is_complete = check_parties(round, parties);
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
