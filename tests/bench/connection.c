#include "connection.h"

#include <err.h>
#include <stdlib.h>

dbi_conn connection_open(dbi_inst instance, char *const words[static 5])
{
    dbi_conn conn = dbi_conn_new_r(words[0], instance);
    if (!conn)
        errx(EXIT_FAILURE, "libdbi's %s driver is not installed", words[0]);
    dbi_conn_set_option(conn, "host", "127.0.0.1");
    dbi_conn_set_option_numeric(conn, "port", (int)strtol(words[1], NULL, 10));
    dbi_conn_set_option(conn, "dbname", words[2]);
    dbi_conn_set_option(conn, "username", words[3]);
    dbi_conn_set_option(conn, "password", words[4]);
    if (dbi_conn_connect(conn) < 0)
        errx(EXIT_FAILURE, "cannot connect to 127.0.0.1:%s", words[1]);
    return conn;
}

dbi_result connection_query(dbi_conn conn, const char *sql)
{
    dbi_result result = dbi_conn_query(conn, sql);
    if (!result) {
        const char *message = NULL;
        dbi_conn_error(conn, &message);
        errx(EXIT_FAILURE, "%s: %s", sql, message);
    }
    return result;
}

void connection_run(dbi_conn conn, const char *sql)
{
    dbi_result_free(connection_query(conn, sql));
}
