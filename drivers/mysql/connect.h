/* Connecting to MySQL or MariaDB, and saying why that failed. */
#ifndef SEQ_MYSQL_CONNECT_H
#define SEQ_MYSQL_CONNECT_H

#include "dbi/dialect.h"

enum seq_outcome connect_mysql(struct seq_store *store, struct seq_error *error);

#endif
