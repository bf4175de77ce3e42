/* Keeping pages of other sites from using this port through a visitor's browser. */
#ifndef SEQ_HTTP_ORIGIN_H
#define SEQ_HTTP_ORIGIN_H

#include "http/frontend.h"

/* Returns false after refusing the request. */
bool origin_check(const struct exchange *exchange);

/* A module's `check`, for the option `hosts`. */
const char *origin_check_hosts(const struct seq_settings *settings, struct seq_error *error);

#endif
