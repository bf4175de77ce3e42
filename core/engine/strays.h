/*
 * Strays: used rows that lie in one backend while the rules send their prefix to another. All
 * backends share one list. Any thread.
 */
#ifndef SEQ_ENGINE_STRAYS_H
#define SEQ_ENGINE_STRAYS_H

#include "config/config.h"

struct strays;

struct strays *strays_new(const struct config *config);
void strays_free(struct strays *strays);

/* A search of one backend. Its thread owns it, until strays_report() takes it. */
struct stray_search {
    const struct config *config;
    size_t backend;
    GHashTable *found;
    int64_t last_id;
    int64_t seen;
};

struct stray_search strays_search(const struct strays *strays, size_t backend);

/* A seq_row_fn, whose context is the search. */
void strays_consider(void *search, const struct seq_row *row, const char *spelling);

/* Ends the search. Only a `complete` one replaces what was known before. */
void strays_report(struct strays *strays, struct stray_search *search, bool complete);

/* Waits until every backend but this one has reported once; false if `deadline` comes first. */
bool strays_await(struct strays *strays, size_t backend, int64_t deadline);

/* The name of the backend with the highest stray counter for this prefix, or NULL. */
const char *strays_find(struct strays *strays, const char *prefix, int64_t *sequence);

#endif
