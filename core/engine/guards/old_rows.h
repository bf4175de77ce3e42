/*
 * Entering the rows that other programs made, such as release 1.0, in the registers. Writer's
 * thread.
 */
#ifndef SEQ_ENGINE_GUARDS_OLD_ROWS_H
#define SEQ_ENGINE_GUARDS_OLD_ROWS_H

#include "engine/engine.h"

/*
 * Takes one stretch of the rows that are newer than the last one seen, and says if there may be
 * more.
 */
enum seq_outcome old_rows_register(struct engine *engine, struct connection *connection,
                                   bool *more);

/* Takes them all. */
enum seq_outcome old_rows_register_all(struct engine *engine, struct connection *connection);

#endif
