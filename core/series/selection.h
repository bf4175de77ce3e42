/* Finding the rows of a job's selection in one backend. On the thread of the transaction. */
#ifndef SEQ_SERIES_SELECTION_H
#define SEQ_SERIES_SELECTION_H

#include "series/uses.h"

struct selected {
    struct row_state *row;
    const char *values; /* as in struct member */
    bool is_within;     /* it has drawn for no other period */
};

/*
 * Reads the live rows that the series has used for the selection's period and values, and those
 * that its pattern now gives for them, oldest first. It leaves out what the job's token may not
 * use. The working copy owns the array.
 */
enum seq_outcome selection_load(struct txn *txn, struct job *job, GArray **selected);

/* Whether it is for the selection's values, and has a day in its period. */
bool use_is_selected(const struct use *use, const struct selection *selection);

#endif
