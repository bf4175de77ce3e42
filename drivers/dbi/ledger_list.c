/* Listing the entries of schema 2, each filter through the index that was made for it. */
#include "dbi/entries.h"
#include "dbi/statement.h"
#include "dbi/tables.h"

#define COLUMNS "id, " ENTRY_COLUMNS ", doc_date, ref, hash, open_count"
#define DAY "COALESCE(doc_date, SUBSTR(made_at, 1, 10))"

struct listing {
    const struct seq_ledger_filter *filter;
    seq_ledger_fn *found;
    void *context;
    int64_t span_digits; /* for a search by number: the most that an entry of the row has */
};

static void pass_entry(void *context, const struct cell *cells)
{
    const struct listing *listing = context;
    struct seq_ledger_entry entry = {.size = sizeof entry,
                                     .base = entry_from(cells),
                                     .date = cells[11].text,
                                     .ref = cells[12].text,
                                     .hash = cells[13].text};
    /* Unsigned, since someone may have written any numbers into the table. */
    uint64_t all = (uint64_t)entry.base.last - (uint64_t)entry.base.first + 1;
    if (strcmp(entry.base.kind, "draw") == 0)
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
    const struct seq_ledger_filter *filter = listing->filter;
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
static bool needs_sort(const struct seq_ledger_filter *filter)
{
    return filter->first > 0 || filter->key;
}

/*
 * PostgreSQL takes no hints, and would walk the primary key past other rows' entries. It cannot
 * where the prefix is a range, and so a part of the order.
 */
static bool orders_by_prefix(const struct seq_store *store, const struct seq_ledger_filter *filter)
{
    return !store->dialect->use_ledger_index && filter->prefix && !needs_sort(filter);
}

static void add_indexed(struct seq_store *store, const struct seq_ledger_filter *filter)
{
    bool partial = store->dialect->has_partial_indexes;
    const char *index = "order";
    const char *condition = "";
    if (filter->key) {
        index = partial ? "old_key" : "key";
        condition = " AND " IS_UNHASHED;
    } else if (filter->open) {
        index = "open";
    } else if (filter->kind && (!partial || strcmp(filter->kind, "draw") != 0)) {
        index = "kind";
        condition = partial ? " AND " IS_NO_DRAW : "";
    }
    add_ledger(store, index);
    if (orders_by_prefix(store, filter) && strcmp(index, "kind") != 0)
        sql_add(store, " WHERE prefix BETWEEN $t AND $t", filter->prefix, filter->prefix);
    else
        sql_add(store, " WHERE prefix = $t$s", filter->prefix, condition);
}

/* With "+ 0", the ids do not tempt the planner away from the narrower index. */
static const char *id_for(const struct seq_ledger_filter *filter)
{
    return needs_sort(filter) ? "id + 0" : "id";
}

static void add_filter(struct seq_store *store, const struct listing *listing)
{
    const struct seq_ledger_filter *filter = listing->filter;
    if (filter->first > 0)
        add_holders(store, listing);
    else if (filter->prefix)
        add_indexed(store, filter);
    else
        sql_add(store, " FROM micro_seq_ledger WHERE 1 = 1");

    sql_add(store, " AND $s > $n", id_for(filter), filter->window.after);
    if (filter->key)
        sql_add(store, " AND idem_key = $t", filter->key);
    if (filter->kind)
        sql_add(store, " AND kind = $t", filter->kind);
    if (filter->from)
        sql_add(store, " AND " DAY " >= $t", filter->from);
    if (filter->to)
        sql_add(store, " AND " DAY " <= $t", filter->to);
    if (filter->open)
        sql_add(store, store->dialect->has_partial_indexes || needs_sort(filter)
                           ? " AND " IS_OPEN
                           : " AND is_open = 1");
}

static void add_stretch(struct seq_store *store, const struct seq_ledger_filter *filter,
                        int64_t offset, int64_t limit)
{
    const struct seq_window window = {filter->window.ascending, .offset = offset, .limit = limit};
    const char *prefix_and_id = window.ascending ? "prefix, id" : "prefix DESC, id";
    allow_sort(store, needs_sort(filter));
    add_window(store, &window, orders_by_prefix(store, filter) ? prefix_and_id : id_for(filter));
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
    sql_add(store, " AND id $s $n", window->ascending ? ">=" : "<=", start);
    add_stretch(store, listing->filter, 0, window->limit);
    return sql_run(store, pass_entry, listing, error);
}

static enum seq_outcome list_below(struct seq_store *store, struct listing *listing,
                                   struct seq_error *error)
{
    const struct seq_ledger_filter *filter = listing->filter;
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

enum seq_outcome store_ledger_list(struct seq_store *store, const struct seq_ledger_filter *filter,
                                   seq_ledger_fn *found, void *context, int64_t *total,
                                   struct seq_error *error)
{
    struct listing listing = {filter, found, context, 0};
    if (filter->first > 0)
        TRY(find_widest(store, &listing, error));
    if (total) {
        sql_add(store, "SELECT COUNT(*)");
        add_filter(store, &listing);
        TRY(sql_number(store, total, error));
    }
    if (filter->below)
        return list_below(store, &listing, error);
    if (filter->window.offset > 0 && !needs_sort(filter))
        return list_from_offset(store, &listing, error);

    sql_add(store, "SELECT " COLUMNS);
    add_filter(store, &listing);
    add_stretch(store, filter, filter->window.offset, filter->window.limit);
    return sql_run(store, pass_entry, &listing, error);
}
