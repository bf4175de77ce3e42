/* Appending to the ledger, and finding where it ends. */
#include "dbi/column.h"
#include "dbi/search.h"
#include "dbi/statement.h"
#include "dbi/tables.h"

/* The entries side by side, as columns need them. Free with g_free(). */
static struct seq_entry *gather(const struct seq_entry *const *entries, size_t count)
{
    struct seq_entry *gathered = g_new(struct seq_entry, count);
    for (size_t i = 0; i < count; i++)
        gathered[i] = *entries[i];
    return gathered;
}

static void add_entries(struct seq_store *store, const struct seq_entry *e, size_t n)
{
    const struct column columns[] = {
        MEMBERS(e, kind, n), MEMBERS(e, prefix, n),     MEMBERS(e, first, n),
        MEMBERS(e, last, n), MEMBERS(e, first_code, n), MEMBERS(e, last_code, n),
        MEMBERS(e, key, n),  MEMBERS(e, by, n),         MEMBERS(e, reason, n),
        MEMBERS(e, time, n), MEMBERS(e, date, n),       MEMBERS(e, ref, n),
        MEMBERS(e, hash, n), MEMBERS(e, open, n),
    };
    add_new_rows(store, columns, G_N_ELEMENTS(columns));
}

enum seq_outcome store_ledger_append(struct seq_store *store,
                                     const struct seq_entry *const *entries, size_t count,
                                     struct seq_error *error)
{
    g_autofree struct seq_entry *all = gather(entries, count);
    for (size_t done = 0, part; done < count; done += part) {
        part = add_insert_into(store, "micro_seq_ledger (" ENTRY_COLUMNS ")", count - done);
        add_entries(store, all + done, part);
        TRY(sql_hold(store, error));
    }
    return SEQ_DONE;
}

static int compare_ids(const void *one, const void *other)
{
    int64_t a = ((const struct seq_entry *)one)->id;
    int64_t b = ((const struct seq_entry *)other)->id;
    return (a > b) - (a < b);
}

enum seq_outcome store_ledger_settle(struct seq_store *store, const struct seq_entry *const *draws,
                                     size_t count, struct seq_error *error)
{
    g_autofree struct seq_entry *all = gather(draws, count);
    qsort(all, count, sizeof *all, compare_ids);
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        struct column ids = MEMBERS(all + done, id, part);
        sql_add(store, "UPDATE micro_seq_ledger SET open_count = ");
        add_choice(store, ids, MEMBERS(all + done, open, part));
        sql_add(store, " WHERE ");
        add_one_of(store, "id", ids);
        store->recurs = true;
        TRY(sql_hold(store, error));
    }
    return SEQ_DONE;
}

/* Starts a subquery on one row's entries: those of `prefix`, or else of the SQL column `wanted`. */
static void add_probe(struct seq_store *store, const char *result, const char *index,
                      const char *prefix)
{
    sql_add(store, "(SELECT $s", result);
    add_ledger(store, index);
    sql_add(store, prefix ? " WHERE prefix = $t" : " WHERE prefix = wanted", prefix);
}

static const char *is_rewind(const struct seq_store *store)
{
    return store->dialect->has_partial_indexes ? IS_NO_DRAW " AND kind = 'rewind'"
                                               : "kind = 'rewind'";
}

/* Three cells: the top as if there were no rewinds, the id of the newest rewind, and the hash. */
static void add_end(struct seq_store *store, const char *prefix)
{
    sql_add(store, "COALESCE(");
    add_probe(store, "last_number", "number", prefix);
    sql_add(store, " AND kind IN ('draw', 'jump') ORDER BY last_number DESC LIMIT 1), ");
    add_probe(store, "0", "number", prefix);
    sql_add(store, " ORDER BY last_number LIMIT 1), -1), ");

    add_probe(store, "id", "kind", prefix);
    /* For PostgreSQL: as a range, the kind is part of the order, which only one index then has. */
    sql_add(store,
            store->dialect->use_ledger_index ? " AND $s ORDER BY id DESC LIMIT 1), "
                                             : " AND " IS_NO_DRAW
                                               " AND kind BETWEEN 'rewind' AND 'rewind'"
                                               " ORDER BY kind DESC, id DESC LIMIT 1), ",
            is_rewind(store));

    /* This passes over entries only in a ledger of release 1.0 that is yet to be sealed. */
    if (store->dialect->use_ledger_index) {
        add_probe(store, "hash", "order", prefix);
        sql_add(store, " AND " IS_HASHED " ORDER BY id DESC LIMIT 1)");
    } else {
        sql_add(store, "(SELECT hash FROM micro_seq_ledger WHERE prefix BETWEEN wanted AND wanted"
                       " AND " IS_HASHED " ORDER BY prefix DESC, id DESC LIMIT 1)");
    }
}

/* Each result starts with its prefix's place in the list, from `skipped` + 1. */
static void add_ends(struct seq_store *store, const char *const *prefixes, size_t count,
                     size_t skipped)
{
    allow_sort(store, false);
    if (store->dialect->has_arrays) {
        sql_add(store, "SELECT place + $n, ", (int64_t)skipped);
        add_end(store, NULL);
        sql_add(store, " FROM ");
        add_unnest(store, ITEMS(prefixes, count));
        sql_add(store, " WITH ORDINALITY list (wanted, place)");
        store->recurs = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        sql_add(store, "$sSELECT $n, ", i == 0 ? "" : " UNION ALL ", (int64_t)(skipped + i + 1));
        add_end(store, prefixes[i]);
    }
}

static void take_end(void *context, const struct cell *cells)
{
    const struct end_finder *finder = context;
    int64_t index = cell_number(&cells[0], 1) - 1;
    struct seq_ledger_end *end = &finder->ends[index];
    end->top = cell_number(&cells[1], -1);
    finder->rewinds[index] = cell_number(&cells[2], 0);
    g_strlcpy(end->hash, cells[3].text ? cells[3].text : "", sizeof end->hash);
}

static void take_cut_jump(void *context, const struct cell *cells)
{
    int64_t *top = context;
    int64_t last = cell_number(&cells[0], 0);
    int64_t taken_back_from = cell_number(&cells[1], INT64_MAX);
    *top = MAX(*top, taken_back_from <= last ? MAX(taken_back_from, 1) - 1 : last);
}

/* Draws and the jumps after the newest rewind count whole. Few jumps lie above all of those. */
static enum seq_outcome find_rewound_top(struct seq_store *store, const char *prefix,
                                         int64_t rewind, int64_t *top, struct seq_error *error)
{
    *top = 0;
    allow_sort(store, false);
    sql_add(store, "SELECT ");
    add_probe(store, "last_number", "number", prefix);
    sql_add(store,
            " AND (kind = 'draw' OR (kind = 'jump' AND id + 0 > $n))"
            " ORDER BY last_number DESC LIMIT 1)",
            rewind);
    store->recurs = true;
    TRY(sql_number(store, top, error));

    allow_sort(store, false);
    sql_add(store, "SELECT last_number, ");
    add_probe(store, "MIN(first_number)", "kind", prefix);
    sql_add(store, " AND $s AND id + 0 > jump) FROM (SELECT id AS jump, last_number",
            is_rewind(store));
    add_ledger(store, "number");
    sql_add(store,
            " WHERE prefix = $t AND last_number > $n AND kind = 'jump' ORDER BY last_number) jumps",
            prefix, *top);
    store->recurs = true;
    return sql_run(store, take_cut_jump, top, error);
}

enum seq_outcome ends_search(struct seq_store *store, struct end_finder *finder,
                             struct seq_error *error)
{
    for (size_t done = 0, part; done < finder->count; done += part) {
        part = MIN(finder->count - done, store->dialect->chunk);
        add_ends(store, finder->prefixes + done, part, done);
        TRY(sql_hold_select(store, take_end, finder, error));
    }
    return SEQ_DONE;
}

enum seq_outcome ends_apply_rewinds(struct seq_store *store, const struct end_finder *finder,
                                    struct seq_error *error)
{
    for (size_t i = 0; i < finder->count; i++)
        if (finder->rewinds[i] != 0)
            TRY(find_rewound_top(store, finder->prefixes[i], finder->rewinds[i],
                                 &finder->ends[i].top, error));
    return SEQ_DONE;
}

enum seq_outcome store_ledger_ends(struct seq_store *store, const char *const *prefixes,
                                   size_t count, struct seq_ledger_end *ends,
                                   struct seq_error *error)
{
    const struct seq_row_search search = {
        .end_prefixes = prefixes, .end_count = count, .ends = ends};
    return store_rows_find(store, &search, NULL, NULL, error);
}
