/* Loading the configuration file, and sharing it. Any thread. */
#ifndef SEQ_CONFIG_CONFIG_H
#define SEQ_CONFIG_CONFIG_H

#include "config/model.h"

enum config_use {
    CONFIG_SERVE, /* needs a front end */
    CONFIG_CHECK,
    CONFIG_LIBRARY, /* passes over `frontends` and `tokens` */
    CONFIG_CLIENT,  /* passes over `tokens`, whose secrets a client need not be able to read */
};

/*
 * Reads the file, or the built-in default if `path` is NULL. Modules are looked for in the file's
 * `module_dirs`, then in `module_folder`. Returns NULL on any mistake.
 */
struct config *config_load(const char *path, enum config_use use, const char *module_folder,
                           struct seq_error *error);

/* Its path, or what stands for that in a message. */
const char *config_name(const struct config *config);

/* A configuration lasts until each holder, and whoever loaded it, has released it. */
struct config *config_hold(struct config *config);
void config_release(struct config *config); /* accepts NULL */

#endif
