#include "mysql/connect.h"

#include "dbi/server.h"
#include "dbi/store.h"

/* libdbi has no TLS options, but MariaDB's client library reads them from the host. */
static char *host_with_tls(const char *host, const struct seq_settings *settings)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "host=%s;ssl_ca=%s;ssl_verify_server_cert=1", host,
                    seq_setting(settings, "tls_ca"));
    if (seq_setting(settings, "tls_certificate"))
        g_string_append_printf(text, ";ssl_cert=%s;ssl_key=%s",
                               seq_setting(settings, "tls_certificate"),
                               seq_setting(settings, "tls_key"));
    return g_string_free(text, FALSE);
}

/*
 * The client takes no host, and "localhost" in small letters, to mean its default socket, whatever
 * the port. Resolvers and certificates ignore the case. Free with g_free().
 */
static char *host_of(const struct seq_settings *settings)
{
    g_autofree char *host = server_list(settings, "host");
    if (host && strcmp(host, "localhost") != 0)
        return g_steal_pointer(&host);
    return g_strdup(seq_setting(settings, "port") ? "LOCALHOST" : "localhost");
}

static enum seq_outcome explain_refusal(const struct seq_store *store, struct seq_error *error)
{
    bool tls = seq_setting(store->settings, "tls_ca") != NULL;
    const char *hint = NULL;
    switch (dbi_conn_error(store->connection, NULL)) {
    case 1049: /* unknown database */
        return store->access.may_create ? SEQ_LOST : SEQ_MISSING;
    case 1045: /* access denied */
        hint = tls ? NULL : "if the account demands TLS, set tls_ca";
        break;
    case 3159:
        hint = "the server demands TLS, so set tls_ca";
        break;
    case 2026: /* any failure of TLS */
        hint = strstr(error->message, "ertificate")
                   ? "it must come from tls_ca and name the host, as MySQL's self-made one does not"
                   : NULL;
        break;
    default:
        break;
    }
    return hint ? sql_fail(error, SEQ_LOST, "%s; %s", error->message, hint) : SEQ_LOST;
}

enum seq_outcome connect_mysql(struct seq_store *store, struct seq_error *error)
{
    const struct seq_settings *settings = store->settings;
    if (seq_setting(settings, "tls_ca") && !store_has_native_function(store, "mariadb_get_infov"))
        return sql_fail(
            error, SEQ_FAILED,
            "tls_ca needs a libdbi driver that uses MariaDB Connector/C, and this one "
            "uses Oracle's client library; rebuild it, or connect through a TLS tunnel");
    dbi_conn connection = store->connection;
    g_autofree char *host = host_of(settings);
    const char *port = seq_setting(settings, "port");
    bool is_socket = *host == '/';
    g_autofree char *secure =
        seq_setting(settings, "tls_ca") ? host_with_tls(host, settings) : NULL;
    dbi_conn_set_option(connection, "host", secure ? secure : is_socket ? "localhost" : host);
    if (is_socket)
        dbi_conn_set_option(connection, "mysql_unix_socket", host);
    if (port)
        dbi_conn_set_option_numeric(connection, "port", (int)g_ascii_strtoll(port, NULL, 10));
    dbi_conn_set_option_numeric(connection, "mysql_client_found_rows", 1);
    dbi_conn_set_option_numeric(connection, "mysql_client_multi_statements", 1);
    enum seq_outcome outcome = server_connect(store, error);
    return outcome == SEQ_LOST ? explain_refusal(store, error) : outcome;
}
