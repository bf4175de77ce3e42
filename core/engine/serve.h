/* Serving jobs: load, decide, save, commit, publish. On the engine's thread. */
#ifndef SEQ_ENGINE_SERVE_H
#define SEQ_ENGINE_SERVE_H

#include "engine/engine.h"
#include "engine/group.h"

/*
 * Serves one job, or any number that share, in one transaction. Their answers count only after
 * SEQ_DONE, and only if the group's verdict is GROUP_SERVED.
 */
enum seq_outcome engine_write(struct engine *engine, struct group *group, int64_t deadline);

/* Serves one job that only reads. It uses no write transaction, and so holds up no draw. */
enum seq_outcome engine_read(struct engine *engine, struct job *job);

#endif
