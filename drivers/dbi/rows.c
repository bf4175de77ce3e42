/* Finding rows of mdm_sequence, and with them metas. */
#include "dbi/rows.h"

#include "dbi/column.h"
#include "dbi/metas.h"
#include "dbi/statement.h"

/* The cells that follow a row's own. */
enum {
    SPELLINGS_CELL = 13,
    META_CELLS,
};

/* A search under way. */
struct finder {
    const struct seq_row_search *search;
    seq_row_fn *found;
    void *context;
    size_t metas_left; /* the last so many of the search's have not been asked for yet */

    /* Of the statement at hand. */
    size_t meta_count;
    const char *const *spellings; /* if it reports which of them match */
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
    if (finder->meta_count > 0 && !cells[META_CELLS].null) {
        const struct seq_meta meta = meta_from(&cells[META_CELLS]);
        finder->search->meta_found(finder->context, &meta);
        return;
    }
    const struct seq_row row = row_from(cells);
    const char *matches = finder->spellings ? cells[SPELLINGS_CELL].text : NULL;
    if (!matches || !strchr(matches, '1'))
        finder->found(finder->context, &row, NULL);
    for (size_t i = 0; matches && matches[i]; i++)
        if (matches[i] == '1')
            finder->found(finder->context, &row, finder->spellings[i]);
}

/*
 * Starts a SELECT of rows. To save a round trip to a server, the metas come in the same
 * statement: a UNION in which each half leaves the other's columns null.
 */
static void start_select(struct seq_store *store, struct finder *finder,
                         const struct seq_row_search *part)
{
    size_t chunk = store->dialect->chunk;
    finder->meta_count = chunk > 1 ? MIN(finder->metas_left, chunk) : 0;
    sql_add(store, finder->meta_count > 0 ? "(" : "");
    add_row_columns(store);

    /* Only the original's table has a collation, and only MySQL has that table. */
    finder->spellings = store->adopted ? part->prefixes : NULL;
    if (finder->spellings) {
        sql_add(store, ", CONCAT(''");
        for (size_t i = 0; i < part->prefix_count; i++)
            sql_add(store, ", prefix = $t", part->prefixes[i]);
        sql_add(store, ")");
    }
    if (finder->meta_count > 0)
        sql_add(store, "$s, NULL, NULL, NULL, NULL", finder->spellings ? "" : ", NULL");
}

static const struct seq_meta *next_metas(const struct finder *finder)
{
    return finder->search->metas + (finder->search->meta_count - finder->metas_left);
}

static enum seq_outcome run_select(struct seq_store *store, struct finder *finder,
                                   struct seq_error *error)
{
    add_locking(store);
    if (finder->meta_count > 0) {
        sql_add(store, ") UNION ALL (SELECT ");
        for (int i = 0; i < META_CELLS; i++)
            g_string_append(store->sql, "NULL, ");
        add_metas_named(store, next_metas(finder), finder->meta_count);
        sql_add(store, ")");
        finder->metas_left -= finder->meta_count;
        store->is_union = true;
    }
    return sql_run(store, pass_found, finder, error);
}

static enum seq_outcome find_by_prefix(struct seq_store *store, struct finder *finder,
                                       const struct seq_row_search *part, struct seq_error *error)
{
    start_select(store, finder, part);
    sql_add(store, " FROM mdm_sequence$s WHERE " LIVE " AND (", store->index_hint);
    if (part->prefix_count > 0)
        add_one_of(store, "prefix", ITEMS(part->prefixes, part->prefix_count));
    for (size_t i = 0; i < part->range_count; i++)
        sql_add(store, "$sprefix BETWEEN $t AND $t", i + part->prefix_count > 0 ? " OR " : "",
                part->ranges[i].low, part->ranges[i].high);
    sql_add(store, ")");
    store->recurs = part->range_count <= 1;
    return run_select(store, finder, error);
}

enum seq_outcome store_rows_find(struct seq_store *store, const struct seq_row_search *search,
                                 seq_row_fn *found, void *context, struct seq_error *error)
{
    struct finder finder = {
        .search = search, .found = found, .context = context, .metas_left = search->meta_count};

    for (size_t done = 0, part; done < search->id_count; done += part) {
        part = MIN(search->id_count - done, store->dialect->chunk);
        start_select(store, &finder, &(struct seq_row_search){0});
        sql_add(store, " FROM mdm_sequence WHERE ");
        add_one_of(store, "id", ITEMS(search->ids + done, part));
        TRY(run_select(store, &finder, error));
    }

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
        TRY(find_by_prefix(store, &finder, &part, error));
        prefixes += part.prefix_count;
        ranges += part.range_count;
    }
    if (finder.metas_left == 0)
        return SEQ_DONE;
    return metas_find(store, next_metas(&finder), finder.metas_left, search->meta_found, context,
                      error);
}
