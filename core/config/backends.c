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
    static const char *const keys[] = {"match",  "backend", "auto_create", "overflow", "overlap",
                                       "ledger", "cache",   "gapless",     NULL};
    static const char *const overlaps[] = {"refuse", "allow", NULL};

    section_allow(entry, keys, NULL);
    rule->match = read_glob(entry);
    rule->backend = read_backend_name(config, entry);
    rule->auto_create = section_boolean(entry, "auto_create", DEFAULT_RULE.auto_create);
    rule->refuse_overflow = section_choice(entry, "overflow", OVERFLOW_NAMES, 0) == 1;
    rule->allow_overlap = section_choice(entry, "overlap", overlaps, 0) == 1;
    rule->gapless = (enum gapless)section_choice(entry, "gapless", gapless_names, GAPLESS_NONE);
    rule->ledger = section_boolean(entry, "ledger", DEFAULT_RULE.ledger) || rule->gapless;
    if (rule->gapless && !entry.reader->failed &&
        !backend_takes_tickets(&config->backends[rule->backend]))
        section_fail(entry, "gapless", "expected " NEEDS_TICKETS);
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

static void read_witness_file(struct config *config, struct section root, const char *path)
{
    config->witness_path = path;
    *config->witness = config_witness_file(config, path, &config->arena);
    if (path && g_file_test(path, G_FILE_TEST_IS_DIR))
        section_fail(root, "witness", "expected the path of a file, or off, but this is a folder");
}

static void read_witness_database(struct config *config, struct section entry,
                                  const char *const *folders)
{
    static const char *const keys[] = {"driver", NULL};

    struct backend_config *witness = config->witness;
    witness->driver = (const struct seq_driver *)module_read(entry, MODULE_DRIVER, folders, keys,
                                                             &witness->settings);
    witness->driver_name = section_text(entry, "driver");
    if (!entry.reader->failed)
        witness->name = config_address(witness, &config->arena);
}

void read_witness(struct config *config, struct section root, const char *const *folders)
{
    static const char *const offs[] = {"off", "false", "no", NULL};
    static const char *const ons[] = {"on", "true", "yes", NULL};

    struct section entry;
    struct seq_error error;
    config->file_driver =
        (const struct seq_driver *)module_load(MODULE_DRIVER, "sqlite", folders, &error);
    config->witness = arena_new(&config->arena, struct backend_config, 1);
    if (section_is_mapping(root, "witness") && section_child(root, "witness", &entry)) {
        read_witness_database(config, entry, folders);
    } else {
        const char *text = section_text(root, "witness");
        g_autofree char *word = g_ascii_strdown(text ? text : "on", -1);
        if (g_strv_contains(offs, word))
            config->witness = NULL;
        else
            read_witness_file(config, root,
                              g_strv_contains(ons, word) ? default_witness(config, root.reader)
                                                         : section_path(root, "witness"));
    }

    if (config->witness_path && !config->file_driver)
        section_fail(root, "witness", "a witness's file needs the sqlite driver: %s",
                     error.message);
    for (size_t i = 0; config->witness && !root.reader->failed && i < config->backend_count; i++)
        if (strcmp(config_address(config->witness, &config->arena),
                   config_address(&config->backends[i], &config->arena)) == 0)
            section_fail(root, "witness",
                         "expected a database that is no backend, but this is that of backend %s",
                         config->backends[i].name);
}
