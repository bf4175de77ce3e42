#include "dbi/statement.h"

enum seq_outcome run_find(struct seq_store *store, cells_fn *each, void *context,
                          struct seq_error *error)
{
    if (store->writing)
        sql_add(store, "$s", store->dialect->for_update);
    return sql_run(store, each, context, error);
}

void add_window(struct seq_store *store, const struct seq_window *window, const char *order)
{
    sql_add(store, " ORDER BY $s$s LIMIT $n OFFSET $n", order, window->ascending ? "" : " DESC",
            window->limit, window->offset);
}
