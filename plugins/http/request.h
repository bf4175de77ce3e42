/* What a request says: its parameters, credential and preferences. */
#ifndef SEQ_HTTP_REQUEST_H
#define SEQ_HTTP_REQUEST_H

#include "http/frontend.h"

/*
 * The names and values, in turn, of the query string, the body and Idempotency-Key. `op` may be
 * NULL. If they cannot be read, answers the request and returns NULL.
 */
GPtrArray *request_pairs(const struct exchange *exchange, const struct seq_op *op);

/* The value of the first pair with this name, or NULL. */
const char *request_value(const GPtrArray *pairs, const char *name);

/* Submits an operation with those pairs, and with the request's credential and language. */
void request_submit(const struct exchange *exchange, const struct seq_op *op,
                    const GPtrArray *pairs,
                    void (*done)(void *context, const struct seq_reply *reply), void *context);

/* The bearer token, or NULL. */
const char *request_credential(const struct exchange *exchange);

/* Whether the first of the items with the highest q in this header is `wanted`, or a variant. */
bool request_prefers(const struct exchange *exchange, const char *header, const char *wanted);

#endif
