/* The first step of a transaction: reading, in a few statements, all that `decide` will look at. */
#ifndef SEQ_ENGINE_LOAD_H
#define SEQ_ENGINE_LOAD_H

#include "engine/engine.h"
#include "engine/sheet.h"

/* Lets the group grow once its rows are read. */
enum seq_outcome load(struct engine *engine, struct link *link, struct sheet *sheet,
                      struct group *group);

/* Reads the highest number in the ledger of each of these lines. */
enum seq_outcome load_ledger_tops(struct link *link, struct sheet *sheet, const GPtrArray *lines);

/* Fills the sheet's `covering` with the entries that hold any of these numbers. */
enum seq_outcome load_covering(struct link *link, struct sheet *sheet, const char *prefix,
                               int64_t first, int64_t last);

#endif
