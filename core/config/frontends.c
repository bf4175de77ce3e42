/* The `frontends` section. */
#include "base/text.h"
#include "config/module.h"
#include "config/sections.h"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/un.h>

static void read_unix_address(struct section entry, const char *path,
                              struct frontend_config *frontend)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t room = sizeof address.sun_path;
    if (!*path || g_strlcpy(address.sun_path, reader_path(entry.reader, path), room) >= room)
        section_fail(entry, "listen", "expected a socket path of under %zu bytes in all", room);
    memcpy(&frontend->address, &address, sizeof address);
    frontend->address_length = sizeof address;
}

static void read_inet_address(struct section entry, struct frontend_config *frontend)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^(?|\\[(.+)\\]|([^:]+)):([0-9]{1,5})$", frontend->listen, 0, 0);
    if (g_strv_length(parts) != 4 || g_ascii_strtoll(parts[2], NULL, 10) > UINT16_MAX) {
        section_fail(entry, "listen",
                     "expected host:port, [v6]:port or unix:PATH, with a port up to 65535, not "
                     "\"%s\"",
                     frontend->listen);
        return;
    }

    /* Clients try IPv4 first or second, but they do try it; so that is what a name stands for. */
    struct addrinfo hints = {.ai_family = frontend->listen[0] == '[' ? AF_INET6 : AF_INET,
                             .ai_socktype = SOCK_STREAM,
                             .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(parts[1], parts[2], &hints, &found);
    if (failure) {
        section_fail(entry, "listen", "expected an address of this machine, but \"%s\" gives: %s",
                     parts[1], gai_strerror(failure));
        return;
    }
    memcpy(&frontend->address, found->ai_addr, found->ai_addrlen);
    frontend->address_length = found->ai_addrlen;
    freeaddrinfo(found);
}

static bool is_local(const struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    if (address->ss_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return true;
}

static void read_address(struct section entry, struct frontend_config *frontend)
{
    section_require(entry, "listen");
    frontend->listen = section_text(entry, "listen");
    if (!frontend->listen)
        return;
    if (g_str_has_prefix(frontend->listen, "unix:"))
        read_unix_address(entry, frontend->listen + strlen("unix:"), frontend);
    else
        read_inet_address(entry, frontend);

    bool anonymous = section_boolean(entry, "allow_anonymous", false);
    frontend->needs_tokens = !anonymous && !is_local(&frontend->address);
}

static const char *read_tls_file(struct section tls, const char *key, bool serves)
{
    section_require(tls, key);
    const char *path = section_path(tls, key);
    if (serves && path && !g_file_test(path, G_FILE_TEST_EXISTS))
        section_fail(tls, key, "expected a PEM file at %s", path);
    return path;
}

static void read_tls(struct section entry, struct frontend_config *frontend, bool serves)
{
    static const char *const keys[] = {"certificate", "key", NULL};

    struct section tls;
    if (!section_child(entry, "tls", &tls))
        return;
    section_allow(tls, keys, NULL);
    frontend->certificate = read_tls_file(tls, "certificate", serves);
    frontend->key = read_tls_file(tls, "key", serves);
}

void read_frontends(struct config *config, struct section root, const char *const *folders,
                    bool serves)
{
    static const char *const keys[] = {"plugin",          "listen",          "tls",
                                       "allow_anonymous", "max_connections", NULL};

    struct section *entries = section_children(root, "frontends", &config->frontend_count);
    config->frontends = arena_new(&config->arena, struct frontend_config, config->frontend_count);
    for (size_t i = 0; i < config->frontend_count; i++) {
        struct frontend_config *frontend = &config->frontends[i];
        frontend->plugin = (const struct seq_plugin *)module_read(
            entries[i], MODULE_PLUGIN, folders, keys, &frontend->settings);
        frontend->plugin_name = section_text(entries[i], "plugin");
        read_address(entries[i], frontend);
        if (serves && frontend->needs_tokens && config->token_count == 0)
            section_fail(entries[i], "listen",
                         "%s is open to the network and there are no tokens; expected a loopback "
                         "address, tokens, or allow_anonymous: true",
                         frontend->listen);
        read_tls(entries[i], frontend, serves);
        frontend->max_connections =
            section_integer(entries[i], "max_connections", 1, 10000000, 10000);
    }
}
