#include "backend/turns.h"

#define SHORTEST_PAUSE (MILLISECOND / 2)
#define LONGEST_PAUSE (25 * MILLISECOND)

static void insert_by_deadline(struct jobs *jobs, struct job *job)
{
    if (!jobs->last || jobs->last->deadline <= job->deadline) {
        jobs_push(jobs, job);
        return;
    }
    struct job **place = &jobs->first;
    while ((*place)->deadline < job->deadline)
        place = &(*place)->next;
    job->next = *place;
    *place = job;
}

int64_t turns_park(struct worker *worker, struct jobs *served)
{
    struct jobs answered = {0};
    int64_t count = 0;
    pthread_mutex_lock(&worker->lock);
    for (struct job *job; (job = jobs_pop(served));) {
        bool waits = job->answer.waits_on && job->answer.status == SEQ_CONTENTION;
        if (waits)
            insert_by_deadline(&worker->parked, job);
        else
            jobs_push(&answered, job);
        count += waits;
    }
    pthread_mutex_unlock(&worker->lock);
    *served = answered;
    return count;
}

/* A transaction that has been open for long is unlikely to end in the next moment. */
static int64_t pause_for(const struct sighting *obstacle)
{
    return CLAMP((g_get_real_time() - obstacle->drawn_at) / 20, SHORTEST_PAUSE, LONGEST_PAUSE);
}

/* Without a probe, the first in line for each sequence tries its luck. The caller has the lock. */
static int64_t unpark(struct worker *worker, const struct probe *probe)
{
    g_autoptr(GHashTable) obstacles = g_hash_table_new(g_str_hash, g_str_equal);
    struct jobs ready = {0};
    struct jobs parked = {0};
    int64_t pause = LONGEST_PAUSE;
    for (struct job *job; (job = jobs_pop(&worker->parked));) {
        const char *prefix = job->answer.waits_on;
        const struct sighting *obstacle = NULL;
        bool is_first = !g_hash_table_lookup_extended(obstacles, prefix, NULL, (void **)&obstacle);
        if (is_first) {
            obstacle = probe ? probe_find_obstacle(probe, prefix) : NULL;
            g_hash_table_insert(obstacles, (void *)prefix, (void *)obstacle);
            pause = MIN(pause, obstacle ? pause_for(obstacle) : SHORTEST_PAUSE);
        }
        bool is_own =
            obstacle && job->answer.session != 0 && obstacle->ticket.session == job->answer.session;
        jobs_push((is_first && !obstacle) || is_own ? &ready : &parked, job);
    }
    worker->parked = parked;
    jobs_append(&ready, &worker->queue);
    worker->queue = ready;
    return parked.first ? pause : NEVER;
}

void turns_keep_order(struct worker *worker)
{
    bool has_newcomer = false;
    pthread_mutex_lock(&worker->lock);
    for (const struct job *job = worker->parked.first ? worker->queue.first : NULL;
         job && !has_newcomer; job = job->next)
        has_newcomer = job->action->draws && job_needs_probe(job, true) && !job->answer.waits_on;
    if (has_newcomer && !worker->queue.first->answer.waits_on)
        unpark(worker, NULL);
    pthread_mutex_unlock(&worker->lock);
}

int64_t turns_advance(struct worker *worker, const struct probe *probe)
{
    pthread_mutex_lock(&worker->lock);
    int64_t pause = unpark(worker, probe);
    worker->gathering &= !worker->queue.first || !worker->queue.first->answer.waits_on;
    pthread_mutex_unlock(&worker->lock);
    return pause;
}

bool turns_are_awaited(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    bool is_any = worker->parked.first != NULL;
    pthread_mutex_unlock(&worker->lock);
    return is_any;
}
