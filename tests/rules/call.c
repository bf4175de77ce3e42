#include "call.h"

#include "fake.h"

#include <glib/gstdio.h>
#include <inttypes.h>
#include <pthread.h>

void reply_clear(struct reply *reply)
{
    g_clear_pointer(&reply->value, seq_result_free);
}

const char *text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *formatted = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fake_intern(formatted);
}

struct reply call(struct seq_api *api, const char *command)
{
    int count = 0;
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(command, &count, &words, NULL))
        g_error("cannot split the command %s", command);

    struct seq_param *params = g_new(struct seq_param, (size_t)count);
    for (int i = 1; i < count; i++) {
        char *equals = strchr(words[i], '=');
        if (equals)
            *equals = '\0';
        params[i - 1] =
            (struct seq_param){equals ? words[i] : "prefix", equals ? equals + 1 : words[i]};
    }
    struct reply reply = {0};
    reply.status =
        seq_api_call(api, words[0], params, (size_t)count - 1, &reply.value, &reply.error);
    g_free(params);
    return reply;
}

static const char *pick_each(const struct seq_value *value, const char *path)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < value->count; i++) {
        const struct seq_value *item = &value->items[i];
        g_string_append(all, i > 0 ? "," : "");
        if (value->kind == SEQ_RECORD)
            g_string_append_printf(all, "%s:", item->name);
        g_string_append(all, pick(item, path));
    }
    return fake_intern(all->str);
}

static const char *spell(const struct seq_value *value)
{
    switch (value->kind) {
    case SEQ_NULL:
        return "null";
    case SEQ_TEXT:
        return fake_intern(value->text);
    case SEQ_NUMBER:
        return text("%" PRId64, value->number);
    case SEQ_BOOLEAN:
        return value->number ? "true" : "false";
    default:
        return pick_each(value, "");
    }
}

const char *pick(const struct seq_value *value, const char *path)
{
    if (!value)
        return "absent";
    if (!*path)
        return spell(value);

    size_t length = strcspn(path, ".");
    g_autofree char *step = g_strndup(path, length);
    const char *rest = path + length + (path[length] == '.');
    if (value->kind != SEQ_LIST)
        return pick(seq_member(value, step), rest);
    if (*step == '#')
        return text("%zu", value->count);
    if (*step == '*')
        return pick_each(value, rest);
    guint64 index = 0;
    bool exists =
        g_ascii_string_to_unsigned(step, 10, 0, G_MAXINT, &index, NULL) && index < value->count;
    return pick(exists ? &value->items[index] : NULL, rest);
}

struct pending {
    pthread_t thread;
    struct seq_api *api;
    const char *command;
    struct reply reply;
    _Atomic bool answered;
};

static void *run_pending(void *context)
{
    struct pending *pending = context;
    pending->reply = call(pending->api, pending->command);
    pending->answered = true;
    return NULL;
}

struct pending *pending_start(struct seq_api *api, const char *command)
{
    struct pending *pending = g_new(struct pending, 1);
    *pending = (struct pending){.api = api, .command = fake_intern(command)};
    if (pthread_create(&pending->thread, NULL, run_pending, pending) != 0)
        g_error("cannot start a thread");
    return pending;
}

bool pending_is_answered(const struct pending *pending)
{
    return pending->answered;
}

struct reply pending_finish(struct pending *pending)
{
    pthread_join(pending->thread, NULL);
    struct reply reply = pending->reply;
    g_free(pending);
    return reply;
}

char *folder_new(void)
{
    char *folder = g_dir_make_tmp("micro-seq-rules-XXXXXX", NULL);
    if (!folder)
        g_error("cannot make a temporary folder");
    return folder;
}

void folder_remove(char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_rmdir(folder);
    g_free(folder);
}

struct seq_api *open_config(const char *folder, const char *name, const char *yaml,
                            struct seq_error *error)
{
    const char *backends =
        strstr(yaml, "backends:") ? "" : "backends: [{name: main, driver: memory, timeout: 60s}]";
    g_autofree char *path = g_strdup_printf("%s/%s.yaml", folder, name);
    g_autofree char *whole = g_strdup_printf("%s\n%s\nlog_level: error\nmodule_dirs: ['%s']\n",
                                             yaml, backends, MEMORY_FOLDER);
    if (!g_file_set_contents(path, whole, -1, NULL))
        g_error("cannot write %s", path);
    struct seq_api *api = NULL;
    return seq_api_open(path, "test", &api, error) == SEQ_OK ? api : NULL;
}
