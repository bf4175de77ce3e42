/*
 * The SELECT that opens every write transaction. It locks the one row of micro_seq_schema, which
 * orders all writers until they commit. It also makes sure that the commit will last, and that no
 * restore or upgrade has brought tables of another schema.
 */
#ifndef SEQ_MYSQL_GUARD_H
#define SEQ_MYSQL_GUARD_H

#include "dbi/dialect.h"

/* Conditions on the server's settings. MariaDB's 3 flushes more often than 1 does. */
#define FLUSHES_WEAKLY "@@innodb_flush_log_at_trx_commit NOT IN (1, 3)"
#define LOGS_WEAKLY "@@log_bin AND @@sync_binlog <> 1"

struct guard {
    bool is_due; /* it is held back */
    bool has_answered;
    int64_t finding;
};

/* Holds the SELECT back. `guard` must last until it has run. */
void guard_hold(struct guard *guard, struct seq_store *store);

/* Takes the outcome of any query, and returns it unless the guard was in that query and objects. */
enum seq_outcome guard_judge(struct guard *guard, const struct seq_store *store,
                             enum seq_outcome outcome, struct seq_error *error);

#endif
