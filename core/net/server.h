/* The server's life: start, reload, stop. */
#ifndef SEQ_NET_SERVER_H
#define SEQ_NET_SERVER_H

#include "config/config.h"

/* Takes the configuration and serves until SIGTERM or SIGINT. Returns false if it cannot start. */
SEQ_MUST_CHECK bool server_run(struct config *config, const char *module_folder,
                               struct seq_error *error);

/*
 * The checks that reading the file leaves out: whether its certificates load. Warns of series that
 * meet.
 */
SEQ_MUST_CHECK bool server_check(const struct config *config, struct seq_error *error);

#endif
