/* The tables, as the steps that make them, and what statements must know of their indexes. */
#ifndef SEQ_DBI_TABLES_H
#define SEQ_DBI_TABLES_H

#include "dbi/dialect.h"

enum {
    SCHEMA_VERSION = 2
};

#define PREFIX_CONSTRAINT "mdm_sequence_prefix"

/*
 * The conditions of the ledger's partial indexes. A statement must repeat one word for word to use
 * its index. Release 1.0 writes no open_count, so null stands for all of a draw's numbers.
 */
#define IS_NO_DRAW "kind <> 'draw'"
#define IS_OPEN "kind = 'draw' AND COALESCE(open_count, 1) > 0"
#define IS_HASHED "hash IS NOT NULL"
#define IS_UNHASHED "hash IS NULL"
#define IS_WIDE "last_number - first_number > 9"

/* Only partial indexes have this order, so PostgreSQL takes them whatever its statistics say. */
#define PARTIAL_ORDER "(id + 0)"

/* The number of digits in the distance between an entry's ends. */
#define SPAN_DIGITS "LENGTH('' || (last_number - first_number))"

/* A statement that may be repeated. */
struct step {
    int schema;         /* the version that it leads to */
    unsigned databases; /* those that need it, as bits of enum database */
    const char *sql;
    const char *done; /* a query that counts something once `sql` must not run again; or NULL */
};

/* In their order, ending with a NULL `sql`. The last of each version records that version. */
extern const struct step steps[];

/* The step's statement with the dialect's types. Free with g_free(). */
char *step_sql(const struct step *step, const struct dialect *dialect);

#endif
