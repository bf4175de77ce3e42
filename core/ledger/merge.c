#include "ledger/merge.h"

#include "base/error.h"
#include "ledger/confirm_void.h"
#include "txn/details.h"
#include "txn/entry.h"

/*
 * Reads the entries that share a number with this one: stored ones, and those yet to be appended.
 */
static enum seq_outcome load_known(struct txn *txn, const struct seq_entry *entry,
                                   GPtrArray **known)
{
    TRY(txn_find_covering(txn, entry->prefix, entry->first, entry->last,
                          entry->first > 0 ? NULL : entry->kind, known));
    for (guint i = 0; i < txn->entries->len; i++) {
        struct seq_entry *pending = txn->entries->pdata[i];
        if (pending->first <= entry->last && entry->first <= pending->last &&
            strcmp(pending->prefix, entry->prefix) == 0)
            g_ptr_array_add(*known, pending);
    }
    return SEQ_DONE;
}

static bool takes_numbers(const struct seq_entry *entry)
{
    return entry_is(entry, "draw") || entry_is(entry, "jump");
}

static bool is_same(const struct seq_entry *known, const struct seq_entry *entry)
{
    if (known->hash && entry->hash)
        return strcmp(known->hash, entry->hash) == 0;
    return entry_is(known, entry->kind) && known->first == entry->first &&
           known->last == entry->last && g_strcmp0(known->key, entry->key) == 0;
}

/* Within one chain of hashes, a number that was rewound may well be taken again. */
static bool is_rival(const struct seq_entry *known, const struct seq_entry *entry)
{
    return takes_numbers(known) && takes_numbers(entry) &&
           (!entry->hash || (entry_is(known, "draw") && entry_is(entry, "draw")));
}

static struct seq_entry *find_known(const GPtrArray *covering, const struct seq_entry *entry,
                                    bool (*matches)(const struct seq_entry *,
                                                    const struct seq_entry *))
{
    for (guint i = 0; i < covering->len; i++)
        if (matches(covering->pdata[i], entry))
            return covering->pdata[i];
    return NULL;
}

static enum seq_outcome refuse(struct txn *txn, const struct seq_entry *rival, const char *prefix)
{
    struct seq_error *error = &txn->connection->error;
    if (rival)
        error_set(error, "the ledger already has a different %s, from %s to %s", rival->kind,
                  rival->first_code, rival->last_code);
    else
        error_set(error, "the ledger of %s has gone on in another way here", prefix);
    error_set(error,
              "%s; two histories of one prefix cannot be merged (after a restore, import before "
              "anything else writes)",
              error->message);
    return SEQ_FAILED;
}

static void append(struct txn *txn, const GPtrArray *known, struct seq_ledger_end *end,
                   struct seq_entry *entry)
{
    /* An export of release 1.0 does not say which of its draws are still open. */
    if (entry->open == ABSENT && (entry_is(entry, "void") || entry_is(entry, "confirm")))
        entries_settle(txn, known, entry->first, entry->last);
    int64_t size = entry_is(entry, "draw") ? entry->last - entry->first + 1 : 0;
    entry->open = MIN(given_or(entry->open, size), size);

    end->top = entry_is(entry, "rewind") ? entry->first - 1
                                         : MAX(end->top, takes_numbers(entry) ? entry->last : 0);
    if (entry->hash)
        g_strlcpy(end->hash, entry->hash, sizeof end->hash);
    txn_append_entry(txn, entry);
}

/*
 * Whether it can be appended without a look at the ledger, as nearly all entries of an export can.
 */
static bool plainly_follows(const struct seq_entry *entry, const struct seq_ledger_end *end,
                            bool links)
{
    if (entry->open == ABSENT && !takes_numbers(entry))
        return false;
    bool is_above = takes_numbers(entry) && entry->first > end->top;
    return entry->hash ? links && (*end->hash || is_above) : is_above;
}

enum seq_outcome ledger_merge(struct txn *txn, GHashTable *chains, struct seq_entry entry,
                              bool *added)
{
    struct row_state *row = txn_row(txn, entry.prefix);
    struct seq_ledger_end *end = &row->ledger;
    entry.prefix = row->row.prefix;
    entry.id = 0;

    char expected[65] = "";
    bool in_line = true;
    if (entry.hash) {
        const char *previous = g_hash_table_lookup(chains, entry.prefix);
        in_line = strcmp(previous ? previous : "", end->hash) == 0;
        entry_hash(&entry, end->hash, expected);
        g_hash_table_insert(chains, g_strdup(entry.prefix), g_strdup(entry.hash));
    }
    bool links = !entry.hash || strcmp(expected, entry.hash) == 0;

    *added = false;
    GPtrArray *known = NULL;
    if (!plainly_follows(&entry, end, links)) {
        TRY(load_known(txn, &entry, &known));
        struct seq_entry *same = find_known(known, &entry, is_same);
        if (same && entry.open != ABSENT && entry.open < same->open)
            entry_set_open(txn, same, entry.open);
        if (same)
            return SEQ_DONE;
        const struct seq_entry *rival = find_known(known, &entry, is_rival);
        if (rival || (!links && !in_line))
            return refuse(txn, rival, entry.prefix);
    }
    if (!links)
        log_write(
            LOG_WARN,
            "the %s of %s does not match its hash; it is imported as it is, for an audit to find",
            entry.kind, entry.first_code);
    append(txn, known, end, &entry);
    *added = true;
    return SEQ_DONE;
}

enum seq_outcome ledger_keep_imported(struct txn *txn, struct row_state *row, int64_t sequence)
{
    if (sequence > row->ledger.top || sequence <= row_details(txn, row)->kept)
        return SEQ_DONE;
    GPtrArray *covering = NULL;
    TRY(txn_find_covering(txn, row->row.prefix, sequence, sequence, "jump", &covering));
    for (guint i = 0; i < covering->len; i++)
        if (!entry_is_automatic_jump(covering->pdata[i]))
            row->details->kept = sequence;
    details_save(txn, row->row.prefix);
    return SEQ_DONE;
}
