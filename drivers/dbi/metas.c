/* The statements on micro_seq_meta. */
#include "dbi/column.h"
#include "dbi/search.h"
#include "dbi/statement.h"

#define COLUMNS "kind, name, value, revision"

static void pass_meta(void *context, const struct cell *cells)
{
    const struct meta_finder *finder = context;
    int64_t version = cell_number(&cells[3], 0);
    const struct seq_meta meta = {cells[0].text, cells[1].text, cells[2].text, version, version};
    finder->found(finder->context, &meta);
}

enum seq_outcome metas_search(struct seq_store *store, const struct seq_meta *wanted, size_t count,
                              struct meta_finder *finder, struct seq_error *error)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        const struct seq_meta *metas = wanted + done;
        sql_add(store, "SELECT " COLUMNS);
        add_from_pairs(store,
                       &(struct pairs){"micro_seq_meta",
                                       {"kind", "name"},
                                       {MEMBERS(metas, kind, part), MEMBERS(metas, name, part)}});
        store->recurs = true;
        TRY(sql_hold_select(store, pass_meta, finder, error));
    }
    return SEQ_DONE;
}

enum seq_outcome store_metas_list(struct seq_store *store, const struct seq_meta_filter *filter,
                                  seq_meta_fn *found, void *context, struct seq_error *error)
{
    allow_sort(store, false);
    sql_add(store, "SELECT " COLUMNS " FROM micro_seq_meta");
    sql_add(store, store->dialect->use_primary_key, "micro_seq_meta");
    sql_add(store, " WHERE ");
    if (filter->later_kinds && filter->after) {
        add_pair_above(store, "kind", "name", filter->kind, filter->after);
    } else {
        sql_add(store, "kind $s $t", filter->later_kinds ? ">=" : "=", filter->kind);
        if (filter->after)
            sql_add(store, " AND name > $t", filter->after);
    }
    if (filter->below)
        sql_add(store, " AND name < $t", filter->below);
    /* MariaDB would read and sort a whole kind if the order named that too. */
    sql_add(store, " ORDER BY $s LIMIT $n", filter->later_kinds ? "kind, name" : "name",
            filter->limit);
    return sql_run(store, pass_meta, &(struct meta_finder){found, context}, error);
}

static void add_change(struct seq_store *store, const struct seq_meta *meta)
{
    bool upsert = store->dialect->has_on_conflict;
    if (meta->value && meta->read_version == 0) {
        sql_add(store, "INSERT$s INTO micro_seq_meta (" COLUMNS ") VALUES ($t, $t, $t, $n)$s",
                upsert ? "" : " IGNORE", meta->kind, meta->name, meta->value, meta->version,
                upsert ? " ON CONFLICT DO NOTHING" : "");
        return;
    }
    if (meta->value)
        sql_add(store, "UPDATE micro_seq_meta SET value = $t, revision = $n", meta->value,
                meta->version);
    else
        sql_add(store, "DELETE FROM micro_seq_meta");
    sql_add(store, " WHERE kind = $t AND name = $t AND revision = $n", meta->kind, meta->name,
            meta->read_version);
}

static enum seq_outcome put(struct seq_store *store, const struct seq_meta *meta,
                            struct seq_error *error)
{
    if (!meta->value && meta->read_version == 0) { /* nothing to remove, unless it has appeared */
        sql_add(store, "DELETE FROM micro_seq_meta WHERE kind = $t AND name = $t", meta->kind,
                meta->name);
        return sql_hold_guarded(store, 0, error);
    }
    add_change(store, meta);
    store->recurs = true;
    return sql_hold_guarded(store, 1, error);
}

enum seq_outcome store_metas_put(struct seq_store *store, const struct seq_meta *metas,
                                 size_t count, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++)
        TRY(put(store, &metas[i], error));
    return SEQ_DONE;
}
