/*
 * Noticing that a database has lost commits. Each witness has a small record in the database, whose
 * version every write transaction raises: it counts that witness's commits. The witness's file has
 * the same count, so a lower one in the database means a restore. Writer's thread.
 */
#ifndef SEQ_ENGINE_GUARDS_STANDING_H
#define SEQ_ENGINE_GUARDS_STANDING_H

#include "engine/engine.h"

/* A witness's record is named by its id. */
#define META_WITNESS "witness"

/*
 * Asks for the records that the two below look at, and returns the count that the file has. It must
 * be read first, since another process may commit and raise both at any time.
 */
int64_t standing_ask(struct loader *loader, bool must_write);

/* False if anything has changed that recovery_catch_up() must see before another number leaves. */
bool standing_holds(struct loader *loader, int64_t expected);

/*
 * Whether a database with this count lacks a commit that may have taken effect and had no reply.
 * Either it never did, or a restore has lost just that one.
 */
bool standing_lacks_unconfirmed(struct engine *engine, int64_t database, int64_t commits);

/*
 * A restore of mdm_sequence alone leaves the count as it was, and shows only in a row below its
 * mark. This notes such a row for recovery_catch_up(), once, and then returns true.
 */
bool standing_finds_suspect(struct loader *loader);

/* Has the sheet count this commit, and returns the count; or 0 without a witness. */
int64_t standing_count_commit(struct loader *loader, bool must_write);

#endif
