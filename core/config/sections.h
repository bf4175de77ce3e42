/* The readers of the file's larger parts. Each reports through the section's reader. */
#ifndef SEQ_CONFIG_SECTIONS_H
#define SEQ_CONFIG_SECTIONS_H

#include "config/config.h"
#include "config/reader.h"

void read_series(struct config *config, struct section root);
void read_tokens(struct config *config, struct section root);

/* Call after read_tokens(), since a public address needs them. */
void read_frontends(struct config *config, struct section root, const char *const *folders);

/* The required `name` of entries[index], which no earlier entry may share. */
const char *read_name(const struct section *entries, size_t index, size_t max_characters);

#endif
