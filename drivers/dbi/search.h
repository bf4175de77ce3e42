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

struct key_finder {
    seq_key_fn *found;
    void *context;
};

enum seq_outcome keys_search(struct seq_store *store, const struct seq_key *wanted, size_t count,
                             struct key_finder *finder, struct seq_error *error);

struct end_finder {
    const char *const *prefixes;
    size_t count;
    struct seq_ledger_end *ends;
    int64_t *rewinds; /* zeroed; receives the id of each prefix's newest rewind */
};

enum seq_outcome ends_search(struct seq_store *store, struct end_finder *finder,
                             struct seq_error *error);

/* Follows sql_finish_selects(). Only a ledger that has a rewind needs more statements. */
enum seq_outcome ends_apply_rewinds(struct seq_store *store, const struct end_finder *finder,
                                    struct seq_error *error);

#endif
