/* What the dialects share to survey a database. */
#ifndef SEQ_DBI_SURVEY_H
#define SEQ_DBI_SURVEY_H

#include "dbi/sql.h"

#pragma GCC visibility push(default)

void survey_report(const struct seq_survey *survey, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reports a setting that can lose commits, unless the backend allows that. */
void survey_report_weak(const struct seq_store *store, const struct seq_survey *survey,
                        const char *setting, const char *durable_value);

/* How a database server's dialect asks about rights. Names are quoted as SQL needs them. */
struct rights_check {
    enum seq_outcome (*lacks)(struct seq_store *store, const char *table, const char *right,
                              bool *is_lacking, struct seq_error *error);
    const char *account;
    const char *schema;
};

/* Reports the rights on tables that the account lacks, and sets `may_read_rows`. */
enum seq_outcome survey_rights(struct seq_store *store, struct seq_survey *survey,
                               const struct rights_check *check, struct seq_error *error);

#pragma GCC visibility pop

#endif
