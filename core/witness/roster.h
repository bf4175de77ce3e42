/*
 * The *roster* is a database's list of its witnesses: a meta for each, named by its id. That meta's
 * version counts the commits that the witness has seen, so a restore shows as a count that is too
 * low. A hold ends once every witness on the roster has added its marks. On the thread of the
 * transaction.
 */
#ifndef SEQ_WITNESS_ROSTER_H
#define SEQ_WITNESS_ROSTER_H

#include "txn/load.h"

#define META_WITNESS "witness"

/* How much of a database a witness has. The numbers are stored. */
enum coverage {
    COVERS_OWN = 0, /* all that was committed through it, but not yet what was there before */
    COVERS_ALL = 1,
    COVERS_SOME = 2, /* it has lost marks, and is yet to copy the database again */
};

/* Digests of the configuration under which a witness has vouched; see transfer/consent.h. */
struct vouch {
    const char *plan;      /* NULL unless it has */
    const char *addresses; /* of the backends, which another machine may spell differently */
};

struct roster_member {
    struct meta_state *meta;
    const char *id;
    const char *name;
    int64_t commits; /* 0 unless it is on the roster */
    /* Rises each time it is struck off or comes back, so it is odd while struck off. */
    int64_t term;
    const char *added;      /* the last hold that it added its marks to, or NULL */
    enum coverage coverage; /* that it then had */
    struct vouch vouch;
    bool must_vouch; /* even though it is struck off, since no margin stood in for it */
};

static inline bool member_is_struck_off(const struct roster_member *member)
{
    return member->term % 2 == 1;
}

/* Reads the roster into the working copy, where the others find it. */
enum seq_outcome roster_load(struct txn *txn);

/* An array of struct roster_member, which the working copy owns. */
const GPtrArray *roster_members(const struct txn *txn);

/* The first returns NULL for an id that is not on the roster. The second adds it. */
struct roster_member *roster_find(const struct txn *txn, const char *id);
struct roster_member *roster_add(struct txn *txn, const char *id, const char *name);

/*
 * Call after changing a member. If it differs from what is stored, the database gets a new stamp.
 */
void member_save(struct txn *txn, const struct roster_member *member);

/* Whether it has vouched under this process's plan. */
bool member_has_vouched(struct txn *txn, const struct roster_member *member);

/*
 * For the members of this process's witness. The second withdraws a vouch that it gave under
 * another plan or with other databases, since it may now draw from the backend that was to be given
 * up.
 */
void member_vouch(struct txn *txn, struct roster_member *member);
void member_review_vouch(struct txn *txn, struct roster_member *member);

void roster_clear(struct txn *txn);

/*
 * A witness remembers the roster, as a JSON object, since a restore may bring back an older one.
 * The first adds the roster to that memory, leaving out who was struck off unless `trusts_strikes`.
 * The second adds the memory to the roster.
 */
void roster_remember(const struct txn *txn, json_t *memory, bool trusts_strikes);
void roster_recall(struct txn *txn, json_t *memory);

/* Starts a hold, in place of any other. */
void hold_begin(struct txn *txn);

/* Notes who is still awaited, and ends the hold if nobody is and some witness covers all. */
void hold_review(struct txn *txn);

/*
 * Strikes off those that are awaited, and ends the hold. Returns their names, with those that the
 * margin frees from vouching; or NULL.
 */
const char *hold_lift(struct txn *txn, bool has_margin);

#endif
