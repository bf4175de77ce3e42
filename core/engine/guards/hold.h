/*
 * The hold. After a restore, each witness knows only its own numbers, so nobody draws until all
 * have added their marks. Witnesses go by JSON objects of their names by id. Pure.
 */
#ifndef SEQ_ENGINE_GUARDS_HOLD_H
#define SEQ_ENGINE_GUARDS_HOLD_H

#include "engine/sheet.h"

/* Those of these small records but one, as a new reference. `own_id` may be NULL. */
json_t *witnesses_other_than(const GPtrArray *records, const char *own_id);

/* Whether a witness's record says that it has added its marks under this hold, if there is one. */
bool witness_has_added(const char *record, const char *hold);

/* Holds the database, unless it is held, and lists these witnesses in it. */
void hold_for(struct sheet *sheet, json_t *witnesses);

/*
 * For a database that lacks commits which it had when it was `seen`. It is held if it has, or then
 * had, other witnesses; the latter are added to `others`.
 */
void hold_after_loss(struct sheet *sheet, const struct witnessed *seen, json_t *others);

#endif
