/* Where prefixes are kept: the `backends`, `rules`, `tenants` and `witness` keys. */
#include "base/clock.h"
#include "base/text.h"
#include "config/module.h"
#include "config/sections.h"

void read_backends(struct config *config, struct section root, const char *const *folders)
{
    static const char *const keys[] = {"name", "driver", "timeout", "max_waiting", "create", NULL};

    struct section *entries = section_children(root, "backends", &config->backend_count);
    if (config->backend_count == 0)
        section_fail(root, "backends", "expected at least one backend");
    config->backends = arena_new(&config->arena, struct backend_config, config->backend_count);

    for (size_t i = 0; i < config->backend_count; i++) {
        struct backend_config *backend = &config->backends[i];
        backend->driver = (const struct seq_driver *)module_read(entries[i], MODULE_DRIVER, folders,
                                                                 keys, &backend->settings);
        backend->driver_name = section_text(entries[i], "driver");
        backend->name = section_own_name(entries, i, PREFIX_MAX);
        backend->timeout = section_duration(entries[i], "timeout", "100ms", "1h", 5 * SECOND);
        backend->has_timeout = section_has(entries[i], "timeout");
        backend->max_waiting = section_integer(entries[i], "max_waiting", 1, 100000000, 100000);
        backend->create = section_boolean(entries[i], "create", true);
        if (!backend->create && backend->driver && !driver_is_current(backend->driver))
            section_fail(entries[i], "create",
                         "expected a driver of release 1.1 or later; this one always creates");
    }
}

static const char *read_glob(struct section entry)
{
    section_require(entry, "match");
    const char *glob = section_text(entry, "match");
    if (glob && !*glob)
        section_fail(entry, "match", "expected a glob, such as \"INV*\"");
    return glob;
}

static size_t read_backend_name(const struct config *config, struct section entry)
{
    size_t index = 0;
    const char *name = section_text(entry, "backend");
    if (name && !config_find_backend(config, name, &index))
        section_fail(entry, "backend", "expected the name of one of the backends, not \"%s\"",
                     name);
    return index;
}

static void read_rule(const struct config *config, struct section entry, struct rule *rule)
{
    static const char *const keys[] = {"match",   "backend", "auto_create", "overflow",
                                       "overlap", "ledger",  "cache",       NULL};
    static const char *const overlaps[] = {"refuse", "allow", NULL};

    section_allow(entry, keys, NULL);
    rule->match = read_glob(entry);
    rule->backend = read_backend_name(config, entry);
    rule->auto_create = section_boolean(entry, "auto_create", DEFAULT_RULE.auto_create);
    rule->refuse_overflow = section_choice(entry, "overflow", OVERFLOW_NAMES, 0) == 1;
    rule->allow_overlap = section_choice(entry, "overlap", overlaps, 0) == 1;
    rule->ledger = section_boolean(entry, "ledger", DEFAULT_RULE.ledger);
    rule->cache = section_integer(entry, "cache", 0, 1000000000, DEFAULT_RULE.cache);
    if (rule->cache > 0 && rule->ledger)
        section_fail(entry, "cache",
                     "expected cache or ledger, not both: a cache skips numbers unrecorded");
}

void read_rules(struct config *config, struct section root)
{
    struct section *entries = section_children(root, "rules", &config->rule_count);
    config->rules = arena_new(&config->arena, struct rule, config->rule_count);
    for (size_t i = 0; i < config->rule_count; i++)
        read_rule(config, entries[i], &config->rules[i]);
}

void read_tenants(struct config *config, struct section root)
{
    static const char *const keys[] = {"match", "backend", NULL};

    struct section *entries = section_children(root, "tenants", &config->tenant_count);
    config->tenants = arena_new(&config->arena, struct tenant_route, config->tenant_count);
    for (size_t i = 0; i < config->tenant_count; i++) {
        section_allow(entries[i], keys, NULL);
        section_require(entries[i], "backend");
        config->tenants[i] =
            (struct tenant_route){read_glob(entries[i]), read_backend_name(config, entries[i])};
    }
}

static bool is_installed_folder(const char *folder)
{
    g_autofree char *real = realpath(folder, NULL);
    return g_strcmp0(real, INSTALLED_CONFIG_FOLDER) == 0 || g_strcmp0(real, "/etc/micro-seq") == 0;
}

static const char *default_witness(struct config *config, struct reader *reader)
{
    if (!config->path)
        return reader_path(reader, "micro-seq.db.witness");
    g_autofree char *name = g_path_get_basename(config->path);
    const char *dot = strrchr(name, '.');
    return arena_printf(&config->arena, "%s/%.*s.witness",
                        is_installed_folder(reader->folder) ? "/var/lib/micro-seq" : reader->folder,
                        (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

void read_witness(struct config *config, struct section root)
{
    static const char *const offs[] = {"off", "false", "no", NULL};
    static const char *const ons[] = {"on", "true", "yes", NULL};

    const char *text = section_text(root, "witness");
    g_autofree char *word = g_ascii_strdown(text ? text : "on", -1);
    if (g_strv_contains(ons, word))
        config->witness = default_witness(config, root.reader);
    else if (!g_strv_contains(offs, word))
        config->witness = section_path(root, "witness");
    if (text && config->witness && g_file_test(config->witness, G_FILE_TEST_IS_DIR))
        section_fail(root, "witness", "expected the path of a file, or off, but this is a folder");
}
