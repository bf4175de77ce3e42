/*
 * The part of an upgrade that needs the core's rules, and so follows the driver's migration of the
 * tables. Each step may be repeated, so several processes can do it at once, and none has to
 * finish.
 */
#ifndef SEQ_ENGINE_UPGRADE_H
#define SEQ_ENGINE_UPGRADE_H

#include "engine/engine.h"

/* Does nothing to a database that has had it. */
enum seq_outcome upgrade_data(struct engine *engine);

#endif
