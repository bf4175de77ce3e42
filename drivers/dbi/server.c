#include "dbi/server.h"

#include <fcntl.h>

char *server_list(const struct seq_settings *settings, const char *name)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < settings->count; i++) {
        if (strcmp(settings->items[i].name, name) != 0)
            continue;
        g_auto(GStrv) parts = g_strsplit(settings->items[i].value, ",", -1);
        for (char **part = parts; *part; part++)
            g_strv_builder_add(builder, g_strstrip(*part));
    }
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return *all ? g_strjoinv(",", all) : NULL;
}

static const char *blame(const char *option, const char *expected, struct seq_error *error)
{
    sql_fail(error, SEQ_FAILED, "expected %s", expected);
    return option;
}

static const char *check_tls(const struct seq_settings *settings, char **hosts,
                             struct seq_error *error)
{
    static const char *const files[] = {"tls_ca", "tls_certificate", "tls_key"};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *path = seq_setting(settings, files[i]);
        if (path && (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || strchr(path, ';')))
            return blame(files[i], "a PEM file, with no semicolon in its path", error);
    }
    bool verified = seq_setting(settings, "tls_ca") != NULL;
    bool certificate = seq_setting(settings, "tls_certificate") != NULL;
    if (certificate != (seq_setting(settings, "tls_key") != NULL) || (certificate && !verified))
        return blame(certificate ? "tls_certificate" : "tls_key",
                     "tls_ca, tls_certificate and tls_key together", error);
    for (size_t i = 0; verified && (i == 0 || hosts[i]); i++)
        if (!hosts[i] || hosts[i][0] == '/')
            return blame("tls_ca", "a host to verify the certificate against, not a socket", error);
    return NULL;
}

const char *server_check(const struct seq_settings *settings, bool many_hosts,
                         struct seq_error *error)
{
    g_autofree char *host_list = server_list(settings, "host");
    g_autofree char *port_list = server_list(settings, "port");
    g_auto(GStrv) hosts = g_strsplit(host_list ? host_list : "", ",", -1);
    g_auto(GStrv) ports = g_strsplit(port_list ? port_list : "", ",", -1);

    if (!many_hosts && g_strv_length(hosts) > 1)
        return blame("host", "one host; this driver takes no list", error);
    for (char **host = hosts; *host; host++)
        if (!**host || strchr(*host, ';'))
            return blame("host", "a host name, an address or a socket path", error);
    for (char **port = ports; *port; port++)
        if (!g_ascii_string_to_unsigned(*port, 10, 1, UINT16_MAX, NULL, NULL))
            return blame("port", "a port from 1 to 65535", error);
    if (g_strv_length(ports) > 1 && g_strv_length(ports) != g_strv_length(hosts))
        return blame("port", "one port, or one for each host", error);
    if (seq_setting(settings, "password") && seq_setting(settings, "password_file"))
        return blame("password_file", "either password or password_file", error);
    const char *weak = seq_setting(settings, "weak_durability");
    if (weak && strcmp(weak, "refuse") != 0 && strcmp(weak, "allow") != 0)
        return blame("weak_durability", "refuse or allow", error);
    return check_tls(settings, hosts, error);
}

bool server_allows_weak(const struct seq_store *store)
{
    return g_strcmp0(seq_setting(store->settings, "weak_durability"), "allow") == 0;
}

enum seq_outcome server_refuse_weak(const char *setting, const char *durable_value,
                                    struct seq_error *error)
{
    return sql_fail(error, SEQ_REFUSED,
                    "the database's %s is not %s, so a crash could lose commits and repeat codes; "
                    "change that setting, or give the backend `weak_durability: allow`",
                    setting, durable_value);
}

static bool set_password(struct seq_store *store, const struct seq_settings *settings,
                         struct seq_error *error)
{
    const char *password = seq_setting(settings, "password");
    const char *path = seq_setting(settings, "password_file");
    g_autofree char *text = NULL;
    g_autoptr(GError) failure = NULL;
    if (path && !g_file_get_contents(path, &text, NULL, &failure)) {
        sql_fail(error, SEQ_FAILED, "password_file: %s", failure->message);
        return false;
    }
    if (text) { /* editors add a byte-order mark and a line end */
        text[strcspn(text, "\r\n")] = '\0';
        password = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    }
    if (password)
        dbi_conn_set_option(store->connection, "password", (char *)password);
    return true;
}

char *server_address(const struct seq_settings *settings, const char *default_port)
{
    g_autofree char *hosts = server_list(settings, "host");
    g_autofree char *ports = server_list(settings, "port");
    return g_strdup_printf("%s:%s/%s", hosts ? hosts : "", ports ? ports : default_port,
                           seq_setting(settings, "database"));
}

enum seq_outcome server_connect(struct seq_store *store, struct seq_error *error)
{
    const struct seq_settings *settings = store->settings;
    const char *user = seq_setting(settings, "user");
    dbi_conn_set_option(store->connection, "username", (char *)(user ? user : g_get_user_name()));
    dbi_conn_set_option(store->connection, "dbname", (char *)seq_setting(settings, "database"));
    /* In seconds, for each host. Half, so that a second host still has time. */
    dbi_conn_set_option_numeric(store->connection, "timeout",
                                (int)CLAMP(store->access.timeout_ms / 2000, 2, 10));
    if (!set_password(store, settings, error))
        return SEQ_FAILED;
    if (dbi_conn_connect(store->connection) < 0) {
        const char *message = NULL;
        dbi_conn_error(store->connection, &message);
        return sql_fail(error, SEQ_LOST, "%s", message ? message : "cannot connect");
    }
    store->socket = fcntl(dbi_conn_get_socket(store->connection), F_DUPFD_CLOEXEC, 0);
    return store->socket < 0 ? sql_fail(error, SEQ_LOST, "no file descriptor is left") : SEQ_DONE;
}
