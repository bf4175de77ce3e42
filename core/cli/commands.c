#include "cli/commands.h"

#include "base/error.h"
#include "base/scope.h"
#include "cli/print.h"

#include <stdio.h>
#include <stdlib.h>

int for_chosen_backends(struct invocation *call,
                        int (*each)(struct invocation *call, size_t backend, void *context),
                        void *context)
{
    const struct config *config = call->config;
    size_t only = 0;
    if (call->backend && !config_find_backend(config, call->backend, &only)) {
        error_set(&call->error, "%s has no backend named %s", config_name(config), call->backend);
        return EXIT_USAGE;
    }
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < config->backend_count; i++) {
        int status = !call->backend || i == only ? each(call, i, context) : EXIT_SUCCESS;
        worst = MAX(worst, status);
        print_error(call);
    }
    return worst;
}

void print_error(struct invocation *call)
{
    fflush(stdout);
    scope_reveal(call->error.message);
    g_autofree char *message = print_harmless(call->error.message);
    if (*message)
        fprintf(stderr, "micro-seq: %s\n", message);
    *call->error.message = '\0';
}
