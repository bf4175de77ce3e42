/*
 * All the series that a tenant can use, for a job that does not say which. On the thread of the
 * transaction.
 */
#ifndef SEQ_SERIES_KNOWN_H
#define SEQ_SERIES_KNOWN_H

#include "txn/load.h"

/*
 * Those of `file` and the stored ones that may give `text`, or have it as their name, in an array
 * of struct series that the working copy owns. In a backend other than the first, the stored ones
 * are missing while that is down.
 */
enum seq_outcome known_series(struct txn *txn, const struct config *file, const char *scope,
                              const char *text, GPtrArray **series);

/* The length of a text without the punctuation and spaces at its end. */
size_t without_end_punctuation(const char *text);

#endif
