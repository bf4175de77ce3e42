/*
 * A bufferevent costs four system calls a request beyond the read and the write. So in plain text
 * we do those two ourselves, and leave it only the replies that the socket will not take at once.
 */
#include "common/wire.h"

#include "common/unsent.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>

#include <errno.h>

enum {
    READ_SIZE = 16 * 1024
};

static bool would_block(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static void on_readable(evutil_socket_t fd, short events G_GNUC_UNUSED, void *context)
{
    struct wire *wire = context;
    char bytes[READ_SIZE];
    ssize_t count = recv(fd, bytes, sizeof bytes, 0);
    if (count > 0)
        g_string_append_len(wire->input, bytes, count);
    if (count >= 0 || !would_block())
        wire->notify(wire, count > 0 ? WIRE_READ : count == 0 ? WIRE_ENDED : WIRE_BROKEN);
}

static void on_decrypted(struct bufferevent *stream, void *context)
{
    struct wire *wire = context;
    size_t count = evbuffer_get_length(bufferevent_get_input(stream));
    g_string_set_size(wire->input, wire->input->len + count);
    bufferevent_read(stream, wire->input->str + wire->input->len - count, count);
    wire->notify(wire, WIRE_READ);
}

static void on_flushed(struct bufferevent *stream G_GNUC_UNUSED, void *context)
{
    struct wire *wire = context;
    wire->notify(wire, WIRE_FLUSHED);
}

static void on_event(struct bufferevent *stream, short events, void *context)
{
    struct wire *wire = context;
    if (events & BEV_EVENT_CONNECTED)
        return;
    bool ended = (events & BEV_EVENT_EOF) && (events & BEV_EVENT_READING);
    if (ended) /* libevent has stopped writing too */
        bufferevent_enable(stream, EV_WRITE);
    wire->notify(wire, ended ? WIRE_ENDED : WIRE_BROKEN);
}

void wire_open(struct wire *wire, const struct seq_host *host, int fd,
               void (*notify)(struct wire *wire, enum wire_event event))
{
    *wire = (struct wire){.host = host,
                          .stream = host->stream_new(host, fd),
                          .input = g_string_new(NULL),
                          .notify = notify};
    unsent_watch(host, wire->stream);
    bufferevent_setcb(wire->stream, on_decrypted, on_flushed, on_event, wire);
    if (!host->tls)
        wire->readable = event_new(host->base, fd, EV_READ | EV_PERSIST, on_readable, wire);
    wire_set_reading(wire, true);
}

void wire_close(struct wire *wire)
{
    g_clear_pointer(&wire->readable, event_free);
    unsent_forget(wire->host, wire->stream);
    g_clear_pointer(&wire->stream, bufferevent_free);
    g_string_free(wire->input, TRUE);
    wire->host->stream_closed(wire->host);
}

void wire_set_reading(struct wire *wire, bool reading)
{
    if (wire->reading == reading)
        return;
    wire->reading = reading;
    if (!wire->readable)
        (reading ? bufferevent_enable : bufferevent_disable)(wire->stream, EV_READ);
    else if (reading)
        event_add(wire->readable, NULL);
    else
        event_del(wire->readable);
}

size_t wire_unsent(const struct wire *wire)
{
    return evbuffer_get_length(bufferevent_get_output(wire->stream));
}

bool wire_send(struct wire *wire, GString *bytes)
{
    ssize_t sent = 0;
    if (bytes->len > 0 && wire->readable && wire_unsent(wire) == 0)
        sent = send(event_get_fd(wire->readable), bytes->str, bytes->len, MSG_NOSIGNAL);
    if (sent < 0 && !would_block())
        return false;
    size_t done = sent < 0 ? 0 : (size_t)sent;
    if (done < bytes->len)
        bufferevent_write(wire->stream, bytes->str + done, bytes->len - done);
    g_string_truncate(bytes, 0);
    return true;
}
