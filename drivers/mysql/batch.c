#include "mysql/batch.h"

#include "dbi/query.h"
#include "dbi/store.h"

void batch_find_client(struct client *client, const struct seq_store *store)
{
#define FIND(member, name) \
    client->member = (__typeof__(client->member))store_native_function(store, name)
    FIND(real_query, "mysql_real_query");
    FIND(next_result, "mysql_next_result");
    FIND(field_count, "mysql_field_count");
    FIND(affected_rows, "mysql_affected_rows");
    FIND(store_result, "mysql_store_result");
    FIND(fetch_row, "mysql_fetch_row");
    FIND(free_result, "mysql_free_result");
    FIND(error_number, "mysql_errno");
    FIND(error, "mysql_error");
#undef FIND
}

/* Reads the rows of the result at hand. Returns false if they did not all arrive. */
static bool pass_rows(const struct client *client, void *connection, struct reader reader)
{
    unsigned columns = MIN(client->field_count(connection), MAX_CELLS);
    void *result = client->store_result(connection);
    if (!result)
        return false;
    for (char **row; reader.each && (row = client->fetch_row(result));) {
        struct cell cells[MAX_CELLS] = {0};
        for (unsigned i = 0; i < columns; i++)
            cells[i] = text_cell(row[i]);
        reader.each(reader.context, cells);
    }
    client->free_result(result);
    return true;
}

/* Texts are sent in hexadecimal, so each semicolon ends a statement. */
static size_t count_held(const char *query)
{
    size_t count = 0;
    for (; (query = strchr(query, ';')); query++)
        count++;
    return count;
}

enum seq_outcome batch_send(const struct client *client, struct seq_store *store,
                            struct reader last, struct seq_error *error)
{
    size_t held = count_held(store->query->str);
    if (held == 0)
        return query_send(store, last.each, last.context, error);

    void *connection = store_native(store);
    size_t succeeded = 0;
    guint with_rows = 0;
    bool failed = client->real_query(connection, store->query->str, store->query->len) != 0;
    while (!failed) {
        if (client->field_count(connection) == 0)
            store->affected = (int64_t)client->affected_rows(connection);
        else if (!pass_rows(client, connection, query_reader(store, with_rows++, last)))
            break;
        succeeded++;
        int next = client->next_result(connection);
        if (next < 0)
            return SEQ_DONE;
        failed = next > 0;
    }
    enum seq_outcome outcome =
        query_fail(store, (int)client->error_number(connection), client->error(connection), error);
    /* The server stops at an error. After a lost connection it may have gone on to the end. */
    store->stopped_early = outcome != SEQ_LOST && succeeded < held;
    return outcome;
}
