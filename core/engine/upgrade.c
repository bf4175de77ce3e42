#include "engine/upgrade.h"

#include "base/scope.h"
#include "ledger/seal.h"
#include "overlap/register.h"
#include "sequence/keys.h"
#include "txn/copy.h"
#include "txn/entry.h"
#include "txn/spans.h"
#include "txn/state.h"

enum {
    STRETCH = 1000
};

/* A stretch of a table, read outside any transaction, and those of its records that need work. */
struct stretch {
    struct arena arena;
    GPtrArray *found;
    int64_t count;
    int64_t last_id;
    struct seq_key last_key;
    GHashTable *seen; /* prefixes, from one stretch to the next */
};

struct step {
    enum seq_outcome (*read)(struct connection *connection, struct stretch *stretch,
                             const struct stretch *before);
    enum seq_outcome (*mend)(struct txn *txn, struct commit *commit, void *found);
};

static struct seq_window window_after(const struct stretch *before)
{
    return (struct seq_window){.ascending = true, .after = before->last_id, .limit = STRETCH};
}

static void consider_row(void *context, const struct seq_row *row,
                         const char *spelling G_GNUC_UNUSED)
{
    struct stretch *stretch = context;
    stretch->count++;
    stretch->last_id = row->id;
    if (row->prefix &&
        (counter_in(unscoped(row->prefix), NULL) || prefix_as_seen(&stretch->arena, row->prefix)))
        g_ptr_array_add(stretch->found, arena_strdup(&stretch->arena, row->prefix));
}

static enum seq_outcome read_rows(struct connection *connection, struct stretch *stretch,
                                  const struct stretch *before)
{
    return DRIVER_CALL(connection, rows_list,
                       &(struct seq_row_filter){.window = window_after(before)}, consider_row,
                       stretch, NULL);
}

/* Release 1.0 kept no registers for the overlap guard. */
static enum seq_outcome register_rows(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                      void *context)
{
    const GPtrArray *prefixes = context;
    for (guint i = 0; i < prefixes->len; i++)
        register_ask(txn, prefixes->pdata[i]);
    TRY(txn_search(txn));
    for (guint i = 0; i < prefixes->len; i++)
        register_prefix(txn, prefixes->pdata[i]);
    return SEQ_DONE;
}

static void consider_key(void *context, const struct seq_key *key)
{
    struct stretch *stretch = context;
    if (++stretch->count == STRETCH)
        stretch->last_key = copy_key(&stretch->arena, key);
    const char *unquoted = keys_unquoted(&stretch->arena, key->key);
    if (!unquoted)
        return;
    struct seq_key *copy = arena_new(&stretch->arena, struct seq_key, 1);
    *copy = copy_key(&stretch->arena, key);
    copy->key = unquoted;
    g_ptr_array_add(stretch->found, copy);
}

static enum seq_outcome read_keys(struct connection *connection, struct stretch *stretch,
                                  const struct stretch *before)
{
    return DRIVER_CALL(connection, keys_list, before->last_key.key ? &before->last_key : NULL,
                       STRETCH, consider_key, stretch);
}

static enum seq_outcome add_unquoted_keys(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                          void *context)
{
    const GPtrArray *keys = context;
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(struct seq_key));
    for (guint i = 0; i < keys->len; i++)
        g_array_append_vals(wanted, keys->pdata[i], 1);
    TRY(txn_find_keys(txn, wanted));
    for (guint i = 0; i < keys->len; i++)
        keys_adopt(txn, keys->pdata[i]);
    return SEQ_DONE;
}

static void consider_entry(void *context, const struct seq_entry *entry)
{
    struct stretch *stretch = context;
    stretch->count++;
    stretch->last_id = entry->id;
    if (!entry->hash && entry_is(entry, "void"))
        g_ptr_array_add(stretch->found, copy_entry(&stretch->arena, entry));
}

static enum seq_outcome read_entries(struct connection *connection, struct stretch *stretch,
                                     const struct stretch *before)
{
    return DRIVER_CALL(connection, ledger_list,
                       &(struct seq_entry_filter){.window = window_after(before)}, consider_entry,
                       stretch, NULL);
}

static enum seq_outcome recount(struct txn *txn, struct seq_entry *draw)
{
    GPtrArray *covering = NULL;
    TRY(txn_find_covering(txn, draw->prefix, draw->first, draw->last, NULL, &covering));
    g_autoptr(GArray) settled = spans_of(covering, "confirm", "void");
    int64_t open = draw->last - draw->first + 1 - spans_count(settled, draw->first, draw->last);
    if (open != draw->open)
        entry_set_open(txn, draw, open);
    return SEQ_DONE;
}

/* A void of release 1.0 did not lower its draw's count of open numbers. */
static enum seq_outcome recount_voided_draws(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                             void *context)
{
    const GPtrArray *voids = context;
    for (guint i = 0; i < voids->len; i++) {
        const struct seq_entry *entry = voids->pdata[i];
        GPtrArray *draws = NULL;
        TRY(txn_find_covering(txn, entry->prefix, entry->first, entry->last, "draw", &draws));
        for (guint j = 0; j < draws->len; j++)
            TRY(recount(txn, draws->pdata[j]));
    }
    return SEQ_DONE;
}

static void consider_unhashed(void *context, const struct seq_entry *entry)
{
    struct stretch *stretch = context;
    stretch->count++;
    stretch->last_id = entry->id;
    if (!entry->hash && g_hash_table_add(stretch->seen, g_strdup(entry->prefix)))
        g_ptr_array_add(stretch->found, arena_strdup(&stretch->arena, entry->prefix));
}

static enum seq_outcome read_unhashed(struct connection *connection, struct stretch *stretch,
                                      const struct stretch *before)
{
    return DRIVER_CALL(connection, ledger_list,
                       &(struct seq_entry_filter){.window = window_after(before)},
                       consider_unhashed, stretch, NULL);
}

static enum seq_outcome seal_ledgers(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                     void *context)
{
    const GPtrArray *prefixes = context;
    for (guint i = 0; i < prefixes->len; i++)
        TRY(ledger_seal(txn, prefixes->pdata[i]));
    return SEQ_DONE;
}

static enum seq_outcome run_step(struct engine *engine, const struct step *step)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct stretch before = {.count = STRETCH};
    enum seq_outcome outcome = SEQ_DONE;
    while (outcome == SEQ_DONE && before.count == STRETCH) {
        g_autoptr(GPtrArray) found = g_ptr_array_new();
        struct stretch stretch = {.found = found, .seen = seen};
        connection_progress(&engine->connection);
        outcome = step->read(&engine->connection, &stretch, &before);
        if (outcome == SEQ_DONE && found->len > 0)
            outcome = engine_transact_unwitnessed(
                engine, &(struct work){.decide = step->mend, .context = found});
        arena_clear(&before.arena);
        before = stretch;
    }
    arena_clear(&before.arena);
    return outcome;
}

/* It exists once the upgrade is done. */
static struct meta_state *ask_format(struct txn *txn)
{
    return txn_ask_meta(txn, META_DATABASE, "format");
}

static enum seq_outcome note_done(struct txn *txn, struct commit *commit G_GNUC_UNUSED,
                                  void *context G_GNUC_UNUSED)
{
    struct meta_state *format = ask_format(txn);
    TRY(txn_search(txn));
    if (format->meta.value)
        return SEQ_DONE;
    txn_put_meta(txn, format, "3");
    TRY(DRIVER_CALL(txn->connection, rows_list, &(struct seq_row_filter){.window.limit = 1},
                    txn_add_row, txn, NULL));
    if (txn->rows->len > 0) {
        state_of(txn)->arrival = txn_random_name(txn);
        state_save(txn);
    }
    return SEQ_DONE;
}

enum seq_outcome upgrade_data(struct engine *engine)
{
    static const struct step steps[] = {{read_rows, register_rows},
                                        {read_keys, add_unquoted_keys},
                                        {read_entries, recount_voided_draws},
                                        {read_unhashed, seal_ledgers}};

    AUTO_TXN txn;
    txn_init(&txn, engine->database, &engine->connection);
    const struct meta_state *format = ask_format(&txn);
    TRY(txn_search(&txn));
    if (format->meta.value)
        return SEQ_DONE;
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        TRY(run_step(engine, &steps[i]));
    return engine_transact_unwitnessed(engine, &(struct work){.decide = note_done});
}
