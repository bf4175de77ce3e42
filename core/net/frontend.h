/* One configured front end: its socket, its plugin, and the host that serves it. Loop thread. */
#ifndef SEQ_NET_FRONTEND_H
#define SEQ_NET_FRONTEND_H

#include "net/relay.h"
#include "net/tls.h"

/* What all front ends share. */
struct commons {
    struct event_base *base;
    struct relay relay;
    int64_t connections;
    int64_t max_connections; /* leaves descriptors for the databases */
};

struct frontend {
    struct seq_host host; /* first, so that the two convert */
    const struct frontend_config *config;
    struct commons *commons;
    SSL_CTX *tls;
    struct evconnlistener *listener;
    struct seq_frontend *running;
    struct event *retry;
    int64_t connections;
    bool draining;
    struct log_throttle pause_log;
};

/* Binds the socket. Whether that works or not, call frontend_close() in the end. */
SEQ_MUST_CHECK bool frontend_open(struct frontend *frontend, const struct frontend_config *config,
                                  struct commons *commons, struct seq_error *error);
void frontend_start(struct frontend *frontend);

/* Accepts nothing more. Returns true once every reply has been sent. */
bool frontend_drain(struct frontend *frontend);

/* Accepts a zeroed front end. */
void frontend_close(struct frontend *frontend);

#endif
