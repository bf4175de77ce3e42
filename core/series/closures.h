/*
 * The periods of a series that are closed, also for rows that do not exist yet. A series has one
 * meta, which lists each closing and opening; the last that covers a draw counts. Pure.
 */
#ifndef SEQ_SERIES_CLOSURES_H
#define SEQ_SERIES_CLOSURES_H

#include "txn/row.h"

#define META_CLOSURES "closures"

/* Asks for the meta of the series that the job names, or has as its member. */
void closures_ask(struct txn *txn, const struct job *job);

/* What was last said of a member's period and values. Zeroed if nothing was. */
struct closure {
    bool is_closed;
    int64_t set_at; /* Unix time in microseconds */
};

struct closure closures_find(struct txn *txn, const struct member *member);

/* Fails a draw whose period is closed for its values, unless its row has been opened since. */
bool closures_check(struct txn *txn, struct job *job, struct row_state *row);

/* Closes or opens the job's selection. */
void closures_set(struct txn *txn, const struct job *job, bool closed);

/* Whether JSON from outside is as such a meta has it. */
bool closures_are_well_formed(const json_t *closures);

/*
 * Adds the closings and openings of another database's meta, and says whether there was a new one.
 */
bool closures_merge(struct txn *txn, const struct seq_meta *given);

/* Whether `values` has each of `wanted`. Both are as in struct member. */
bool values_include(const char *values, const char *wanted);

#endif
