/* The settings of a MySQL or MariaDB server, and the account's rights there. It changes nothing. */
#ifndef SEQ_MYSQL_SURVEY_H
#define SEQ_MYSQL_SURVEY_H

#include "dbi/dialect.h"

/* Ends a SELECT of those of our tables that have no transactions. */
#define FROM_OTHER_ENGINES                                                                       \
    " FROM information_schema.tables WHERE table_schema = DATABASE() AND engine <> 'InnoDB'"     \
    " AND table_name IN ('mdm_sequence', 'micro_seq_key', 'micro_seq_ledger', 'micro_seq_meta'," \
    " 'micro_seq_ticket')"

/* As the dialect's `survey`, but without the traits. */
enum seq_outcome survey_server(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error);

#endif
