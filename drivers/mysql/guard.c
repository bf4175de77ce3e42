#include "mysql/guard.h"

#include "dbi/server.h"
#include "dbi/tables.h"

static const char *const settings[] = {"innodb_flush_log_at_trx_commit", "sync_binlog"};

/* What the guard finds: one of these, or else the index of a weak one in `settings`. */
enum {
    SOUND = -1,
    OTHER_SCHEMA = -2,
};

static void take_finding(void *context, const struct cell *cells)
{
    struct guard *guard = context;
    guard->has_answered = true;
    guard->finding = cell_number(&cells[0], OTHER_SCHEMA);
}

void guard_hold(struct guard *guard, struct seq_store *store)
{
    *guard = (struct guard){.is_due = true, .finding = OTHER_SCHEMA};
    g_string_append_printf(store->query,
                           "SELECT CASE WHEN %d NOT BETWEEN oldest_reader AND version THEN %d"
                           " WHEN " FLUSHES_WEAKLY " THEN 0"
                           " WHEN " LOGS_WEAKLY " THEN 1 ELSE %d END"
                           " FROM micro_seq_schema WHERE id = 1 FOR UPDATE; ",
                           SCHEMA_VERSION, OTHER_SCHEMA, SOUND);
    g_array_append_vals(store->readers, &(struct reader){take_finding, guard}, 1);
}

enum seq_outcome guard_judge(struct guard *guard, const struct seq_store *store,
                             enum seq_outcome outcome, struct seq_error *error)
{
    bool has_run = guard->is_due && store->writing && (guard->has_answered || outcome == SEQ_DONE);
    guard->is_due = false;
    if (has_run && guard->finding == OTHER_SCHEMA)
        return sql_fail(error, SEQ_LOST,
                        "the tables have been replaced by those of another schema");
    if (has_run && guard->finding != SOUND && !server_allows_weak(store))
        return server_refuse_weak(settings[guard->finding], "1", error);
    return outcome;
}
