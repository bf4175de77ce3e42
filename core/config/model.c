#include "config/model.h"

#include "base/scope.h"
#include "base/text.h"

const char *const role_names[] = {"read", "generate", "admin", NULL};

bool config_tenant_backend(const struct config *config, const char *scoped, size_t *index)
{
    if (config->tenant_count == 0 || unscoped(scoped) == scoped)
        return false;
    struct arena arena = {0};
    const char *tenant = scope_tenant(&arena, scoped);
    size_t i = 0;
    while (i < config->tenant_count && !text_matches(config->tenants[i].match, tenant))
        i++;
    arena_clear(&arena);
    if (i < config->tenant_count)
        *index = config->tenants[i].backend;
    return i < config->tenant_count;
}

struct rule config_rule(const struct config *config, const char *prefix)
{
    size_t i = 0;
    while (i < config->rule_count && !text_matches(config->rules[i].match, unscoped(prefix)))
        i++;
    struct rule rule = i < config->rule_count ? config->rules[i] : DEFAULT_RULE;
    config_tenant_backend(config, prefix, &rule.backend);
    return rule;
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

const struct series *config_find_series(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->series_count; i++)
        if (strcmp(config->series[i].name, name) == 0)
            return &config->series[i];
    return NULL;
}

const char *config_address(const struct backend_config *config, struct arena *arena)
{
    g_autofree char *address = config->driver->address(&config->settings);
    g_autofree char *valid = g_utf8_make_valid(address, -1);
    return arena_concat(arena, config->driver_name, ":", valid, NULL);
}

struct backend_config config_witness_file(const struct config *config, const char *path,
                                          struct arena *arena)
{
    struct seq_param *setting = arena_new(arena, struct seq_param, 1);
    *setting = (struct seq_param){"path", path};
    return (struct backend_config){.name = path,
                                   .driver_name = "sqlite",
                                   .driver = config->file_driver,
                                   .settings = {setting, 1}};
}

const bool *config_series_backends(const struct config *config, const struct series *series,
                                   const char *scope, struct arena *arena)
{
    bool *reaches = arena_new(arena, bool, config->backend_count);
    const char *lead = series_lead(series);
    size_t fallback = 0;
    bool is_settled = config_tenant_backend(config, scope, &fallback);
    for (const struct rule *rule = config->rules;
         !is_settled && rule < config->rules + config->rule_count; rule++) {
        size_t literal = strcspn(rule->match, "*?");
        if (strncmp(rule->match, lead, MIN(literal, strlen(lead))) != 0)
            continue;
        reaches[rule->backend] = true;
        is_settled = literal <= strlen(lead) && strcmp(rule->match + literal, "*") == 0;
        fallback = is_settled ? rule->backend : fallback;
    }
    reaches[fallback] = true;
    return reaches;
}
