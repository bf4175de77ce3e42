/* Reading a whole backend out. It blocks, and streams. */
#ifndef SEQ_TRANSFER_EXPORT_H
#define SEQ_TRANSFER_EXPORT_H

#include "transfer/record.h"
#include "txn/connection.h"

/* The record is borrowed. Returning false ends the export early. */
typedef bool record_fn(void *context, const struct record *record);

/* Passes on all that is live and unexpired, as of one moment. */
enum seq_outcome export_records(struct connection *connection, record_fn *emit, void *context);

#endif
