/* A database that is not there must not be made anew by accident. Any thread. */
#ifndef SEQ_ENGINE_GUARDS_MISSING_H
#define SEQ_ENGINE_GUARDS_MISSING_H

#include "engine/engine.h"

/* What a writer may do to its database: it creates none that the witness has seen before. */
enum license missing_license(struct engine *engine);

/* Adds the two ways out to the error of a database that is missing. */
void missing_explain(struct engine *engine, struct seq_error *error);

#endif
