/*
 * The meta in which a database describes itself. Every write transaction reads it first, and so
 * learns of a hold, or of a change that its process has yet to look at. Pure.
 */
#ifndef SEQ_TXN_STATE_H
#define SEQ_TXN_STATE_H

#include "txn/txn.h"

#define META_DATABASE "database"

/* While a database is held, nobody draws from it. */
struct hold {
    const char *name;        /* random; NULL while there is no hold */
    const char *fingerprint; /* that the database had when the hold began */
    const char *awaited; /* the witnesses that have yet to add their marks, for people; or NULL */
    bool awaits_margin;  /* `recover --margin` has begun, so it does not end by itself */
};

/* The random texts are only ever compared. Each is NULL until it is first set. */
struct database_state {
    const char *identity;    /* random; a copy has the same */
    const char *fingerprint; /* the driver's, from when the database was last known to be current */
    /* Where `recover --forget` gave it its identity, and with which witness. */
    const char *anew_address;
    const char *anew_witness;
    const char *stamp; /* random; every process looks at the database afresh when it changes */
    const char *bulk_change; /* random; every witness copies the database anew when it changes */
    const char *arrival; /* random; set whenever rows may have come in that no series has claimed */
    bool has_tickets;    /* a gapless draw has been made */
    int64_t cache_epoch; /* every server drops its reserved blocks when it changes */
    struct hold hold;
};

/* Asks for the meta, which the others may use after the next search. */
struct meta_state *state_ask(struct txn *txn);
struct database_state *state_of(struct txn *txn);

/* Call after changing it. It gets a new stamp. */
void state_save(struct txn *txn);

/* For a transaction that changes rows without showing each to the witness. */
void state_note_bulk_change(struct txn *txn);

/* Rewrites it as it is. */
void state_touch(struct txn *txn);

void state_drop_caches(struct txn *txn);

/* A text that nobody else will come up with, in the working copy. */
const char *txn_random_name(struct txn *txn);

/* Fails the job while the database is held, or is not the one that its witness expects. */
bool state_check_usable(struct txn *txn, struct job *job);

/* Say why it is not usable, and what to do. */
void state_explain_hold(const struct txn *txn, const struct hold *hold, bool names_witnesses,
                        struct seq_error *error);
void state_explain_foreign(const struct txn *txn, struct seq_error *error);

/* How a hold comes to hear the witnesses that it awaits, for messages. */
#define HOW_TO_BE_HEARD                                                                          \
    "Start the servers of the witnesses that it awaits, and if the database has a new address, " \
    "run micro-seq recover on their machines"

#endif
