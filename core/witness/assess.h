/*
 * Gathering the facts about a database from itself and from its witness. This changes neither. On
 * the thread of the transaction.
 */
#ifndef SEQ_WITNESS_ASSESS_H
#define SEQ_WITNESS_ASSESS_H

#include "witness/formers.h"
#include "witness/verdict.h"

/*
 * How many counters are compared with their marks. Each commit compares those that it reads anyway.
 */
struct depth {
    enum {
        DEPTH_NONE,
        DEPTH_FIRST_STRETCH, /* which in most databases is all of them */
        DEPTH_ALL,
    } extent;
    const char *prefix; /* the only one to compare, or NULL */
    bool all_others;    /* also the formers and peers that it has been compared with already */
    bool abandons;      /* the backends that have left the configuration count as former ones */
};

/* The working copy owns all of it. */
struct assessment {
    struct facts facts;
    const char *address;
    const char *identity; /* the database's; if it has none, that of the last one here, or NULL */
    struct watch *own;    /* or NULL */
    GPtrArray *kin;       /* the watches whose marks are this database's, `own` among them */
    const struct watch *last_kin; /* the latest of those that have begun, or NULL */
    struct relations relations;
    bool is_compared;   /* with those as they now are, by an earlier assessment */
    GPtrArray *formers; /* those that it has yet to go on from; any that it is behind come last */
    bool has_unheard;   /* one of those had other witnesses too, which may know of later codes */
};

/*
 * The witness may be NULL. `watches` must have been read under the database's lock, or else before
 * anything was read from the database.
 */
enum seq_outcome assess(struct txn *txn, struct witness *witness, const GPtrArray *watches,
                        struct depth depth, struct assessment *found);

/* Which marks apply, of a watch among the kin, the formers or the peers. */
struct source assess_source(const struct assessment *found, const struct watch *watch);

/* The facts for a database that does not exist. */
struct facts assess_absent(struct txn *txn, const GPtrArray *watches);

/*
 * False for a watch that has come into this witness by a copy or a restore, and so may be out of
 * date.
 */
bool watch_is_original(const struct witness *witness, const struct watch *watch);

#endif
