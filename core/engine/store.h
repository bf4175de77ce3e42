/* The third step of a transaction: writing what was decided. */
#ifndef SEQ_ENGINE_STORE_H
#define SEQ_ENGINE_STORE_H

#include "engine/link.h"
#include "engine/sheet.h"

/* Sets `wrote` if the sheet has any change. New and edited lines then hold what the table does. */
enum seq_outcome store(struct link *link, struct sheet *sheet, bool *wrote);

/* Gives the jobs that succeeded the records that they answer with, now that these are final. */
enum seq_outcome store_complete_answers(struct link *link, struct sheet *sheet,
                                        const struct jobs *jobs);

#endif
