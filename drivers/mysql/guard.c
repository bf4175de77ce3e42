#include "mysql/guard.h"

#include "dbi/query.h"
#include "dbi/server.h"

static const char *const settings[] = {"innodb_flush_log_at_trx_commit", "sync_binlog"};

/* The index of a weak one in `settings`, or null. MariaDB's value 3 flushes more often than 1. */
#define WEAK_SETTING                                                  \
    "CASE WHEN @@innodb_flush_log_at_trx_commit NOT IN (1, 3) THEN 0" \
    " WHEN @@log_bin AND @@sync_binlog <> 1 THEN 1 END"

struct reader {
    cells_fn *each;
    void *context;
    int64_t weak_setting; /* or -1 */
};

/* The guard's row is null but for its last cell. Other rows fill the first, or the last two. */
static void take_row(void *context, const struct cell *cells)
{
    struct reader *reader = context;
    if (cells[0].null && cells[MAX_CELLS - 2].null)
        reader->weak_setting = cell_number(&cells[MAX_CELLS - 1], -1);
    else
        reader->each(reader->context, cells);
}

enum seq_outcome guard_execute(struct seq_store *store, cells_fn *each, void *context,
                               struct seq_error *error)
{
    g_string_assign(store->query, "(SELECT ");
    for (int i = 1; i < MAX_CELLS; i++)
        g_string_append(store->query, "NULL, ");
    g_string_append(store->query, WEAK_SETTING ")");
    if (store->is_union) {
        g_string_append(store->query, " UNION ALL ");
        query_add_statement(store);
    }

    struct reader reader = {each, context, -1};
    TRY(query_send(store, take_row, &reader, error));
    if (reader.weak_setting >= 0 && !server_allows_weak(store))
        return server_refuse_weak(settings[reader.weak_setting], "1", error);
    if (store->is_union)
        return SEQ_DONE;
    query_add_statement(store);
    return query_send(store, each, context, error);
}
