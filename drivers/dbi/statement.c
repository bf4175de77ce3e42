#include "dbi/statement.h"

void add_locking(struct seq_store *store)
{
    if (store->writing)
        sql_add(store, "$s", store->dialect->for_update);
}

void add_window(struct seq_store *store, const struct seq_window *window, const char *order)
{
    sql_add(store, " ORDER BY $s$s LIMIT $n OFFSET $n", order, window->ascending ? "" : " DESC",
            window->limit, window->offset);
}

/* MySQL scans the index for a comparison of pairs, and the others do for the form with OR. */
void add_pair_above(struct seq_store *store, const char *first_column, const char *second_column,
                    const char *first, const char *second)
{
    if (store->dialect->has_on_conflict)
        sql_add(store, "($s, $s) > ($t, $t)", first_column, second_column, first, second);
    else
        sql_add(store, "($s > $t OR ($s = $t AND $s > $t))", first_column, first, first_column,
                first, second_column, second);
}

void allow_sort(struct seq_store *store, bool allow)
{
    if (store->dialect->allow_sort)
        g_string_append(store->query, store->dialect->allow_sort[allow]);
}

/* Left to themselves, the planners read all of a prefix's entries to find a few. */
void add_ledger(struct seq_store *store, const char *index)
{
    sql_add(store, " FROM micro_seq_ledger");
    if (index && store->dialect->use_ledger_index)
        sql_add(store, store->dialect->use_ledger_index, index);
}

size_t add_insert_into(struct seq_store *store, const char *table_and_columns, size_t count)
{
    const struct dialect *dialect = store->dialect;
    bool in_bulk = dialect->bulk > 0 && count >= dialect->bulk;
    sql_add(store, "INSERT$s INTO $s ", in_bulk ? " OR FAIL" : "", table_and_columns);
    return in_bulk ? dialect->bulk : MIN(count, dialect->chunk);
}
