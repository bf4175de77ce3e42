#include "http/origin.h"

#include "http/response.h"
#include "http/routes.h"

/* The length of an authority without its port. */
static size_t name_length(const char *authority)
{
    const char *close = *authority == '[' ? strchr(authority, ']') : NULL;
    return close ? (size_t)(close + 1 - authority) : strcspn(authority, ":");
}

static bool same_name(const char *one, const char *other)
{
    size_t length = name_length(one);
    return length == name_length(other) && g_ascii_strncasecmp(one, other, length) == 0;
}

static bool is_address(const char *authority)
{
    size_t bracket = *authority == '[';
    size_t length = name_length(authority);
    char name[64];
    if (length >= sizeof name || (bracket && authority[length - 1] != ']'))
        return false;
    g_strlcpy(name, authority + bracket, length - 2 * bracket + 1);
    return g_hostname_is_ip_address(name);
}

/*
 * Anyone can point a name of theirs at this machine, but not an address or localhost. The port does
 * not count, since a proxy may drop it.
 */
static bool is_own_host(const struct seq_settings *hosts, const char *host)
{
    for (size_t i = 0; i < hosts->count; i++)
        if (same_name(host, hosts->items[i].value))
            return true;
    return same_name(host, "localhost") || is_address(host);
}

/* Browsers leave out the scheme's usual port. */
static bool same_authority(const char *sent, const char *own, const char *usual_port)
{
    const char *sent_port = sent + name_length(sent);
    const char *own_port = own + name_length(own);
    return same_name(sent, own) &&
           strcmp(*sent_port ? sent_port : usual_port, *own_port ? own_port : usual_port) == 0;
}

/* A proxy in front may have changed the scheme, and the Host too. Another port is another site. */
static bool is_own_origin(const struct seq_settings *hosts, const char *origin, const char *host)
{
    const char *mark = strstr(origin, "://");
    if (!mark)
        return false;
    const char *usual_port = g_str_has_prefix(origin, "https:") ? ":443" : ":80";
    for (size_t i = 0; i < hosts->count; i++)
        if (same_authority(mark + 3, hosts->items[i].value, usual_port))
            return true;
    return host && same_authority(mark + 3, host, usual_port);
}

/*
 * Browsers send an Origin for scripts too. The console's files hold no data, and without them it
 * would be a blank page that cannot say what is wrong.
 */
static bool asks_for_console_file(const struct exchange *exchange)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(exchange->request));
    return path && console_find(path);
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
    else if (origin && !is_own_origin(frontend->settings, origin, host) &&
             !asks_for_console_file(exchange))
        respond_error(exchange, SEQ_FORBIDDEN,
                      "Origin %.100s is another site; if it is a proxy for this server, add its "
                      "name and port to this front end's hosts",
                      origin);
    else
        return true;
    return false;
}

static bool is_authority(const char *text)
{
    size_t length = name_length(text);
    const char *port = text + length;
    bool named =
        length > 0 && strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS ".-_") == length;
    return (named || is_address(text)) &&
           (!*port || (port[0] == ':' && port[1] != '0' &&
                       g_ascii_string_to_unsigned(port + 1, 10, 1, UINT16_MAX, NULL, NULL)));
}

const char *origin_check_hosts(const struct seq_settings *settings, struct seq_error *error)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (!is_authority(settings->items[i].value)) {
            g_strlcpy(error->message,
                      "expected names such as seq.example.com or seq.example.com:8443, with no "
                      "scheme or path",
                      sizeof error->message);
            return "hosts";
        }
    }
    return NULL;
}
