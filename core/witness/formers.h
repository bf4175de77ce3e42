/*
 * How the other databases that a witness has watched bear on the one at hand. On the thread of the
 * transaction.
 *
 * The databases of one site make a *line*, and `recover --forget` starts another. Within a line,
 * the latest mark of a prefix binds whichever database the rules now send it to. The mark of a
 * *peer*, which is another backend beside this one, stops only that prefix, until `move` has
 * brought it over. Every other database of the line is a *former* one, whatever its name was, and
 * its marks stop the whole backend. A *partner* is a peer or former one that routing is meant to
 * keep from this one's prefixes.
 */
#ifndef SEQ_WITNESS_FORMERS_H
#define SEQ_WITNESS_FORMERS_H

#include "witness/scan.h"

struct database_at_hand {
    const char *address;
    const char *identity;
    GPtrArray *kin;               /* the watches whose marks are its own */
    const struct watch *last_kin; /* the latest of those that have begun, or NULL */
    bool abandons;                /* the backends that have left the configuration */
};

/* The working copy owns all of it. */
struct relations {
    struct lines lines; /* it is in several if it cannot tell which, or is beside a newer one */
    const char *share;
    GPtrArray *related; /* the watches in the line or at the address, unless they are forgotten */
    GPtrArray *peers;
    GPtrArray *formers;
    GPtrArray *rivals; /* those formers and kin that could draw a prefix which is sent here */
    GPtrArray *partners;
    const char *digest; /* changes when the marks must be compared again; NULL if there are none */
};

struct relations relations_find(struct txn *txn, const struct witness *witness,
                                const GPtrArray *watches, const struct database_at_hand *at_hand);

/* Whether the watch is of a database that this backend has had, rather than one of the others. */
bool watch_was_this_backend(struct txn *txn, const struct watch *watch);

#endif
