#include "backend/worker.h"

#include "backend/timing.h"
#include "base/error.h"
#include "gapless/probe.h"
#include "sequence/actions.h"

#define CONNECT_INTERVAL (100 * MILLISECOND)

/* Each job may bring a row and a key of its own, and the group must still beat the timeout. */
#define LEAST_WEIGHT (DRAW_MAX / 10000)

#define LATECOMERS_WAIT 200 /* microseconds */
#define LATECOMERS_MAX 128  /* more take longer to come back than a commit of their own would */

static void give_more_time(struct connection *connection)
{
    worker_begin_work((struct worker *)connection, clock_now() + connection->config->timeout);
}

void worker_init(struct worker *worker, struct backend *backend, struct database *database,
                 enum worker_role role)
{
    *worker = (struct worker){
        .backend = backend, .role = role, .lock = PTHREAD_MUTEX_INITIALIZER, .busy_until = NEVER};
    clock_cond_init(&worker->wake);
    engine_init(&worker->engine, database);
    worker->engine.connection.on_progress = give_more_time;
}

void worker_push(struct worker *worker, struct job *job)
{
    pthread_mutex_lock(&worker->lock);
    worker->gathering |= !worker->queue.first;
    worker->awaited--;
    jobs_push(&worker->queue, job);
    pthread_mutex_unlock(&worker->lock);
}

void worker_wake(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    bool has_work = worker->queue.first != NULL;
    worker->gathering = false;
    pthread_mutex_unlock(&worker->lock);
    if (has_work)
        pthread_cond_signal(&worker->wake);
}

static void interrupt(struct worker *worker)
{
    worker->interrupted = true;
    engine_interrupt(&worker->engine);
}

static bool is_abandoned(const struct worker *worker)
{
    return worker->stopping && worker->starting && !worker->queue.first;
}

void worker_stop(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    if (is_abandoned(worker))
        interrupt(worker);
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, NULL);
}

static void take_due(struct jobs *jobs, int64_t due_by, struct jobs *expired)
{
    struct jobs waiting = {0};
    for (struct job *job; (job = jobs_pop(jobs));)
        jobs_push(job->deadline <= due_by ? expired : &waiting, job);
    *jobs = waiting;
}

struct jobs worker_watch(struct worker *worker, int64_t due_by)
{
    struct jobs expired = {0};
    pthread_mutex_lock(&worker->lock);
    take_due(&worker->queue, due_by, &expired);
    take_due(&worker->parked, due_by, &expired);
    if (worker->busy_until <= due_by || is_abandoned(worker))
        interrupt(worker);
    pthread_mutex_unlock(&worker->lock);
    return expired;
}

void worker_expect_back(struct worker *worker, int64_t group_size)
{
    pthread_mutex_lock(&worker->lock);
    worker->awaited = group_size <= LATECOMERS_MAX ? group_size : 0;
    pthread_mutex_unlock(&worker->lock);
}

bool worker_wait(struct worker *worker, int64_t deadline)
{
    pthread_mutex_lock(&worker->lock);
    while ((!worker->queue.first || worker->gathering) && !worker->stopping &&
           clock_now() < deadline)
        clock_cond_wait(&worker->wake, &worker->lock, deadline);
    bool goes_on = worker->queue.first || !worker->stopping;
    pthread_mutex_unlock(&worker->lock);
    return goes_on;
}

bool worker_is_idle(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    bool empty = !worker->queue.first;
    pthread_mutex_unlock(&worker->lock);
    return empty;
}

bool worker_is_stopping(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    bool stopping = worker->stopping;
    pthread_mutex_unlock(&worker->lock);
    return stopping;
}

static bool same_prefix(const struct job *job, const struct job *other)
{
    return job->action->shares && other->action->shares &&
           strcmp(job->ask.prefix, other->ask.prefix) == 0;
}

static bool may_join(const struct job *first, const struct job *job)
{
    if (first->alone || job->alone)
        return first->alone == job->alone && same_prefix(first, job);
    return first->action->shares && job->action->shares;
}

/* Moves the first job of the queue into the batch, if it fits. */
static bool take_one(struct batch *batch)
{
    struct jobs *queue = &batch->worker->queue;
    struct jobs *jobs = &batch->group.jobs;
    const struct job *job = queue->first;
    int64_t weight = MAX(job->action == &action_draw ? job->ask.draw.count : 0, LEAST_WEIGHT);
    if (jobs->first && (batch->weight + weight > DRAW_MAX || !may_join(jobs->first, job)))
        return false;
    batch->size++;
    batch->weight += weight;
    batch->concerns_cache |= job->action != &action_draw || job->rule.cache > 0;
    batch->may_wait |= job->action->draws && (job->ask.draw.ticket || job->ask.draw.confirm);
    batch->deadline = MIN(batch->deadline, job->deadline);
    jobs_push(jobs, jobs_pop(queue));
    return true;
}

/* The watchdog has the batch's deadline by now, so a job that is due sooner cannot join. */
static void admit(struct group *group)
{
    struct batch *batch = (struct batch *)group;
    struct worker *worker = batch->worker;
    int64_t until = batch->has_waited ? 0 : clock_now() + LATECOMERS_WAIT;
    batch->has_waited = true;
    pthread_mutex_lock(&worker->lock);
    while (batch->size > 1 && worker->awaited > 0 && clock_now() < until)
        clock_cond_wait(&worker->wake, &worker->lock, until);
    while (worker->queue.first && worker->queue.first->deadline >= batch->deadline &&
           !job_needs_probe(worker->queue.first, worker->engine.database->has_tickets) &&
           take_one(batch))
        continue;
    pthread_mutex_unlock(&worker->lock);
}

struct batch worker_take_batch(struct worker *worker, int64_t too_late, struct jobs *expired)
{
    struct batch batch = {.group = {.admit = admit}, .worker = worker, .deadline = NEVER};
    pthread_mutex_lock(&worker->lock);
    while (worker->queue.first) {
        if (worker->queue.first->deadline <= too_late)
            jobs_push(expired, jobs_pop(&worker->queue));
        else if (!take_one(&batch))
            break;
    }
    pthread_mutex_unlock(&worker->lock);
    return batch;
}

struct jobs worker_take_all(struct worker *worker)
{
    struct jobs all = {0};
    pthread_mutex_lock(&worker->lock);
    jobs_append(&all, &worker->parked);
    jobs_append(&all, &worker->queue);
    pthread_mutex_unlock(&worker->lock);
    return all;
}

void worker_put_back(struct worker *worker, struct jobs *jobs)
{
    pthread_mutex_lock(&worker->lock);
    jobs_append(jobs, &worker->queue);
    jobs_append(&worker->queue, jobs);
    pthread_mutex_unlock(&worker->lock);
}

void worker_put_last(struct worker *worker, struct jobs *jobs)
{
    struct jobs others = {0};
    pthread_mutex_lock(&worker->lock);
    for (struct job *job; (job = jobs_pop(&worker->queue));) {
        bool follows = same_prefix(jobs->first, job);
        job->alone |= follows;
        jobs_push(follows ? jobs : &others, job);
    }
    jobs_append(&others, jobs);
    worker->queue = others;
    pthread_mutex_unlock(&worker->lock);
}

enum seq_outcome worker_connect(struct worker *worker, enum open_mode mode)
{
    int64_t pause = worker->next_connect - clock_now();
    if (pause > 0)
        g_usleep((gulong)pause);
    worker->next_connect = clock_now() + CONNECT_INTERVAL;

    /* A migration may take long, but so does a database that hangs. So each try gets more time. */
    int64_t allowed =
        MAX(worker->time_to_connect, MAX(worker->engine.connection.config->timeout, 5 * SECOND));
    int64_t deadline = clock_now() + allowed;
    worker_begin_work(worker, deadline);
    enum seq_outcome outcome = worker_end_work(worker, engine_connect(&worker->engine, mode));
    bool cut_off = outcome != SEQ_DONE && clock_now() >= deadline && mode >= OPEN_MIGRATE;
    worker->time_to_connect = cut_off ? MIN(8 * allowed, DAY) : 0;
    return outcome != SEQ_DONE || worker->engine.connection.store ? outcome : SEQ_LOST;
}

void worker_set_starting(struct worker *worker, bool starting)
{
    pthread_mutex_lock(&worker->lock);
    worker->starting = starting;
    pthread_mutex_unlock(&worker->lock);
}

void worker_begin_work(struct worker *worker, int64_t deadline)
{
    pthread_mutex_lock(&worker->lock);
    worker->busy_until = deadline;
    pthread_mutex_unlock(&worker->lock);
}

enum seq_outcome worker_end_work(struct worker *worker, enum seq_outcome outcome)
{
    pthread_mutex_lock(&worker->lock);
    bool interrupted = worker->interrupted;
    worker->interrupted = false;
    worker->busy_until = NEVER;
    pthread_mutex_unlock(&worker->lock);

    if (interrupted && outcome != SEQ_DONE) {
        const struct witness *witness = worker->engine.post.witness;
        struct seq_error *error = &worker->engine.connection.error;
        if (witness && g_str_has_prefix(error->message, "the witness "))
            error_set(error, "no answer from the witness %s within the timeout",
                      witness->config.name);
        else
            error_set(error, "no answer from the database within the timeout");
        outcome = outcome == SEQ_UNKNOWN ? outcome : SEQ_LOST;
    }
    if (interrupted || outcome == SEQ_LOST || outcome == SEQ_UNKNOWN || outcome == SEQ_REFUSED ||
        outcome == SEQ_MISSING)
        connection_close(&worker->engine.connection);
    if (interrupted)
        engine_close_witness(&worker->engine);
    return outcome;
}
