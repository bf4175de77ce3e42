/* SeqApi: the C functions, over a service whose calls block. */
#include <micro-seq/seqapi.h>

#include "api/blocking.h"
#include "api/pack.h"
#include "base/text.h"
#include "config/config.h"
#include "config/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

struct seq_api {
    struct blocking blocking;
    pid_t owner;
};

/*
 * A child inherits SQLite's record of the locks that its parent holds, but not the locks. So it
 * must not open a database of its own either, if a handle was open at the fork.
 */
static _Atomic int64_t open_handles;
static _Atomic pid_t opener;

#define FORKED                                                                                   \
    "this process was forked while a handle was open; open handles only after fork(), or close " \
    "them before it"

static enum seq_status fail(struct seq_error *error, enum seq_status status, const char *message)
{
    if (error)
        error_set(error, "%s", message);
    return status;
}

static char *module_folder(void)
{
    static const char in_this_library;
    Dl_info info = {.dli_fname = "."};
    dladdr(&in_this_library, &info);
    return module_folder_beside(info.dli_fname, MODULES_FROM_LIBRARY);
}

enum seq_status seq_api_open(const char *config_path, const char *caller, struct seq_api **api,
                             struct seq_error *error)
{
    *api = NULL;
    if (open_handles > 0 && opener != getpid())
        return fail(error, SEQ_INVALID, FORKED);
    if (!config_path)
        return fail(error, SEQ_INVALID, "config_path must name a configuration file");
    if (caller && (!g_utf8_validate(caller, -1, NULL) || text_has_control(caller) ||
                   text_is_longer(caller, AUTHOR_MAX)))
        return fail(error, SEQ_INVALID, "caller must be at most 31 printable characters of UTF-8");

    g_autofree char *folder = module_folder();
    struct seq_error problem;
    struct config *config = config_load(config_path, CONFIG_LIBRARY, folder, &problem);
    if (!config)
        return fail(error, SEQ_INVALID, problem.message);
    log_set_level(config->log_level);

    *api = g_new0(struct seq_api, 1);
    opener = (*api)->owner = getpid();
    open_handles++;
    blocking_open(&(*api)->blocking, config, caller, OPEN_CREATE);
    return SEQ_OK;
}

void seq_api_close(struct seq_api *api)
{
    /* A forked child has neither the threads to join nor the right to end the connections. */
    if (!api || api->owner != getpid())
        return;
    blocking_close(&api->blocking);
    g_free(api);
    open_handles--;
}

enum seq_status seq_api_call(struct seq_api *api, const char *operation,
                             const struct seq_param *params, size_t count,
                             struct seq_value **result, struct seq_error *error)
{
    *result = NULL;
    if (!api || api->owner != getpid())
        return fail(error, SEQ_INVALID, api ? FORKED : "the handle is NULL");
    const struct seq_op *op = operation ? op_named(operation) : NULL;
    if (!op)
        return fail(error, SEQ_NO_ROUTE, "there is no operation of that name");
    return blocking_call(&api->blocking, op, params, count, result, error);
}

void seq_result_free(struct seq_value *result)
{
    free(result);
}

const char *seq_status_name(enum seq_status status)
{
    const struct seq_status_info *info = status_describe(status);
    return info ? info->name : "unknown";
}

enum seq_status seq_generate_padded(struct seq_api *api, const char *prefix, int size, int length,
                                    const char *seq_name, char ***codes, struct seq_error *error)
{
    g_autofree char *size_text = g_strdup_printf("%d", size);
    g_autofree char *length_text = g_strdup_printf("%d", length);
    const struct seq_param params[] = {
        {"prefix", prefix}, {"size", size_text}, {"length", length_text}, {"seqName", seq_name}};
    struct seq_value *list = NULL;
    enum seq_status status =
        seq_api_call(api, "generate", params, G_N_ELEMENTS(params), &list, error);
    *codes = list ? pack_texts(list) : NULL;
    seq_result_free(list);
    return status;
}

enum seq_status seq_generate(struct seq_api *api, const char *prefix, int size,
                             const char *seq_name, char ***codes, struct seq_error *error)
{
    return seq_generate_padded(api, prefix, size, CODE_DEFAULT_WIDTH, seq_name, codes, error);
}

enum seq_status seq_next_padded(struct seq_api *api, const char *prefix, int length,
                                const char *seq_name, char **code, struct seq_error *error)
{
    g_autofree char *length_text = g_strdup_printf("%d", length);
    const struct seq_param params[] = {
        {"prefix", prefix}, {"length", length_text}, {"seqName", seq_name}};
    struct seq_value *text = NULL;
    enum seq_status status = seq_api_call(api, "next", params, G_N_ELEMENTS(params), &text, error);
    *code = text ? g_strdup(text->text) : NULL;
    seq_result_free(text);
    return status;
}

enum seq_status seq_next_named(struct seq_api *api, const char *prefix, const char *seq_name,
                               char **code, struct seq_error *error)
{
    return seq_next_padded(api, prefix, CODE_DEFAULT_WIDTH, seq_name, code, error);
}

enum seq_status seq_next(struct seq_api *api, const char *prefix, char **code,
                         struct seq_error *error)
{
    return seq_next_named(api, prefix, NULL, code, error);
}
