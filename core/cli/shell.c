#include "cli/shell.h"

#include "base/text.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "ledger/actions.h"

#include <stdio.h>
#include <stdlib.h>

/* Commands that start together take turns at the database, where a server's requests share one. */
#define COMMAND_TIMEOUT (30 * SECOND)

static bool has_command(const struct seq_op *op, const char *name)
{
    return op->command && g_ascii_strcasecmp(op->command, name) == 0;
}

/* Of two operations that share a command, the last has every parameter. */
static const struct seq_op *fullest(const char *name)
{
    const struct seq_op *found = NULL;
    for (const struct seq_op *const *op = op_list(); *op; op++)
        found = has_command(*op, name) ? *op : found;
    return found;
}

bool shell_has(const char *name)
{
    return fullest(name) != NULL;
}

bool shell_takes(const char *name, const char *param)
{
    return field_find(fullest(name)->params, param) >= 0;
}

/* The help groups operations by the start of their routes. The last group takes all the rest. */
static const struct group_of_ops {
    const char *route;
    const char *heading;
} groups[] = {{"/sequence/", "Drawing, and sequences"},
              {"/series/", "Series"},
              {"/ledger/", "The ledger"},
              {"", "Tenants, backends and tokens"}};

static const struct group_of_ops *group_of(const struct seq_op *op)
{
    const struct group_of_ops *group = groups;
    while (!g_str_has_prefix(op->route ? op->route : "", group->route))
        group++;
    return group;
}

void shell_print_summaries(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        printf("\n%s:\n", groups[i].heading);
        for (const struct seq_op *const *op = op_list(); *op; op++) {
            g_autofree char *name = (*op)->command ? g_ascii_strdown((*op)->command, -1) : NULL;
            if (name && fullest(name) == *op && group_of(*op) == &groups[i])
                printf("  %-9s %c%s\n", name, g_ascii_tolower(*(*op)->summary), (*op)->summary + 1);
        }
    }
}

/* On the wire these take only an id. Here they also take a prefix, as their one argument. */
static bool goes_by_id(const struct seq_op *op)
{
    return op_of(op)->naming == BY_ID;
}

void shell_print_help(const char *name)
{
    const struct seq_op *op = fullest(name);
    printf("Usage: micro-seq %s%s", name, goes_by_id(op) ? " PREFIX" : "");
    for (size_t i = 0; i < op->arguments; i++) {
        g_autofree char *argument = g_ascii_strup(op->params[i]->name, -1);
        printf(" %s", argument);
    }
    printf(" [NAME=VALUE...] [-c FILE] [--json]\n%s.\n\nParameters:\n", op->summary);
    for (const struct seq_field *const *param = op->params; *param; param++) {
        g_autofree char *spelt =
            g_strconcat((*param)->name, (*param)->kind == SEQ_RECORD ? ".NAME" : "", NULL);
        printf("  %-12s %s\n", spelt, (*param)->help);
    }
}

const char *shell_param(const GArray *params, const char *name)
{
    return seq_setting(&(struct seq_settings){(const void *)params->data, params->len}, name);
}

static void add_param(GArray *params, const char *name, const char *value)
{
    struct seq_param param = {name, value};
    if (value)
        g_array_append_val(params, param);
}

/* The name as the operation spells it, or NULL if it has no such parameter. */
static const char *spelling(const struct seq_op *op, const char *name)
{
    bool is_variable = g_str_has_prefix(name, VARIABLE_MARK);
    for (const struct seq_field *const *param = op->params; *param; param++)
        if (g_ascii_strcasecmp((*param)->name, is_variable ? "vars" : name) == 0)
            return is_variable ? name : (*param)->name;
    return NULL;
}

static bool knows_all(const struct seq_op *op, GArray *params, struct seq_error *error)
{
    for (guint i = 0; i < params->len; i++) {
        struct seq_param *param = &g_array_index(params, struct seq_param, i);
        if (!spelling(op, param->name))
            return error_set(error, "%s is no parameter of this command", param->name);
        param->name = spelling(op, param->name);
    }
    return true;
}

/* A series or an id stands in for the prefix. */
static bool is_given(const GArray *params, const char *name)
{
    return shell_param(params, name) ||
           (strcmp(name, "prefix") == 0 &&
            (shell_param(params, "series") || shell_param(params, "id")));
}

/* Reads the words as the line protocol does. Returns NULL if they are no call. */
static const struct seq_op *read_words(struct invocation *call, GArray *params, const char **prefix)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (char **word = call->operands; *word; word++) {
        char *equals = strchr(*word, '=');
        if (equals) {
            *equals = '\0';
            add_param(params, *word, equals + 1);
        } else {
            g_ptr_array_add(arguments, *word);
        }
    }
    add_param(params, "backend", call->backend);
    add_param(params, "dryRun", call->dry_run ? "true" : NULL);

    const struct seq_op *const *op = op_list();
    while (*op && !(has_command(*op, call->name) && knows_all(*op, params, &call->error)))
        op++;
    if (*op && goes_by_id(*op) && arguments->len > 0 && !shell_param(params, "id"))
        *prefix = g_ptr_array_steal_index(arguments, 0);
    for (size_t i = 0, place = 0; *op && i < arguments->len; i++) {
        while (place < (*op)->arguments && is_given(params, (*op)->params[place]->name))
            place++;
        if (place == (*op)->arguments) {
            error_set(&call->error,
                      "%s has one argument too many, \"%s\"; give options as name=value",
                      call->name, (const char *)arguments->pdata[i]);
            return NULL;
        }
        add_param(params, (*op)->params[place++]->name, arguments->pdata[i]);
    }
    if (*op && (*op)->arguments > 0 && params->len == 0) {
        error_set(&call->error, "%s needs a %s", call->name, (*op)->params[0]->name);
        return NULL;
    }
    if (*op)
        *call->error.message = '\0';
    return *op;
}

struct seq_value *shell_ask(struct invocation *call, struct blocking *blocking,
                            const struct seq_op *op, const struct seq_param *params, size_t count)
{
    g_autoptr(GArray) given = g_array_new(FALSE, FALSE, sizeof(struct seq_param));
    for (size_t i = 0; i < count; i++)
        if (params[i].value)
            g_array_append_val(given, params[i]);

    struct seq_value *result = NULL;
    struct seq_error error;
    progress_start("working");
    enum seq_status status =
        blocking_call(blocking, op, (const void *)given->data, given->len, &result, &error);
    progress_stop();
    if (status != SEQ_OK)
        error_set(&call->error, "%s: %s", status_describe(status)->name, error.message);
    return result;
}

static int run_plainly(struct invocation *call, struct blocking *blocking, const struct seq_op *op,
                       const GArray *params)
{
    g_autofree struct seq_value *result =
        shell_ask(call, blocking, op, (const void *)params->data, params->len);
    if (!result)
        return EXIT_FAILURE;
    print_result(result, call->json);
    fflush(stdout); /* before the backends close, which may take a moment */
    return EXIT_SUCCESS;
}

static void add_missing(struct invocation *call, GArray *params, const char *name,
                        const char *value)
{
    if (!shell_param(params, name))
        add_param(params, name, arena_strdup(&call->config->arena, value));
}

/* Adds the id of the row with this prefix, its backend, and for an update its version. */
static bool name_by_id(struct invocation *call, struct blocking *blocking, const struct seq_op *op,
                       const char *prefix, GArray *params)
{
    const struct seq_param naming[] = {{"prefix", prefix},
                                       {"tenant", shell_param(params, "tenant")},
                                       {"backend", shell_param(params, "backend")}};
    g_autofree struct seq_value *row =
        shell_ask(call, blocking, op_named("info"), naming, G_N_ELEMENTS(naming));
    if (!row)
        return false;
    add_missing(call, params, "id", text_of_integer(seq_member(row, "id")->number).text);
    add_missing(call, params, "backend", seq_member(row, "backend")->text);
    if (spelling(op, "version"))
        add_missing(call, params, "version",
                    text_of_integer(seq_member(row, "version")->number).text);
    return true;
}

int run_operation(struct invocation *call)
{
    g_autoptr(GArray) params = g_array_new(FALSE, FALSE, sizeof(struct seq_param));
    const char *prefix = NULL;
    const struct seq_op *op = read_words(call, params, &prefix);
    if (!op) {
        error_set(&call->error, "%s; try 'micro-seq %s --help'", call->error.message, call->name);
        return EXIT_USAGE;
    }

    /*
     * The built-in configuration means "in this folder", and a wrong folder must not start again.
     */
    enum open_mode mode = !(op->flags & SEQ_OP_WRITES) ? OPEN_READ
                          : call->config->path         ? OPEN_CREATE
                                                       : OPEN_MIGRATE;
    for (size_t i = 0; i < call->config->backend_count; i++)
        if (!call->config->backends[i].has_timeout)
            call->config->backends[i].timeout = COMMAND_TIMEOUT;
    struct blocking blocking;
    blocking_open(&blocking, config_hold(call->config), NULL, mode);
    int status = EXIT_FAILURE;
    if (!prefix || name_by_id(call, &blocking, op, prefix, params))
        status = op_of(op)->action == &action_audit ? shell_audit(call, &blocking, params)
                                                    : run_plainly(call, &blocking, op, params);
    blocking_close(&blocking);
    return status;
}
