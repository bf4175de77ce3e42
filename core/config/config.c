#include "config/config.h"

#include "base/clock.h"
#include "base/error.h"
#include "config/sections.h"

static const char built_in[] = "backends:\n"
                               "  - {name: main, driver: sqlite, path: micro-seq.db}\n"
                               "frontends:\n"
                               "  - {plugin: http, listen: '127.0.0.1:8080'}\n"
                               "  - {plugin: line, listen: '127.0.0.1:7070'}\n";

static const char **read_module_folders(struct section root, const char *built_in_folder)
{
    size_t count = 0;
    const char **listed = section_texts(root, "module_dirs", &count);
    const char **folders = arena_new(root.reader->arena, const char *, count + 2);
    for (size_t i = 0; i < count; i++) {
        folders[i] = reader_path(root.reader, listed[i]);
        if (!g_file_test(folders[i], G_FILE_TEST_IS_DIR))
            section_fail(root, "module_dirs", "expected a folder at %s", folders[i]);
    }
    folders[count] = built_in_folder;
    return folders;
}

static void read_root(struct config *config, struct section root, enum config_use use,
                      const char *module_folder)
{
    static const char *const keys[] = {"backends",    "frontends", "rules",    "series",
                                       "tokens",      "key_ttl",   "language", "log_level",
                                       "module_dirs", "witness",   "tenants",  NULL};
    static const char *const reloadable[] = {"series", "tokens", "certificate", "key", NULL};
    static const char *const languages[] = {"en", "zh", NULL};

    section_allow(root, keys, NULL);
    const char **folders = read_module_folders(root, module_folder);
    read_backends(config, root, folders);
    read_rules(config, root);
    read_tenants(config, root);
    read_witness(config, root, folders);
    read_series(config, root);
    config->key_ttl = section_duration(root, "key_ttl", "1s", "36500d", DAY);
    config->chinese = section_choice(root, "language", languages, 0) == 1;
    config->log_level = (enum log_level)section_choice(root, "log_level", log_level_names,
                                                       use == CONFIG_LIBRARY ? LOG_WARN : LOG_INFO);
    if (use == CONFIG_LIBRARY)
        return;

    if (use != CONFIG_CLIENT)
        read_tokens(config, root);
    read_frontends(config, root, folders, use != CONFIG_CLIENT);
    if (use == CONFIG_SERVE && config->frontend_count == 0)
        section_fail(root, "frontends", "expected at least one front end to serve on");
    if (!root.reader->failed)
        config->restart_digest = section_digest(root, reloadable);
}

struct config *config_load(const char *path, enum config_use use, const char *module_folder,
                           struct seq_error *error)
{
    g_autofree char *text = path ? NULL : g_strdup(built_in);
    gsize length = strlen(built_in);
    g_autoptr(GError) failure = NULL;
    if (path && !g_file_get_contents(path, &text, &length, &failure)) {
        error_set(error, "%s", failure->message);
        return NULL;
    }

    struct config *config = config_hold(g_new0(struct config, 1));
    config->path = arena_strdup(&config->arena, path);
    struct reader reader;
    struct section root;
    if (reader_open(&reader, config_name(config), text, length, &config->arena, &root, error)) {
        read_root(config, root, use, module_folder);
        reader_close(&reader);
        if (!reader.failed)
            return config;
    }
    config_release(config);
    return NULL;
}

const char *config_name(const struct config *config)
{
    return config->path ? config->path : "built-in configuration";
}

struct config *config_hold(struct config *config)
{
    config->holders++;
    return config;
}

void config_release(struct config *config)
{
    if (!config || --config->holders > 0)
        return;
    for (size_t i = 0; i < config->series_count; i++)
        series_clear(&config->series[i]);
    arena_clear(&config->arena);
    g_free(config);
}
