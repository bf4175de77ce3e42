/* The subcommand `check`: the configuration, and with --database what a draw would meet there. */
#include "base/error.h"
#include "base/scope.h"
#include "cli/check_rows.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "config/series_edit.h"
#include "net/server.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The file's folder takes the witness's log as well. */
static bool check_witness_file(const char *path, struct seq_error *error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return (access(folder, W_OK) == 0 && (access(path, W_OK) == 0 || errno == ENOENT)) ||
           error_set(error, "this user cannot write the witness %s: %s", path, g_strerror(errno));
}

struct report {
    const char *subject; /* such as "backend main" */
    int problems;
};

static void print_problem(void *context, const char *text)
{
    struct report *report = context;
    g_autofree char *revealed = g_strdup(text);
    scope_reveal(revealed);
    g_autofree char *harmless = print_harmless(revealed);
    printf("%s: %s\n", report->subject, harmless);
    report->problems++;
}

/* A server creates a missing file, but no folder, and no database on a database server. */
static enum seq_outcome judge_missing(struct connection *connection)
{
    const char *path = seq_setting(&connection->config->settings, "path");
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    if (!folder)
        error_set(&connection->error, "%s; create it, or correct its name",
                  connection->error.message);
    else if (access(folder, W_OK) != 0)
        error_set(&connection->error,
                  "this user cannot create %s: %s; provide its folder, with the right to write it",
                  path, g_strerror(errno));
    else
        return SEQ_DONE;
    return SEQ_MISSING;
}

/* Leaves the connection open, unless its file is yet to be created. */
static enum seq_outcome survey_database(struct connection *connection, struct seq_survey *survey)
{
    const struct seq_driver *driver = connection->driver;
    const struct seq_access access = {.timeout_ms = connection->config->timeout / MILLISECOND};
    if (!driver->survey) {
        error_set(&connection->error, "its driver cannot check a database");
        return SEQ_FAILED;
    }
    enum seq_outcome outcome = driver->open(&connection->config->settings, &access,
                                            &connection->store, &connection->error);
    if (outcome == SEQ_MISSING)
        return judge_missing(connection);
    return outcome == SEQ_DONE ? DRIVER_CALL(connection, survey, survey) : outcome;
}

static void check_first_start(const struct config *config, size_t backend, struct report *report)
{
    if (engine_may_have_existed(config, backend))
        print_problem(report, "it has no tables, though the witness may have seen it in use; put "
                              "them back, or run micro-seq recover");
    else if (!config->backends[backend].create)
        print_problem(report,
                      "it has no tables, and create is false; restore them, or for the very "
                      "first start run micro-seq init");
}

/* Finds a database that is held, or that has gone back. */
static enum seq_outcome compare_with_witness(struct engine *engine, struct report *report)
{
    struct seq_error objection;
    TRY(connection_open(&engine->connection, OPEN_READ));
    TRY(engine_inspect(engine, (struct depth){.extent = DEPTH_FIRST_STRETCH}, true, &objection));
    if (*objection.message)
        print_problem(report, objection.message);
    return SEQ_DONE;
}

static enum seq_outcome check_backend(struct direct *backend, struct report *report)
{
    const struct database *database = &backend->database;
    struct connection *connection = &backend->engine.connection;
    struct seq_survey survey = {.problem = print_problem, .context = report};
    TRY(survey_database(connection, &survey));
    bool is_usable = survey.is_current && report->problems == 0;
    if (!survey.has_rows)
        check_first_start(database->config, database->backend, report);
    if (survey.may_read_rows)
        TRY(check_rows(database, connection, &survey));
    return is_usable ? compare_with_witness(&backend->engine, report) : SEQ_DONE;
}

static int conclude(struct report *report, struct connection *connection, enum seq_outcome outcome)
{
    if (outcome != SEQ_DONE)
        print_problem(report, connection->error.message);
    if (report->problems == 0)
        printf("%s: ok\n", report->subject);
    connection_close(connection);
    return report->problems == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int report_backend(struct invocation *call G_GNUC_UNUSED, struct direct *backend)
{
    struct connection *connection = &backend->engine.connection;
    g_autofree char *subject = g_strconcat("backend ", connection->config->name, NULL);
    struct report report = {subject, 0};
    return conclude(&report, connection, check_backend(backend, &report));
}

static int report_shared_witness(const struct config *config)
{
    struct connection connection;
    struct report report = {"the witness", 0};
    struct seq_survey survey = {.problem = print_problem, .context = &report};
    connection_init(&connection, config->witness);
    return conclude(&report, &connection, survey_database(&connection, &survey));
}

int run_check(struct invocation *call)
{
    const struct config *config = call->config;
    if (!server_check(call->config, &call->error))
        return EXIT_USAGE;
    const char *objection = rule_objection(&call->config->arena, config);
    if (objection) {
        error_set(&call->error, "%s: %s", config_name(config), objection);
        return EXIT_USAGE;
    }
    if (config->witness_path && !check_witness_file(config->witness_path, &call->error))
        return EXIT_USAGE;
    printf("%s: ok\n", config_name(config));
    if (!call->database)
        return EXIT_SUCCESS;

    int witness =
        config->witness && !config->witness_path ? report_shared_witness(config) : EXIT_SUCCESS;
    int backends = for_chosen_backends(call, report_backend);
    return MAX(witness, backends);
}
