/*
 * What a draw would get after the changes in a working copy, which is then of no further use. On
 * the thread of the transaction.
 */
#ifndef SEQ_ENGINE_FORECAST_H
#define SEQ_ENGINE_FORECAST_H

#include "txn/load.h"

/*
 * For a draw from the row with this prefix: through the series of `cause` if that has one, or else
 * one that gives the prefix. The texts go into the arena of `cause`.
 */
enum seq_outcome forecast_row(struct txn *txn, struct job *cause, const char *prefix,
                              struct forecast *forecast);

/* For a draw today, with the sample's values, from the series that the job has just defined. */
enum seq_outcome forecast_series(struct txn *txn, struct job *cause, struct forecast *forecast);

#endif
