/* Merging records into a backend. It blocks, and streams. */
#ifndef SEQ_TRANSFER_IMPORT_H
#define SEQ_TRANSFER_IMPORT_H

#include "engine/engine.h"
#include "transfer/record.h"

/*
 * Merges the records in one transaction, and only then applies the witness's marks, so that an
 * export from before a restore fills the ledger in their place. What it leaves as it is goes to the
 * log.
 */
enum seq_outcome import_records(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally);

/* Merges them likewise, says what a draw from each sequence would then get, and rolls back. */
enum seq_outcome import_dry_run(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally, forecast_fn *show, void *context);

#endif
