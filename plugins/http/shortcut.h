/*
 * The commonest reply, written straight to the socket: a success for a POST on a plain HTTP/1.1
 * connection that stays open. evhttp would take twice the instructions and another turn of the
 * loop.
 */
#ifndef SEQ_HTTP_SHORTCUT_H
#define SEQ_HTTP_SHORTCUT_H

#include "http/frontend.h"

/*
 * Sends what respond() would for status 200, and ends the exchange; or for any other kind of
 * request does nothing and returns false. No header may have been added.
 */
SEQ_MUST_CHECK bool shortcut_respond(const struct exchange *exchange, const char *type,
                                     GString *body);

#endif
