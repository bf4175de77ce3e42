#include "engine/memory.h"

enum {
    MEMORY_ROWS = 10000 /* about 2 MB */
};

struct item {
    struct recent_node node;
    struct recollection recollection;
};

void memory_init(struct memory *memory)
{
    *memory = (struct memory){.lock = PTHREAD_MUTEX_INITIALIZER};
    recent_init(&memory->rows, g_free);
}

void memory_clear(struct memory *memory)
{
    recent_clear(&memory->rows);
}

bool memory_recall(struct memory *memory, const char *prefix, struct recollection *recollection)
{
    pthread_mutex_lock(&memory->lock);
    const struct item *item = recent_find(&memory->rows, prefix);
    if (item)
        *recollection = item->recollection;
    pthread_mutex_unlock(&memory->lock);
    return item != NULL;
}

static struct item *find_or_add(struct memory *memory, const char *prefix)
{
    struct item *item = recent_find(&memory->rows, prefix);
    if (item)
        return item;
    if (memory->rows.order.length >= MEMORY_ROWS) {
        struct item *oldest = g_queue_peek_head(&memory->rows.order);
        memory->near_ceiling -= oldest->recollection.near_ceiling;
        recent_remove(&memory->rows, &oldest->node);
    }
    item = g_new0(struct item, 1);
    recent_add(&memory->rows, prefix, &item->node);
    return item;
}

bool memory_note(struct memory *memory, const struct seq_row *row, int64_t pace, bool near_ceiling)
{
    pthread_mutex_lock(&memory->lock);
    struct recollection *known = &find_or_add(memory, row->prefix)->recollection;
    int rise = near_ceiling - known->near_ceiling;
    memory->near_ceiling += rise;
    *known = (struct recollection){row->id, row->version, row->sequence, row->code_length,
                                   pace,    "",           near_ceiling};
    if (row->create_time)
        g_strlcpy(known->create_time, row->create_time, sizeof known->create_time);
    pthread_mutex_unlock(&memory->lock);
    return rise > 0;
}

/* Versions wrap, so the newer of two is the one that lies less than half the circle ahead. */
static bool is_newer(int64_t version, int64_t than, int64_t max_version)
{
    uint64_t ahead = ((uint64_t)version - (uint64_t)than) % ((uint64_t)max_version + 1);
    return ahead > 0 && ahead <= (uint64_t)max_version / 2;
}

int64_t memory_floor(const struct recollection *recollection, const struct seq_row *row,
                     int64_t max_version)
{
    /* A restore reuses ids, so the id alone does not make it the same row. */
    bool same =
        row && strcmp(row->create_time ? row->create_time : "", recollection->create_time) == 0;
    bool moved_on = same && is_newer(row->version, recollection->version, max_version);
    return moved_on ? 0 : recollection->sequence;
}
