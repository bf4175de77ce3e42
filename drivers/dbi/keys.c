/* The statements on micro_seq_key. */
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

enum seq_outcome store_keys_find(struct seq_store *store, const struct seq_key *wanted,
                                 size_t count, seq_key_fn *found, void *context,
                                 struct seq_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (i % CHUNK > 0 && strcmp(wanted[i].scope, wanted[i - 1].scope) == 0)
            sql_add(store, ", $t", wanted[i].key);
        else
            sql_add(store, "$s (scope = $t AND idem_key IN ($t",
                    i % CHUNK > 0 ? ")) OR" : "SELECT " COLUMNS " FROM micro_seq_key WHERE",
                    wanted[i].scope, wanted[i].key);
        if (ends_chunk(i, count)) {
            sql_add(store, "))");
            TRY(run_find(store, pass_key, &(struct finder){found, context}, error));
        }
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

enum seq_outcome store_keys_put(struct seq_store *store, const struct seq_key *keys, size_t count,
                                struct seq_error *error)
{
    bool upsert = store->dialect->has_on_conflict;
    for (size_t i = 0; i < count; i++) {
        const struct seq_key *key = &keys[i];
        sql_add(store, i % CHUNK ? ", " : "$s INTO micro_seq_key (" COLUMNS ") VALUES ",
                upsert ? "INSERT" : "REPLACE");
        sql_add(store, "($t, $t, $t, $t, $t, $n, $n, $n, $t, $n, $n)", key->scope, key->key,
                key->prefix, key->head, key->tail, key->first, key->count, key->width, key->by,
                key->expires, key->replays);
        if (!ends_chunk(i, count))
            continue;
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
