/* The records that users see, in replies and in exported files. All static. */
#ifndef SEQ_OPS_RECORDS_H
#define SEQ_OPS_RECORDS_H

#include "ops/field.h"
#include "txn/views.h"

struct token_view {
    const char *name;
    const char *role;
    const char *match;
    const char *tenant;
};

struct backend_view {
    const char *name;
    const char *driver;
    bool up;
    int64_t waiting;
    const char *problem;
    int64_t schema;
    bool held;
    const char *awaited;
};

struct key_view {
    struct seq_key key;
    const char *tenant;
};

struct page_view {
    int64_t current;
    int64_t size;
    int64_t offset;
    int64_t total;
    struct seq_value records;
};

/* The shape of a record, and the size of the view that it shows. */
struct record_shape {
    struct seq_field shape; /* first, so that the two convert */
    size_t view_size;
};

extern const struct record_shape row_shape, entry_shape, audit_shape, series_shape, tenant_shape,
    backend_shape, token_shape, parse_shape;

/* For exported files: a row and an entry without what is worked out for them, and a key. */
extern const struct record_shape stored_row_shape, stored_entry_shape, key_shape;

/* Of a page_view. The last member lists the records. */
extern const struct seq_field row_page_shape, entry_page_shape, series_page_shape,
    tenant_page_shape;

/* A variable's values, for the map of a series' variables. */
extern const struct seq_field variable_shape;

/* The records of an array of views, in `arena`. `shape` is that of a record_shape. */
struct seq_value records_of(const struct seq_field *shape, const void *views, size_t count,
                            struct arena *arena);

#endif
