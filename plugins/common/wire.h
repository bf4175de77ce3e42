/* The bytes of one command connection, with or without TLS. Loop thread. */
#ifndef SEQ_COMMON_WIRE_H
#define SEQ_COMMON_WIRE_H

#include <micro-seq/plugin.h>

#include <glib.h>

enum wire_event {
    WIRE_READ,    /* `input` has grown */
    WIRE_FLUSHED, /* nothing is left to send */
    WIRE_ENDED,   /* the peer will send no more */
    WIRE_BROKEN,
};

struct wire {
    const struct seq_host *host;
    struct bufferevent *stream; /* NULL once closed */
    struct event *readable; /* without TLS, where the stream only takes what will not go at once */
    bool reading;
    GString *input;
    void (*notify)(struct wire *wire, enum wire_event event); /* may close the wire */
};

/* Takes the descriptor, and starts reading. */
void wire_open(struct wire *wire, const struct seq_host *host, int fd,
               void (*notify)(struct wire *wire, enum wire_event event));
void wire_close(struct wire *wire);

void wire_set_reading(struct wire *wire, bool reading);

/* Sends and empties `bytes`. Returns false if the connection is broken. */
SEQ_MUST_CHECK bool wire_send(struct wire *wire, GString *bytes);

size_t wire_unsent(const struct wire *wire);

#endif
