/* Reading a whole backend out, and merging records into one. Both block, and stream. */
#ifndef SEQ_ENGINE_TRANSFER_H
#define SEQ_ENGINE_TRANSFER_H

#include "engine/engine.h"

enum record_type {
    RECORD_SEQUENCE,
    RECORD_KEY,
    RECORD_ENTRY,
    RECORD_DETAILS,
    RECORD_SERIES,
    RECORD_TYPES,
};

/* Its prefixes, scopes and names are as they are stored: with their tenant's scope. */
struct record {
    enum record_type type;
    int64_t line; /* of the input, for messages */
    union {
        struct seq_row row;
        struct seq_key key;
        struct seq_ledger_entry entry; /* `open` may be ABSENT */
        struct seq_meta meta;          /* details, or a series */
    } as;
};

/* The prefix that a record belongs to, or a series' name. */
static inline const char *record_prefix(const struct record *record)
{
    switch (record->type) {
    case RECORD_SEQUENCE:
        return record->as.row.prefix;
    case RECORD_KEY:
        return record->as.key.prefix;
    case RECORD_ENTRY:
        return record->as.entry.base.prefix;
    default:
        return record->as.meta.name;
    }
}

/* The record is borrowed. Returning false ends the export early. */
typedef bool record_fn(void *context, const struct record *record);

/* Passes on all that is live and unexpired, as of one moment. */
enum seq_outcome engine_export(struct connection *connection, record_fn *emit, void *context);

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
enum seq_outcome engine_import(struct engine *engine, struct connection *connection,
                               const struct record_source *source, struct import_tally *tally);

#endif
