/* What a backend's own threads share. */
#ifndef SEQ_BACKEND_THREADS_H
#define SEQ_BACKEND_THREADS_H

#include "backend/cache.h"
#include "backend/commons.h"
#include "backend/worker.h"

struct backend {
    const struct backend_config *config;
    const struct backend_commons *commons;
    int64_t opened_at;
    struct database database;
    struct cache cache;
    struct worker workers[WORKER_ROLES];
    struct worker routing; /* has no thread or queue; the router uses its engine */
    struct worker lender;  /* nor has this one; other backends' workers read through it in turn */
    pthread_mutex_t lender_lock;
    int64_t lender_generation;
    pthread_t watchdog;
    pthread_t flusher;

    _Atomic int64_t waiting;
    struct histogram group_sizes;
    _Atomic int64_t schema;
    _Atomic int64_t generation; /* rises when the writer has reconnected, perhaps to another host */
    _Atomic int64_t last_answer;  /* when the database last answered the writer */
    _Atomic int64_t rounds_asked; /* the writer serves no job until the router has done as many */
    _Atomic int64_t rounds_done;
    _Atomic bool up;
    struct log_throttle trouble_log;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    bool tried;
    bool outage_logged;
    bool closing;
    enum seq_outcome trouble;
    struct seq_error problem;
};

/* The threads' main functions, whose argument is the worker. */
void *writer_main(void *worker);
void *reader_main(void *worker);

/* In reader.c: the `read` of struct peers, whose context is the commons. */
void reader_read_peer(void *commons, size_t index, peer_work *work, void *work_context);

/* In answers.c. */

/* How an outcome reads after "backend main", such as "is locked". */
const char *outcome_state(enum seq_outcome outcome);

/* What an outcome that has cost the writer its connection says of the backend as a whole. */
static inline enum seq_outcome outcome_of_outage(enum seq_outcome outcome)
{
    return outcome == SEQ_REFUSED || outcome == SEQ_FAILED ? outcome : SEQ_LOST;
}

/* Waits until `flag`, which is one of the backend's, is raised. Returns false at the deadline. */
bool answers_await(struct backend *backend, const bool *flag, int64_t deadline);

/* Fails jobs for what became of their transaction. */
void answers_fail(const struct backend *backend, const struct jobs *jobs, enum seq_outcome outcome,
                  const char *cause);

/* Passes answered jobs on: the cache's own to the cache, the others to the outlet. */
void answers_deliver(struct backend *backend, struct jobs *jobs);

/* The same for `count` jobs of which none concerns the cache, without looking at each. */
void answers_hand_over(struct backend *backend, struct jobs *jobs, int64_t count);

/* The same for jobs whose time is up. Each keeps the error of its last attempt, if it had one. */
void answers_expire(struct backend *backend, struct jobs *jobs);

/* Queues each job for the worker that its action names. */
void answers_enqueue(struct backend *backend, struct jobs *jobs);

/* Records how the writer fares, from SEQ_DONE for up. */
void answers_set_state(struct backend *backend, enum seq_outcome outcome, const char *problem);

/* In serve.c. */

/* Connects the worker, or returns the outcome that is to describe the backend. */
enum seq_outcome serve_connect(struct worker *worker, enum open_mode mode);

/* Fails all that the worker has queued, for the error of its connection. */
void serve_fail_queue(struct worker *worker, enum seq_outcome outcome);

/* Empties the cache if a transaction has found that it must be. */
void serve_drop_stale_cache(struct backend *backend);

/* Has the router run a round, before which the writer serves no more jobs. */
void serve_ask_for_round(struct backend *backend);

/* Serves the worker's next group, if there is one. */
enum seq_outcome serve_next(struct worker *worker);

#endif
