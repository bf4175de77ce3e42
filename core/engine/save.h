/* The third step of a transaction: writing what was decided. */
#ifndef SEQ_ENGINE_SAVE_H
#define SEQ_ENGINE_SAVE_H

#include "engine/sheet.h"

/* New and edited rows that a job used then hold what the table does, with their ids and times. */
enum seq_outcome save(struct connection *connection, struct sheet *sheet);

#endif
