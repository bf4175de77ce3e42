/* The records that users see, in replies and in exported files. All static. */
#ifndef SEQ_OPS_RECORDS_H
#define SEQ_OPS_RECORDS_H

#include "ops/field.h"

#include <micro-seq/driver.h>

struct row_record {
    struct seq_row row;
    const char *backend;
};

struct token_record {
    const char *name;
    const char *role;
    const char *match;
};

struct backend_record {
    const char *name;
    const char *driver;
    bool up;
    int64_t waiting;
    const char *problem;
};

struct page_record {
    int64_t current;
    int64_t size;
    int64_t offset;
    int64_t total;
};

extern const struct seq_field row_shape;     /* of a row_record */
extern const struct seq_field entry_shape;   /* of a seq_entry */
extern const struct seq_field key_shape;     /* of a seq_key */
extern const struct seq_field backend_shape; /* of a backend_record */
extern const struct seq_field token_shape;   /* of a token_record */

/* Of a page_record. The last member, `records`, is left for the caller to fill in. */
extern const struct seq_field row_page_shape;
extern const struct seq_field entry_page_shape;

#endif
