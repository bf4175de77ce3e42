/* Listing the entries, each filter through the index that was made for it. */
#include "dbi/statement.h"
#include "dbi/tables.h"

#define COLUMNS "id, " ENTRY_COLUMNS
#define DAY "COALESCE(doc_date, SUBSTR(made_at, 1, 10))"

struct listing {
    const struct seq_entry_filter *filter;
    seq_entry_fn *found;
    void *context;
    int64_t span_digits; /* for a search by number: the most that an entry of the row has */
};

static void pass_entry(void *context, const struct cell *cells)
{
    const struct listing *listing = context;
    struct seq_entry entry = {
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
        .date = cells[11].text,
        .ref = cells[12].text,
        .hash = cells[13].text,
    };
    /* Unsigned, since someone may have written any numbers into the table. */
    uint64_t all = (uint64_t)entry.last - (uint64_t)entry.first + 1;
    if (strcmp(entry.kind, "draw") == 0)
        entry.open = cell_number(&cells[14], (int64_t)all);
    listing->found(listing->context, &entry);
}

static const char *span_digits(const struct seq_store *store)
{
    return store->dialect->has_partial_indexes ? SPAN_DIGITS : "span_digits";
}

static void add_wide_entries(struct seq_store *store, const char *prefix)
{
    add_ledger(store, "span");
    sql_add(store, " WHERE prefix = $t$s", prefix,
            store->dialect->has_partial_indexes ? " AND " IS_WIDE : "");
}

static enum seq_outcome find_widest(struct seq_store *store, struct listing *listing,
                                    struct seq_error *error)
{
    allow_sort(store, false);
    sql_add(store, "SELECT $s", span_digits(store));
    add_wide_entries(store, listing->filter->prefix);
    sql_add(store, " ORDER BY 1 DESC LIMIT 1");
    store->recurs = true;
    return sql_number(store, &listing->span_digits, error);
}

/*
 * The entries that hold any of the filter's numbers. One whose ends are less than 1000 apart starts
 * less than 1000 below the first of them, and so for each power of ten: that bounds every look-up
 * to a few entries more than it finds. The LIMIT keeps planners from mixing in the other filters.
 */
static void add_holders(struct seq_store *store, const struct listing *listing)
{
    const struct seq_entry_filter *filter = listing->filter;
    sql_add(store, " FROM (SELECT " COLUMNS);
    add_ledger(store, "number");
    sql_add(store,
            " WHERE prefix = $t AND last_number BETWEEN $n AND $n AND first_number <= $n"
            " AND NOT (" IS_WIDE ")",
            filter->prefix, filter->first, MIN(filter->last, INT64_MAX - 9) + 9, filter->last);

    int64_t widest = 9;
    for (int64_t digits = 2; digits <= listing->span_digits; digits++) {
        widest = widest > INT64_MAX / 10 ? INT64_MAX : widest * 10 + 9;
        sql_add(store, " UNION ALL SELECT " COLUMNS);
        add_wide_entries(store, filter->prefix);
        sql_add(store, " AND $s = $n AND first_number BETWEEN $n AND $n AND last_number + 0 >= $n",
                span_digits(store), digits, filter->first - widest, filter->last, filter->first);
    }
    sql_add(store, " LIMIT 9223372036854775807) holders WHERE 1 = 1");
}

/* Whether the filter finds few entries, in no order. Else an index gives them by their ids. */
static bool needs_sort(const struct seq_entry_filter *filter)
{
    return filter->first > 0 || filter->key;
}

/* The end of the name of the index for a filter that has a prefix, and no numbers. */
static const char *index_for(const struct seq_store *store, const struct seq_entry_filter *filter)
{
    bool partial = store->dialect->has_partial_indexes;
    if (filter->key)
        return partial ? "old_key" : "key";
    if (filter->open)
        return "open";
    return filter->kind && (!partial || strcmp(filter->kind, "draw") != 0) ? "kind" : "order";
}

static bool uses(const struct seq_store *store, const struct seq_entry_filter *filter,
                 const char *index)
{
    return filter->prefix && filter->first <= 0 && strcmp(index_for(store, filter), index) == 0;
}

/*
 * PostgreSQL takes no hints, and would walk the primary key past other entries. It cannot where a
 * column of the right index is a range, and so a part of the order. Returns that column, or NULL.
 */
static const char *range_column(const struct seq_store *store,
                                const struct seq_entry_filter *filter)
{
    if (store->dialect->use_ledger_index)
        return NULL;
    return uses(store, filter, "order") ? "prefix" : uses(store, filter, "kind") ? "kind" : NULL;
}

static void add_equal(struct seq_store *store, const struct seq_entry_filter *filter,
                      const char *column, const char *value)
{
    if (g_strcmp0(range_column(store, filter), column) == 0)
        sql_add(store, "$s BETWEEN $t AND $t", column, value, value);
    else
        sql_add(store, "$s = $t", column, value);
}

static void add_indexed(struct seq_store *store, const struct seq_entry_filter *filter)
{
    add_ledger(store, index_for(store, filter));
    sql_add(store, " WHERE ");
    add_equal(store, filter, "prefix", filter->prefix);
    if (filter->key)
        sql_add(store, " AND " IS_UNHASHED);
    else if (store->dialect->has_partial_indexes && uses(store, filter, "kind"))
        sql_add(store, " AND " IS_NO_DRAW);
}

/* With "+ 0", the ids do not tempt the planner away from a narrower index. */
static const char *id_for(const struct seq_store *store, const struct seq_entry_filter *filter)
{
    bool partial = store->dialect->has_partial_indexes && uses(store, filter, "open");
    return partial || needs_sort(filter) ? PARTIAL_ORDER : "id";
}

static void add_filter(struct seq_store *store, const struct listing *listing)
{
    const struct seq_entry_filter *filter = listing->filter;
    if (filter->first > 0)
        add_holders(store, listing);
    else if (filter->prefix)
        add_indexed(store, filter);
    else
        sql_add(store, " FROM micro_seq_ledger WHERE 1 = 1");

    sql_add(store, " AND $s > $n", id_for(store, filter), filter->window.after);
    if (filter->key)
        sql_add(store, " AND idem_key = $t", filter->key);
    if (filter->kind) {
        sql_add(store, " AND ");
        add_equal(store, filter, "kind", filter->kind);
    }
    if (filter->from)
        sql_add(store, " AND " DAY " >= $t", filter->from);
    if (filter->to)
        sql_add(store, " AND " DAY " <= $t", filter->to);
    if (filter->open)
        sql_add(store, store->dialect->has_partial_indexes || needs_sort(filter)
                           ? " AND " IS_OPEN
                           : " AND is_open = 1");
}

static void add_stretch(struct seq_store *store, const struct seq_entry_filter *filter,
                        int64_t offset, int64_t limit)
{
    const char *direction = filter->window.ascending ? "" : " DESC";
    const char *range = range_column(store, filter);
    allow_sort(store, needs_sort(filter));
    sql_add(store, " ORDER BY ");
    if (range)
        sql_add(store, "$s$s, ", range, direction);
    sql_add(store, "$s$s LIMIT $n OFFSET $n", id_for(store, filter), direction, limit, offset);
}

/* Only an order holds PostgreSQL to the narrow index, so there the count asks for one too. */
static enum seq_outcome count(struct seq_store *store, const struct listing *listing,
                              int64_t *total, struct seq_error *error)
{
    const struct seq_entry_filter *filter = listing->filter;
    bool ordered = !store->dialect->use_ledger_index &&
                   (uses(store, filter, "open") || uses(store, filter, "kind"));
    sql_add(store, ordered ? "SELECT COUNT(*) FROM (SELECT 1" : "SELECT COUNT(*)");
    add_filter(store, listing);
    if (ordered) {
        add_stretch(store, filter, 0, INT64_MAX);
        sql_add(store, ") counted");
    }
    return sql_number(store, total, error);
}

/* Skips to the page in the index alone; OFFSET would read every entry that it passes. */
static enum seq_outcome list_from_offset(struct seq_store *store, struct listing *listing,
                                         struct seq_error *error)
{
    const struct seq_window *window = &listing->filter->window;
    int64_t start = -1;
    sql_add(store, "SELECT id");
    add_filter(store, listing);
    add_stretch(store, listing->filter, window->offset, 1);
    TRY(sql_number(store, &start, error));
    if (start < 0)
        return SEQ_DONE;

    sql_add(store, "SELECT " COLUMNS);
    add_filter(store, listing);
    sql_add(store, " AND $s $s $n", id_for(store, listing->filter),
            window->ascending ? ">=" : "<=", start);
    add_stretch(store, listing->filter, 0, window->limit);
    return sql_run(store, pass_entry, listing, error);
}

static enum seq_outcome list_below(struct seq_store *store, struct listing *listing,
                                   struct seq_error *error)
{
    const struct seq_entry_filter *filter = listing->filter;
    allow_sort(store, false);
    sql_add(store, "SELECT " COLUMNS);
    add_ledger(store, "number");
    sql_add(store,
            " WHERE prefix = $t AND last_number <= $n AND (last_number + 0 < $n OR id + 0 < $n)"
            " ORDER BY last_number DESC, id DESC LIMIT $n",
            filter->prefix, filter->below->last, filter->below->last, filter->below->id,
            filter->window.limit);
    return sql_run(store, pass_entry, listing, error);
}

enum seq_outcome store_ledger_list(struct seq_store *store, const struct seq_entry_filter *filter,
                                   seq_entry_fn *found, void *context, int64_t *total,
                                   struct seq_error *error)
{
    struct listing listing = {filter, found, context, 0};
    if (filter->first > 0)
        TRY(find_widest(store, &listing, error));
    if (total)
        TRY(count(store, &listing, total, error));
    if (filter->below)
        return list_below(store, &listing, error);
    if (filter->window.offset > 0 && !needs_sort(filter))
        return list_from_offset(store, &listing, error);

    sql_add(store, "SELECT " COLUMNS);
    add_filter(store, &listing);
    add_stretch(store, filter, filter->window.offset, filter->window.limit);
    store->recurs = filter->first > 0 && listing.span_digits == 0;
    return sql_run(store, pass_entry, &listing, error);
}
