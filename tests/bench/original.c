/*
 * The original module's draw on MySQL or MariaDB, one transaction at a time as its mutex allows,
 * without the cost of Java, its ORM or a connection pool. On PostgreSQL, pgbench runs the same.
 */
#include <dbi/dbi.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "tally.h"

static dbi_result query(dbi_conn conn, const char *sql)
{
    dbi_result result = dbi_conn_query(conn, sql);
    if (!result) {
        const char *message = NULL;
        dbi_conn_error(conn, &message);
        errx(EXIT_FAILURE, "%s: %s", sql, message);
    }
    return result;
}

static void draw(dbi_conn conn)
{
    dbi_result row = query(conn, "SELECT seq_name, prefix, sequence, code_length, version "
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

    dbi_result update = query(conn, sql);
    if (dbi_result_get_numrows_affected(update) != 1)
        errx(EXIT_FAILURE, "the version guard failed");
    dbi_result_free(update);
    dbi_result_free(query(conn, "COMMIT"));
}

int main(int argc, char **argv)
{
    static struct tally tally;
    if (argc != 6)
        errx(2, "usage: bench-original PORT DATABASE USER PASSWORD SECONDS");

    dbi_inst instance = NULL;
    dbi_conn conn =
        dbi_initialize_r(NULL, &instance) > 0 ? dbi_conn_new_r("mysql", instance) : NULL;
    if (!conn)
        errx(EXIT_FAILURE, "libdbi's mysql driver is not installed");
    dbi_conn_set_option(conn, "host", "127.0.0.1");
    dbi_conn_set_option_numeric(conn, "port", (int)strtol(argv[1], NULL, 10));
    dbi_conn_set_option(conn, "dbname", argv[2]);
    dbi_conn_set_option(conn, "username", argv[3]);
    dbi_conn_set_option(conn, "password", argv[4]);
    if (dbi_conn_connect(conn) < 0)
        errx(EXIT_FAILURE, "cannot connect to 127.0.0.1:%s", argv[1]);
    /* Set once, so that a draw costs only three round trips. */
    dbi_result_free(query(conn, "SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE"));
    dbi_result_free(query(conn, "SET autocommit = 0"));

    uint64_t start = tally_now();
    uint64_t deadline = start + (uint64_t)(strtod(argv[5], NULL) * TALLY_NS_PER_SECOND);
    for (uint64_t began = start; began < deadline; began = tally_now()) {
        draw(conn);
        tally_add(&tally, tally_now() - began);
    }
    tally_print(&tally, tally_now() - start);
    dbi_conn_close(conn);
    dbi_shutdown_r(instance);
    return EXIT_SUCCESS;
}
