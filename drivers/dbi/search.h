/*
 * The parts of a search for rows that lie in other tables. Each function holds its SELECTs back, so
 * its arguments must last until sql_finish_selects().
 */
#ifndef SEQ_DBI_SEARCH_H
#define SEQ_DBI_SEARCH_H

#include "dbi/dialect.h"

struct meta_finder {
    seq_meta_fn *found;
    void *context;
};

enum seq_outcome metas_search(struct seq_store *store, const struct seq_meta *wanted, size_t count,
                              struct meta_finder *finder, struct seq_error *error);

#endif
