/*
 * The last step of a transaction: remembering its counters, before any reply leaves. Writer's
 * thread.
 */
#ifndef SEQ_ENGINE_PUBLISH_H
#define SEQ_ENGINE_PUBLISH_H

#include "engine/engine.h"

/* `commits` is the witness's count with this transaction, or 0 if that has not changed. */
void publish_commit(struct engine *engine, struct sheet *sheet, const struct group *group,
                    int64_t commits);

/*
 * Comes before the commit. Nobody got the numbers that a cache gives back, so their marks may fall
 * early; if they fell late, a process that shares the witness could take the gap for a restore.
 */
void publish_give_backs(struct engine *engine, struct sheet *sheet, int64_t commits);

/*
 * Comes just before the commit. If its reply is then lost, a client may read a ledger entry or an
 * edit back and rely on it, though no mark was ever written.
 */
void publish_intents(struct engine *engine, struct sheet *sheet, int64_t commits);

#endif
