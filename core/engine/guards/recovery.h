/*
 * Bringing a database and the witness into step: as a writer connects, and whenever a transaction
 * finds that they no longer are. Writer's thread.
 */
#ifndef SEQ_ENGINE_GUARDS_RECOVERY_H
#define SEQ_ENGINE_GUARDS_RECOVERY_H

#include "engine/engine.h"

/* Finds out which of the witness's databases this is, and writes nothing. */
enum seq_outcome recovery_recognise(struct engine *engine, struct connection *connection);

/*
 * Gives a new database its identity, and lists the witness in it. One that has lost commits gets
 * its counters raised to the marks; and is held, if other witnesses have used it.
 */
enum seq_outcome recovery_catch_up(struct engine *engine, struct connection *connection);

/* Only reads, and says whether it is time for that. */
enum seq_outcome recovery_is_due(struct engine *engine, struct connection *connection, bool *due);

/*
 * Only reads, and says whether commits of this witness are missing, unconfirmed ones included. Sets
 * `standing.held` too.
 */
enum seq_outcome recovery_has_lost(struct engine *engine, struct connection *connection,
                                   bool *lost);

/* Commits a write that changes no counter: it shows that writing works, and a later restore. */
enum seq_outcome recovery_write_sign_of_life(struct engine *engine, struct connection *connection);

#endif
