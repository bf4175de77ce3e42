/* An import under way, which merges its records a batch at a time. On the engine's thread. */
#ifndef SEQ_TRANSFER_IMPORTER_H
#define SEQ_TRANSFER_IMPORTER_H

#include "engine/engine.h"
#include "transfer/record.h"

enum {
    IMPORT_BATCH = 500
};

struct importer {
    struct engine *engine;
    const struct record_source *source;
    struct import_tally *tally;
    GHashTable *chains;   /* for ledger_merge() */
    GHashTable *unsealed; /* the prefixes that have got an entry without a hash */
    bool drops_caches;
    forecast_fn *show; /* in a dry run; else NULL */
    void *show_context;
    struct txn txn; /* of the batch */
    struct record batch[IMPORT_BATCH];
    size_t count;
};

/* Merges the batch into its working copy. The error names the line of a record that is refused. */
enum seq_outcome importer_merge_batch(struct importer *importer);

#endif
