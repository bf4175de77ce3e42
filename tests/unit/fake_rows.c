/* The driver in memory: rows. */
#include "fake_store.h"

#include <time.h>

enum {
    SCOPE_MARK = 0x1F
};

static bool is_wanted(const struct seq_row_search *search, const struct seq_row *row)
{
    bool wanted = false;
    for (size_t i = 0; i < search->prefix_count; i++)
        wanted |= !row->deleted && strcmp(row->prefix, search->prefixes[i]) == 0;
    for (size_t i = 0; i < search->range_count; i++)
        wanted |= !row->deleted && strcmp(row->prefix, search->ranges[i].low) >= 0 &&
                  strcmp(row->prefix, search->ranges[i].high) <= 0;
    for (size_t i = 0; i < search->id_count; i++)
        wanted |= row->id == search->ids[i];
    return wanted;
}

enum seq_outcome fake_rows_find(struct seq_store *store, const struct seq_row_search *search,
                                seq_row_fn *found, void *context, struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_FIND, error));
    for (size_t i = 0; i < store->view.count; i++)
        if (is_wanted(search, &store->view.rows[i]))
            found(context, &store->view.rows[i], NULL);
    for (size_t i = 0; i < search->meta_count; i++) {
        const struct seq_meta *meta = fake_meta(&store->view, &search->metas[i]);
        if (meta)
            search->meta_found(context, meta);
    }
    for (size_t i = 0; i < search->key_count; i++) {
        const struct seq_key *key = fake_key(&store->view, &search->keys[i]);
        if (key)
            search->key_found(context, key);
    }
    for (size_t i = 0; i < search->end_count; i++)
        search->ends[i] = fake_ledger_end(&store->view, search->end_prefixes[i]);

    if (store->database->rival)
        store->database->rival();
    if (store->database->pause)
        g_usleep(store->database->pause);
    return SEQ_DONE;
}

static bool contains(const char *text, const char *part)
{
    if (!part)
        return true;
    g_autofree char *lower_text = g_ascii_strdown(text ? text : "", -1);
    g_autofree char *lower_part = g_ascii_strdown(part, -1);
    return strstr(lower_text, lower_part) != NULL;
}

static bool passes(const struct seq_row_filter *filter, const struct seq_row *row)
{
    const char *scope = filter->scope;
    if (scope && (*scope ? !g_str_has_prefix(row->prefix, scope) : row->prefix[0] == SCOPE_MARK))
        return false;
    const char *prefix = row->prefix + (scope ? strlen(scope) : 0);
    return !row->deleted && row->id > filter->window.after &&
           contains(prefix, filter->prefix_has) && contains(row->seq_name, filter->seq_name_has) &&
           (!filter->prefix_glob || g_pattern_match_simple(filter->prefix_glob, prefix)) &&
           (!filter->sequence || row->sequence == *filter->sequence) &&
           (!filter->code_length || row->code_length == *filter->code_length);
}

enum seq_outcome fake_rows_list(struct seq_store *store, const struct seq_row_filter *filter,
                                seq_row_fn *found, void *context, int64_t *total,
                                struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_LIST, error));
    int64_t matches = 0;
    for (size_t i = 0, count = store->view.count; i < count; i++) {
        const struct seq_row *row = &store->view.rows[filter->window.ascending ? i : count - 1 - i];
        if (passes(filter, row) && fake_shows(&filter->window, &matches))
            found(context, row, NULL);
    }
    if (total)
        *total = matches;
    return SEQ_DONE;
}

static const char *now(void)
{
    time_t moment = fake_time ? (time_t)fake_time : time(NULL);
    char text[sizeof "2026-08-30 10:00:00"];
    strftime(text, sizeof text, "%F %T", gmtime_r(&moment, &(struct tm){0}));
    return fake_intern(text);
}

static struct seq_row interned(struct seq_row row)
{
    const char **texts[] = {&row.prefix,    &row.seq_name,    &row.remark,   &row.create_time,
                            &row.create_by, &row.update_time, &row.update_by};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fake_intern(*texts[i]);
    return row;
}

/* No index keeps a prefix unique, as in the original's table: that is left to isolation. */
enum seq_outcome fake_rows_insert(struct seq_store *store, const struct seq_row *rows, size_t count,
                                  struct seq_error *error)
{
    for (size_t i = 0; i < count; i++)
        fake_will_write(store, rows[i].prefix);
    CHECK(fake_enter(store, FAKE_WRITE, error));

    struct fake_table *table = &store->view;
    for (size_t i = 0; i < count; i++) {
        struct seq_row row = interned(rows[i]);
        row.id = (int64_t)table->count + 1;
        row.create_time = row.create_time ? row.create_time : now();
        row.deleted = false;
        INSERT_AT(table->rows, table->count, table->count, row);
    }
    return fake_wrote(store);
}

static struct seq_row updated(const struct seq_row *stored, const struct seq_row_update *update)
{
    struct seq_row row = update->edited ? *update->row : *stored;
    row.sequence = update->row->sequence;
    row.version = update->row->version;
    row.update_by = update->row->update_by;
    row.update_time = now();
    row.create_time = stored->create_time;
    row.create_by = stored->create_by;
    return interned(row);
}

enum seq_outcome fake_rows_update(struct seq_store *store, const struct seq_row_update *updates,
                                  size_t count, size_t *written, struct seq_error *error)
{
    for (size_t i = 0; i < count; i++)
        fake_will_write(store, updates[i].row->prefix);
    CHECK(fake_enter(store, FAKE_WRITE, error));

    struct fake_table *table = &store->view;
    *written = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)updates[i].row->id - 1;
        if (index >= table->count || table->rows[index].deleted ||
            table->rows[index].version != updates[i].read_version)
            continue;
        table->rows[index] = updated(&table->rows[index], &updates[i]);
        ++*written;
    }
    return fake_wrote(store);
}
