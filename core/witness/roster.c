#include "witness/roster.h"

#include "base/text.h"
#include "base/texts.h"
#include "txn/state.h"
#include "txn/territory.h"

static const char owner; /* of the members in a working copy */

static struct roster_member *add_member(struct txn *txn, struct meta_state *meta)
{
    json_auto_t *json = json_object_from(meta->meta.value);
    struct roster_member *member = arena_new(&txn->arena, struct roster_member, 1);
    *member = (struct roster_member){.meta = meta,
                                     .id = meta->meta.name,
                                     .name = json_text_at(&txn->arena, json, "name"),
                                     .commits = meta->meta.version,
                                     .term = json_number_at(json, "term"),
                                     .added = json_text_at(&txn->arena, json, "added"),
                                     .coverage = (enum coverage)json_number_at(json, "coverage"),
                                     .vouch = {json_text_at(&txn->arena, json, "vouchedPlan"),
                                               json_text_at(&txn->arena, json, "vouchedAddresses")},
                                     .must_vouch = json_flag_at(json, "mustVouch")};
    member->name = member->name ? member->name : member->id;
    g_ptr_array_add(txn_scratch(txn, &owner), member);
    return member;
}

enum seq_outcome roster_load(struct txn *txn)
{
    GPtrArray *metas = NULL;
    TRY(txn_list_metas(txn, &(struct seq_meta_filter){.kind = META_WITNESS, .limit = INT32_MAX},
                       &metas));
    txn_keep(txn, &owner, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < metas->len; i++)
        add_member(txn, metas->pdata[i]);
    return SEQ_DONE;
}

const GPtrArray *roster_members(const struct txn *txn)
{
    return txn_scratch(txn, &owner);
}

struct roster_member *roster_find(const struct txn *txn, const char *id)
{
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++)
        if (strcmp(((const struct roster_member *)members->pdata[i])->id, id) == 0)
            return members->pdata[i];
    return NULL;
}

struct roster_member *roster_add(struct txn *txn, const char *id, const char *name)
{
    struct roster_member *member = roster_find(txn, id);
    if (!member) {
        member = add_member(txn, txn_ask_meta(txn, META_WITNESS, id));
        member->meta->loaded = true; /* as absent, since the whole roster has been read */
        member->name = arena_strdup(&txn->arena, name);
    }
    return member;
}

void member_save(struct txn *txn, const struct roster_member *member)
{
    const char *value = json_take_text(
        &txn->arena,
        json_pack("{ss sI ss* si ss* ss* so*}", "name", member->name, "term",
                  (json_int_t)member->term, "added", member->added, "coverage", member->coverage,
                  "vouchedPlan", member->vouch.plan, "vouchedAddresses", member->vouch.addresses,
                  "mustVouch", member->must_vouch ? json_true() : NULL));
    struct seq_meta *stored = &member->meta->meta;
    if (g_strcmp0(value, stored->value) == 0 && member->commits <= stored->version)
        return;
    txn_put_meta(txn, member->meta, value);
    stored->version = MAX(member->commits, 1);
    state_save(txn);
}

/* The vouch that this process would give. */
static const struct vouch *own_vouch(struct txn *txn)
{
    static const char vouch_owner;
    const struct vouch *known = txn_scratch(txn, &vouch_owner);
    if (known)
        return known;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < txn->config->backend_count; i++)
        g_checksum_update(
            digest, (const guchar *)config_address(&txn->config->backends[i], &txn->arena), -1);
    struct vouch vouch = {territory_plan(&txn->arena, txn->config),
                          arena_strdup(&txn->arena, g_checksum_get_string(digest))};
    return txn_keep(txn, &vouch_owner, arena_copy(&txn->arena, &vouch), NULL);
}

bool member_has_vouched(struct txn *txn, const struct roster_member *member)
{
    return member->vouch.plan && text_equals(member->vouch.plan, own_vouch(txn)->plan);
}

void member_vouch(struct txn *txn, struct roster_member *member)
{
    member->vouch = *own_vouch(txn);
}

void member_review_vouch(struct txn *txn, struct roster_member *member)
{
    if (!member_has_vouched(txn, member) ||
        !text_equals(member->vouch.addresses, own_vouch(txn)->addresses))
        member->vouch = (struct vouch){0};
}

void roster_clear(struct txn *txn)
{
    GPtrArray *members = txn_scratch(txn, &owner);
    for (guint i = 0; i < members->len; i++)
        txn_put_meta(txn, ((struct roster_member *)members->pdata[i])->meta, NULL);
    g_ptr_array_set_size(members, 0);
}

void roster_remember(const struct txn *txn, json_t *memory, bool trusts_strikes)
{
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        const json_t *known = json_object_get(memory, member->id);
        int64_t term = member->term - (member_is_struck_off(member) && !trusts_strikes);
        if (!known || term > json_number_at(known, "term"))
            json_object_set_new(
                memory, member->id,
                json_pack("{ss sI}", "name", member->name, "term", (json_int_t)term));
    }
}

void roster_recall(struct txn *txn, json_t *memory)
{
    const char *id = NULL;
    json_t *known = NULL;
    json_object_foreach (memory, id, known) {
        const char *name = json_string_value(json_object_get(known, "name"));
        struct roster_member *member = roster_add(txn, id, name ? name : id);
        member->term = MAX(member->term, json_number_at(known, "term"));
        member_save(txn, member);
    }
}

void hold_begin(struct txn *txn)
{
    struct hold *hold = &state_of(txn)->hold;
    hold->name = txn_random_name(txn);
    hold->fingerprint = txn->traits.fingerprint;
    state_save(txn);
}

static bool has_added(const struct roster_member *member, const struct hold *hold)
{
    return g_strcmp0(member->added, hold->name) == 0 && member->coverage != COVERS_SOME;
}

static bool is_awaited(const struct roster_member *member, const struct hold *hold)
{
    return !member_is_struck_off(member) && !has_added(member, hold);
}

/* One witness is listed once for each database that it has had. */
static const char *names_of_awaited(struct txn *txn, bool also_to_vouch)
{
    const GPtrArray *members = roster_members(txn);
    struct texts names = {0};
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        bool is_to_vouch =
            member_is_struck_off(member) && member->must_vouch && !member_has_vouched(txn, member);
        if (is_awaited(member, &state_of(txn)->hold) || (also_to_vouch && is_to_vouch))
            texts_add(&txn->arena, &names, member->name);
    }
    return texts_join(&txn->arena, &names, ", ");
}

static void end_hold(struct txn *txn)
{
    state_of(txn)->hold = (struct hold){0};
    state_of(txn)->fingerprint = txn->traits.fingerprint;
    state_save(txn);
}

void hold_review(struct txn *txn)
{
    struct hold *hold = &state_of(txn)->hold;
    const GPtrArray *members = roster_members(txn);
    bool is_covered = false;
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        is_covered |= has_added(member, hold) && member->coverage == COVERS_ALL &&
                      !member_is_struck_off(member);
    }
    const char *awaited = names_of_awaited(txn, false);
    if (!awaited && is_covered && !hold->awaits_margin) {
        end_hold(txn);
    } else if (g_strcmp0(awaited, hold->awaited) != 0) {
        hold->awaited = awaited;
        state_save(txn);
    }
}

const char *hold_lift(struct txn *txn, bool has_margin)
{
    const GPtrArray *members = roster_members(txn);
    if (!state_of(txn)->hold.name)
        return NULL;
    const char *names = names_of_awaited(txn, has_margin);
    for (guint i = 0; i < members->len; i++) {
        struct roster_member *member = members->pdata[i];
        bool strikes = is_awaited(member, &state_of(txn)->hold);
        member->term += strikes;
        member->must_vouch = !has_margin && (strikes || member->must_vouch);
        member_save(txn, member);
    }
    end_hold(txn);
    return names;
}
