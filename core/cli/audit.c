/* `micro-seq audit`: of one row, or of all that a series has in one period. */
#include "cli/print.h"
#include "cli/shell.h"

#include <stdio.h>
#include <stdlib.h>

/* Sets `several` if the call names a series, but not the value of each of its variables. */
static bool covers_several(struct invocation *call, struct blocking *blocking, const GArray *params,
                           bool *several)
{
    const struct seq_param naming[] = {{"name", shell_param(params, "series")},
                                       {"tenant", shell_param(params, "tenant")}};
    if (!naming[0].value)
        return true;
    g_autofree struct seq_value *series =
        shell_ask(call, blocking, op_named("series_info"), naming, G_N_ELEMENTS(naming));
    size_t given = 0;
    for (guint i = 0; i < params->len; i++)
        given += g_str_has_prefix(g_array_index(params, struct seq_param, i).name, VARIABLE_MARK)
                     ? 1
                     : 0;
    *several = series && given < seq_member(series, "vars")->count;
    return series != NULL;
}

static bool passes(const struct seq_value *audit)
{
    return seq_member(audit, "complete")->number && seq_member(audit, "intact")->number;
}

static void explain_failure(struct invocation *call, const struct seq_value *audit)
{
    const struct seq_value *parts = seq_member(audit, "sequences");
    const struct seq_value *prefix = seq_member(audit, "prefix");
    g_autoptr(GString) failed = g_string_new(NULL);
    for (size_t i = 0; i < parts->count; i++)
        if (!passes(&parts->items[i]))
            g_string_append_printf(failed, "%s%s", failed->len > 0 ? ", " : "",
                                   seq_member(&parts->items[i], "prefix")->text);
    error_set(&call->error, "the ledger of %s is not both complete and intact",
              failed->len > 0 ? failed->str
              : prefix->text  ? prefix->text
                              : "the series");
}

int shell_audit(struct invocation *call, struct blocking *blocking, const GArray *params)
{
    bool several = false;
    g_autofree struct seq_value *audit =
        covers_several(call, blocking, params, &several)
            ? shell_ask(call, blocking, op_named("audit"), (const void *)params->data, params->len)
            : NULL;
    if (!audit)
        return EXIT_FAILURE;
    const struct seq_value *parts = seq_member(audit, "sequences");
    if (call->json || parts->count == 0)
        print_result(several ? parts : audit, call->json);
    for (size_t i = 0; !call->json && i < parts->count; i++) {
        fputs(i > 0 ? "\n" : "", stdout);
        print_result(&parts->items[i], false);
    }
    if (!passes(audit))
        explain_failure(call, audit);
    return passes(audit) ? EXIT_SUCCESS : EXIT_FAILURE;
}
