/* The statements on micro_seq_key. */
#include "dbi/column.h"
#include "dbi/statement.h"

#define COLUMNS \
    "scope, idem_key, prefix, head, tail, first_number, amount, width, made_by, expires, replays"

struct finder {
    seq_key_fn *found;
    void *context;
};

static void pass_key(void *context, const struct cell *cells)
{
    const struct finder *finder = context;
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
        .replays = cell_number(&cells[10], 0),
    };
    finder->found(finder->context, &key);
}

static void add_lists(struct seq_store *store, const struct seq_key *keys, size_t count)
{
    sql_add(store, "SELECT " COLUMNS " FROM micro_seq_key WHERE");
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && strcmp(keys[i].scope, keys[i - 1].scope) == 0)
            sql_add(store, ", $t", keys[i].key);
        else
            sql_add(store, "$s (scope = $t AND idem_key IN ($t", i > 0 ? ")) OR" : "",
                    keys[i].scope, keys[i].key);
    }
    sql_add(store, "))");
}

/*
 * Where its statistics say that a scope has few keys, PostgreSQL reads them all rather than seek
 * each one of a list. OFFSET keeps it from turning these look-ups into such a join.
 */
static void add_look_ups(struct seq_store *store, const struct seq_key *keys, size_t count)
{
    const struct column columns[] = {MEMBERS(keys, scope, count), MEMBERS(keys, key, count)};
    sql_add(store, "SELECT " COLUMNS " FROM ");
    add_unnest(store, columns, G_N_ELEMENTS(columns));
    sql_add(store, " wanted (s, k), LATERAL (SELECT * FROM micro_seq_key "
                   "WHERE scope = s AND idem_key = k OFFSET 0) found");
    store->recurs = true;
}

enum seq_outcome store_keys_find(struct seq_store *store, const struct seq_key *wanted,
                                 size_t count, seq_key_fn *found, void *context,
                                 struct seq_error *error)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        (store->dialect->has_arrays ? add_look_ups : add_lists)(store, wanted + done, part);
        TRY(run_find(store, pass_key, &(struct finder){found, context}, error));
    }
    return SEQ_DONE;
}

enum seq_outcome store_keys_list(struct seq_store *store, const struct seq_key *after,
                                 int64_t limit, seq_key_fn *found, void *context,
                                 struct seq_error *error)
{
    sql_add(store, "SELECT " COLUMNS " FROM micro_seq_key");
    /* Each database seeks in its index for just one of the two ways to say this. */
    if (after && store->dialect->has_on_conflict)
        sql_add(store, " WHERE (scope, idem_key) > ($t, $t)", after->scope, after->key);
    else if (after)
        sql_add(store, " WHERE scope > $t OR (scope = $t AND idem_key > $t)", after->scope,
                after->scope, after->key);
    sql_add(store, " ORDER BY scope, idem_key LIMIT $n", limit);
    return sql_run(store, pass_key, &(struct finder){found, context}, error);
}

static void add_rows(struct seq_store *store, const struct seq_key *keys, size_t count)
{
    for (const struct seq_key *key = keys; key < keys + count; key++)
        sql_add(store, "$s ($t, $t, $t, $t, $t, $n, $n, $n, $t, $n, $n)",
                key == keys ? "VALUES" : ",", key->scope, key->key, key->prefix, key->head,
                key->tail, key->first, key->count, key->width, key->by, key->expires, key->replays);
}

static void add_arrays(struct seq_store *store, const struct seq_key *keys, size_t n)
{
    const struct column columns[] = {
        MEMBERS(keys, scope, n),   MEMBERS(keys, key, n),     MEMBERS(keys, prefix, n),
        MEMBERS(keys, head, n),    MEMBERS(keys, tail, n),    MEMBERS(keys, first, n),
        MEMBERS(keys, count, n),   MEMBERS(keys, width, n),   MEMBERS(keys, by, n),
        MEMBERS(keys, expires, n), MEMBERS(keys, replays, n),
    };
    sql_add(store, "SELECT * FROM ");
    add_unnest(store, columns, G_N_ELEMENTS(columns));
    store->recurs = true;
}

enum seq_outcome store_keys_put(struct seq_store *store, const struct seq_key *keys, size_t count,
                                struct seq_error *error)
{
    bool upsert = store->dialect->has_on_conflict;
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        sql_add(store, "$s INTO micro_seq_key (" COLUMNS ") ", upsert ? "INSERT" : "REPLACE");
        (store->dialect->has_arrays ? add_arrays : add_rows)(store, keys + done, part);
        if (upsert)
            sql_add(store, " ON CONFLICT (scope, idem_key) DO UPDATE SET prefix = excluded.prefix, "
                           "head = excluded.head, tail = excluded.tail, "
                           "first_number = excluded.first_number, amount = excluded.amount, "
                           "width = excluded.width, made_by = excluded.made_by, "
                           "expires = excluded.expires, replays = excluded.replays");
        TRY(sql_run(store, NULL, NULL, error));
    }
    return SEQ_DONE;
}

enum seq_outcome store_keys_forget(struct seq_store *store, const char *prefix,
                                   struct seq_error *error)
{
    sql_add(store, "DELETE FROM micro_seq_key WHERE prefix = $t AND (scope = $t OR scope < ' ')",
            prefix, prefix);
    return sql_run(store, NULL, NULL, error);
}

enum seq_outcome store_keys_expire(struct seq_store *store, int64_t now, int64_t limit,
                                   size_t *removed, struct seq_error *error)
{
    sql_add(store,
            store->dialect->has_on_conflict
                ? "DELETE FROM micro_seq_key WHERE (scope, idem_key) IN (SELECT scope, idem_key "
                  "FROM micro_seq_key WHERE expires < $n ORDER BY expires LIMIT $n)"
                : "DELETE FROM micro_seq_key WHERE expires < $n ORDER BY expires LIMIT $n",
            now, limit);
    TRY(sql_run(store, NULL, NULL, error));
    *removed = (size_t)store->affected;
    return SEQ_DONE;
}
