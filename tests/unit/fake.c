#include "fake.h"

#include <glib.h>
#include <pthread.h>

struct fake fake;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct seq_store {
    bool open;
    bool isolated;
    int64_t commits_at_begin;
    struct fake_table copy; /* what an isolated transaction sees and changes */
};

#define LOCKED __attribute__((cleanup(unlock))) int locked G_GNUC_UNUSED = pthread_mutex_lock(&lock)

static void unlock(const int *locked G_GNUC_UNUSED)
{
    pthread_mutex_unlock(&lock);
}

static bool step_fails(struct seq_error *error)
{
    g_strlcpy(error->message, "failed to order", sizeof error->message);
    return ++fake.steps == fake.fail_at;
}

static struct fake_table *table_of(struct seq_store *store)
{
    return store->isolated ? &store->copy : &fake.table;
}

static void insert(struct fake_table *table, const struct seq_row *row)
{
    g_assert(table->count < FAKE_ROWS);
    table->rows[table->count] = (struct seq_row){.id = (int64_t)table->count + 1,
                                                 .prefix = g_intern_string(row->prefix),
                                                 .sequence = row->sequence,
                                                 .code_length = row->code_length,
                                                 .version = row->version};
    table->count++;
}

void fake_draw(const char *prefix, int64_t size)
{
    struct seq_row *row = fake.table.rows;
    while (row < fake.table.rows + fake.table.count && strcmp(row->prefix, prefix) != 0)
        row++;
    if (row == fake.table.rows + fake.table.count)
        insert(&fake.table, &(struct seq_row){.prefix = prefix, .code_length = 4});
    row->sequence += size;
    row->version++;
    fake.commits++;
}

static enum seq_outcome open_store(const struct seq_settings *settings G_GNUC_UNUSED,
                                   int64_t timeout_ms G_GNUC_UNUSED, struct seq_store **store,
                                   struct seq_error *error G_GNUC_UNUSED)
{
    *store = g_new0(struct seq_store, 1);
    return SEQ_DONE;
}

static void close_store(struct seq_store *store)
{
    g_free(store);
}

static enum seq_outcome inspect(struct seq_store *store G_GNUC_UNUSED, struct seq_traits *traits,
                                struct seq_error *error G_GNUC_UNUSED)
{
    *traits = (struct seq_traits){
        traits->size, !fake.admits_no_isolation, true, INT64_MAX, INT64_MAX, NULL};
    return SEQ_DONE;
}

static enum seq_outcome begin(struct seq_store *store, enum seq_mode mode, struct seq_error *error)
{
    LOCKED;
    if (step_fails(error))
        return fake.failure;
    *store = (struct seq_store){true, mode == SEQ_WRITE && !fake.lacks_isolation, fake.commits,
                                fake.table};
    fake.open_transactions++;
    fake.most_open_transactions = MAX(fake.most_open_transactions, fake.open_transactions);
    return SEQ_DONE;
}

static enum seq_outcome rollback(struct seq_store *store, struct seq_error *error G_GNUC_UNUSED)
{
    LOCKED;
    fake.open_transactions -= store->open;
    store->open = store->isolated = false;
    return SEQ_DONE;
}

static enum seq_outcome commit(struct seq_store *store, struct seq_error *error)
{
    LOCKED;
    bool fails = step_fails(error);
    if (fails && fake.failure != SEQ_UNKNOWN)
        return fake.failure;
    if (store->isolated && fake.commits != store->commits_at_begin)
        return SEQ_CONFLICT;
    fake.table = *table_of(store);
    fake.commits++;
    fake.open_transactions -= store->open;
    store->open = store->isolated = false;
    return fails ? SEQ_UNKNOWN : SEQ_DONE;
}

static bool is_wanted(const struct seq_row_search *search, const struct seq_row *row)
{
    bool wanted = false;
    for (size_t i = 0; i < search->prefix_count; i++)
        wanted |= strcmp(row->prefix, search->prefixes[i]) == 0;
    for (size_t i = 0; i < search->range_count; i++)
        wanted |= strcmp(row->prefix, search->ranges[i].low) >= 0 &&
                  strcmp(row->prefix, search->ranges[i].high) <= 0;
    for (size_t i = 0; i < search->id_count; i++)
        wanted |= row->id == search->ids[i];
    return wanted;
}

static enum seq_outcome rows_find(struct seq_store *store, const struct seq_row_search *search,
                                  seq_row_fn *found, void *context, struct seq_error *error)
{
    {
        LOCKED;
        if (step_fails(error))
            return fake.failure;
        const struct fake_table *table = table_of(store);
        for (size_t i = 0; i < table->count; i++)
            if (is_wanted(search, &table->rows[i]))
                found(context, &table->rows[i], NULL);
        if (fake.rival)
            fake.rival();
    }
    g_usleep(fake.pause);
    return SEQ_DONE;
}

static enum seq_outcome rows_insert(struct seq_store *store, const struct seq_row *rows,
                                    size_t count, struct seq_error *error)
{
    LOCKED;
    if (step_fails(error))
        return fake.failure;
    for (size_t i = 0; i < count; i++)
        insert(table_of(store), &rows[i]);
    return SEQ_DONE;
}

static enum seq_outcome rows_update(struct seq_store *store, const struct seq_row_update *updates,
                                    size_t count, size_t *written, struct seq_error *error)
{
    LOCKED;
    if (step_fails(error))
        return fake.failure;
    *written = 0;
    for (const struct seq_row_update *update = updates; update < updates + count; update++) {
        struct seq_row *row = &table_of(store)->rows[update->row->id - 1];
        if (row->version != update->read_version)
            continue;
        row->sequence = update->row->sequence;
        row->version = update->row->version;
        ++*written;
    }
    return SEQ_DONE;
}

const struct seq_driver fake_driver = {
    .module = {SEQ_DRIVER_ABI, sizeof fake_driver, NULL, NULL},
    .open = open_store,
    .close = close_store,
    .inspect = inspect,
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .rows_find = rows_find,
    .rows_insert = rows_insert,
    .rows_update = rows_update,
};
