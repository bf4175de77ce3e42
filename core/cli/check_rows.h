/* The rows of mdm_sequence on which a draw would fail, now or later. It only reads. */
#ifndef SEQ_CLI_CHECK_ROWS_H
#define SEQ_CLI_CHECK_ROWS_H

#include "txn/connection.h"
#include "txn/database.h"

/* Reports each to `survey`, which the driver has filled in on this connection. */
enum seq_outcome check_rows(const struct database *database, struct connection *connection,
                            const struct seq_survey *survey);

#endif
