#include "backend/lane.h"

#include "base/clock.h"
#include "base/error.h"

#define CONNECT_INTERVAL (100 * MILLISECOND)

/* Each job may bring a row and a key of its own, and the group must still beat the timeout. */
#define LEAST_WEIGHT (DRAW_MAX / 10000)

void lane_init(struct lane *lane, const struct backend_config *config)
{
    *lane = (struct lane){.lock = PTHREAD_MUTEX_INITIALIZER, .busy_until = NEVER};
    clock_cond_init(&lane->wake);
    link_init(&lane->link, config);
}

void lane_push(struct lane *lane, struct job *job)
{
    pthread_mutex_lock(&lane->lock);
    lane->gathering |= !lane->queue.first;
    jobs_push(&lane->queue, job);
    pthread_mutex_unlock(&lane->lock);
}

void lane_wake(struct lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    bool has_work = lane->queue.first != NULL;
    lane->gathering = false;
    pthread_mutex_unlock(&lane->lock);
    if (has_work)
        pthread_cond_signal(&lane->wake);
}

static void raise_flag(struct lane *lane, bool *flag)
{
    pthread_mutex_lock(&lane->lock);
    *flag = true;
    pthread_cond_signal(&lane->wake);
    pthread_mutex_unlock(&lane->lock);
}

void lane_poke(struct lane *lane)
{
    raise_flag(lane, &lane->poked);
}

void lane_stop(struct lane *lane)
{
    raise_flag(lane, &lane->stopping);
    pthread_join(lane->thread, NULL);
    link_close(&lane->link);
}

struct jobs lane_watch(struct lane *lane)
{
    int64_t now = clock_now();
    struct jobs expired = {0};
    struct jobs waiting = {0};
    pthread_mutex_lock(&lane->lock);
    for (struct job *job; (job = jobs_pop(&lane->queue));)
        jobs_push(job->deadline <= now ? &expired : &waiting, job);
    lane->queue = waiting;
    if (lane->busy_until <= now && !lane->interrupted) {
        lane->interrupted = true;
        lane->link.driver->interrupt(lane->link.store);
    }
    pthread_mutex_unlock(&lane->lock);
    return expired;
}

bool lane_wait(struct lane *lane, int64_t deadline)
{
    pthread_mutex_lock(&lane->lock);
    while ((!lane->queue.first || lane->gathering) && !lane->poked && !lane->stopping &&
           clock_now() < deadline)
        clock_cond_wait(&lane->wake, &lane->lock, deadline);
    lane->poked = false;
    bool goes_on = lane->queue.first || !lane->stopping;
    pthread_mutex_unlock(&lane->lock);
    return goes_on;
}

bool lane_is_empty(struct lane *lane)
{
    pthread_mutex_lock(&lane->lock);
    bool empty = !lane->queue.first;
    pthread_mutex_unlock(&lane->lock);
    return empty;
}

static bool same_prefix(const struct job *job, const struct job *other)
{
    return job_shares(job) && job_shares(other) && strcmp(job->ask.prefix, other->ask.prefix) == 0;
}

static bool may_join(const struct job *first, const struct job *job)
{
    if (first->alone || job->alone)
        return first->alone == job->alone && same_prefix(first, job);
    return job_shares(first) && job_shares(job);
}

/* Moves the first job of the queue into the batch, if it fits. */
static bool take_one(struct batch *batch)
{
    struct jobs *queue = &batch->lane->queue;
    struct jobs *jobs = &batch->group.jobs;
    const struct job *job = queue->first;
    int64_t weight = MAX(job->kind == JOB_DRAW && !job->block ? job->ask.size : 0, LEAST_WEIGHT);
    if (jobs->first && (batch->weight + weight > DRAW_MAX || !may_join(jobs->first, job)))
        return false;
    job_prefetch(job->next);
    batch->size++;
    batch->weight += weight;
    batch->deadline = MIN(batch->deadline, job->deadline);
    jobs_push(jobs, jobs_pop(queue));
    return true;
}

/* The watchdog has the batch's deadline by now, so a job that is due sooner cannot join. */
static void admit(struct group *group)
{
    struct batch *batch = (struct batch *)group;
    struct lane *lane = batch->lane;
    pthread_mutex_lock(&lane->lock);
    while (lane->queue.first && lane->queue.first->deadline >= batch->deadline && take_one(batch))
        continue;
    pthread_mutex_unlock(&lane->lock);
}

struct batch lane_take_batch(struct lane *lane, int64_t too_late, struct jobs *expired)
{
    struct batch batch = {.group = {.admit = admit}, .lane = lane, .deadline = NEVER};
    pthread_mutex_lock(&lane->lock);
    while (lane->queue.first) {
        if (lane->queue.first->deadline <= too_late)
            jobs_push(expired, jobs_pop(&lane->queue));
        else if (!take_one(&batch))
            break;
    }
    pthread_mutex_unlock(&lane->lock);
    return batch;
}

struct jobs lane_take_all(struct lane *lane)
{
    struct jobs all = {0};
    pthread_mutex_lock(&lane->lock);
    jobs_append(&all, &lane->queue);
    pthread_mutex_unlock(&lane->lock);
    return all;
}

void lane_put_back(struct lane *lane, struct jobs *jobs)
{
    pthread_mutex_lock(&lane->lock);
    jobs_append(jobs, &lane->queue);
    jobs_append(&lane->queue, jobs);
    pthread_mutex_unlock(&lane->lock);
}

void lane_put_last(struct lane *lane, struct jobs *jobs)
{
    struct jobs others = {0};
    pthread_mutex_lock(&lane->lock);
    for (struct job *job; (job = jobs_pop(&lane->queue));) {
        bool follows = same_prefix(jobs->first, job);
        job->alone |= follows;
        jobs_push(follows ? jobs : &others, job);
    }
    jobs_append(&others, jobs);
    lane->queue = others;
    pthread_mutex_unlock(&lane->lock);
}

bool lane_connect(struct lane *lane)
{
    int64_t pause = lane->next_connect - clock_now();
    if (pause > 0)
        g_usleep((gulong)pause);
    lane->next_connect = clock_now() + CONNECT_INTERVAL;
    if (link_open(&lane->link) != SEQ_DONE)
        return false;

    lane_begin_work(lane, clock_now() + MAX(lane->link.config->timeout, 5 * SECOND));
    if (lane_end_work(lane, link_inspect(&lane->link)) != SEQ_DONE)
        link_close(&lane->link);
    return lane->link.store != NULL;
}

void lane_begin_work(struct lane *lane, int64_t deadline)
{
    pthread_mutex_lock(&lane->lock);
    lane->busy_until = deadline;
    pthread_mutex_unlock(&lane->lock);
}

enum seq_outcome lane_end_work(struct lane *lane, enum seq_outcome outcome)
{
    pthread_mutex_lock(&lane->lock);
    bool interrupted = lane->interrupted;
    lane->interrupted = false;
    lane->busy_until = NEVER;
    pthread_mutex_unlock(&lane->lock);

    if (interrupted && outcome != SEQ_DONE) {
        error_set(&lane->link.error, "no answer from the database within the timeout");
        outcome = outcome == SEQ_UNKNOWN ? outcome : SEQ_LOST;
    }
    if (interrupted || outcome == SEQ_LOST || outcome == SEQ_UNKNOWN || outcome == SEQ_REFUSED)
        link_close(&lane->link);
    return outcome;
}
