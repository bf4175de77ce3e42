/* Putting many values into one statement: as a list, or as an array where the dialect has them. */
#ifndef SEQ_DBI_COLUMN_H
#define SEQ_DBI_COLUMN_H

#include "dbi/sql.h"

/* Texts or int64_t values, borrowed, that lie `stride` bytes apart. */
struct column {
    const void *first;
    size_t stride;
    size_t count;
    bool is_text;
};

#define IS_TEXT(value) _Generic(value, const char * : true, int64_t : false)

/* The items of an array, and one member of each. */
#define ITEMS(items, count) ((struct column){items, sizeof *(items), count, IS_TEXT(*(items))})
#define MEMBERS(items, member, count) \
    ((struct column){&(items)->member, sizeof *(items), count, IS_TEXT((items)->member)})

/* The condition that the SQL column `name` has one of the values. */
void add_one_of(struct seq_store *store, const char *name, struct column values);

/* The value that stands where `ids`, which must rise, has the id of the row at hand. */
void add_choice(struct seq_store *store, struct column ids, struct column values);

/* A table of one column. Only for a dialect that has arrays. */
void add_unnest(struct seq_store *store, struct column column);

/* The rows of an INSERT, which have these `count` columns. */
void add_new_rows(struct seq_store *store, const struct column *columns, size_t count);

/* Rows of a table whose primary key is two texts. */
struct pairs {
    const char *table;
    const char *key[2];
    struct column values[2];
};

/* The FROM and WHERE clauses that select them. */
void add_from_pairs(struct seq_store *store, const struct pairs *pairs);

#endif
