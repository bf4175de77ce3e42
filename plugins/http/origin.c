#include "http/origin.h"

#include "http/response.h"

/* An authority without its port and brackets. Free with g_free(). */
static char *host_in(const char *authority)
{
    const char *close = *authority == '[' ? strchr(authority, ']') : NULL;
    return close ? g_strndup(authority + 1, (size_t)(close - authority - 1))
                 : g_strndup(authority, strcspn(authority, ":"));
}

static bool is_listed(const struct seq_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (g_ascii_strcasecmp(settings->items[i].value, name) == 0)
            return true;
    return false;
}

/* Anyone can point a name of theirs at this machine, but not an address or localhost. */
static bool is_own_host(const struct seq_settings *settings, const char *authority)
{
    g_autofree char *name = host_in(authority);
    return g_hostname_is_ip_address(name) || g_ascii_strcasecmp(name, "localhost") == 0 ||
           is_listed(settings, name);
}

/* A proxy in front may have changed the scheme, and the Host too. */
static bool is_own_origin(const struct seq_settings *settings, const char *origin, const char *host)
{
    const char *authority = strstr(origin, "://");
    return authority && ((host && g_ascii_strcasecmp(authority + 3, host) == 0) ||
                         is_listed(settings, authority + 3));
}

bool origin_check(const struct exchange *exchange)
{
    const struct seq_frontend *frontend = exchange->frontend;
    const char *host = header_of(exchange, "Host");
    const char *origin = header_of(exchange, "Origin");
    if (host && !is_own_host(frontend->settings, host) &&
        frontend->host->admits(frontend->host, NULL))
        respond_error(
            exchange, SEQ_FORBIDDEN,
            "Host %.100s is not known here; add it to this front end's hosts, or set tokens", host);
    else if (origin && !is_own_origin(frontend->settings, origin, host))
        respond_error(
            exchange, SEQ_FORBIDDEN,
            "Origin %.100s is another site; call from a server, or serve both under one name",
            origin);
    else
        return true;
    return false;
}

const char *origin_check_hosts(const struct seq_settings *settings, struct seq_error *error)
{
    for (size_t i = 0; i < settings->count; i++) {
        const char *name = settings->items[i].value;
        if (!*name || name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".-_")]) {
            g_strlcpy(error->message,
                      "expected names such as seq.example.com, with no scheme or port",
                      sizeof error->message);
            return "hosts";
        }
    }
    return NULL;
}
