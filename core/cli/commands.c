#include "cli/commands.h"

#include "base/error.h"
#include "base/scope.h"
#include "cli/print.h"

#include <stdio.h>
#include <stdlib.h>

struct direct *invocation_backends(struct invocation *call)
{
    if (!call->backends)
        call->backends = directs_new(call->config);
    return call->backends;
}

void invocation_clear(struct invocation *call)
{
    g_clear_pointer(&call->backends, directs_free);
    g_clear_pointer(&call->config, config_release);
}

int for_chosen_backends(struct invocation *call,
                        int (*each)(struct invocation *call, struct direct *backend))
{
    const struct config *config = call->config;
    size_t only = 0;
    if (call->backend && !config_find_backend(config, call->backend, &only)) {
        error_set(&call->error, "%s has no backend named %s", config_name(config), call->backend);
        return EXIT_USAGE;
    }
    int worst = EXIT_SUCCESS;
    for (size_t i = 0; i < config->backend_count; i++) {
        int status =
            !call->backend || i == only ? each(call, &invocation_backends(call)[i]) : EXIT_SUCCESS;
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
