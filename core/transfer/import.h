/* Merging records into a backend. It blocks, and streams. */
#ifndef SEQ_TRANSFER_IMPORT_H
#define SEQ_TRANSFER_IMPORT_H

#include "engine/engine.h"
#include "transfer/record.h"

/* Checked records, which may have to be read more than once. */
struct record_source {
    void (*rewind)(void *context);
    /* Puts the record's strings in `arena`. Returns SEQ_DONE also at the end, setting `ended`. */
    enum seq_outcome (*next)(void *context, struct arena *arena, struct record *record, bool *ended,
                             struct seq_error *error);
    void *context;
};

struct import_tally {
    int64_t added[RECORD_TYPES];
    int64_t raised;
    bool committed;
};

/*
 * Merges the records in one transaction, and only then applies the witness's marks, so that an
 * export from before a restore fills the ledger in their place. What it leaves as it is goes to the
 * log.
 */
enum seq_outcome import_records(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally);

typedef void forecast_fn(void *context, const char *prefix, const struct forecast *forecast);

/* Merges them likewise, says what a draw from each sequence would then get, and rolls back. */
enum seq_outcome import_dry_run(struct engine *engine, const struct record_source *source,
                                struct import_tally *tally, forecast_fn *show, void *context);

#endif
