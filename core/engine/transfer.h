/* Reading a whole backend out, and merging records into one. Both block, and stream. */
#ifndef SEQ_ENGINE_TRANSFER_H
#define SEQ_ENGINE_TRANSFER_H

#include "engine/engine.h"

enum record_type {
    RECORD_SEQUENCE,
    RECORD_KEY,
    RECORD_ENTRY,
    RECORD_TYPES,
};

struct record {
    enum record_type type;
    int64_t line; /* of the input, for messages */
    union {
        struct seq_row row;
        struct seq_key key;
        struct seq_entry entry;
    } as;
};

/* The record is borrowed. Returning false ends the export early. */
typedef bool record_fn(void *context, const struct record *record);

/* Passes on the live rows, the unexpired keys and the entries, all as of one moment. */
enum seq_outcome engine_export(struct link *link, record_fn *emit, void *context);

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
};

/* In one transaction. Differences that it leaves as they are go to the log. */
enum seq_outcome engine_import(struct engine *engine, struct link *link,
                               const struct record_source *source, struct import_tally *tally);

#endif
