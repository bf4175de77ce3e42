/* Query strings and form bodies. Pure. */
#ifndef SEQ_HTTP_QUERY_H
#define SEQ_HTTP_QUERY_H

#include <micro-seq/status.h>

#include <glib.h>
#include <stdbool.h>

/*
 * Appends each name and value, decoded, to `pairs`, which must free them with g_free(). On failure
 * the last of `pairs` is the name at fault, as it was written.
 */
SEQ_MUST_CHECK bool query_parse(const char *text, size_t length, GPtrArray *pairs);

#endif
