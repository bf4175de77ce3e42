/* The configuration file, checked and with its modules loaded. Read-only: any thread. */
#ifndef SEQ_CONFIG_CONFIG_H
#define SEQ_CONFIG_CONFIG_H

#include "base/log.h"
#include "config/pattern.h"

#include <micro-seq/driver.h>
#include <micro-seq/plugin.h>

#include <sys/socket.h>

struct backend_config {
    const char *name;
    const char *driver_name;
    const struct seq_driver *driver;
    struct seq_settings settings;
    int64_t timeout;
    int64_t max_waiting;
};

struct frontend_config {
    const char *plugin_name;
    const struct seq_plugin *plugin;
    struct seq_settings settings;
    const char *listen; /* as written */
    struct sockaddr_storage address;
    socklen_t address_length;
    bool needs_tokens;       /* it listens beyond this machine and does not allow anonymous use */
    const char *certificate; /* NULL without TLS */
    const char *key;
    int64_t max_connections;
};

struct rule {
    const char *match;
    size_t backend; /* an index into the configuration's */
    bool refuse_overflow;
    bool allow_overlap;
    bool auto_create;
    bool ledger;
    int64_t cache;
};

struct variable {
    const char *const *values; /* ends with NULL; or NULL, and then `glob` says what is allowed */
    const char *glob;
};

struct series {
    const char *name;
    struct pattern pattern;
    const char *const *variable_names;
    struct variable *variables;
    size_t variable_count;
    GTimeZone *zone;
    int year_starts; /* month * 100 + day */
};

enum role {
    ROLE_READ,
    ROLE_GENERATE,
    ROLE_ADMIN,
};

/* The names of the roles, then NULL. */
extern const char *const role_names[];

struct token {
    const char *name;
    const char *secret;
    enum role role;
    const char *match; /* NULL for every prefix */
};

struct config {
    struct arena arena;
    const char *path;
    struct backend_config *backends; /* at least one; the first is the default */
    size_t backend_count;
    struct frontend_config *frontends;
    size_t frontend_count;
    struct rule *rules;
    size_t rule_count;
    struct series *series;
    size_t series_count;
    struct token *tokens;
    size_t token_count;
    int64_t key_ttl;
    bool chinese;
    enum log_level log_level;
    const char *restart_digest; /* of all that a reload cannot change */
};

enum config_use {
    CONFIG_SERVE, /* needs a front end */
    CONFIG_CHECK,
    CONFIG_LIBRARY, /* passes over `frontends` and `tokens` */
};

/*
 * Reads the file, or the built-in default if `path` is NULL. Modules are looked for in the file's
 * `module_dirs`, then in `module_folder`. Returns NULL on any mistake.
 */
struct config *config_load(const char *path, enum config_use use, const char *module_folder,
                           struct seq_error *error);

/* Accepts NULL. */
void config_free(struct config *config);

/* The first rule that matches, or else the defaults. */
const struct rule *config_rule(const struct config *config, const char *prefix);

bool config_find_backend(const struct config *config, const char *name, size_t *index);

#endif
