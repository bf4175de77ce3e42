/* The databases in memory, and what a test may do to them. */
#include "fake_store.h"

struct fake fake;
int64_t fake_time;
pthread_mutex_t fake_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t fake_changed = PTHREAD_COND_INITIALIZER;

static GHashTable *named;
static int fingerprints; /* how many have been given out */

/* Owns every state that `fake` has had, since tests copy and reset that one by assignment. */
static GSList *history;

static GStringChunk *texts;

void fake_drop_texts(void)
{
    g_clear_pointer(&texts, g_string_chunk_free);
}

const char *fake_intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    texts = texts ? texts : g_string_chunk_new(4096);
    text = text ? g_string_chunk_insert_const(texts, text) : NULL;
    pthread_mutex_unlock(&lock);
    return text;
}

#define COPY(items, count) g_memdup2((items), (count) * sizeof *(items))

struct fake_table fake_table_copy(const struct fake_table *table)
{
    struct fake_table copy = *table;
    copy.rows = COPY(table->rows, table->count);
    copy.keys = COPY(table->keys, table->key_count);
    copy.entries = COPY(table->entries, table->entry_count);
    copy.metas = COPY(table->metas, table->meta_count);
    copy.tickets = COPY(table->tickets, table->ticket_count);
    return copy;
}

void fake_table_clear(struct fake_table *table)
{
    g_free(table->rows);
    g_free(table->keys);
    g_free(table->entries);
    g_free(table->metas);
    g_free(table->tickets);
    *table = (struct fake_table){0};
}

void *fake_insert(void *items, size_t *count, size_t index, const void *item, size_t size)
{
    char *bytes = g_realloc_n(items, *count + 1, size);
    memmove(bytes + (index + 1) * size, bytes + index * size, (*count - index) * size);
    memcpy(bytes + index * size, item, size);
    ++*count;
    return bytes;
}

/* Frees a state that the database no longer has, unless `history` owns it. */
static void discard(const struct fake *database, struct fake_table *table)
{
    if (database != &fake)
        fake_table_clear(table);
    *table = (struct fake_table){0};
}

void fake_make_durable(struct fake *database)
{
    discard(database, &database->flushed);
    database->unflushed = 0;
}

void fake_install(struct fake *database, const struct fake_table *table, bool defers_flush)
{
    struct fake_table copy = fake_table_copy(table);
    if (database == &fake)
        history = g_slist_prepend(history, COPY(&copy, 1));
    if (defers_flush && database->unflushed++ == 0)
        database->flushed = database->table;
    else
        discard(database, &database->table);
    if (!defers_flush)
        fake_make_durable(database);
    database->table = copy;
    database->commits++;
}

static void renew_fingerprint(struct fake *database)
{
    g_autofree char *fingerprint = g_strdup_printf("memory-%d", ++fingerprints);
    database->fingerprint = fake_intern(fingerprint);
}

static void drop(void *context)
{
    struct fake *database = context;
    fake_table_clear(&database->table);
    fake_table_clear(&database->flushed);
    fake_drop_open_tickets(database);
    g_free(database);
}

struct fake *fake_named(const char *name)
{
    LOCKED;
    if (!named)
        named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, drop);
    struct fake *database = g_hash_table_lookup(named, name);
    if (!database) {
        database = g_new(struct fake, 1);
        *database = (struct fake){.table.missing = true, .writers_queue = true};
        renew_fingerprint(database);
        g_hash_table_insert(named, g_strdup(name), database);
    }
    return database;
}

void fake_drop_all(void)
{
    LOCKED;
    g_clear_pointer(&named, g_hash_table_unref);
    fingerprints = 0;
}

struct fake fake_state(struct fake *database)
{
    LOCKED;
    return *database;
}

struct fake_table fake_copy(struct fake *database)
{
    LOCKED;
    return fake_table_copy(&database->table);
}

void fake_restore(struct fake *database, const struct fake_table *table)
{
    LOCKED;
    fake_drop_open_tickets(database);
    fake_install(database, table, false);
}

void fake_restore_as_copy(struct fake *database, const struct fake_table *table)
{
    LOCKED;
    fake_drop_open_tickets(database);
    fake_install(database, table, false);
    renew_fingerprint(database);
}

void fake_remove(struct fake *database)
{
    LOCKED;
    fake_drop_open_tickets(database);
    fake_install(database, &(struct fake_table){.missing = true}, false);
    if (database->fingerprint)
        renew_fingerprint(database);
}

void fake_cut_power(struct fake *database)
{
    LOCKED;
    if (database->unflushed > 0)
        fake_install(database, &database->flushed, false);
    fake_drop_open_tickets(database);
    database->power_cuts++;
    database->writer = NULL;
    pthread_cond_broadcast(&fake_changed);
}

void fake_inject(struct fake *database, struct fake_fault fault)
{
    LOCKED;
    database->fault = fault;
    database->strikes = 0;
    pthread_cond_broadcast(&fake_changed);
}

void fake_draw(const char *prefix, int64_t size)
{
    LOCKED;
    struct fake_table table = fake_table_copy(&fake.table);
    size_t i = 0;
    while (i < table.count && (table.rows[i].deleted || strcmp(table.rows[i].prefix, prefix) != 0))
        i++;
    if (i == table.count) {
        struct seq_row row = {
            .id = (int64_t)i + 1, .prefix = fake_intern(prefix), .code_length = 4};
        INSERT_AT(table.rows, table.count, i, row);
    }
    table.rows[i].sequence += size;
    table.rows[i].version++;
    fake_install(&fake, &table, false);
    fake_table_clear(&table);
}
