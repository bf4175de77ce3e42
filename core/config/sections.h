/*
 * The readers of the file's larger parts, for config.c. Each reports through the section's reader.
 */
#ifndef SEQ_CONFIG_SECTIONS_H
#define SEQ_CONFIG_SECTIONS_H

#include "config/model.h"
#include "config/reader.h"

/* The two after it name the backends that this reads. */
void read_backends(struct config *config, struct section root, const char *const *folders);
void read_rules(struct config *config, struct section root);
void read_tenants(struct config *config, struct section root);

void read_witness(struct config *config, struct section root, const char *const *folders);
void read_series(struct config *config, struct section root);
void read_tokens(struct config *config, struct section root);

/* For whoever `serves`, call this after read_tokens(), since a public address needs them. */
void read_frontends(struct config *config, struct section root, const char *const *folders,
                    bool serves);

#endif
