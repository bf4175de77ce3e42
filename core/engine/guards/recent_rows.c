#include "engine/guards/recent_rows.h"

enum {
    RECENT_ROWS = 10000 /* about 2 MB */
};

struct item {
    struct recent_node node;
    struct recent_row row;
    bool near_ceiling;
};

void recent_rows_init(struct recent_rows *recent)
{
    *recent = (struct recent_rows){.lock = PTHREAD_MUTEX_INITIALIZER};
    recent_init(&recent->rows, g_free);
}

void recent_rows_clear(struct recent_rows *recent)
{
    recent_clear(&recent->rows);
}

bool recent_rows_find(struct recent_rows *recent, const char *prefix, struct recent_row *row)
{
    pthread_mutex_lock(&recent->lock);
    const struct item *item = recent_find(&recent->rows, prefix);
    if (item)
        *row = item->row;
    pthread_mutex_unlock(&recent->lock);
    return item != NULL;
}

static void remove_item(struct recent_rows *recent, struct item *item)
{
    recent->near_ceiling -= item->near_ceiling;
    recent_remove(&recent->rows, &item->node);
}

static struct item *find_or_add(struct recent_rows *recent, const char *prefix)
{
    struct item *item = recent_find(&recent->rows, prefix);
    if (item)
        return item;
    if (recent->rows.order.length >= RECENT_ROWS)
        remove_item(recent, g_queue_peek_head(&recent->rows.order));
    item = g_new0(struct item, 1);
    recent_add(&recent->rows, prefix, &item->node);
    return item;
}

void recent_rows_note(struct recent_rows *recent, const struct seq_row *row, int64_t edits,
                      int64_t pace)
{
    pthread_mutex_lock(&recent->lock);
    struct recent_row *known = &find_or_add(recent, row->prefix)->row;
    *known = (struct recent_row){
        row->id, row->version, row->deleted ? 0 : row->sequence, row->code_length, edits, pace, ""};
    if (row->create_time)
        g_strlcpy(known->create_time, row->create_time, sizeof known->create_time);
    pthread_mutex_unlock(&recent->lock);
}

bool recent_rows_note_fullness(struct recent_rows *recent, const char *prefix, bool near_ceiling)
{
    pthread_mutex_lock(&recent->lock);
    struct item *item = find_or_add(recent, prefix);
    int rise = near_ceiling - item->near_ceiling;
    recent->near_ceiling += rise;
    item->near_ceiling = near_ceiling;
    pthread_mutex_unlock(&recent->lock);
    return rise > 0;
}

void recent_rows_forget(struct recent_rows *recent, const char *prefix)
{
    pthread_mutex_lock(&recent->lock);
    for (struct item *item; (item = prefix ? recent_find(&recent->rows, prefix)
                                           : g_queue_peek_head(&recent->rows.order));)
        remove_item(recent, item);
    pthread_mutex_unlock(&recent->lock);
}

bool recent_row_is_older(const struct recent_row *known, const struct seq_row *row,
                         int64_t max_version)
{
    /* A restore reuses ids, so the id alone does not make it the same row. */
    if (strcmp(row->create_time ? row->create_time : "", known->create_time) != 0)
        return false;
    /* Versions wrap, so the newer of two is the one that lies less than half the circle ahead. */
    uint64_t ahead =
        ((uint64_t)row->version - (uint64_t)known->version) % ((uint64_t)max_version + 1);
    return ahead > 0 && ahead <= (uint64_t)max_version / 2;
}
