#include "transfer/consent.h"

#include "witness/roster.h"

enum seq_outcome consent_gather(struct txn *txn, struct party *party)
{
    struct arena *arena = &party->round->arena;
    TRY(roster_load(txn));
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++) {
        const struct roster_member *member = members->pdata[i];
        if (member_is_struck_off(member) && !member->must_vouch)
            continue;
        party->has_skipped_witness |= member_is_struck_off(member);
        texts_add(arena, member_has_vouched(txn, member) ? &party->vouched : &party->unvouched,
                  member->name);
    }
    return SEQ_DONE;
}

const char *consent_awaited(struct round *round, const struct party *parties)
{
    const struct party *end = parties + round->config->backend_count;
    struct texts awaited = {0};
    for (const struct party *party = parties; party < end; party++) {
        for (size_t i = 0; i < party->unvouched.count; i++)
            texts_add(&round->arena, &awaited, party->unvouched.items[i]);
        /* A witness has another id in each database, so only its name shows where it is missing. */
        for (const struct party *other = parties; other < end; other++)
            for (size_t i = 0; i < party->vouched.count; i++)
                if (!texts_have(&other->vouched, party->vouched.items[i]))
                    texts_add(&round->arena, &awaited, party->vouched.items[i]);
    }
    return texts_join(&round->arena, &awaited, ", ");
}

enum seq_outcome consent_clear(struct txn *txn)
{
    TRY(roster_load(txn));
    const GPtrArray *members = roster_members(txn);
    for (guint i = 0; i < members->len; i++) {
        struct roster_member *member = members->pdata[i];
        member->vouch = (struct vouch){0};
        member->must_vouch = false;
        member_save(txn, member);
    }
    return SEQ_DONE;
}
