#include "engine/strays.h"

#include "base/clock.h"

struct strays {
    const struct config *config;
    pthread_mutex_t lock;
    pthread_cond_t reported;
    GHashTable *found[]; /* for each backend, counters by prefix; NULL until it reports */
};

struct strays *strays_new(const struct config *config)
{
    struct strays *strays = g_malloc0(sizeof *strays + config->backend_count * sizeof(void *));
    strays->config = config;
    pthread_mutex_init(&strays->lock, NULL);
    clock_cond_init(&strays->reported);
    return strays;
}

void strays_free(struct strays *strays)
{
    for (size_t i = 0; i < strays->config->backend_count; i++)
        g_clear_pointer(&strays->found[i], g_hash_table_unref);
    g_free(strays);
}

struct stray_search strays_search(const struct strays *strays, size_t backend)
{
    return (struct stray_search){
        .config = strays->config,
        .backend = backend,
        .found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
}

void strays_consider(void *context, const struct seq_row *row, const char *spelling G_GNUC_UNUSED)
{
    struct stray_search *search = context;
    search->last_id = row->id;
    search->seen++;
    if (row->prefix && row->sequence > 0 &&
        config_rule(search->config, row->prefix)->backend != search->backend)
        g_hash_table_insert(search->found, g_strdup(row->prefix),
                            g_memdup2(&row->sequence, sizeof row->sequence));
}

void strays_report(struct strays *strays, struct stray_search *search, bool complete)
{
    pthread_mutex_lock(&strays->lock);
    GHashTable **known = &strays->found[search->backend];
    if (complete || !*known) {
        GHashTable *former = *known;
        *known = search->found;
        search->found = former;
    }
    pthread_cond_broadcast(&strays->reported);
    pthread_mutex_unlock(&strays->lock);
    g_clear_pointer(&search->found, g_hash_table_unref);
}

static bool others_reported(const struct strays *strays, size_t backend)
{
    for (size_t i = 0; i < strays->config->backend_count; i++)
        if (i != backend && !strays->found[i])
            return false;
    return true;
}

bool strays_await(struct strays *strays, size_t backend, int64_t deadline)
{
    pthread_mutex_lock(&strays->lock);
    while (!others_reported(strays, backend) && clock_now() < deadline)
        clock_cond_wait(&strays->reported, &strays->lock, deadline);
    bool reported = others_reported(strays, backend);
    pthread_mutex_unlock(&strays->lock);
    return reported;
}

const char *strays_find(struct strays *strays, const char *prefix, int64_t *sequence)
{
    const char *backend = NULL;
    *sequence = 0;
    pthread_mutex_lock(&strays->lock);
    for (size_t i = 0; i < strays->config->backend_count; i++) {
        const int64_t *found =
            strays->found[i] ? g_hash_table_lookup(strays->found[i], prefix) : NULL;
        if (found && *found > *sequence) {
            *sequence = *found;
            backend = strays->config->backends[i].name;
        }
    }
    pthread_mutex_unlock(&strays->lock);
    return backend;
}
