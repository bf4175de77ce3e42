/*
 * Draws from a `serial` sequence wait while another transaction has an undecided number of it. They
 * are *parked* beside the writer's queue, in their order of arrival, and so cost nothing until the
 * first one's turn comes. Each keeps the `contention` that it gets if its time runs out. For the
 * writer's thread.
 */
#ifndef SEQ_BACKEND_TURNS_H
#define SEQ_BACKEND_TURNS_H

#include "backend/worker.h"
#include "gapless/probe.h"

/* Takes the jobs that must wait out of a served group, and returns how many. */
int64_t turns_park(struct worker *worker, struct jobs *served);

/* If a queued job might take a turn, puts those that have waited longer in front of it. */
void turns_keep_order(struct worker *worker);

/*
 * Queues the parked jobs whose turn has come. Returns how long to wait before probing again, or
 * NEVER if no job is parked.
 */
int64_t turns_advance(struct worker *worker, const struct probe *probe);

bool turns_are_awaited(struct worker *worker);

#endif
