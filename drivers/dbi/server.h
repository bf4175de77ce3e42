/* What the databases that run as a server share: their options, and connecting. */
#ifndef SEQ_DBI_SERVER_H
#define SEQ_DBI_SERVER_H

#include "dbi/sql.h"

/* clang-format off */
#define SERVER_OPTIONS                                                                \
    {"host", SEQ_OPTION_LIST, false},       {"port", SEQ_OPTION_LIST, false},          \
    {"database", SEQ_OPTION_TEXT, true},    {"user", SEQ_OPTION_TEXT, false},          \
    {"password", SEQ_OPTION_SECRET, false}, {"password_file", SEQ_OPTION_PATH, false}, \
    {"tls_ca", SEQ_OPTION_PATH, false},     {"tls_certificate", SEQ_OPTION_PATH, false}, \
    {"tls_key", SEQ_OPTION_PATH, false},    {"weak_durability", SEQ_OPTION_TEXT, false}
/* clang-format on */

#pragma GCC visibility push(default)

/* A module's `check` for those options. */
const char *server_check(const struct seq_settings *settings, bool many_hosts,
                         struct seq_error *error);

/* All values of a list option with commas between, or NULL. Free with g_free(). */
char *server_list(const struct seq_settings *settings, const char *name);

/* As HOST:PORT/DATABASE. Free with free(). */
char *server_address(const struct seq_settings *settings, const char *default_port);

/* Sets the account and the time-out, and connects. The dialect has set the rest. */
enum seq_outcome server_connect(struct seq_store *store, struct seq_error *error);

/* Whether the backend may write to a server whose settings can lose commits. */
bool server_allows_weak(const struct seq_store *store);

/* Returns SEQ_REFUSED, with a message that tells the operator to give `setting` that value. */
enum seq_outcome server_refuse_weak(const char *setting, const char *durable_value,
                                    struct seq_error *error);

#pragma GCC visibility pop

#endif
