/* The command line. */
#include "base/error.h"
#include "cli/commands.h"
#include "config/module.h"
#include "net/server.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2
};

static const char usage[] =
    "Usage: micro-seq [serve] [-c FILE]\n"
    "       micro-seq check -c FILE\n"
    "       micro-seq schema DRIVER\n"
    "       micro-seq export -c FILE [--backend NAME]\n"
    "       micro-seq import -c FILE [PATH]\n"
    "Hands out serial numbers such as ORD0001, and never the same one twice.\n"
    "\n"
    "Commands:\n"
    "  serve    serve in the foreground; without -c, from ./micro-seq.db\n"
    "           on 127.0.0.1:8080 (HTTP) and 127.0.0.1:7070 (line protocol)\n"
    "  check    check a configuration file, opening no port or database\n"
    "  schema   print the SQL that creates the tables, for sqlite, mysql or pgsql\n"
    "  export   print the sequences, keys and ledger entries as JSON Lines\n"
    "  import   merge such lines, from PATH or standard input, into the backends\n"
    "\n"
    "Options:\n"
    "  -c, --config FILE    the configuration file\n"
    "      --backend NAME   export this backend only\n"
    "  -h, --help           print this text\n"
    "      --version        print the version\n";

struct invocation {
    const char *config_path;
    const char *backend;
    const char *operand;
    const char *module_folder;
    struct config *config; /* freed by main() unless the command takes it */
    struct seq_error error;
};

static int run_serve(struct invocation *call)
{
    if (!server_check(call->config, &call->error))
        return EXIT_USAGE;
    return server_run(g_steal_pointer(&call->config), call->module_folder, &call->error)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

static int run_check(struct invocation *call)
{
    if (!server_check(call->config, &call->error))
        return EXIT_USAGE;
    printf("%s: ok\n", call->config_path);
    return EXIT_SUCCESS;
}

static int run_schema(struct invocation *call)
{
    const char *const folders[] = {call->module_folder, NULL};
    const struct seq_module *module =
        module_load(MODULE_DRIVER, call->operand, folders, &call->error);
    if (!module)
        return EXIT_USAGE;
    g_autofree char *schema = ((const struct seq_driver *)module)->schema();
    fputs(schema, stdout);
    return EXIT_SUCCESS;
}

static int run_export(struct invocation *call)
{
    const struct config *config = call->config;
    size_t only = 0;
    if (call->backend && !config_find_backend(config, call->backend, &only)) {
        error_set(&call->error, "%s has no backend named %s", config->path, call->backend);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < config->backend_count; i++)
        if ((!call->backend || i == only) && !export_backend(&config->backends[i], &call->error))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static int run_import(struct invocation *call)
{
    const char *path = g_strcmp0(call->operand, "-") == 0 ? NULL : call->operand;
    return import_file(call->config, path, &call->error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

enum need {
    REFUSES,
    ALLOWS,
    REQUIRES,
};

static const struct command {
    const char *name;
    int (*run)(struct invocation *call);
    enum config_use use;
    enum need config;
    enum need backend;
    enum need operand;
} commands[] = {
    {"serve", run_serve, CONFIG_SERVE, ALLOWS, REFUSES, REFUSES},
    {"check", run_check, CONFIG_CHECK, REQUIRES, REFUSES, REFUSES},
    {"schema", run_schema, CONFIG_CHECK, REFUSES, REFUSES, REQUIRES},
    {"export", run_export, CONFIG_LIBRARY, REQUIRES, ALLOWS, REFUSES},
    {"import", run_import, CONFIG_LIBRARY, REQUIRES, REFUSES, ALLOWS},
};

static bool check_need(const struct command *command, enum need need, const char *given,
                       const char *what, struct seq_error *error)
{
    return need != (given ? REFUSES : REQUIRES) ||
           error_set(error, "%s %s %s", command->name, given ? "does not take" : "needs", what);
}

/* `words` are the arguments that are no options. */
static const struct command *find_command(char **words, struct invocation *call)
{
    struct seq_error *error = &call->error;
    const struct command *command = commands;
    while (*words && strcmp(*words, command->name) != 0) {
        if (++command == commands + G_N_ELEMENTS(commands)) {
            error_set(error, "there is no command %s", *words);
            return NULL;
        }
    }
    call->operand = *words ? words[1] : NULL;
    bool good = check_need(command, command->config, call->config_path, "-c FILE", error) &&
                check_need(command, command->backend, call->backend, "--backend", error) &&
                check_need(command, command->operand, call->operand,
                           call->operand ? call->operand : "a DRIVER", error) &&
                (!call->operand || check_need(command, REFUSES, words[2], words[2], error));
    return good ? command : NULL;
}

static int run(const struct command *command, struct invocation *call)
{
    if (command->config != REFUSES) {
        call->config =
            config_load(call->config_path, command->use, call->module_folder, &call->error);
        if (!call->config)
            return EXIT_USAGE;
        log_set_level(command->use == CONFIG_SERVE ? call->config->log_level : LOG_INFO);
    }
    int status = command->run(call);
    if (status == EXIT_SUCCESS && fflush(stdout) != 0) {
        error_set(&call->error, "cannot write the output");
        return EXIT_FAILURE;
    }
    return status;
}

static int fail_usage(void)
{
    fputs("Try 'micro-seq --help'.\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"config", required_argument, NULL, 'c'},
                                            {"backend", required_argument, NULL, 'b'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'V'},
                                            {0}};
    struct invocation call = {0};
    for (int option; (option = getopt_long(argc, argv, "c:h", options, NULL)) != -1;) {
        if (option == 'h' || option == 'V')
            return fputs(option == 'h' ? usage : "micro-seq " SEQ_VERSION "\n", stdout) < 0;
        if (option == '?')
            return fail_usage();
        *(option == 'c' ? &call.config_path : &call.backend) = optarg;
    }
    const struct command *command = find_command(argv + optind, &call);
    if (!command) {
        fprintf(stderr, "micro-seq: %s\n", call.error.message);
        return fail_usage();
    }

    /* A file that may grow no further is an error to report, not a reason to die. */
    signal(SIGXFSZ, SIG_IGN);
    g_autofree char *module_folder = module_folder_beside("/proc/self/exe", MODULES_FROM_PROGRAM);
    call.module_folder = module_folder;
    int status = run(command, &call);
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "micro-seq: %s\n", call.error.message);
    config_free(call.config);
    return status;
}
