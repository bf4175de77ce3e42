/* Finding rows of mdm_sequence, and in the same round trip what lies in other tables. */
#include "dbi/rows.h"

#include "dbi/column.h"
#include "dbi/search.h"
#include "dbi/statement.h"

enum {
    SPELLINGS_CELL = 13 /* it follows a row's own */
};

struct finder {
    seq_row_fn *found;
    void *context;
    const char *const *spellings; /* if the statement reports which of them match */
};

void add_row_columns(struct seq_store *store)
{
    sql_add(store, "SELECT id, prefix, seq_name, sequence, code_length, sort, remark, version, ");
    sql_add(store, store->dialect->time_as_text, "create_time");
    sql_add(store, ", create_by, ");
    sql_add(store, store->dialect->time_as_text, "update_time");
    sql_add(store, ", update_by, CASE WHEN " LIVE " THEN 0 ELSE 1 END");
}

struct seq_row row_from(const struct cell *cells)
{
    return (struct seq_row){
        .id = cell_number(&cells[0], 0),
        .prefix = cells[1].text,
        .seq_name = cells[2].text,
        .sequence = cell_number(&cells[3], 0),
        .code_length = cell_number(&cells[4], 4),
        .sort = cell_number(&cells[5], 0),
        .remark = cells[6].text,
        .version = cell_number(&cells[7], 0),
        .create_time = cells[8].text,
        .create_by = cells[9].text,
        .update_time = cells[10].text,
        .update_by = cells[11].text,
        .deleted = cell_number(&cells[12], 0) != 0,
    };
}

static void pass_found(void *context, const struct cell *cells)
{
    const struct finder *finder = context;
    const struct seq_row row = row_from(cells);
    const char *matches = finder->spellings ? cells[SPELLINGS_CELL].text : NULL;
    if (!matches || !strchr(matches, '1'))
        finder->found(finder->context, &row, NULL);
    for (size_t i = 0; matches && matches[i]; i++)
        if (matches[i] == '1')
            finder->found(finder->context, &row, finder->spellings[i]);
}

static enum seq_outcome find_by_prefix(struct seq_store *store, struct finder *finder,
                                       const struct seq_row_search *part, struct seq_error *error)
{
    add_row_columns(store);
    /* Only the original's table has a collation, and only MySQL has that table. */
    bool spells = store->adopted && part->prefix_count > 0;
    if (spells) {
        sql_add(store, ", CONCAT(''");
        for (size_t i = 0; i < part->prefix_count; i++)
            sql_add(store, ", prefix = $t", part->prefixes[i]);
        sql_add(store, ")");
    }
    sql_add(store, " FROM mdm_sequence$s WHERE " LIVE " AND (", store->index_hint);
    if (part->prefix_count > 0)
        add_one_of(store, "prefix", ITEMS(part->prefixes, part->prefix_count));
    for (size_t i = 0; i < part->range_count; i++)
        sql_add(store, "$sprefix BETWEEN $t AND $t", i + part->prefix_count > 0 ? " OR " : "",
                part->ranges[i].low, part->ranges[i].high);
    sql_add(store, ")");
    add_locking(store);
    store->recurs = part->range_count <= 1;
    finder->spellings = spells ? part->prefixes : NULL;
    return sql_hold_select(store, pass_found, finder, error);
}

/* Each statement gets a copy of `finder`, which `finders` keeps until its rows have come. */
static enum seq_outcome search_prefixes(struct seq_store *store,
                                        const struct seq_row_search *search,
                                        const struct finder *finder, GPtrArray *finders,
                                        struct seq_error *error)
{
    /* A range costs a planner much more than a prefix does. */
    size_t most_prefixes = store->dialect->chunk;
    size_t most_ranges = MIN(most_prefixes, 50);
    for (size_t prefixes = 0, ranges = 0;
         prefixes < search->prefix_count || ranges < search->range_count;) {
        struct seq_row_search part = {
            .prefix_count = MIN(search->prefix_count - prefixes, most_prefixes),
            .range_count = MIN(search->range_count - ranges, most_ranges)};
        part.prefixes = part.prefix_count > 0 ? search->prefixes + prefixes : NULL;
        part.ranges = part.range_count > 0 ? search->ranges + ranges : NULL;
        struct finder *copy = g_memdup2(finder, sizeof *finder);
        g_ptr_array_add(finders, copy);
        TRY(find_by_prefix(store, copy, &part, error));
        prefixes += part.prefix_count;
        ranges += part.range_count;
    }
    return SEQ_DONE;
}

static enum seq_outcome search_ids(struct seq_store *store, const struct seq_row_search *search,
                                   struct finder *finder, struct seq_error *error)
{
    for (size_t done = 0, part; done < search->id_count; done += part) {
        part = MIN(search->id_count - done, store->dialect->chunk);
        add_row_columns(store);
        sql_add(store, " FROM mdm_sequence WHERE ");
        add_one_of(store, "id", ITEMS(search->ids + done, part));
        add_locking(store);
        TRY(sql_hold_select(store, pass_found, finder, error));
    }
    return SEQ_DONE;
}

static enum seq_outcome search_all(struct seq_store *store, const struct seq_row_search *search,
                                   struct finder *rows, struct end_finder *ends,
                                   struct seq_error *error)
{
    g_autoptr(GPtrArray) finders = g_ptr_array_new_with_free_func(g_free);
    struct meta_finder metas = {search->meta_found, rows->context};
    struct key_finder keys = {search->key_found, rows->context};
    TRY(search_ids(store, search, rows, error));
    TRY(search_prefixes(store, search, rows, finders, error));
    TRY(metas_search(store, search->metas, search->meta_count, &metas, error));
    TRY(keys_search(store, search->keys, search->key_count, &keys, error));
    TRY(ends_search(store, ends, error));
    TRY(sql_finish_selects(store, error));
    return ends_apply_rewinds(store, ends, error);
}

enum seq_outcome store_rows_find(struct seq_store *store, const struct seq_row_search *search,
                                 seq_row_fn *found, void *context, struct seq_error *error)
{
    struct end_finder ends = {search->end_prefixes, search->end_count, search->ends,
                              g_new0(int64_t, search->end_count)};
    enum seq_outcome outcome =
        search_all(store, search, &(struct finder){found, context, NULL}, &ends, error);
    g_free(ends.rewinds);
    return outcome;
}
