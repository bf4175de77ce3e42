/*
 * The lines of an import that give a series and the last code used, in place of a prefix and a
 * counter.
 */
#ifndef SEQ_CLI_LAST_CODE_H
#define SEQ_CLI_LAST_CODE_H

#include "cli/commands.h"

/*
 * Sets `resolved` to the same line with that code's prefix and number, to be freed with free(); or
 * to NULL if it is another kind of line. It connects to the first backend for a stored series.
 */
bool last_code_resolve(struct invocation *call, const char *line, size_t length, char **resolved,
                       struct seq_error *error);

#endif
