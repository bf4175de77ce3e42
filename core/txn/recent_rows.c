#include "txn/recent_rows.h"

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
    find_or_add(recent, row->prefix)->row =
        (struct recent_row){row->deleted ? 0 : row->sequence, row->code_length, edits, pace};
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

GPtrArray *recent_rows_prefixes(struct recent_rows *recent)
{
    GPtrArray *prefixes = g_ptr_array_new_with_free_func(g_free);
    pthread_mutex_lock(&recent->lock);
    for (const GList *each = recent->rows.order.head; each; each = each->next)
        g_ptr_array_add(prefixes, g_strdup(((const struct item *)each->data)->node.key));
    pthread_mutex_unlock(&recent->lock);
    return prefixes;
}

void recent_rows_forget(struct recent_rows *recent, const char *prefix)
{
    pthread_mutex_lock(&recent->lock);
    for (struct item *item; (item = prefix ? recent_find(&recent->rows, prefix)
                                           : g_queue_peek_head(&recent->rows.order));)
        remove_item(recent, item);
    pthread_mutex_unlock(&recent->lock);
}
