/* Sending several statements in one round trip, and reading the rows of each. */
#ifndef SEQ_MYSQL_BATCH_H
#define SEQ_MYSQL_BATCH_H

#include "dbi/dialect.h"

/* The functions mysql_NAME of the client library that libdbi has loaded, whichever that is. */
struct client {
    int (*real_query)(void *connection, const char *query, unsigned long length);
    int (*next_result)(void *connection);
    unsigned (*field_count)(void *connection);
    uint64_t (*affected_rows)(void *connection);
    void *(*store_result)(void *connection);
    char **(*fetch_row)(void *result);
    void (*free_result)(void *result);
    unsigned (*error_number)(void *connection);
    const char *(*error)(void *connection);
};

void batch_find_client(struct client *client, const struct seq_store *store);

/* As query_send(), but also serves the store's `readers` and sets `stopped_early`. */
enum seq_outcome batch_send(const struct client *client, struct seq_store *store,
                            struct reader last, struct seq_error *error);

#endif
