/*
 * The whole engine behind one call: a request is checked, sent to its backend and answered. The
 * server uses a service from its loop's thread, the library from any; only service_reload() needs
 * to be alone.
 */
#ifndef SEQ_OPS_SERVICE_H
#define SEQ_OPS_SERVICE_H

#include "backend/backend.h"
#include "base/error.h"
#include "ops/catalog.h"
#include "ops/table.h"

/* What the metrics say of one operation. */
struct op_figures {
    _Atomic int64_t requests[STATUS_COUNT];
    struct histogram durations;
};

struct service {
    struct config *config;      /* as at the start */
    struct config *with_series; /* these two may be later ones */
    struct config *with_tokens;
    const char *caller; /* who acts where there is no token */
    struct backend_commons commons;
    struct backend **backends;
    struct catalog catalog;

    _Atomic int64_t unanswered;
    _Atomic int64_t reply_bytes; /* that large replies will take, and that unsent ones do */
    int64_t reply_bytes_max;     /* past this, a call with a large reply is `busy` */
    struct op_figures *figures;  /* by op_index() */
};

extern const int64_t duration_bounds[HISTOGRAM_BOUNDS];

/*
 * Takes the configuration. Of `commons`, the caller sets all but that, the backends and the router.
 * Whoever receives jobs at the outlet passes them to service_answer().
 */
struct service *service_open(struct config *config, const char *caller,
                             struct backend_commons commons);

/* Every call must have been answered. */
void service_close(struct service *service);

/* Takes the configuration, and from now on uses its tokens and, if `series`, its series. */
void service_reload(struct service *service, struct config *config, bool series);

/* As a host's `ready`. */
enum seq_status service_ready(struct service *service, const char *backend,
                              struct seq_error *error);

/* The rest is in call.c. */

/*
 * As a host's `submit`, for a call whose timeout runs from `arrived`. Work on the calls submitted
 * so far starts at service_wake().
 */
size_t service_submit(struct service *service, const struct seq_call *call, int64_t arrived);
void service_wake(struct service *service);

/*
 * Runs the jobs' `done` callbacks on this thread and frees them, or sends them on their next step.
 */
void service_answer(struct service *service, struct jobs *jobs);

#endif
