/* What the statements on mdm_sequence share. */
#ifndef SEQ_DBI_ROWS_H
#define SEQ_DBI_ROWS_H

#include "dbi/dialect.h"

/*
 * In quotes: the original's column is text, where any word would equal the number 0. IS TRUE keeps
 * a planner from scanning the whole index for it, as it would while the table is small.
 */
#define LIVE "(deleted = '0') IS TRUE"

/* Starts a SELECT with the columns that row_from() reads. The row borrows the cells' texts. */
void add_row_columns(struct seq_store *store);
struct seq_row row_from(const struct cell *cells);

#endif
