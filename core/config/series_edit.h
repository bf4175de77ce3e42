/*
 * Mistakes in a series that show only beside its former definition, or beside the rules. Pure, but
 * for the clock.
 */
#ifndef SEQ_CONFIG_SERIES_EDIT_H
#define SEQ_CONFIG_SERIES_EDIT_H

#include "config/model.h"

/* Why a series may not be defined so, in `arena`; or NULL. `before` is NULL for a new one. */
const char *series_objection(struct arena *arena, const struct config *config, const char *scope,
                             const struct series *before, const struct series *after);

/* Says which rule is meant for a series of the file, but matches none of its rows; or is NULL. */
const char *rule_objection(struct arena *arena, const struct config *config);

#endif
