/* `micro-seq audit`: of one row, or of all that a series has in one period. */
#include "base/text.h"
#include "cli/print.h"
#include "cli/shell.h"

#include <stdio.h>
#include <stdlib.h>

struct auditing {
    struct invocation *call;
    struct blocking *blocking;
    const GArray *params;
    GArray *audits;     /* their values */
    GPtrArray *results; /* which own them */
};

static GArray *params_of(const struct seq_param *params, size_t count)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *params), params, (guint)count);
}

#define PARAMS(...)                                    \
    params_of((const struct seq_param[]){__VA_ARGS__}, \
              sizeof((struct seq_param[]){__VA_ARGS__}) / sizeof(struct seq_param))

static bool audit(struct auditing *auditing, const GArray *params)
{
    struct seq_value *result =
        shell_ask(auditing->call, auditing->blocking, op_named("audit"), params);
    if (result) {
        g_ptr_array_add(auditing->results, result);
        g_array_append_val(auditing->audits, *result);
    }
    return result != NULL;
}

static bool audit_page(struct auditing *auditing, const char *backend, const struct seq_value *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        struct integer_text id = text_of_integer(seq_member(&rows->items[i], "id")->number);
        g_autoptr(GArray) params = PARAMS({"id", id.text}, {"backend", backend},
                                          {"tenant", shell_param(auditing->params, "tenant")});
        if (!audit(auditing, params))
            return false;
    }
    return true;
}

static bool audit_backend(struct auditing *auditing, const char *backend)
{
    struct timestamp now = clock_format(clock_unix());
    struct integer_text size = text_of_integer(PAGE_MAX);
    for (int64_t page = 1;; page++) {
        struct integer_text current = text_of_integer(page);
        g_autoptr(GArray) params =
            PARAMS({"current", current.text}, {"size", size.text},
                   {"backend", shell_param(auditing->params, "backend") ? NULL : backend},
                   {"date", shell_param(auditing->params, "date") ? NULL : now.text});
        g_array_append_vals(params, auditing->params->data, auditing->params->len);
        g_autofree struct seq_value *result =
            shell_ask(auditing->call, auditing->blocking, op_named("page"), params);
        if (!result || !audit_page(auditing, backend, seq_member(result, "records")))
            return false;
        if (seq_member(result, "records")->count < PAGE_MAX)
            return true;
    }
}

static bool audit_series(struct auditing *auditing)
{
    const struct config *config = auditing->call->config;
    const char *only = shell_param(auditing->params, "backend");
    if (shell_param(auditing->params, "head"))
        return error_set(&auditing->call->error,
                         "invalid: head belongs to one row, so give every one of the vars");
    for (size_t i = 0; i < (only ? 1 : config->backend_count); i++)
        if (!audit_backend(auditing, only ? only : config->backends[i].name))
            return false;
    return auditing->audits->len > 0 ||
           error_set(&auditing->call->error, "not_found: series %s has no sequence in that period",
                     shell_param(auditing->params, "series"));
}

/* Sets `several` if the call names a series, but not the value of each of its variables. */
static bool covers_several(struct auditing *auditing, bool *several)
{
    const char *name = shell_param(auditing->params, "series");
    if (!name)
        return true;
    g_autoptr(GArray) params =
        PARAMS({"name", name}, {"tenant", shell_param(auditing->params, "tenant")});
    g_autofree struct seq_value *series =
        shell_ask(auditing->call, auditing->blocking, op_named("series_info"), params);
    size_t given = 0;
    for (guint i = 0; i < auditing->params->len; i++)
        given += g_str_has_prefix(g_array_index(auditing->params, struct seq_param, i).name,
                                  VARIABLE_MARK)
                     ? 1
                     : 0;
    *several = series && given < seq_member(series, "vars")->count;
    return series != NULL;
}

int shell_audit(struct invocation *call, struct blocking *blocking, const GArray *params)
{
    g_autoptr(GArray) audits = g_array_new(FALSE, FALSE, sizeof(struct seq_value));
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    struct auditing auditing = {call, blocking, params, audits, results};
    bool several = false;
    if (!covers_several(&auditing, &several) ||
        !(several ? audit_series(&auditing) : audit(&auditing, params)))
        return EXIT_FAILURE;

    struct seq_value all = value_of_list((const void *)audits->data, audits->len);
    if (several && call->json)
        print_result(&all, true);
    g_autoptr(GString) failed = g_string_new(NULL);
    for (const struct seq_value *each = all.items; each < all.items + all.count; each++) {
        if (!several || !call->json) {
            fputs(each > all.items ? "\n" : "", stdout);
            print_result(each, call->json);
        }
        if (!seq_member(each, "complete")->number || !seq_member(each, "intact")->number)
            g_string_append_printf(failed, "%s%s", failed->len > 0 ? ", " : "",
                                   seq_member(each, "prefix")->text);
    }
    if (failed->len > 0)
        error_set(&call->error, "the ledger of %s is not both complete and intact", failed->str);
    return failed->len > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
