/* Answering a request. Each of the `respond` functions ends the exchange. */
#ifndef SEQ_HTTP_RESPONSE_H
#define SEQ_HTTP_RESPONSE_H

#include "http/frontend.h"

#define REPLAYED_HEADER "Idempotent-Replayed"

void response_add_header(const struct exchange *exchange, const char *name, const char *value);

/* The headers that every reply has. */
void response_describe(const struct exchange *exchange, const char *type);

struct evbuffer *response_body(const struct exchange *exchange);

/* Sends the body built so far. */
void respond(const struct exchange *exchange, int http_status, const char *type);

/* In the envelope. Takes the reply's codes. */
void respond_reply(const struct exchange *exchange, const struct seq_reply *reply);
void respond_error(const struct exchange *exchange, enum seq_status status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A draw's codes, one a line. Takes them, likewise. */
void respond_lines(const struct exchange *exchange, const struct seq_reply *reply);

#endif
