/*
 * The prepared statements of one session, on its store's thread. Planning the two statements of a
 * draw costs PostgreSQL more than running them.
 */
#ifndef SEQ_PGSQL_PREPARED_H
#define SEQ_PGSQL_PREPARED_H

#include "dbi/query.h"

struct prepared {
    GHashTable *names;      /* by the text of the statement */
    GPtrArray *unconfirmed; /* the texts of those whose PREPARE may not have run */
    unsigned attempts;
};

void prepared_init(struct prepared *prepared);
void prepared_clear(struct prepared *prepared);

/*
 * Appends to `store->query` the execution of its statement, and the first time its PREPARE. Once
 * the session has too many, a new one goes as plain text.
 */
void prepared_add(struct prepared *prepared, struct seq_store *store);

/* Says whether the query with those statements succeeded. If not, they are prepared anew. */
void prepared_settle(struct prepared *prepared, bool succeeded);

#endif
