/* The ledger's columns of schema 1, which those of schema 2 follow. */
#ifndef SEQ_DBI_ENTRIES_H
#define SEQ_DBI_ENTRIES_H

#include "dbi/dialect.h"

#define ENTRY_COLUMNS                                                                     \
    "kind, prefix, first_number, last_number, first_code, last_code, idem_key, made_by, " \
    "reason, made_at"

/* Reads the id and then those columns. The entry borrows the cells' texts. */
struct seq_entry entry_from(const struct cell *cells);

#endif
