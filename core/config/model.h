/* What a configuration says, checked and with its modules loaded. Read-only: any thread. */
#ifndef SEQ_CONFIG_MODEL_H
#define SEQ_CONFIG_MODEL_H

#include "base/log.h"
#include "config/series.h"

#include <micro-seq/driver.h>
#include <micro-seq/plugin.h>

#include <sys/socket.h>

struct backend_config {
    const char *name;
    const char *driver_name;
    const struct seq_driver *driver;
    struct seq_settings settings;
    int64_t timeout;
    bool has_timeout; /* rather than the default */
    int64_t max_waiting;
    bool create;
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
    enum gapless gapless;
    int64_t cache;
};

#define DEFAULT_RULE ((struct rule){.auto_create = true})

/* The values of `overflow`, indexed by whether it refuses. */
#define OVERFLOW_NAMES ((const char *const[]){"widen", "refuse", NULL})

struct tenant_route {
    const char *match;
    size_t backend;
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
    const char *match;  /* NULL for every prefix */
    const char *tenant; /* the only one that it acts for, or NULL */
};

struct config {
    struct arena arena;
    _Atomic int holders;
    const char *path;               /* NULL for the built-in configuration */
    struct backend_config *witness; /* where it is stored, or NULL if it is off */
    const char *witness_path;       /* if it is a file; else NULL */
    /* Of a witness that is a file; NULL if none is installed. */
    const struct seq_driver *file_driver;
    struct backend_config *backends; /* at least one; the first is the default */
    size_t backend_count;
    struct frontend_config *frontends;
    size_t frontend_count;
    struct rule *rules;
    size_t rule_count;
    struct tenant_route *tenants;
    size_t tenant_count;
    struct series *series;
    size_t series_count;
    struct token *tokens;
    size_t token_count;
    int64_t key_ttl;
    bool chinese;
    enum log_level log_level;
    const char *restart_digest; /* of all that a reload cannot change */
};

/*
 * The first rule that matches a stored prefix, or the defaults; with its tenant's backend, if any.
 */
struct rule config_rule(const struct config *config, const char *prefix);

/* These leave `index` as it is when they return false. `scoped` starts with a scope. */
bool config_tenant_backend(const struct config *config, const char *scoped, size_t *index);
bool config_find_backend(const struct config *config, const char *name, size_t *index);

/* NULL if the file has none of that name. */
const struct series *config_find_series(const struct config *config, const char *name);

/* Where a database is, in `arena`. */
const char *config_address(const struct backend_config *config, struct arena *arena);

/* The settings of the witness in this file. They borrow the path. */
struct backend_config config_witness_file(const struct config *config, const char *path,
                                          struct arena *arena);

static inline bool backend_takes_tickets(const struct backend_config *backend)
{
    return backend->driver->tickets_probe != NULL;
}

#define NEEDS_TICKETS                                                                              \
    "a PostgreSQL or MySQL backend: gapless numbering watches the application's own transaction, " \
    "and in SQLite that would keep the server from writing"

/* For each backend, whether the rules can send a row of the series there. */
const bool *config_series_backends(const struct config *config, const struct series *series,
                                   const char *scope, struct arena *arena);

#endif
