/* What evhttp does not do for a connection: count it, and bound its input in size and time. */
#ifndef SEQ_HTTP_CONNECTION_H
#define SEQ_HTTP_CONNECTION_H

#include "http/frontend.h"

struct connection {
    struct seq_frontend *frontend;
    struct bufferevent *stream;
    struct event *adoption;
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

/* Closes it soon, without sending what is left. */
void connection_cut(struct connection *connection);

/* Whether every reply has been written. */
bool connections_are_flushed(const struct seq_frontend *frontend);

/* After evhttp_free(), for those that were only just accepted. */
void connections_free(struct seq_frontend *frontend);

#endif
