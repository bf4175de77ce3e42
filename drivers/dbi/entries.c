/* The statements on micro_seq_ledger as schema 1 has it. They also work on schema 2. */
#include "dbi/entries.h"

#include "dbi/statement.h"

struct finder {
    seq_entry_fn *found;
    void *context;
};

struct seq_entry entry_from(const struct cell *cells)
{
    return (struct seq_entry){
        .id = cell_number(&cells[0], 0),
        .kind = cells[1].text,
        .prefix = cells[2].text,
        .first = cell_number(&cells[3], 0),
        .last = cell_number(&cells[4], 0),
        .first_code = cells[5].text,
        .last_code = cells[6].text,
        .key = cells[7].text,
        .by = cells[8].text,
        .reason = cells[9].text,
        .time = cells[10].text,
    };
}

static void pass_entry(void *context, const struct cell *cells)
{
    const struct finder *finder = context;
    const struct seq_entry entry = entry_from(cells);
    finder->found(finder->context, &entry);
}

static void add_numbers(struct seq_store *store, const char *prefix, bool with_voids)
{
    sql_add(store, "SELECT last_number");
    add_ledger(store, "number");
    sql_add(store, " WHERE prefix = $t$s", prefix, with_voids ? "" : " AND kind <> 'void'");
}

static bool is_narrow(const struct seq_entry_filter *filter)
{
    return filter->key || filter->first > 0;
}

/* With "+ 0", the ids do not tempt the planner away from the narrower index. */
static const char *id_for(const struct seq_entry_filter *filter)
{
    return is_narrow(filter) ? "id + 0" : "id";
}

static void add_filter(struct seq_store *store, const struct seq_entry_filter *filter, int64_t end)
{
    /* Where indexes can be partial, schema 2 has none of all keys. */
    const char *key_index = store->dialect->has_partial_indexes ? NULL : "key";
    const char *index = filter->key ? key_index : filter->first > 0 ? "number" : "order";
    add_ledger(store, filter->prefix ? index : NULL);
    sql_add(store, " WHERE $s > $n", id_for(filter), filter->window.after);
    if (filter->prefix)
        sql_add(store, " AND prefix = $t", filter->prefix);
    if (filter->key)
        sql_add(store, " AND idem_key = $t", filter->key);
    if (filter->first > 0)
        sql_add(store, " AND last_number BETWEEN $n AND $n AND first_number <= $n", filter->first,
                end, filter->last);
}

enum seq_outcome store_entries_list(struct seq_store *store, const struct seq_entry_filter *filter,
                                    seq_entry_fn *found, void *context, int64_t *total,
                                    struct seq_error *error)
{
    /* Draws and jumps do not overlap, so the first to end at or after `last` bounds the search. */
    int64_t end = filter->last;
    if (filter->first > 0) {
        allow_sort(store, false);
        add_numbers(store, filter->prefix, false);
        sql_add(store, " AND last_number >= $n ORDER BY last_number LIMIT 1", filter->last);
        TRY(sql_number(store, &end, error));
    }
    if (total) {
        sql_add(store, "SELECT COUNT(*)");
        add_filter(store, filter, end);
        TRY(sql_number(store, total, error));
    }
    allow_sort(store, is_narrow(filter));
    sql_add(store, "SELECT id, " ENTRY_COLUMNS);
    add_filter(store, filter, end);
    add_window(store, &filter->window, id_for(filter));
    return sql_run(store, pass_entry, &(struct finder){found, context}, error);
}

enum seq_outcome store_entries_append(struct seq_store *store, const struct seq_entry *entries,
                                      size_t count, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct seq_entry *entry = &entries[i];
        sql_add(store, starts_chunk(store, i) ? "INSERT INTO micro_seq_ledger (" ENTRY_COLUMNS
                                                ") VALUES "
                                              : ", ");
        sql_add(store, "($t, $t, $n, $n, $t, $t, $t, $t, $t, $t)", entry->kind, entry->prefix,
                entry->first, entry->last, entry->first_code, entry->last_code, entry->key,
                entry->by, entry->reason, entry->time);
        if (ends_chunk(store, i, count))
            TRY(sql_run(store, NULL, NULL, error));
    }
    return SEQ_DONE;
}

static void take_top(void *context, const struct cell *cells)
{
    int64_t *tops = context;
    tops[cell_number(&cells[0], 0)] = cell_number(&cells[1], cells[2].null ? -1 : 0);
}

enum seq_outcome store_entries_top(struct seq_store *store, const char *const *prefixes,
                                   size_t count, int64_t *tops, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (starts_chunk(store, i))
            allow_sort(store, false);
        sql_add(store, "$sSELECT $n", starts_chunk(store, i) ? "" : " UNION ALL ", (int64_t)i);
        for (int with_voids = 0; with_voids <= 1; with_voids++) {
            sql_add(store, ", (");
            add_numbers(store, prefixes[i], with_voids);
            sql_add(store, " ORDER BY last_number DESC LIMIT 1)");
        }
        if (ends_chunk(store, i, count))
            TRY(sql_run(store, take_top, tops, error));
    }
    return SEQ_DONE;
}
