/*
 * The operations as subcommands, run in this process. All of it is made from the table of
 * operations.
 */
#ifndef SEQ_CLI_SHELL_H
#define SEQ_CLI_SHELL_H

#include "api/blocking.h"
#include "cli/commands.h"

/* Whether some operation has this command, in any case. */
bool shell_has(const char *name);

/* A line for each command; or the usage and parameters of one. */

/* Whether a command for which shell_has() is true has this parameter. */
bool shell_takes(const char *name, const char *param);

void shell_print_summaries(void);
void shell_print_help(const char *name);

/* As the commands of commands.h. */
int run_operation(struct invocation *call);

/*
 * Runs one operation, without the parameters whose value is NULL. Release the result with free().
 * On failure it sets the invocation's error and returns NULL.
 */
struct seq_value *shell_ask(struct invocation *call, struct blocking *blocking,
                            const struct seq_op *op, const struct seq_param *params, size_t count);

/* NULL where the parameter is not given. */
const char *shell_param(const GArray *params, const char *name);

/* In audit.c: `audit`, which may cover several rows, and whose status says what it found. */
int shell_audit(struct invocation *call, struct blocking *blocking, const GArray *params);

#endif
