/* The driver in memory: the ledger. */
#include "fake_store.h"

static bool is_kind(const struct seq_entry *entry, const char *kind)
{
    return strcmp(entry->kind, kind) == 0;
}

static bool is_within_days(const struct seq_entry_filter *filter, const struct seq_entry *entry)
{
    const char *day = entry->date ? entry->date : entry->time;
    size_t length = strlen("2026-08-30");
    return (!filter->from || strncmp(day, filter->from, length) >= 0) &&
           (!filter->to || strncmp(day, filter->to, length) <= 0);
}

/* By its key alone it finds no hashed entry, since driver.h does not promise that. */
static bool has_key(const struct seq_entry_filter *filter, const struct seq_entry *entry)
{
    return g_strcmp0(entry->key, filter->key) == 0 && (filter->first > 0 || !entry->hash);
}

static bool passes(const struct seq_entry_filter *filter, const struct seq_entry *entry)
{
    return (filter->below || entry->id > filter->window.after) &&
           (!filter->prefix || strcmp(entry->prefix, filter->prefix) == 0) &&
           (!filter->key || has_key(filter, entry)) &&
           (filter->first == 0 || (entry->last >= filter->first && entry->first <= filter->last)) &&
           (!filter->kind || is_kind(entry, filter->kind)) && is_within_days(filter, entry) &&
           (!filter->open || entry->open > 0);
}

/* Falling by `last` and then by id. */
static int compare_falling(const void *one, const void *other)
{
    const struct seq_entry *a = *(const struct seq_entry *const *)one;
    const struct seq_entry *b = *(const struct seq_entry *const *)other;
    if (a->last != b->last)
        return a->last < b->last ? 1 : -1;
    return (a->id < b->id) - (a->id > b->id);
}

/* The entries that pass, in the order that the filter asks for. */
static GPtrArray *select_entries(struct fake_table *table, const struct seq_entry_filter *filter)
{
    GPtrArray *selected = g_ptr_array_new();
    for (size_t i = 0, count = table->entry_count; i < count; i++) {
        struct seq_entry *entry = &table->entries[filter->window.ascending ? i : count - 1 - i];
        if (passes(filter, entry) &&
            (!filter->below || compare_falling(&entry, &filter->below) > 0))
            g_ptr_array_add(selected, entry);
    }
    if (filter->below)
        g_ptr_array_sort(selected, compare_falling);
    return selected;
}

enum seq_outcome fake_ledger_list(struct seq_store *store, const struct seq_entry_filter *filter,
                                  seq_entry_fn *found, void *context, int64_t *total,
                                  struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_LIST, error));
    g_autoptr(GPtrArray) selected = select_entries(&store->view, filter);
    int64_t matches = 0;
    for (guint i = 0; i < selected->len; i++)
        if (fake_shows(&filter->window, &matches))
            found(context, selected->pdata[i]);
    if (total)
        *total = matches;
    return SEQ_DONE;
}

static void append(struct fake_table *table, struct seq_entry entry)
{
    const char **texts[] = {&entry.kind, &entry.prefix, &entry.first_code, &entry.last_code,
                            &entry.key,  &entry.by,     &entry.reason,     &entry.time,
                            &entry.date, &entry.ref,    &entry.hash};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fake_intern(*texts[i]);
    entry.id = table->entry_count > 0 ? table->entries[table->entry_count - 1].id + 1 : 1;
    INSERT_AT(table->entries, table->entry_count, table->entry_count, entry);
}

enum seq_outcome fake_ledger_append(struct seq_store *store, const struct seq_entry *const *entries,
                                    size_t count, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    for (size_t i = 0; i < count; i++)
        append(&store->view, *entries[i]);
    return fake_wrote(store);
}

enum seq_outcome fake_ledger_settle(struct seq_store *store, const struct seq_entry *const *draws,
                                    size_t count, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < store->view.entry_count; k++)
            if (store->view.entries[k].id == draws[i]->id)
                store->view.entries[k].open = draws[i]->open;
    return fake_wrote(store);
}

struct seq_ledger_end fake_ledger_end(const struct fake_table *table, const char *prefix)
{
    struct seq_ledger_end end = {.top = -1};
    int64_t drawn = 0;
    int64_t jumped = 0;
    for (size_t i = 0; i < table->entry_count; i++) {
        const struct seq_entry *entry = &table->entries[i];
        if (strcmp(entry->prefix, prefix) != 0)
            continue;
        if (is_kind(entry, "draw"))
            drawn = MAX(drawn, entry->last);
        else if (is_kind(entry, "jump"))
            jumped = MAX(jumped, entry->last);
        else if (is_kind(entry, "rewind"))
            jumped = MIN(jumped, entry->first - 1);
        end.top = MAX(drawn, jumped);
        if (entry->hash)
            g_strlcpy(end.hash, entry->hash, sizeof end.hash);
    }
    return end;
}

enum seq_outcome fake_ledger_ends(struct seq_store *store, const char *const *prefixes,
                                  size_t count, struct seq_ledger_end *ends,
                                  struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_FIND, error));
    for (size_t i = 0; i < count; i++)
        ends[i] = fake_ledger_end(&store->view, prefixes[i]);
    return SEQ_DONE;
}
