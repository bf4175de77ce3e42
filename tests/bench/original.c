/*
 * The original module's draw on MySQL or MariaDB, one transaction at a time as its mutex allows,
 * without the cost of Java, its ORM or a connection pool. On PostgreSQL, pgbench runs the same.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "connection.h"
#include "tally.h"

static void draw(dbi_conn conn)
{
    dbi_result row =
        connection_query(conn, "SELECT seq_name, prefix, sequence, code_length, version "
                               "FROM mdm_sequence WHERE deleted = 0 AND prefix = 'ORD'");
    if (!dbi_result_next_row(row))
        errx(EXIT_FAILURE, "mdm_sequence has no row for ORD");
    char sql[256];
    (void)snprintf(sql, sizeof sql,
                   "UPDATE mdm_sequence SET sequence = %lld, version = version + 1 "
                   "WHERE deleted = 0 AND prefix = 'ORD' AND version = %lld",
                   dbi_result_get_as_longlong(row, "sequence") + 1,
                   dbi_result_get_as_longlong(row, "version"));
    dbi_result_free(row);

    dbi_result update = connection_query(conn, sql);
    if (dbi_result_get_numrows_affected(update) != 1)
        errx(EXIT_FAILURE, "the version guard failed");
    dbi_result_free(update);
    connection_run(conn, "COMMIT");
}

int main(int argc, char **argv)
{
    static struct tally tally;
    if (argc != 7)
        errx(2, "usage: bench-original mysql PORT DATABASE USER PASSWORD SECONDS");

    dbi_inst instance = NULL;
    if (dbi_initialize_r(NULL, &instance) <= 0)
        errx(EXIT_FAILURE, "libdbi has no drivers");
    dbi_conn conn = connection_open(instance, argv + 1);
    /* Set once, so that a draw costs only three round trips. */
    connection_run(conn, "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE");
    connection_run(conn, "SET autocommit = 0");

    uint64_t start = tally_now();
    uint64_t deadline = start + (uint64_t)(strtod(argv[6], NULL) * TALLY_NS_PER_SECOND);
    for (uint64_t began = start; began < deadline; began = tally_now()) {
        draw(conn);
        tally_add(&tally, tally_now() - began);
    }
    tally_print(&tally, tally_now() - start);
    dbi_conn_close(conn);
    dbi_shutdown_r(instance);
    return EXIT_SUCCESS;
}
