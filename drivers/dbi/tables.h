/* The tables, as the steps that make them, and what statements must know of their indexes. */
#ifndef SEQ_DBI_TABLES_H
#define SEQ_DBI_TABLES_H

#include "dbi/dialect.h"

enum {
    SCHEMA_VERSION = 3
};

#define PREFIX_CONSTRAINT "mdm_sequence_prefix"

/* A setting of PostgreSQL's. While it is on, inserting a ticket takes no advisory lock. */
#define IS_SERVER "micro_seq.is_server"

/* The ledger's columns after its id, in the order of the members of struct seq_entry. */
#define ENTRY_COLUMNS                                                                     \
    "kind, prefix, first_number, last_number, first_code, last_code, idem_key, made_by, " \
    "reason, made_at, doc_date, ref, hash, open_count"

/* The condition of the partial index of keys, which leaves out those with SEQ_KEY_FOREVER. */
#define IS_EXPIRING "expires < 9223372036854775807"

/*
 * The conditions of the ledger's partial indexes. A statement must repeat one word for word to use
 * its index. Release 1.0 wrote no open_count, so null stands for all of a draw's numbers.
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

/* One statement of a migration. It suits every earlier schema, and may be repeated. */
struct step {
    unsigned databases; /* those that need it, as bits of enum database */
    const char *table;  /* the one that it locks */
    const char *sql;
    const char *column;  /* it is left out if the table has this column; or NULL */
    const char *index;   /* it is left out if the table has this index; or NULL */
    const char *dropped; /* it is left out if the table lacks this column; or NULL */
};

/* In their order, ending with a NULL `sql`. The last one records SCHEMA_VERSION. */
extern const struct step steps[];

/* The step's statement with the dialect's types. Free with g_free(). */
char *step_sql(const struct step *step, const struct dialect *dialect);

/* A query that counts something if the step is to be left out; or NULL. Free with g_free(). */
char *step_done_query(const struct step *step, const struct dialect *dialect);

/* One of the dialect's count_ queries, with its names filled in. Free with g_free(). */
char *count_query(const char *query, const char *table, const char *name);

#endif
