/* One backend's part in a round of routing. On the thread of the round. */
#ifndef SEQ_TRANSFER_PARTY_H
#define SEQ_TRANSFER_PARTY_H

#include "transfer/round.h"
#include "txn/details.h"

/* What a round knows of one backend. */
struct party {
    struct round *round;
    size_t index;
    int64_t version;       /* of its territory, once it has ceded */
    const char *territory; /* as it was then; NULL before */
    bool is_overtaken;     /* by another round */
    struct texts vouched;  /* the names of its witnesses; see consent.h */
    struct texts unvouched;
    bool has_skipped_witness; /* a margin of 0 has struck one off */

    /* What the next transaction works on, and what the last one left. */
    struct leftover **work;
    size_t work_count;
    const char *after;
    const char *next_after;
    const char *ceded;
};

typedef enum seq_outcome party_step(struct txn *txn, struct party *party);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define FOR_EACH_PARTY(party, round, parties)                                                 \
    for (struct party *party = (parties); party < (parties) + (round)->config->backend_count; \
         party++)                                                                             \
        if ((round)->engines[party->index])
/* NOLINTEND(bugprone-macro-parentheses) */

/* Gives the round the party's error, unless the outcome is SEQ_DONE. */
enum seq_outcome party_blame(struct party *party, enum seq_outcome outcome);

/*
 * Runs a step in a transaction. It is SEQ_CONFLICT if the territory has changed since this round
 * ceded.
 */
enum seq_outcome party_take_turn(struct party *party, party_step *step);

#endif
