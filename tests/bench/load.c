/*
 * The load generator: one thread, many loopback connections. Each sends a batch of draws, waits
 * for all its replies and sends the next. It waits for every reply that it is owed, so the count
 * that it prints can be compared with the server's counter. Any failure ends it with status 1.
 */
#include <arpa/inet.h>
#include <err.h>
#include <glib.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "protocol.h"
#include "tally.h"

enum {
    EXIT_USAGE = 2,
    MAX_CONNECTIONS = 1000,
    MAX_PIPELINE = 256, /* a batch must fit the socket's buffer, since sending blocks */
    MAX_PREFIXES = 10000000,
    MAX_SECONDS = 3600,
    SILENCE_MS = 30000,
    INPUT_BYTES = 16384,
};

/* The request is rendered once; each draw only overwrites these two stretches of it. */
#define PREFIX "ORD"
#define NUMBER_SLOT "#######"
#define KEY_SLOT "@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@"

struct options {
    const struct protocol *protocol;
    char *command; /* or NULL for a plain draw */
    int port;
    int second_port; /* or 0 */
    int connections;
    int pipeline;
    int prefixes;
    gboolean in_turn;
    gboolean keys;
    gboolean rising;
    double seconds;
    gint64 requests;
};

struct connection {
    int fd;
    size_t owed;
    uint64_t sent_at;
    size_t held;
    char input[INPUT_BYTES];
};

struct load {
    struct options options;
    char *request;
    size_t request_size;
    char *number_slot; /* in request, or NULL */
    char *key_slot;    /* likewise */
    char *batch;
    GRand *random;
    uint64_t start;
    uint64_t deadline;
    uint64_t sent;
    struct tally tally;
};

static void require_range(const char *option, double value, double lowest, double highest)
{
    if (!(value >= lowest && value <= highest))
        errx(EXIT_USAGE, "--%s must be from %.10g to %.10g", option, lowest, highest);
}

static struct options parse_options(int argc, char **argv)
{
    struct options o = {
        .connections = 64, .pipeline = 1, .prefixes = 1, .seconds = 3, .requests = G_MAXINT64};
    g_autofree char *protocol = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_INT, &o.port, "The server's port on 127.0.0.1", "N"},
        {"second-port", 0, 0, G_OPTION_ARG_INT, &o.second_port,
         "Another server, for half of the connections", "N"},
        {"protocol", 0, 0, G_OPTION_ARG_STRING, &protocol, "line (default), resp or http", "NAME"},
        {"command", 0, 0, G_OPTION_ARG_STRING, &o.command,
         "Send this in place of a plain draw. {key} is fresh each time; {number} is one of "
         "--prefixes",
         "WORDS"},
        {"connections", 0, 0, G_OPTION_ARG_INT, &o.connections, "Default 64", "N"},
        {"pipeline", 0, 0, G_OPTION_ARG_INT, &o.pipeline, "Draws in a batch; default 1", "N"},
        {"prefixes", 0, 0, G_OPTION_ARG_INT, &o.prefixes, "Choose among N at random", "N"},
        {"in-turn", 0, 0, G_OPTION_ARG_NONE, &o.in_turn, "Take the prefixes in turn", NULL},
        {"keys", 0, 0, G_OPTION_ARG_NONE, &o.keys, "A fresh random key on every draw", NULL},
        {"rising", 0, 0, G_OPTION_ARG_NONE, &o.rising, "Keys rise, as order ids do", NULL},
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &o.seconds, "Stop after this; default 3", "S"},
        {"requests", 0, 0, G_OPTION_ARG_INT64, &o.requests, "Stop sooner, after N draws", "N"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &error))
        errx(EXIT_USAGE, "%s", error->message);
    if (argc > 1)
        errx(EXIT_USAGE, "unexpected argument %s", argv[1]);
    o.protocol = protocol_find(protocol ? protocol : "line");
    if (!o.protocol)
        errx(EXIT_USAGE, "--protocol must be line, resp or http");
    if (o.command && o.keys)
        errx(EXIT_USAGE, "with --command, write {key} in place of --keys");
    require_range("port", o.port, 1, UINT16_MAX);
    require_range("second-port", o.second_port, 0, UINT16_MAX);
    require_range("connections", o.connections, 1, MAX_CONNECTIONS);
    require_range("pipeline", o.pipeline, 1, MAX_PIPELINE);
    require_range("prefixes", o.prefixes, 1, MAX_PREFIXES);
    require_range("seconds", o.seconds, 0.01, MAX_SECONDS);
    require_range("requests", (double)o.requests, 1, (double)G_MAXINT64);
    return o;
}

static char *render_request(const struct options *o)
{
    if (!o->command)
        return o->protocol->request(o->prefixes > 1 ? PREFIX "-" NUMBER_SLOT "-" : PREFIX,
                                    o->keys ? KEY_SLOT : NULL);
    g_autoptr(GString) words = g_string_new(o->command);
    g_string_replace(words, "{number}", NUMBER_SLOT, 1);
    g_string_replace(words, "{key}", KEY_SLOT, 1);
    return o->protocol->command ? o->protocol->command(words->str) : NULL;
}

static void prepare_request(struct load *load)
{
    const struct options *o = &load->options;
    load->request = render_request(o);
    if (!load->request)
        errx(EXIT_USAGE, "%s cannot carry %s", o->protocol->name,
             o->command ? "--command" : "--keys");
    load->request_size = strlen(load->request);
    load->number_slot = strstr(load->request, NUMBER_SLOT);
    load->key_slot = strstr(load->request, KEY_SLOT);
    load->batch = g_malloc_n((size_t)o->pipeline, load->request_size);
    load->random = g_rand_new();
}

static void put_digits(char *slot, size_t width, uint64_t value, unsigned base)
{
    for (; width > 0; value /= base)
        slot[--width] = "0123456789abcdef"[value % base];
}

static void vary_request(struct load *load)
{
    const size_t hex_digits = 2 * sizeof(guint32);
    if (load->number_slot) {
        uint64_t pick = load->options.in_turn ? load->sent : g_rand_int(load->random);
        put_digits(load->number_slot, strlen(NUMBER_SLOT), pick % (uint64_t)load->options.prefixes,
                   10);
    }
    if (!load->key_slot)
        return;
    if (load->options.rising) {
        /* The clock counts nanoseconds, so a later run starts above every key of this one. */
        put_digits(load->key_slot, strlen(KEY_SLOT), load->start + load->sent, 10);
        return;
    }
    for (size_t at = 0; at < strlen(KEY_SLOT); at += hex_digits)
        put_digits(load->key_slot + at, hex_digits, g_rand_int(load->random), 16);
}

/* Sends nothing once the time or the number of requests is used up. */
static void send_batch(struct load *load, struct connection *connection)
{
    connection->sent_at = tally_now();
    if (connection->sent_at >= load->deadline)
        return;
    connection->owed =
        MIN((uint64_t)load->options.pipeline, (uint64_t)load->options.requests - load->sent);
    size_t size = 0;
    for (size_t i = 0; i < connection->owed; i++, load->sent++, size += load->request_size) {
        vary_request(load);
        memcpy(load->batch + size, load->request, load->request_size);
    }
    if (size > 0 && send(connection->fd, load->batch, size, MSG_NOSIGNAL) != (ssize_t)size)
        err(EXIT_FAILURE, "cannot send");
}

static void read_replies(struct load *load, struct connection *connection)
{
    ssize_t got = recv(connection->fd, connection->input + connection->held,
                       sizeof connection->input - 1 - connection->held, 0);
    if (got < 0)
        err(EXIT_FAILURE, "cannot receive");
    if (got == 0)
        errx(EXIT_FAILURE, "the server closed a connection, or sent an endless reply");
    uint64_t latency = tally_now() - connection->sent_at;
    char *end = connection->input + connection->held + got;
    *end = '\0';

    const char *next = connection->input;
    while (next < end) {
        const char *rest = NULL;
        enum reply reply = load->options.protocol->judge(next, &rest);
        if (reply == REPLY_INCOMPLETE)
            break;
        if (reply == REPLY_FAILURE || connection->owed == 0)
            errx(EXIT_FAILURE, "unexpected reply: %.600s", next);
        tally_add(&load->tally, latency);
        connection->owed--;
        next = rest;
    }
    connection->held = (size_t)(end - next);
    memmove(connection->input, next, connection->held);
    if (connection->owed == 0)
        send_batch(load, connection);
}

static void open_connection(struct connection *connection, int port, int poller)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port),
                                        .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    const struct timeval patience = {.tv_sec = SILENCE_MS / 1000};
    const int on = 1;
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = connection};
    int fd = connection->fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0 || setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (const struct sockaddr *)&address, sizeof address) != 0 ||
        epoll_ctl(poller, EPOLL_CTL_ADD, fd, &event) != 0)
        err(EXIT_FAILURE, "cannot connect to 127.0.0.1:%d", port);
}

int main(int argc, char **argv)
{
    static struct load load;
    static struct connection connections[MAX_CONNECTIONS];
    static struct epoll_event events[MAX_CONNECTIONS];

    load.options = parse_options(argc, argv);
    prepare_request(&load);
    int poller = epoll_create1(0);
    for (int i = 0; i < load.options.connections; i++) {
        gboolean to_second = load.options.second_port && i % 2 == 1;
        open_connection(&connections[i], to_second ? load.options.second_port : load.options.port,
                        poller);
    }

    load.start = tally_now();
    load.deadline = load.start + (uint64_t)(load.options.seconds * TALLY_NS_PER_SECOND);
    for (int i = 0; i < load.options.connections; i++)
        send_batch(&load, &connections[i]);
    while (load.tally.replies < load.sent) {
        int ready = epoll_wait(poller, events, MAX_CONNECTIONS, SILENCE_MS);
        if (ready == 0)
            errx(EXIT_FAILURE, "no reply for %d seconds", SILENCE_MS / 1000);
        for (int i = 0; i < ready; i++)
            read_replies(&load, events[i].data.ptr);
    }
    tally_print(&load.tally, tally_now() - load.start);
    return EXIT_SUCCESS;
}
