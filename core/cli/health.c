/* `micro-seq health`: asking the running server of a configuration whether it is ready. */
#include "base/error.h"
#include "cli/commands.h"

#include <errno.h>
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const struct probe {
    const char *plugin;
    const char *request;
    const char *ready; /* how the reply then starts */
} probes[] = {
    {"http", "GET /readyz HTTP/1.0\r\n\r\n", "HTTP/1.0 200"},
    {"line", "READY\nQUIT\n", "OK"},
    {"resp", "READY\r\nQUIT\r\n", "+OK"},
};

/* Returns a connected socket, or -1. Linux takes an address of all zeros for this machine. */
static int connect_to(const struct frontend_config *frontend)
{
    static const struct timeval patience = {.tv_sec = 5};
    int fd = socket(frontend->address.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 ||
        (setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
         setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
         connect(fd, (const struct sockaddr *)&frontend->address, frontend->address_length) == 0))
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/*
 * Takes the socket. The certificate is not verified: it names no local address, and nothing secret
 * is sent.
 */
static BIO *open_stream(int fd, bool tls)
{
    BIO *stream = BIO_new_socket(fd, BIO_CLOSE);
    if (!tls)
        return stream;
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    BIO *secure = BIO_new_ssl(context, 1);
    SSL_CTX_free(context);
    return BIO_push(secure, stream);
}

static int ask(struct invocation *call, const struct frontend_config *frontend,
               const struct probe *probe)
{
    int fd = connect_to(frontend);
    if (fd < 0) {
        error_set(&call->error, "no server answers on %s: %s", frontend->listen, g_strerror(errno));
        return EXIT_FAILURE;
    }
    char reply[2048] = "";
    size_t length = 0;
    BIO *stream = open_stream(fd, frontend->certificate != NULL);
    bool sent = BIO_puts(stream, probe->request) > 0;
    for (size_t more = 0;
         sent && BIO_read_ex(stream, reply + length, sizeof reply - 1 - length, &more) == 1;)
        length += more;
    BIO_free_all(stream);
    if (g_str_has_prefix(reply, probe->ready)) {
        puts(strstr(reply, "held") ? "held" : "ready");
        return EXIT_SUCCESS;
    }

    const char *body = strstr(reply, "\r\n\r\n");
    json_auto_t *envelope = json_object_from(body);
    const char *message = json_string_value(json_object_get(envelope, "msg"));
    reply[strcspn(reply, "\r\n")] = '\0';
    error_set(&call->error, "the server on %s is not ready: %s", frontend->listen,
              message  ? message
              : *reply ? reply
                       : "it gave no answer");
    return EXIT_FAILURE;
}

int run_health(struct invocation *call)
{
    const struct config *config = call->config;
    for (const struct probe *probe = probes; probe < probes + G_N_ELEMENTS(probes); probe++)
        for (size_t i = 0; i < config->frontend_count; i++)
            if (strcmp(config->frontends[i].plugin_name, probe->plugin) == 0)
                return ask(call, &config->frontends[i], probe);
    error_set(&call->error, "%s has no http, line or resp front end to ask", config_name(config));
    return EXIT_USAGE;
}
