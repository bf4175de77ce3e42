/* A map from text that keeps only its most recently used values. The owner locks. */
#ifndef SEQ_BASE_RECENT_H
#define SEQ_BASE_RECENT_H

#include <glib.h>

/* The first member of each value. */
struct recent_node {
    GList link;
    char *key;
};

struct recent {
    GHashTable *nodes;
    GQueue order; /* of the values, the least recently used first */
};

/* `release` frees a value, but not its node's key. */
void recent_init(struct recent *recent, GDestroyNotify release);
void recent_clear(struct recent *recent);

/* Finding a value counts as using it. Returns NULL if there is none. */
void *recent_find(struct recent *recent, const char *key);

/* Takes the value, whose key must be new. */
void recent_add(struct recent *recent, const char *key, struct recent_node *node);
void recent_remove(struct recent *recent, struct recent_node *node);

#endif
