/* The commands that move data. Each returns false with the cause in `error`. */
#ifndef SEQ_CLI_COMMANDS_H
#define SEQ_CLI_COMMANDS_H

#include "config/config.h"

/* Prints one backend to stdout. */
SEQ_MUST_CHECK bool export_backend(const struct backend_config *backend, struct seq_error *error);

/* A NULL path means stdin. */
SEQ_MUST_CHECK bool import_file(const struct config *config, const char *path,
                                struct seq_error *error);

#endif
