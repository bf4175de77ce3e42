/* A connection to a database on loopback. Any failure ends the program with status 1. */
#ifndef BENCH_CONNECTION_H
#define BENCH_CONNECTION_H

#include <dbi/dbi.h>

/*
 * `words` are the driver, port, database, user and password. One thread connects at a time; then
 * any one thread may use the connection. The caller closes it.
 */
dbi_conn connection_open(dbi_inst instance, char *const words[static 5]);

/* The caller frees the result. */
dbi_result connection_query(dbi_conn conn, const char *sql);

/* Runs a statement whose result is not needed. */
void connection_run(dbi_conn conn, const char *sql);

#endif
