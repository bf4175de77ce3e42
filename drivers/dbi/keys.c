/* The statements on micro_seq_key. */
#include "dbi/column.h"
#include "dbi/search.h"
#include "dbi/statement.h"
#include "dbi/tables.h"

#define COLUMNS "scope, idem_key, prefix, head, tail, first_number, amount, width, made_by, expires"

static void pass_key(void *context, const struct cell *cells)
{
    const struct key_finder *finder = context;
    const struct seq_key key = {
        .scope = cells[0].text,
        .key = cells[1].text,
        .prefix = cells[2].text,
        .head = cells[3].text,
        .tail = cells[4].text,
        .first = cell_number(&cells[5], 0),
        .count = cell_number(&cells[6], 0),
        .width = cell_number(&cells[7], 0),
        .by = cells[8].text,
        .expires = cell_number(&cells[9], 0),
    };
    finder->found(finder->context, &key);
}

enum seq_outcome keys_search(struct seq_store *store, const struct seq_key *wanted, size_t count,
                             struct key_finder *finder, struct seq_error *error)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        const struct seq_key *keys = wanted + done;
        sql_add(store, "SELECT " COLUMNS);
        add_from_pairs(store,
                       &(struct pairs){"micro_seq_key",
                                       {"scope", "idem_key"},
                                       {MEMBERS(keys, scope, part), MEMBERS(keys, key, part)}});
        if (!store->dialect->has_arrays) /* PostgreSQL's writers need no lock on a key */
            add_locking(store);
        store->recurs = true;
        TRY(sql_hold_select(store, pass_key, finder, error));
    }
    return SEQ_DONE;
}

enum seq_outcome store_keys_find(struct seq_store *store, const struct seq_key *wanted,
                                 size_t count, seq_key_fn *found, void *context,
                                 struct seq_error *error)
{
    struct key_finder finder = {found, context};
    TRY(keys_search(store, wanted, count, &finder, error));
    return sql_finish_selects(store, error);
}

enum seq_outcome store_keys_list(struct seq_store *store, const struct seq_key *after,
                                 int64_t limit, seq_key_fn *found, void *context,
                                 struct seq_error *error)
{
    allow_sort(store, false);
    sql_add(store, "SELECT " COLUMNS " FROM micro_seq_key");
    if (after) {
        sql_add(store, " WHERE ");
        add_pair_above(store, "scope", "idem_key", after->scope, after->key);
    }
    sql_add(store, " ORDER BY scope, idem_key LIMIT $n", limit);
    return sql_run(store, pass_key, &(struct key_finder){found, context}, error);
}

static void add_keys(struct seq_store *store, const struct seq_key *keys, size_t n)
{
    const struct column columns[] = {
        MEMBERS(keys, scope, n),   MEMBERS(keys, key, n),   MEMBERS(keys, prefix, n),
        MEMBERS(keys, head, n),    MEMBERS(keys, tail, n),  MEMBERS(keys, first, n),
        MEMBERS(keys, count, n),   MEMBERS(keys, width, n), MEMBERS(keys, by, n),
        MEMBERS(keys, expires, n),
    };
    add_new_rows(store, columns, G_N_ELEMENTS(columns));
}

/* Nearly every key is new, and an upsert would look for each once more. */
enum seq_outcome store_keys_put(struct seq_store *store, const struct seq_key *keys, size_t count,
                                struct seq_error *error)
{
    for (const struct seq_key *key = keys; key < keys + count; key++) {
        if (!key->replaces)
            continue;
        sql_add(store, "DELETE FROM micro_seq_key WHERE scope = $t AND idem_key = $t", key->scope,
                key->key);
        store->recurs = true;
        TRY(sql_hold(store, error));
    }
    for (size_t done = 0, part; done < count; done += part) {
        part = add_insert_into(store, "micro_seq_key (" COLUMNS ")", count - done);
        add_keys(store, keys + done, part);
        TRY(sql_hold(store, error));
    }
    return SEQ_DONE;
}

enum seq_outcome store_keys_forget(struct seq_store *store, const char *prefix,
                                   struct seq_error *error)
{
    /* The scopes narrow the search to two stretches of the primary key. */
    sql_add(store,
            "DELETE FROM micro_seq_key WHERE prefix = $t AND "
            "(scope = $t OR (scope >= $t AND scope < $t))",
            prefix, prefix, "\t", "\n");
    return sql_hold(store, error);
}

/* SQLite ends its scan of the index at the first upper bound in the text, so `now` comes first. */
enum seq_outcome store_keys_expire(struct seq_store *store, int64_t now, int64_t limit,
                                   size_t *removed, struct seq_error *error)
{
    sql_add(store,
            store->dialect->has_on_conflict
                ? "DELETE FROM micro_seq_key WHERE (scope, idem_key) IN (SELECT scope, idem_key "
                  "FROM micro_seq_key WHERE expires < $n AND " IS_EXPIRING
                  " ORDER BY expires LIMIT $n)"
                : "DELETE FROM micro_seq_key WHERE expires < $n ORDER BY expires LIMIT $n",
            now, limit);
    TRY(sql_run(store, NULL, NULL, error));
    *removed = (size_t)store->affected;
    return SEQ_DONE;
}
