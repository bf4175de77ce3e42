/* A body gathered in a nameless temporary file, so that its length is known before it is sent. */
#ifndef SEQ_HTTP_SPOOL_H
#define SEQ_HTTP_SPOOL_H

#include "http/frontend.h"

struct spool;

/* Where these two fail, they answer the request with the reason, and return NULL or false. */
struct spool *spool_new(const struct exchange *exchange);
SEQ_MUST_CHECK bool spool_append(struct spool *spool, const struct exchange *exchange,
                                 const GString *bytes);

/* Answers 200, with the headers set so far. Takes the spool. */
void spool_respond(struct spool *spool, const struct exchange *exchange);

void spool_free(struct spool *spool);

#endif
