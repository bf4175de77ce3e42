/* The command line. */
#include "base/error.h"
#include "cli/commands.h"
#include "cli/shell.h"
#include "config/module.h"
#include "config/series_edit.h"
#include "net/server.h"

#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static int run_serve(struct invocation *call)
{
    if (!server_check(call->config, &call->error))
        return EXIT_USAGE;
    const char *objection = rule_objection(&call->config->arena, call->config);
    if (objection)
        log_write(LOG_WARN, "%s", objection);
    return server_run(g_steal_pointer(&call->config), call->module_folder, &call->error)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

static int run_schema(struct invocation *call)
{
    const char *const folders[] = {call->module_folder, NULL};
    const struct seq_module *module =
        module_load(MODULE_DRIVER, call->operands[0], folders, &call->error);
    if (!module)
        return EXIT_USAGE;
    g_autofree char *schema = ((const struct seq_driver *)module)->schema();
    fputs(schema, stdout);
    return EXIT_SUCCESS;
}

/* The letter of each stands for it in a command's `options`. */
static const struct option options[] = {{"config", required_argument, NULL, 'c'},
                                        {"backend", required_argument, NULL, 'b'},
                                        {"margin", required_argument, NULL, 'm'},
                                        {"dry-run", no_argument, NULL, 'n'},
                                        {"forget", no_argument, NULL, 'f'},
                                        {"json", no_argument, NULL, 'j'},
                                        {"database", no_argument, NULL, 'd'},
                                        {"csv", no_argument, NULL, 's'},
                                        {"help", no_argument, NULL, 'h'},
                                        {"version", no_argument, NULL, 'V'},
                                        {0}};

struct command {
    const char *name;
    const char *usage;
    const char *summary;
    int (*run)(struct invocation *call);
    enum config_use use;
    const char *options;
    size_t min_operands;
    size_t max_operands;
    const char *heading; /* in the help, of the group that starts with this command */
};

static const struct command commands[] = {
    {"serve", "[-c FILE]", "serve in the foreground; this is the default", run_serve, CONFIG_SERVE,
     "c", 0, 0, "Running a server"},
    {"check", "[-c FILE] [--database]", "check a configuration, and with --database its databases",
     run_check, CONFIG_CHECK, "cd", 0, 0, NULL},
    {"health", "[-c FILE]", "exit with 0 if the running server is ready", run_health, CONFIG_CLIENT,
     "c", 0, 0, NULL},
    {"schema", "DRIVER", "print the SQL for the tables of sqlite, mysql or pgsql", run_schema,
     CONFIG_CHECK, "", 1, 1, "Looking after the databases"},
    {"init", "[-c FILE] [--backend NAME]", "create the tables, for the very first start", run_init,
     CONFIG_LIBRARY, "cb", 0, 0, NULL},
    {"export", "[-c FILE] [--backend NAME]", "print all that the backends hold, as JSON Lines",
     run_export, CONFIG_LIBRARY, "cb", 0, 0, NULL},
    {"import", "[-c FILE] [--csv] [--dry-run] [PATH]",
     "merge an export or CSV, from PATH or standard input", run_import, CONFIG_LIBRARY, "csn", 0, 1,
     NULL},
    {"move", "[-c FILE] [--dry-run]", "carry sequences to the backends that the rules send them to",
     run_move, CONFIG_LIBRARY, "cn", 0, 0, NULL},
    {"recover", "[-c FILE] [--backend NAME] [--margin N | --forget] [--dry-run]",
     "go on above every number given out, after a restore or a loss", run_recover, CONFIG_LIBRARY,
     "cbmnf", 0, 0, NULL},
};

static const struct command operation = {
    .run = run_operation, .use = CONFIG_LIBRARY, .options = "cbnj", .max_operands = SIZE_MAX};

/* Prints the options with these letters, and --help. */
static void print_options(const char *letters)
{
    static const char *const lines[] = {
        "c  -c, --config FILE    the configuration; else $MICRO_SEQ_CONFIG, else the built-in one,",
        "c                       which serves ./micro-seq.db on 127.0.0.1:8080 and :7070",
        "b      --backend NAME   this backend only",
        "m      --margin N       add N to every counter, for numbers that no witness knows",
        "f      --forget         treat the database as new, whatever the witness knows",
        "n      --dry-run        say what would be done, and change nothing",
        "d      --database       also connect, and report what would make a draw fail",
        "s      --csv            read CSV, as from a PATH that ends in .csv",
        "j      --json           print the result as JSON",
        "h  -h, --help           print this text",
        "V      --version        print the version"};
    puts("\nOptions:");
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        if (*lines[i] == 'h' || strchr(letters, *lines[i]))
            puts(lines[i] + 1);
}

static void print_overview(void)
{
    puts("Usage: micro-seq [COMMAND] [ARGUMENT...] [-c FILE]\n"
         "Hands out serial numbers such as ORD0001, and never the same one twice.");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (commands[i].heading)
            printf("\n%s:\n", commands[i].heading);
        printf("  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    puts("\nThe commands below need no server, as in 'micro-seq next ORD size=2'.");
    shell_print_summaries();
    print_options("cV");
    puts("\n'micro-seq COMMAND --help' shows a command's own options and parameters.");
}

static void print_help(const struct command *command, const char *name)
{
    if (command == &operation) {
        g_autofree char *letters = g_strconcat("cj", shell_takes(name, "backend") ? "b" : "",
                                               shell_takes(name, "dryRun") ? "n" : "", NULL);
        shell_print_help(name);
        print_options(letters);
    } else if (command) {
        printf("Usage: micro-seq %s %s\n%c%s.\n", name, command->usage,
               g_ascii_toupper(*command->summary), command->summary + 1);
        print_options(command->options);
    } else {
        print_overview();
    }
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return shell_has(name) ? &operation : NULL;
}

/* `given` has the letter of each option on the command line. */
static bool check_usage(const struct command *command, const char *given, struct invocation *call)
{
    if (!command)
        return error_set(&call->error, "there is no command %s", call->name);
    for (const struct option *option = options; option->name; option++)
        if (strchr(given, option->val) && !strchr(command->options, option->val))
            return error_set(&call->error, "%s does not take %s%s", call->name,
                             option->val == 'c' ? "-c FILE, or --" : "--", option->name);
    size_t count = g_strv_length(call->operands);
    if (count > command->max_operands)
        return error_set(&call->error, "%s does not take %s", call->name,
                         call->operands[command->max_operands]);
    return count >= command->min_operands ||
           error_set(&call->error, "%s needs a %s", call->name, command->usage);
}

static int run(const struct command *command, struct invocation *call)
{
    if (strchr(command->options, 'c')) {
        const char *from_environment = g_getenv("MICRO_SEQ_CONFIG");
        const char *path = call->config_path || !from_environment || !*from_environment
                               ? call->config_path
                               : from_environment;
        if (!(call->config = config_load(path, command->use, call->module_folder, &call->error)))
            return EXIT_USAGE;
        enum log_level level = call->config->log_level;
        log_set_level(command->use == CONFIG_SERVE ? level
                      : command == &operation      ? MIN(level, LOG_WARN)
                                                   : LOG_INFO);
    }
    int status = command->run(call);
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        error_set(&call->error, "cannot write the output");
        return EXIT_FAILURE;
    }
    return status;
}

static int fail_usage(struct invocation *call)
{
    print_error(call);
    fputs("Try 'micro-seq --help'.\n", stderr);
    return EXIT_USAGE;
}

static void take_option(struct invocation *call, int letter, const char *value)
{
    call->config_path = letter == 'c' ? value : call->config_path;
    call->backend = letter == 'b' ? value : call->backend;
    call->margin = letter == 'm' ? value : call->margin;
    call->dry_run |= letter == 'n';
    call->forget |= letter == 'f';
    call->database |= letter == 'd';
    call->csv |= letter == 's';
    call->json |= letter == 'j';
}

int main(int argc, char **argv)
{
    struct invocation call = {0};
    g_autoptr(GString) given = g_string_new(NULL);
    for (int letter; (letter = getopt_long(argc, argv, "c:h", options, NULL)) != -1;) {
        if (letter == 'V')
            return puts("micro-seq " SEQ_VERSION) < 0;
        if (letter == '?')
            return fail_usage(&call);
        take_option(&call, letter, optarg);
        g_string_append_c(given, (char)letter);
    }
    call.name = argv[optind] ? argv[optind] : "serve";
    call.operands = argv + optind + (argv[optind] != NULL);
    const struct command *command = find_command(call.name);
    if (strchr(given->str, 'h')) {
        print_help(argv[optind] ? command : NULL, call.name);
        return EXIT_SUCCESS;
    }
    if (!check_usage(command, given->str, &call))
        return fail_usage(&call);

    /* A file that may grow no further is an error to report, not a reason to die. */
    signal(SIGXFSZ, SIG_IGN);
    g_autofree char *module_folder = module_folder_beside("/proc/self/exe", MODULES_FROM_PROGRAM);
    call.module_folder = module_folder;
    int status = run(command, &call);
    if (status != EXIT_SUCCESS)
        print_error(&call);
    invocation_clear(&call);
    return status;
}
