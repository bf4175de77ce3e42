/*
 * A series owns its sequences. On the thread of the transaction.
 *
 * A *use* is a meta which says that a series has drawn from a row, with which values, and for which
 * days. The uses of one series with the same values make a *lineage*, whose own meta says which
 * definition drew last. A draw reads both, and looks at the other uses only if the definition has
 * changed since its row was last used.
 */
#ifndef SEQ_SERIES_USES_H
#define SEQ_SERIES_USES_H

#include "txn/row.h"

#define META_USE "use"

struct use {
    struct meta_state *meta;
    const char *prefix;           /* with its scope */
    const char *values;           /* as in struct member */
    const char *days;             /* as in code/period.h */
    const char *signature;        /* of the definition that last drew */
    const char *epoch;            /* the lineage's, when the row last caught up with the others */
    const char *legacy_key_scope; /* if it was claimed */
};

/* The values as a part of a meta's name or a key's scope, which have little room. */
const char *values_tag(struct arena *arena, const char *named_values);

const char *use_name(struct arena *arena, const char *series, const char *named_values,
                     const char *prefix);

/* The prefix, with its scope, in the name of a use. */
const char *use_prefix(struct arena *arena, const char *name);

/* The name of its lineage. */
const char *use_lineage(struct arena *arena, const char *name);

/* The member's own, which must have been read. */
struct use *use_of_member(struct txn *txn, const struct member *member);

/* Reads the uses of a series, or of one lineage, into an array that the working copy owns. */
enum seq_outcome uses_list(struct txn *txn, const char *series_or_lineage, GPtrArray **uses);

/*
 * These are for a job with a member: the first asks, and the second reads the rest after a search.
 */
void uses_ask(struct txn *txn, const struct job *job);
enum seq_outcome uses_load(struct txn *txn, const struct job *job);

/* Whether more than one definition has drawn for the job's values. */
bool uses_are_mixed(struct txn *txn, const struct job *job);

/* Sets the job's `carried`. Pure. */
void uses_carry(struct txn *txn, struct job *job, const struct row_state *row);

/* The same, but fails the job if its series must not go on in this row. Pure. */
bool uses_check(struct txn *txn, struct job *job, const struct row_state *row);

/* Records that the job's series has used the row on its day. Pure. */
void uses_record(struct txn *txn, const struct job *job, struct row_state *row);

/* The same for a row that drew before uses were kept, on any of these days. Pure. */
void uses_claim(struct txn *txn, const struct job *job, struct row_state *row, const GDate *first,
                const GDate *last);

/*
 * The scope under which release 1.1 filed the keys of the job's values, or NULL. Unless `is_sure`,
 * the pattern may have had its variables in another order then, so it holds only for a row that the
 * series has not claimed. Pure.
 */
const char *uses_legacy_key_scope(struct txn *txn, const struct job *job, bool *is_sure);

/*
 * For a use from another database: the first asks, and the second says whether it added to it.
 * Pure.
 */
void uses_ask_to_merge(struct txn *txn, const char *name);
bool uses_merge(struct txn *txn, const struct seq_meta *given);

#endif
