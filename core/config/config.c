#include "config/config.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "config/module.h"
#include "config/sections.h"

static const char built_in[] = "backends:\n"
                               "  - {name: main, driver: sqlite, path: micro-seq.db}\n"
                               "frontends:\n"
                               "  - {plugin: http, listen: '127.0.0.1:8080'}\n"
                               "  - {plugin: line, listen: '127.0.0.1:7070'}\n";

static const struct rule default_rule = {.auto_create = true};

const char *read_name(const struct section *entries, size_t index, size_t max_characters)
{
    struct section entry = entries[index];
    section_require(entry, "name");
    const char *name = section_text(entry, "name");
    if (name &&
        (text_is_blank(name) || text_has_control(name) || text_is_longer(name, max_characters)))
        section_fail(entry, "name", "expected 1 to %zu printable characters", max_characters);
    for (size_t i = 0; name && i < index; i++)
        if (g_strcmp0(name, section_text(entries[i], "name")) == 0)
            section_fail(entry, "name", "\"%s\" is repeated; expected a name of its own", name);
    return name;
}

static void read_backends(struct config *config, struct section root, const char *const *folders)
{
    static const char *const keys[] = {"name", "driver", "timeout", "max_waiting", NULL};

    struct section *entries = section_children(root, "backends", &config->backend_count);
    if (config->backend_count == 0)
        section_fail(root, "backends", "expected at least one backend");
    config->backends = arena_new(&config->arena, struct backend_config, config->backend_count);

    for (size_t i = 0; i < config->backend_count; i++) {
        struct backend_config *backend = &config->backends[i];
        backend->driver = (const struct seq_driver *)module_read(entries[i], MODULE_DRIVER, folders,
                                                                 keys, &backend->settings);
        backend->driver_name = section_text(entries[i], "driver");
        backend->name = read_name(entries, i, PREFIX_MAX);
        backend->timeout = section_duration(entries[i], "timeout", "100ms", "1h", 5 * SECOND);
        backend->max_waiting = section_integer(entries[i], "max_waiting", 1, 100000000, 100000);
    }
}

static void read_rule(const struct config *config, struct section entry, struct rule *rule)
{
    static const char *const keys[] = {"match",   "backend", "auto_create", "overflow",
                                       "overlap", "ledger",  "cache",       NULL};
    static const char *const overflows[] = {"widen", "refuse", NULL};
    static const char *const overlaps[] = {"refuse", "allow", NULL};

    section_allow(entry, keys, NULL);
    section_require(entry, "match");
    rule->match = section_text(entry, "match");
    if (rule->match && !*rule->match)
        section_fail(entry, "match", "expected a glob, such as \"INV*\"");

    const char *backend = section_text(entry, "backend");
    if (backend && !config_find_backend(config, backend, &rule->backend))
        section_fail(entry, "backend", "expected the name of one of the backends, not \"%s\"",
                     backend);

    rule->auto_create = section_boolean(entry, "auto_create", default_rule.auto_create);
    rule->refuse_overflow = section_choice(entry, "overflow", overflows, 0) == 1;
    rule->allow_overlap = section_choice(entry, "overlap", overlaps, 0) == 1;
    rule->ledger = section_boolean(entry, "ledger", default_rule.ledger);
    rule->cache = section_integer(entry, "cache", 0, 1000000000, default_rule.cache);
    if (rule->cache > 0 && rule->ledger)
        section_fail(entry, "cache",
                     "expected cache or ledger, not both: a cache skips numbers unrecorded");
}

static void read_rules(struct config *config, struct section root)
{
    struct section *entries = section_children(root, "rules", &config->rule_count);
    config->rules = arena_new(&config->arena, struct rule, config->rule_count);
    for (size_t i = 0; i < config->rule_count; i++)
        read_rule(config, entries[i], &config->rules[i]);
}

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
                                       "module_dirs", NULL};
    static const char *const reloadable[] = {"series", "tokens", "certificate", "key", NULL};
    static const char *const languages[] = {"en", "zh", NULL};

    section_allow(root, keys, NULL);
    const char **folders = read_module_folders(root, module_folder);
    read_backends(config, root, folders);
    read_rules(config, root);
    read_series(config, root);
    config->key_ttl = section_duration(root, "key_ttl", "1s", "36500d", 24 * 3600 * SECOND);
    config->chinese = section_choice(root, "language", languages, 0) == 1;
    config->log_level = (enum log_level)section_choice(root, "log_level", log_level_names,
                                                       use == CONFIG_LIBRARY ? LOG_WARN : LOG_INFO);
    if (use == CONFIG_LIBRARY)
        return;

    read_tokens(config, root);
    read_frontends(config, root, folders);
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

    struct config *config = g_new0(struct config, 1);
    config->path = arena_strdup(&config->arena, path);
    struct reader reader;
    struct section root;
    if (reader_open(&reader, path ? path : "built-in configuration", text, length, &config->arena,
                    &root, error)) {
        read_root(config, root, use, module_folder);
        reader_close(&reader);
        if (!reader.failed)
            return config;
    }
    config_free(config);
    return NULL;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->series_count; i++)
        g_clear_pointer(&config->series[i].zone, g_time_zone_unref);
    arena_clear(&config->arena);
    g_free(config);
}

const struct rule *config_rule(const struct config *config, const char *prefix)
{
    for (size_t i = 0; i < config->rule_count; i++)
        if (text_matches(config->rules[i].match, prefix))
            return &config->rules[i];
    return &default_rule;
}

bool config_find_backend(const struct config *config, const char *name, size_t *index)
{
    for (size_t i = 0; i < config->backend_count; i++) {
        if (g_strcmp0(config->backends[i].name, name) == 0) {
            *index = i;
            return true;
        }
    }
    return false;
}
