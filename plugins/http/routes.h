/* The handlers that have a file to themselves. Each answers the request, now or later. */
#ifndef SEQ_HTTP_ROUTES_H
#define SEQ_HTTP_ROUTES_H

#include "http/frontend.h"

/* Streams an operation that continues as CSV. Takes `pairs`. */
void serve_download(const struct exchange *exchange, const struct seq_op *op, GPtrArray *pairs);

void serve_health(const struct exchange *exchange);
void serve_readiness(const struct exchange *exchange);
void serve_metrics(const struct exchange *exchange);
void serve_openapi(const struct exchange *exchange);

/* The console's file at this path, or NULL. */
const struct asset *console_find(const char *path);
void serve_console(const struct exchange *exchange, const struct asset *asset);

#endif
