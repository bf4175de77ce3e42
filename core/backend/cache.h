/*
 * Blocks of reserved numbers, for the rules with `cache`. A block is an ordinary draw that the
 * cache makes in its own name. Any thread.
 */
#ifndef SEQ_BACKEND_CACHE_H
#define SEQ_BACKEND_CACHE_H

#include "base/recent.h"
#include "txn/job.h"

#include <pthread.h>

struct cache {
    pthread_mutex_t lock;
    struct recent stocks;
    int64_t patience; /* how long its own jobs may take */
};

/* What the caller must do after a call. Starts zeroed. */
struct cache_moves {
    struct jobs answered;
    struct jobs to_queue;
};

void cache_init(struct cache *cache, int64_t patience);
void cache_clear(struct cache *cache);

/* Whether the cache is for this job at all. */
bool cache_applies(const struct job *job);

/* Takes a draw: answers it, holds it until a block comes, or passes it on to the queue. */
void cache_draw(struct cache *cache, struct job *job, struct cache_moves *moves);

/* Answers a preview, if there are numbers in stock. */
bool cache_peek(struct cache *cache, struct job *job);

/* Takes back and frees one of the cache's own jobs, however it ended. */
void cache_receive(struct cache *cache, struct job *job, struct cache_moves *moves);

/* Discards the numbers of a row that has been edited, or for NULL of all. */
void cache_drop(struct cache *cache, const char *prefix);

/* Empties the cache, with a job for each run that may be given back. */
void cache_give_back(struct cache *cache, struct cache_moves *moves);

#endif
