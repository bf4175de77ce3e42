/*
 * The thread that makes the backends agree with the rules, when a writer finds that its own does
 * not; see transfer/routing.h. It connects only for the length of a round.
 */
#ifndef SEQ_BACKEND_ROUTER_H
#define SEQ_BACKEND_ROUTER_H

#include "config/model.h"

struct backend;
struct router;

struct router *router_new(const struct config *config);

/* `backends` has one for each that is configured, and must outlive the thread. */
void router_start(struct router *router, struct backend *const *backends);

/* Has it look at the backends soon. Any thread. */
void router_wake(struct router *router);

/* Finishes the round that has been asked for, if any. Free it once the backends are closed. */
void router_stop(struct router *router);
void router_free(struct router *router);

#endif
