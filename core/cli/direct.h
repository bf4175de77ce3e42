/*
 * The backends of a command that works on them by itself, on its own thread and without a service.
 */
#ifndef SEQ_CLI_DIRECT_H
#define SEQ_CLI_DIRECT_H

#include "transfer/routing.h"

struct direct {
    struct database database;
    struct engine engine;
};

/* One for each backend, not yet connected. */
struct direct *directs_new(const struct config *config);
void directs_free(struct direct *directs);

/* Connects as a server would, unless it is connected. */
enum seq_outcome direct_connect(struct direct *direct);

/*
 * Runs a round on the backends that can be used. The caller sets only the round's options, and
 * clears it.
 */
enum seq_outcome directs_route(struct direct *directs, struct round *round);

#endif
