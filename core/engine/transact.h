/* What syncing needs of an engine's transactions. On the engine's thread. */
#ifndef SEQ_ENGINE_TRANSACT_H
#define SEQ_ENGINE_TRANSACT_H

#include "engine/engine.h"

/* A transaction through the witness that needs no engine_sync() before it, since it is one. */
enum seq_outcome engine_transact_syncing(struct engine *engine, const struct work *work);

/* For when the database and the witness do not come into step. */
enum seq_outcome engine_fail_unsettled(struct engine *engine);

#endif
