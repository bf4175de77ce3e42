#include "mysql/guard.h"

#include "dbi/query.h"
#include "dbi/server.h"
#include "dbi/tables.h"

static const char *const settings[] = {"innodb_flush_log_at_trx_commit", "sync_binlog"};

/* What the guard finds: one of these, or else the index of a weak one in `settings`. */
enum {
    SOUND = -1,
    OTHER_SCHEMA = -2,
};

struct reader {
    cells_fn *each;
    void *context;
    int64_t finding;
};

/* The guard's row is null but for its last cell. Other rows fill the first, or the last two. */
static void take_row(void *context, const struct cell *cells)
{
    struct reader *reader = context;
    if (cells[0].null && cells[MAX_CELLS - 2].null)
        reader->finding = cell_number(&cells[MAX_CELLS - 1], OTHER_SCHEMA);
    else
        reader->each(reader->context, cells);
}

/* MariaDB's innodb_flush_log_at_trx_commit = 3 flushes more often than 1 does. */
static void add_guard(GString *query)
{
    g_string_append(query, "(SELECT ");
    for (int i = 1; i < MAX_CELLS; i++)
        g_string_append(query, "NULL, ");
    g_string_append_printf(query,
                           "CASE WHEN %d NOT BETWEEN oldest_reader AND version THEN %d"
                           " WHEN @@innodb_flush_log_at_trx_commit NOT IN (1, 3) THEN 0"
                           " WHEN @@log_bin AND @@sync_binlog <> 1 THEN 1 ELSE %d END"
                           " FROM micro_seq_schema WHERE id = 1 FOR UPDATE)",
                           SCHEMA_VERSION, OTHER_SCHEMA, SOUND);
}

enum seq_outcome guard_execute(struct seq_store *store, cells_fn *each, void *context,
                               struct seq_error *error)
{
    add_guard(store->query);
    if (store->is_union) {
        g_string_append(store->query, " UNION ALL ");
        query_add_statement(store);
    }

    struct reader reader = {each, context, OTHER_SCHEMA};
    TRY(query_send(store, take_row, &reader, error));
    if (reader.finding == OTHER_SCHEMA)
        return sql_fail(error, SEQ_LOST,
                        "the tables have been replaced by those of another schema");
    if (reader.finding != SOUND && !server_allows_weak(store))
        return server_refuse_weak(settings[reader.finding], "1", error);
    if (store->is_union)
        return SEQ_DONE;
    query_add_statement(store);
    return query_send(store, each, context, error);
}
