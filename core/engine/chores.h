/* What a writing engine does besides serving jobs. On the engine's thread. */
#ifndef SEQ_ENGINE_CHORES_H
#define SEQ_ENGINE_CHORES_H

#include "engine/engine.h"
#include "gapless/probe.h"

/*
 * Readies a database that has just been connected to: finishes an upgrade, has the series claim
 * their rows, takes over from a witness's file that a shared witness replaces, and syncs.
 */
enum seq_outcome engine_start(struct engine *engine);

/* Looks for a loss or a change, without writing. */
enum seq_outcome engine_look(struct engine *engine);

/* For a process that must not write: reads whether the database is held. */
enum seq_outcome engine_ping(struct engine *engine);

/*
 * Commits something. That proves that the database takes writes, and lets a later restore be
 * noticed.
 */
enum seq_outcome engine_prove(struct engine *engine);

/* Removes some expired keys, and says whether there may be more. */
enum seq_outcome engine_sweep(struct engine *engine, bool *more);

/* Confirms and releases the gapless draws that a probe has found decided. */
enum seq_outcome engine_settle(struct engine *engine, const struct probe *probe);

/*
 * Removes committed tickets that have served no draw. A draw may be on its way, so it takes only
 * those that `seen` has from the last call, and leaves the others there.
 */
enum seq_outcome engine_sweep_tickets(struct engine *engine, GHashTable *seen);

#endif
