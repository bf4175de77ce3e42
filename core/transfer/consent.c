#include "transfer/consent.h"

#include "txn/territory.h"
#include "witness/roster.h"

enum seq_outcome consent_gather(struct txn *txn, struct party *party)
{
    struct round *round = party->round;
    const char *plan = territory_plan(&txn->arena, txn->config);
    TRY(roster_load(txn));
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        party->has_skipped_witness |= member_is_struck_off(member) && member->must_vouch;
        if (!member_is_struck_off(member) || member->must_vouch)
            texts_add(&round->arena, &party->witnesses, member->name);
        if (g_strcmp0(member->vouched, plan) == 0)
            texts_add(&round->arena, &party->vouchers, member->name);
    }
    return SEQ_DONE;
}

static bool has_vouched(const struct round *round, const struct party *parties, const char *name)
{
    for (size_t i = 0; i < round->config->backend_count; i++)
        if (!texts_have(&parties[i].vouchers, name))
            return false;
    return true;
}

const char *consent_awaited(struct round *round, const struct party *parties)
{
    struct texts seen = {0};
    const char *names = NULL;
    for (const struct party *party = parties; party < parties + round->config->backend_count;
         party++) {
        for (size_t i = 0; i < party->witnesses.count; i++) {
            const char *name = party->witnesses.items[i];
            if (!has_vouched(round, parties, name) && texts_add(&round->arena, &seen, name))
                names = names ? arena_concat(&round->arena, names, ", ", name, NULL) : name;
        }
    }
    return names;
}

enum seq_outcome consent_clear(struct txn *txn)
{
    TRY(roster_load(txn));
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++) {
        struct roster_member *member = members->pdata[i];
        member->vouched = NULL;
        member->must_vouch = false;
        member_save(txn, member);
    }
    return SEQ_DONE;
}
