#include "engine/guards/misrouted.h"

#include "engine/job.h"

struct findings {
    GHashTable *counters; /* by prefix; NULL until a scan has ended */
    bool connected;
    bool given_up;
    struct log_throttle warning;
};

struct misrouted {
    const struct config *config;
    int64_t started;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct findings backends[];
};

struct misrouted *misrouted_new(const struct config *config)
{
    struct misrouted *misrouted =
        g_malloc0(sizeof *misrouted + config->backend_count * sizeof(struct findings));
    misrouted->config = config;
    misrouted->started = clock_now();
    pthread_mutex_init(&misrouted->lock, NULL);
    clock_cond_init(&misrouted->changed);
    return misrouted;
}

void misrouted_free(struct misrouted *misrouted)
{
    for (size_t i = 0; i < misrouted->config->backend_count; i++)
        g_clear_pointer(&misrouted->backends[i].counters, g_hash_table_unref);
    g_free(misrouted);
}

static void announce(struct misrouted *misrouted, bool *flag)
{
    pthread_mutex_lock(&misrouted->lock);
    *flag = true;
    pthread_cond_broadcast(&misrouted->changed);
    pthread_mutex_unlock(&misrouted->lock);
}

void misrouted_expect(struct misrouted *misrouted, size_t backend)
{
    announce(misrouted, &misrouted->backends[backend].connected);
}

static void warn(struct misrouted *misrouted, size_t backend, const char *problem)
{
    if (log_due(&misrouted->backends[backend].warning))
        log_write(LOG_WARN,
                  "backend %s cannot be asked whether the rules moved prefixes from it: %s",
                  misrouted->config->backends[backend].name, problem);
}

void misrouted_give_up(struct misrouted *misrouted, size_t backend, const char *problem)
{
    announce(misrouted, &misrouted->backends[backend].given_up);
    warn(misrouted, backend, problem);
}

struct scan {
    const struct config *config;
    size_t backend;
    GHashTable *counters;
    int64_t last_id;
    int64_t seen;
};

static void consider(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct scan *scan = context;
    scan->last_id = row->id;
    scan->seen++;
    if (row->prefix && row->sequence > 0 &&
        config_rule(scan->config, row->prefix).backend != scan->backend)
        g_hash_table_insert(scan->counters, g_strdup(row->prefix),
                            g_memdup2(&row->sequence, sizeof row->sequence));
}

enum seq_outcome misrouted_scan(struct misrouted *misrouted, size_t backend,
                                struct connection *connection)
{
    g_autoptr(GHashTable) counters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct scan scan = {.config = misrouted->config, .backend = backend, .counters = counters};
    do {
        struct seq_row_filter filter = {
            .size = sizeof filter,
            .window = {.ascending = true, .after = scan.last_id, .limit = PAGE_MAX}};
        scan.seen = 0;
        connection_progress(connection);
        TRY(DRIVER_CALL(connection, rows_list, &filter, consider, &scan, NULL));
    } while (scan.seen == PAGE_MAX);

    pthread_mutex_lock(&misrouted->lock);
    g_clear_pointer(&misrouted->backends[backend].counters, g_hash_table_unref);
    misrouted->backends[backend].counters = g_steal_pointer(&counters);
    pthread_cond_broadcast(&misrouted->changed);
    pthread_mutex_unlock(&misrouted->lock);
    return SEQ_DONE;
}

static bool others_are_settled(struct misrouted *misrouted, size_t backend, int64_t patience)
{
    for (size_t i = 0; i < misrouted->config->backend_count; i++) {
        const struct findings *other = &misrouted->backends[i];
        if (i == backend || other->counters || other->given_up)
            continue;
        if (other->connected || clock_now() < misrouted->started + patience)
            return false;
        warn(misrouted, i, "it is still connecting");
    }
    return true;
}

bool misrouted_await(struct misrouted *misrouted, size_t backend, int64_t patience,
                     int64_t deadline)
{
    pthread_mutex_lock(&misrouted->lock);
    bool settled = false;
    while (!(settled = others_are_settled(misrouted, backend, patience)) && clock_now() < deadline)
        clock_cond_wait(&misrouted->changed, &misrouted->lock, deadline);
    pthread_mutex_unlock(&misrouted->lock);
    return settled;
}

const char *misrouted_find(struct misrouted *misrouted, const char *prefix, int64_t *sequence)
{
    const char *backend = NULL;
    *sequence = 0;
    if (!misrouted)
        return NULL;
    pthread_mutex_lock(&misrouted->lock);
    for (size_t i = 0; i < misrouted->config->backend_count; i++) {
        GHashTable *counters = misrouted->backends[i].counters;
        const int64_t *found = counters ? g_hash_table_lookup(counters, prefix) : NULL;
        if (found && *found > *sequence) {
            *sequence = *found;
            backend = misrouted->config->backends[i].name;
        }
    }
    pthread_mutex_unlock(&misrouted->lock);
    return backend;
}
