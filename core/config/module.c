#include "config/module.h"

#include "base/error.h"

#include <micro-seq/driver.h>
#include <micro-seq/plugin.h>

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct kind {
    const char *word;
    const char *symbol;
    uint32_t abi;
} kinds[] = {
    [MODULE_DRIVER] = {"driver", "seq_driver", SEQ_DRIVER_ABI},
    [MODULE_PLUGIN] = {"plugin", "seq_plugin", SEQ_PLUGIN_ABI},
};

static const struct seq_module *open_file(const struct kind *kind, const char *path,
                                          struct seq_error *error)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        error_set(error, "cannot load the %s: %s", kind->word, dlerror());
        return NULL;
    }
    const struct seq_module *module = dlsym(handle, kind->symbol);
    if (!module)
        error_set(error, "%s is no %s: it does not export %s", path, kind->word, kind->symbol);
    else if (module->abi != kind->abi)
        error_set(error, "%s has ABI version %" PRIu32 "; expected ABI version %" PRIu32, path,
                  module->abi, kind->abi);
    else
        return module;
    dlclose(handle);
    return NULL;
}

static void list_installed(const struct kind *kind, const char *folder, GString *names)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autofree char *start = g_strconcat(kind->word, "-", NULL);
    for (const char *file; dir && (file = g_dir_read_name(dir));) {
        if (!g_str_has_prefix(file, start) || !g_str_has_suffix(file, ".so"))
            continue;
        const char *name = file + strlen(start);
        g_string_append_printf(names, "%s%.*s", names->len ? ", " : "",
                               (int)(strlen(name) - strlen(".so")), name);
    }
}

const struct seq_module *module_load(enum module_kind which, const char *name,
                                     const char *const *folders, struct seq_error *error)
{
    const struct kind *kind = &kinds[which];
    g_autoptr(GString) installed = g_string_new(NULL);
    g_autoptr(GString) searched = g_string_new(NULL);
    for (; *folders; folders++) {
        g_autofree char *path = g_strdup_printf("%s/%s-%s.so", *folders, kind->word, name);
        if (!strchr(name, '/') && g_file_test(path, G_FILE_TEST_EXISTS))
            return open_file(kind, path, error);
        list_installed(kind, *folders, installed);
        g_string_append_printf(searched, "%s%s", searched->len ? ", " : "", *folders);
    }
    error_set(error, "no %s named \"%s\" in %s; expected one that is installed: %s", kind->word,
              name, searched->str, installed->len ? installed->str : "none is");
    return NULL;
}

static void read_option(struct section entry, const struct seq_option *option, GArray *items)
{
    if (option->required)
        section_require(entry, option->name);

    size_t count = 1;
    const char *value = NULL;
    const char **values = &value;
    if (option->type == SEQ_OPTION_LIST)
        values = section_texts(entry, option->name, &count);
    else if (option->type == SEQ_OPTION_PATH)
        value = section_path(entry, option->name);
    else
        value = section_text(entry, option->name);

    for (size_t i = 0; i < count && values[i]; i++) {
        struct seq_param item = {option->name, values[i]};
        g_array_append_val(items, item);
    }
}

static struct seq_settings read_settings(struct section entry, const struct seq_option *options)
{
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(struct seq_param));
    for (; options && options->name; options++)
        read_option(entry, options, items);

    struct seq_param *kept = arena_new(entry.reader->arena, struct seq_param, items->len);
    for (guint i = 0; i < items->len; i++)
        kept[i] = g_array_index(items, struct seq_param, i);
    return (struct seq_settings){kept, items->len};
}

const struct seq_module *module_read(struct section entry, enum module_kind kind,
                                     const char *const *folders, const char *const *core_keys,
                                     struct seq_settings *settings)
{
    const char *key = kinds[kind].word;
    section_require(entry, key);
    const char *name = section_text(entry, key);
    if (!name)
        return NULL;

    struct seq_error error;
    const struct seq_module *module = module_load(kind, name, folders, &error);
    if (!module) {
        section_fail(entry, key, "%s", error.message);
        return NULL;
    }
    section_allow(entry, core_keys, module->options);
    *settings = read_settings(entry, module->options);

    const char *at_fault =
        module->check && !entry.reader->failed ? module->check(settings, &error) : NULL;
    if (at_fault)
        section_fail(entry, at_fault, "%s", error.message);
    return module;
}

char *module_folder_beside(const char *file, const char *relative)
{
    g_autofree char *real = realpath(file, NULL);
    g_autofree char *folder = g_path_get_dirname(real ? real : file);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return g_canonicalize_filename(relative, absolute);
}
