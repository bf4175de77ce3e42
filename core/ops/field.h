/* A named member of a struct: how to check text into it, and how to show it. Pure. */
#ifndef SEQ_OPS_FIELD_H
#define SEQ_OPS_FIELD_H

#include "base/arena.h"

#include <micro-seq/operation.h>
#include <micro-seq/status.h>

enum field_type {
    FIELD_OTHER,   /* no member of a struct */
    FIELD_TEXT,    /* any text */
    FIELD_FILTER,  /* ... where empty means absent */
    FIELD_FILLED,  /* ... that is not blank */
    FIELD_PREFIX,  /* ... and is printable */
    FIELD_TRIMMED, /* ... once trimmed */
    FIELD_TIME,    /* 2026-08-30 10:00:00 */
    FIELD_MOMENT,  /* RFC 3339 */
    FIELD_NUMBER,
    FIELD_FLAG,
};

/* The struct's member is a const char *, an int64_t or a bool. */
struct field {
    struct seq_field shape; /* first, so that the two convert */
    enum field_type type;
    size_t offset;
    int64_t min;
    int64_t max; /* of a number, or of a text's characters */
};

#define TEXT_FIELD(owner, member, name, type, max, nullable, help)                    \
    {                                                                                 \
        {name, help, SEQ_TEXT, nullable, NULL}, type, offsetof(owner, member), 0, max \
    }
#define NUMBER_FIELD(owner, member, name, min, max, help)                                      \
    {                                                                                          \
        {name, help, SEQ_NUMBER, false, NULL}, FIELD_NUMBER, offsetof(owner, member), min, max \
    }
#define FIELDS(...) ((const struct seq_field *const[]){__VA_ARGS__, NULL})

static inline const struct field *field_of(const struct seq_field *shape)
{
    return (const struct field *)shape;
}

/* The index of the field with this name among `fields`, which ends with NULL; or -1. */
int field_find(const struct seq_field *const *fields, const char *name);

/* Copies text into `arena`. An absent value leaves the member as it is. */
SEQ_MUST_CHECK bool field_read(const struct field *field, const char *text, void *owner,
                               struct arena *arena, struct seq_error *error);

/* A record of all `fields`, in `arena`. Borrows the owner's text. */
struct seq_value field_record(const struct seq_field *const *fields, const void *owner,
                              struct arena *arena);

#endif
