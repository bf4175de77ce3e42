/*
 * The subcommands that have a file of their own. Each returns the program's exit status, with the
 * cause of a failure in the invocation's `error`, unless it has printed that itself.
 */
#ifndef SEQ_CLI_COMMANDS_H
#define SEQ_CLI_COMMANDS_H

#include "cli/direct.h"
#include "config/config.h"

#include <stdio.h>

enum {
    EXIT_USAGE = 2
};

/* The command line, as main() has read it. Options that were not given are NULL or false. */
struct invocation {
    const char *name; /* of the subcommand */
    char **operands;  /* ends with NULL */
    const char *config_path;
    const char *backend;
    const char *margin;
    bool dry_run;
    bool forget;
    bool json;
    bool database;
    bool csv;

    const char *module_folder;
    struct direct *backends; /* see invocation_backends() */
    struct config *config;   /* released by invocation_clear() unless the command takes it */
    struct seq_error error;
};

int run_check(struct invocation *call);
int run_export(struct invocation *call);
int run_import(struct invocation *call);
int run_recover(struct invocation *call);
int run_init(struct invocation *call);
int run_move(struct invocation *call);
int run_health(struct invocation *call);

/* Made when first asked for, and freed by invocation_clear(). */
struct direct *invocation_backends(struct invocation *call);
void invocation_clear(struct invocation *call);

/* Merges lines as `export` writes them into the backends. `name` is for messages. */
bool import_stream(struct invocation *call, FILE *input, const char *name);

/* Runs `each` for the backend of --backend, or for all, and returns the worst status. */
int for_chosen_backends(struct invocation *call,
                        int (*each)(struct invocation *call, struct direct *backend));

/* Prints the invocation's error, if it has one, and empties it. */
void print_error(struct invocation *call);

#endif
