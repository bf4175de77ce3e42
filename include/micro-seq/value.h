/* What goes into an operation and what comes out, whatever carries it. */
#ifndef MICRO_SEQ_VALUE_H
#define MICRO_SEQ_VALUE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Numbers and booleans are text too: "12", "true". A NULL value is an absent one. */
struct seq_param {
    const char *name;
    const char *value;
};

enum seq_kind {
    SEQ_NULL,
    SEQ_TEXT,
    SEQ_NUMBER,
    SEQ_BOOLEAN,
    SEQ_LIST,
    SEQ_RECORD,
};

/* A read-only tree, owned by the reply or result that holds its root. */
struct seq_value {
    enum seq_kind kind;
    const char *name;              /* of a record's member, else NULL */
    const char *text;              /* SEQ_TEXT: valid UTF-8 */
    int64_t number;                /* SEQ_NUMBER; 0 or 1 for SEQ_BOOLEAN */
    const struct seq_value *items; /* SEQ_LIST, SEQ_RECORD */
    size_t count;
};

/* Returns NULL where the record has no such member. */
static inline const struct seq_value *seq_member(const struct seq_value *record, const char *name)
{
    for (size_t i = 0; record->kind == SEQ_RECORD && i < record->count; i++)
        if (strcmp(record->items[i].name, name) == 0)
            return &record->items[i];
    return NULL;
}

#endif
