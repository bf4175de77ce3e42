/* What evhttp does not do for a connection: count it, and bound its input in size and time. */
#ifndef SEQ_HTTP_CONNECTION_H
#define SEQ_HTTP_CONNECTION_H

#include "http/frontend.h"

struct connection {
    struct seq_frontend *frontend;
    struct bufferevent *stream;
    struct event *adoption;
    struct event *watch; /* see on_watch() */
    bool has_read;
    int64_t request_began; /* 0 between requests */
    bool cut;

    /* Called as the connection closes, if set. */
    void (*on_close)(void *context);
    void *context;
};

/* For evhttp_set_bevcb(), with the front end as its argument. */
struct bufferevent *connection_new(struct event_base *base, void *frontend);

/* NULL if the request's client has gone. */
struct connection *connection_of(const struct exchange *exchange);

/* A whole request has arrived. */
void connection_begin_exchange(struct connection *connection);

/* Closes it soon, without sending what is left. */
void connection_cut(struct connection *connection);

/*
 * Frees a request that its client has left, unless evhttp will, as it does when the server stops.
 */
void connection_abandon(const struct exchange *exchange);

/* Whether every reply has been written. */
bool connections_are_flushed(const struct seq_frontend *frontend);

/* After evhttp_free(), for those that were only just accepted. */
void connections_free(struct seq_frontend *frontend);

#endif
