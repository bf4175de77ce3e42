/*
 * Rows that came from an earlier release or an import do not say which series have drawn from them.
 * Each series claims those that its pattern gives, before that pattern can change. On the engine's
 * thread.
 */
#ifndef SEQ_ENGINE_CLAIMS_H
#define SEQ_ENGINE_CLAIMS_H

#include "engine/engine.h"

/*
 * Goes through all rows, unless that has been done for all of the file's series since such rows
 * last came.
 */
enum seq_outcome claims_catch_up(struct engine *engine);

#endif
