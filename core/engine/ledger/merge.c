#include "engine/ledger/merge.h"

#include "base/error.h"
#include "engine/details.h"
#include "engine/ledger/entries.h"
#include "engine/ledger/life.h"

/* Fills the sheet's `covering`, from the database and from what this batch is yet to append. */
static enum seq_outcome load_known(struct loader *loader, const struct seq_entry *entry)
{
    struct sheet *sheet = &loader->sheet;
    TRY(loader_find_covering(loader, entry->prefix, entry->first, entry->last,
                             entry->first > 0 ? NULL : entry->kind));
    for (guint i = 0; i < sheet->entries->len; i++) {
        struct seq_ledger_entry *pending = sheet->entries->pdata[i];
        if (pending->base.first <= entry->last && entry->first <= pending->base.last &&
            strcmp(pending->base.prefix, entry->prefix) == 0)
            g_ptr_array_add(sheet->covering, pending);
    }
    return SEQ_DONE;
}

static bool takes_numbers(const struct seq_ledger_entry *entry)
{
    return entry_is(entry, "draw") || entry_is(entry, "jump");
}

static bool is_same(const struct seq_ledger_entry *known, const struct seq_ledger_entry *entry)
{
    if (known->hash && entry->hash)
        return strcmp(known->hash, entry->hash) == 0;
    return entry_is(known, entry->base.kind) && known->base.first == entry->base.first &&
           known->base.last == entry->base.last && g_strcmp0(known->base.key, entry->base.key) == 0;
}

/* Within one chain of hashes, a number that was rewound may well be taken again. */
static bool is_rival(const struct seq_ledger_entry *known, const struct seq_ledger_entry *entry)
{
    return takes_numbers(known) && takes_numbers(entry) &&
           (!entry->hash || (entry_is(known, "draw") && entry_is(entry, "draw")));
}

static struct seq_ledger_entry *
find_known(const struct sheet *sheet, const struct seq_ledger_entry *entry,
           bool (*matches)(const struct seq_ledger_entry *, const struct seq_ledger_entry *))
{
    for (guint i = 0; i < sheet->covering->len; i++)
        if (matches(sheet->covering->pdata[i], entry))
            return sheet->covering->pdata[i];
    return NULL;
}

static enum seq_outcome refuse(struct loader *loader, const struct seq_ledger_entry *rival,
                               const char *prefix)
{
    struct seq_error *error = &loader->connection->error;
    if (rival)
        error_set(error, "the ledger already has a different %s, from %s to %s", rival->base.kind,
                  rival->base.first_code, rival->base.last_code);
    else
        error_set(error, "the ledger of %s has gone on in another way here", prefix);
    error_set(error,
              "%s; two histories of one prefix cannot be merged (after a restore, import before "
              "anything else writes)",
              error->message);
    return SEQ_FAILED;
}

static void append(struct sheet *sheet, struct seq_ledger_end *end, struct seq_ledger_entry *entry)
{
    const struct seq_entry *base = &entry->base;
    /* An export of release 1.0 does not say which of its draws are still open. */
    if (entry->open == ABSENT && (entry_is(entry, "void") || entry_is(entry, "confirm")))
        life_settle(sheet, base->first, base->last);
    int64_t size = entry_is(entry, "draw") ? base->last - base->first + 1 : 0;
    entry->open = MIN(given_or(entry->open, size), size);

    end->top = entry_is(entry, "rewind") ? base->first - 1
                                         : MAX(end->top, takes_numbers(entry) ? base->last : 0);
    if (entry->hash)
        g_strlcpy(end->hash, entry->hash, sizeof end->hash);
    sheet_append_entry(sheet, entry);
}

/*
 * Whether it can be appended without a look at the ledger, as nearly all entries of an export can.
 */
static bool plainly_follows(const struct seq_ledger_entry *entry, const struct seq_ledger_end *end,
                            bool links)
{
    if (entry->open == ABSENT && !takes_numbers(entry))
        return false;
    bool is_above = takes_numbers(entry) && entry->base.first > end->top;
    return entry->hash ? links && (*end->hash || is_above) : is_above;
}

enum seq_outcome ledger_merge(struct loader *loader, GHashTable *chains,
                              struct seq_ledger_entry entry, bool *added)
{
    struct sheet *sheet = &loader->sheet;
    struct row_state *row = sheet_row(sheet, entry.base.prefix);
    struct seq_ledger_end *end = &row->history.ledger;
    entry.base.prefix = row->row.prefix;
    entry.base.id = 0;

    char expected[65] = "";
    bool in_line = true;
    if (entry.hash) {
        const char *previous = g_hash_table_lookup(chains, entry.base.prefix);
        in_line = strcmp(previous ? previous : "", end->hash) == 0;
        entry_hash(&entry, end->hash, expected);
        g_hash_table_insert(chains, g_strdup(entry.base.prefix), g_strdup(entry.hash));
    }
    bool links = !entry.hash || strcmp(expected, entry.hash) == 0;

    *added = false;
    if (!plainly_follows(&entry, end, links)) {
        TRY(load_known(loader, &entry.base));
        struct seq_ledger_entry *same = find_known(sheet, &entry, is_same);
        if (same && entry.open != ABSENT && entry.open < same->open)
            life_set_open(sheet, same, entry.open);
        if (same)
            return SEQ_DONE;
        const struct seq_ledger_entry *rival = find_known(sheet, &entry, is_rival);
        if (rival || (!links && !in_line))
            return refuse(loader, rival, entry.base.prefix);
    }
    if (!links)
        log_write(
            LOG_WARN,
            "the %s of %s does not match its hash; it is imported as it is, for an audit to find",
            entry.base.kind, entry.base.first_code);
    append(sheet, end, &entry);
    *added = true;
    return SEQ_DONE;
}

enum seq_outcome ledger_keep_imported(struct loader *loader, struct row_state *row,
                                      int64_t sequence)
{
    struct sheet *sheet = &loader->sheet;
    if (sequence > row->history.ledger.top || sequence <= row_details(sheet, row)->kept)
        return SEQ_DONE;
    TRY(loader_find_covering(loader, row->row.prefix, sequence, sequence, "jump"));
    for (guint i = 0; i < sheet->covering->len; i++)
        if (!entry_is_automatic_jump(sheet->covering->pdata[i]))
            row->details->kept = sequence;
    details_save(sheet, row->row.prefix);
    return SEQ_DONE;
}
