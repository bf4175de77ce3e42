/*
 * A lineage, as series/uses.h describes it, in the working copy. On the thread of the transaction.
 */
#ifndef SEQ_SERIES_LINEAGE_H
#define SEQ_SERIES_LINEAGE_H

#include "txn/row.h"

#define META_LINEAGE "lineage"

struct lineage {
    struct meta_state *meta;
    const char *signature; /* NULL before the first draw */
    const char *epoch;     /* random; new with each change of the signature */
    bool is_mixed;
    const char *legacy_key_scope;

    GPtrArray *uses;           /* all of them, once they have been read; else NULL */
    const char *other_backend; /* that has uses under another definition, or NULL */
    bool has_asked_peers;
};

/* The member's, which must have been read. */
struct lineage *lineage_of(struct txn *txn, const struct member *member);
void lineage_save(struct txn *txn, const struct lineage *lineage);

/* Whether another definition drew last, or none has. */
bool lineage_has_changed(const struct lineage *lineage, const struct member *member);

#endif
