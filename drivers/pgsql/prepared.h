/*
 * The prepared statements of one session, on its store's thread. Planning the two statements of a
 * draw costs PostgreSQL more than running them.
 */
#ifndef SEQ_PGSQL_PREPARED_H
#define SEQ_PGSQL_PREPARED_H

#include "dbi/query.h"

struct prepared {
    GHashTable *names; /* by the text of the statement */
    unsigned attempts;
};

void prepared_init(struct prepared *prepared);
void prepared_clear(struct prepared *prepared);

/* If the store's statement has been prepared, appends its execution to `store->query`. */
bool prepared_add(const struct prepared *prepared, struct seq_store *store);

/* Runs the store's statement behind what `store->query` holds, and prepares it for next time. */
enum seq_outcome prepared_run(struct prepared *prepared, struct seq_store *store, cells_fn *each,
                              void *context, struct seq_error *error);

#endif
