/* A named member of a struct: how to check text into it, and how to show it. Pure. */
#ifndef SEQ_OPS_FIELD_H
#define SEQ_OPS_FIELD_H

#include "base/arena.h"

#include <micro-seq/operation.h>
#include <micro-seq/status.h>

/* Each kind of text has the checks of those before it. */
enum field_type {
    FIELD_OTHER,   /* no plain member of a struct */
    FIELD_TEXT,    /* any text */
    FIELD_FILTER,  /* ... where empty means absent */
    FIELD_FILLED,  /* ... that is not blank */
    FIELD_PREFIX,  /* ... and is printable */
    FIELD_TRIMMED, /* ... once trimmed */
    FIELD_TIME,    /* 2026-08-30 10:00:00 */
    FIELD_MOMENT,  /* RFC 3339 */
    FIELD_NUMBER,  /* INT64_MIN shows as null */
    FIELD_FLAG,
};

/* The struct's member is a const char *, an int64_t or a bool. */
struct field {
    struct seq_field shape; /* first, so that the two convert */
    enum field_type type;
    size_t offset;
    int64_t min;
    int64_t max; /* of a number, or of a text's characters */
    struct seq_value (*show)(const void *owner, struct arena *arena); /* a FIELD_OTHER, or NULL */

    /* Of a parameter. */
    bool cacheable; /* a block from the cache can honour it; any other bypasses the cache */
};

/* The start of a field's initialiser. More of its members may follow. */
#define FIELD_OF(owner, member, name_, kind_, type_, help_)                               \
    .shape.name = (name_), .shape.help = (help_), .shape.kind = (kind_), .type = (type_), \
    .offset = offsetof(owner, member)
#define TEXT_FIELD(owner, member, name, type, max_, help) \
    FIELD_OF(owner, member, name, SEQ_TEXT, type, help), .max = (max_)
#define NUMBER_FIELD(owner, member, name, min_, max_, help) \
    FIELD_OF(owner, member, name, SEQ_NUMBER, FIELD_NUMBER, help), .min = (min_), .max = (max_)
#define FLAG_FIELD(owner, member, name, help) \
    FIELD_OF(owner, member, name, SEQ_BOOLEAN, FIELD_FLAG, help)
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

/* Null for NULL. Other programs write to the same tables, so it mends text that is not UTF-8. */
struct seq_value value_of_text(const char *text, struct arena *arena);

static inline struct seq_value value_of_list(const struct seq_value *items, size_t count)
{
    return (struct seq_value){.kind = SEQ_LIST, .items = items, .count = count};
}

#endif
