#include "ops/catalog.h"

#include "base/scope.h"
#include "config/zone.h"
#include "series/resolve.h"
#include "series/stored.h"

/* Other servers' changes hold within two seconds. A busy series is fetched again before that. */
#define REFRESH_AFTER SECOND
#define STALE_AFTER (1900 * MILLISECOND)

enum {
    CATALOG_SIZE = 2500 /* about 3 MB */
};

struct entry {
    struct recent_node node;
    int64_t read_at;    /* when the fetch began that brought the rest; 0 before the first */
    int64_t changed_at; /* by this server */
    bool fetching;
    struct jobs waiting;

    struct arena arena;
    const char *stored;  /* NULL if the backend has no such series */
    const char *problem; /* why it cannot be used, or NULL */
    struct series series;
    unsigned zones; /* the zone_generation() in which the series was read */
};

static void empty_entry(struct entry *entry)
{
    series_clear(&entry->series);
    arena_clear(&entry->arena);
    entry->stored = entry->problem = NULL;
}

static void free_entry(void *entry)
{
    empty_entry(entry);
    g_free(entry);
}

void catalog_init(struct catalog *catalog)
{
    *catalog = (struct catalog){.lock = PTHREAD_MUTEX_INITIALIZER};
    recent_init(&catalog->entries, free_entry);
}

void catalog_clear(struct catalog *catalog)
{
    recent_clear(&catalog->entries);
}

static struct entry *find_or_add(struct catalog *catalog, const char *name)
{
    struct entry *entry = recent_find(&catalog->entries, name);
    if (entry)
        return entry;
    while (catalog->entries.order.length >= CATALOG_SIZE) {
        struct entry *oldest = g_queue_peek_head(&catalog->entries.order);
        if (oldest->fetching)
            break;
        recent_remove(&catalog->entries, &oldest->node);
    }
    entry = g_new0(struct entry, 1);
    recent_add(&catalog->entries, name, &entry->node);
    return entry;
}

/* A new name must work at once, so "there is none" holds only if it was read after the job came. */
static bool can_serve(const struct entry *entry, const struct config *file, const struct job *job,
                      bool may_be_stale)
{
    if (entry->read_at <= entry->changed_at)
        return false;
    if (!entry->stored && !config_find_series(file, job->ask.series))
        return entry->read_at >= job->started;
    return may_be_stale || job->started < entry->read_at + STALE_AFTER;
}

static void serve(const struct entry *entry, const struct config *file, struct job *job,
                  struct catalog_moves *moves)
{
    if (entry->problem)
        series_fail_unusable(job, job->ask.series, entry->stored, entry->problem);
    else
        series_resolve(entry->stored ? &entry->series : config_find_series(file, job->ask.series),
                       job);
    if (job->selection.sample)
        job->selection.stored = arena_strdup(&job->arena, entry->stored);
    jobs_push(&moves->resolved, job);
}

static void start_fetch(struct entry *entry, struct catalog_moves *moves)
{
    if (!entry->fetching)
        moves->to_fetch = g_strdup(entry->node.key);
    entry->fetching = true;
}

void catalog_resolve(struct catalog *catalog, const struct config *file, bool up, struct job *job,
                     struct catalog_moves *moves)
{
    const char *name = scope_add(&job->arena, job->scope, job->ask.series);
    pthread_mutex_lock(&catalog->lock);
    struct entry *entry = find_or_add(catalog, name);
    bool serves = !entry->waiting.first && can_serve(entry, file, job, !up);
    if (!serves || job->started >= entry->read_at + REFRESH_AFTER)
        start_fetch(entry, moves);
    if (serves)
        serve(entry, file, job, moves);
    else
        jobs_push(&entry->waiting, job);
    pthread_mutex_unlock(&catalog->lock);
}

static void fill_entry(struct entry *entry, const char *stored)
{
    if (g_strcmp0(stored, entry->stored) == 0 && entry->zones == zone_generation())
        return;
    empty_entry(entry);
    entry->zones = zone_generation();
    entry->stored = arena_strdup(&entry->arena, stored);
    json_auto_t *settings = json_object_from(stored);
    struct seq_error error;
    if (stored && !series_from_json(&entry->arena, unscoped(entry->node.key), settings,
                                    &entry->series, &error))
        entry->problem = arena_strdup(&entry->arena, error.message);
}

void catalog_receive(struct catalog *catalog, const struct config *file, const struct job *fetch,
                     struct catalog_moves *moves)
{
    pthread_mutex_lock(&catalog->lock);
    struct entry *entry = find_or_add(catalog, fetch->ask.name);
    entry->fetching = false;
    if (!job_failed(fetch)) {
        fill_entry(entry, fetch->answer.views);
        entry->read_at = fetch->started;
    }
    for (struct job *job; (job = entry->waiting.first);) {
        if (can_serve(entry, file, job, job_failed(fetch))) {
            serve(entry, file, jobs_pop(&entry->waiting), moves);
        } else if (job_failed(fetch)) {
            job_fail(job, fetch->answer.status, "%s",
                     job->caller.tenant
                         ? "the series cannot be read just now; nothing was spent, so try again"
                         : fetch->answer.message);
            jobs_push(&moves->resolved, jobs_pop(&entry->waiting));
        } else {
            start_fetch(entry, moves);
            break;
        }
    }
    pthread_mutex_unlock(&catalog->lock);
}

void catalog_forget(struct catalog *catalog, const char *stored_name)
{
    pthread_mutex_lock(&catalog->lock);
    struct entry *entry = recent_find(&catalog->entries, stored_name);
    if (entry)
        entry->changed_at = clock_now();
    pthread_mutex_unlock(&catalog->lock);
}
