/* The settings of a PostgreSQL server, and the account's rights there. It changes nothing. */
#ifndef SEQ_PGSQL_SURVEY_H
#define SEQ_PGSQL_SURVEY_H

#include "dbi/dialect.h"

/* As the dialect's `survey`, but without the traits. */
enum seq_outcome survey_server(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error);

#endif
