/* What a writing engine does besides serving jobs. On the engine's thread. */
#ifndef SEQ_ENGINE_CHORES_H
#define SEQ_ENGINE_CHORES_H

#include "engine/engine.h"

/*
 * Readies a database that has just been connected to: finishes an upgrade, takes over from a
 * witness's file that a shared witness replaces, and syncs.
 */
enum seq_outcome engine_start(struct engine *engine);

/* Looks for a loss or a change, without writing. */
enum seq_outcome engine_look(struct engine *engine);

/* For a process that must not write: reads whether the database is held. */
enum seq_outcome engine_ping(struct engine *engine);

/* Commits something. That proves that the database takes writes, and lets a later restore be
 * noticed. */
enum seq_outcome engine_prove(struct engine *engine);

/* Removes some expired keys, and says whether there may be more. */
enum seq_outcome engine_sweep(struct engine *engine, bool *more);

#endif
