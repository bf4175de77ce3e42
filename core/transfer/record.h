/* What export writes and import reads, one at a time. */
#ifndef SEQ_TRANSFER_RECORD_H
#define SEQ_TRANSFER_RECORD_H

#include "base/arena.h"

#include <micro-seq/driver.h>

enum record_type {
    RECORD_SEQUENCE,
    RECORD_KEY,
    RECORD_ENTRY,
    RECORD_DETAILS,
    RECORD_SERIES,
    RECORD_USE,
    RECORD_CLOSURES,
    RECORD_TYPES,
};

/* Its prefixes, scopes and names are as they are stored: with their tenant's scope. */
struct record {
    enum record_type type;
    int64_t line;            /* of the input, for messages */
    bool is_typed;           /* a sequence without an id, so from a person and not from an export */
    bool has_width;          /* a sequence whose line gives one */
    const char *used_prefix; /* of a use */
    union {
        struct seq_row row;
        struct seq_key key;
        struct seq_entry entry; /* `open` may be ABSENT */
        struct seq_meta meta;   /* of the other types */
    } as;
};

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

/* The prefix that a record belongs to, or a series' name. */
static inline const char *record_prefix(const struct record *record)
{
    switch (record->type) {
    case RECORD_SEQUENCE:
        return record->as.row.prefix;
    case RECORD_KEY:
        return record->as.key.prefix;
    case RECORD_ENTRY:
        return record->as.entry.prefix;
    case RECORD_USE:
        return record->used_prefix;
    default:
        return record->as.meta.name;
    }
}

/* Whether it is of a series as a whole, and of no one prefix. */
static inline bool record_is_of_series(const struct record *record)
{
    return record->type == RECORD_SERIES || record->type == RECORD_CLOSURES;
}

#endif
