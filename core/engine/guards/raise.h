/*
 * Raising many counters, a few hundred to a transaction. Each goes through the engine as a job, and
 * so gets its ledger entry and its mark. Writer's thread.
 */
#ifndef SEQ_ENGINE_GUARDS_RAISE_H
#define SEQ_ENGINE_GUARDS_RAISE_H

#include "engine/engine.h"

struct raising {
    bool dry_run; /* then the connection may be closed, which counts as an empty database */

    /* The outcome. */
    int64_t marks_anywhere;
    int64_t marks; /* that concern this backend */
    int64_t raised;
    GArray *foreign_databases; /* unless it is NULL: the number of each that raised a counter */
};

/*
 * Intents count too, and so do marks from other databases, since a backup may be from before this
 * one moved here.
 */
enum seq_outcome raise_to_marks(struct engine *engine, struct connection *connection,
                                struct raising *raising);

/* Registers the marks' shapes, so that the overlap guard finds those that have no row here. */
enum seq_outcome raise_shapes(struct engine *engine, struct connection *connection);

/* Adds to every counter that is routed here, and counts them. */
enum seq_outcome raise_by_margin(struct engine *engine, struct connection *connection,
                                 int64_t margin, int64_t *count);

/*
 * Gives imported rows their marks, and under a ledger a jump. Only `prefix` and `sequence` count.
 */
enum seq_outcome raise_imported(struct engine *engine, struct connection *connection,
                                const struct mark *rows, size_t count);

/* The same for every row that is routed here. */
enum seq_outcome raise_unmarked(struct engine *engine, struct connection *connection);

#endif
