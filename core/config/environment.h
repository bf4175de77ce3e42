/* ${NAME} and ${NAME:-default} in the file's values. Any thread. */
#ifndef SEQ_CONFIG_ENVIRONMENT_H
#define SEQ_CONFIG_ENVIRONMENT_H

#include "base/arena.h"

#include <micro-seq/status.h>

#include <stdbool.h>

/* Returns the text in `arena`, or NULL. The error quotes no value, since it may be a secret. */
const char *environment_expand(struct arena *arena, const char *text, struct seq_error *error);

/* Whether `text` is just ${NAME:-} with no such variable, which stands for no value at all. */
bool environment_omits(const char *text);

#endif
