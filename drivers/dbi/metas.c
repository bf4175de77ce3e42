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
    store->recurs = !filter->later_kinds && !filter->after && !filter->below;
    store->is_brief = !store->in_transaction; /* a gapless draw lists some before each write */
    return sql_run(store, pass_meta, &(struct meta_finder){found, context}, error);
}

static void add_insert(struct seq_store *store, const struct seq_meta *metas, size_t count)
{
    bool on_conflict = store->dialect->has_on_conflict;
    const struct column columns[] = {MEMBERS(metas, kind, count), MEMBERS(metas, name, count),
                                     MEMBERS(metas, value, count), MEMBERS(metas, version, count)};
    sql_add(store, "INSERT$s INTO micro_seq_meta (" COLUMNS ") ", on_conflict ? "" : " IGNORE");
    add_new_rows(store, columns, G_N_ELEMENTS(columns));
    sql_add(store, on_conflict ? " ON CONFLICT DO NOTHING" : "");
}

/* Without a version to guard there is nothing to remove, unless it has appeared meanwhile. */
static void add_delete(struct seq_store *store, const struct seq_meta *metas, size_t count)
{
    sql_add(store, "DELETE FROM micro_seq_meta WHERE kind = $t AND ", metas->kind);
    if (count > 1)
        add_one_of(store, "name", MEMBERS(metas, name, count));
    else
        sql_add(store, "name = $t", metas->name);
    if (metas->read_version > 0)
        sql_add(store, " AND revision = $n", metas->read_version);
}

static void add_update(struct seq_store *store, const struct seq_meta *meta)
{
    sql_add(store,
            "UPDATE micro_seq_meta SET value = $t, revision = $n"
            " WHERE kind = $t AND name = $t AND revision = $n",
            meta->value, meta->version, meta->kind, meta->name, meta->read_version);
}

/* How many of the first metas one statement can insert or remove; else 1. */
static size_t count_alike(const struct seq_meta *metas, size_t most)
{
    const size_t short_value = 1000; /* so that a statement stays far below any server's limit */
    size_t count = 1;
    for (const struct seq_meta *next = metas + 1; count < most; next++, count++)
        if (next->read_version != metas->read_version || !next->value != !metas->value ||
            (next->value ? next->read_version > 0 || strlen(next->value) > short_value
                         : strcmp(next->kind, metas->kind) != 0))
            break;
    return count;
}

enum seq_outcome store_metas_put(struct seq_store *store, const struct seq_meta *metas,
                                 size_t count, struct seq_error *error)
{
    for (size_t part; count > 0; metas += part, count -= part) {
        part = count_alike(metas, MIN(count, store->dialect->chunk));
        if (!metas->value)
            add_delete(store, metas, part);
        else if (metas->read_version == 0)
            add_insert(store, metas, part);
        else
            add_update(store, metas);
        store->recurs = true;
        TRY(sql_hold_guarded(store, metas->value || metas->read_version > 0 ? (int64_t)part : 0,
                             error));
    }
    return SEQ_DONE;
}
