#include "base/recent.h"

void recent_init(struct recent *recent, GDestroyNotify release)
{
    *recent = (struct recent){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release),
                              G_QUEUE_INIT};
}

void recent_clear(struct recent *recent)
{
    g_hash_table_destroy(recent->nodes);
}

void *recent_find(struct recent *recent, const char *key)
{
    struct recent_node *node = g_hash_table_lookup(recent->nodes, key);
    if (node && recent->order.tail != &node->link) {
        g_queue_unlink(&recent->order, &node->link);
        g_queue_push_tail_link(&recent->order, &node->link);
    }
    return node;
}

void recent_add(struct recent *recent, const char *key, struct recent_node *node)
{
    *node = (struct recent_node){{.data = node}, g_strdup(key)};
    g_hash_table_insert(recent->nodes, node->key, node);
    g_queue_push_tail_link(&recent->order, &node->link);
}

void recent_remove(struct recent *recent, struct recent_node *node)
{
    g_queue_unlink(&recent->order, &node->link);
    g_hash_table_remove(recent->nodes, node->key);
}
