#include "net/socket.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static const char *unix_path(const struct sockaddr_storage *address)
{
    return address->ss_family == AF_UNIX ? ((const struct sockaddr_un *)address)->sun_path : NULL;
}

void socket_unlink(const struct frontend_config *config)
{
    const char *path = unix_path(&config->address);
    struct stat file;
    if (path && lstat(path, &file) == 0 && S_ISSOCK(file.st_mode))
        unlink(path);
}

/* A server that was killed leaves its socket's file behind, with nobody listening. */
static void remove_if_stale(const struct frontend_config *config)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)&config->address, config->address_length) != 0 &&
        errno == ECONNREFUSED)
        socket_unlink(config);
    close(probe);
}

static bool prepare(int fd, const struct frontend_config *config)
{
    const int on = 1;
    if (config->address.ss_family == AF_UNIX) {
        remove_if_stale(config);
        return true;
    }
    /* Accepted connections inherit these. */
    return setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on) == 0 &&
           setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0;
}

int socket_listen(const struct frontend_config *config, struct seq_error *error)
{
    int fd = socket(config->address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && prepare(fd, config) &&
        bind(fd, (const struct sockaddr *)&config->address, config->address_length) == 0 &&
        listen(fd, SOMAXCONN) == 0)
        return fd;

    error_set(error, "%s cannot listen on %s: %s", config->plugin_name, config->listen,
              g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

char *socket_name(int fd)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    getsockname(fd, (struct sockaddr *)&address, &length);
    if (unix_path(&address))
        return g_strconcat("unix:", unix_path(&address), NULL);

    char host[NI_MAXHOST] = "?";
    char port[NI_MAXSERV] = "?";
    getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}
