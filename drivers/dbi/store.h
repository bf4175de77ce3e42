/* The slots of a driver, which all dialects share, and what a dialect may ask of its store. */
#ifndef SEQ_DBI_STORE_H
#define SEQ_DBI_STORE_H

#include "dbi/sql.h"

#pragma GCC visibility push(default)

/* How long to wait for a lock. */
int64_t store_lock_wait_ms(const struct seq_store *store);

/* The client library's own connection, and one of its functions. */
void *store_native(const struct seq_store *store);
typedef void native_fn(void);
native_fn *store_native_function(const struct seq_store *store, const char *name);
bool store_has_native_function(const struct seq_store *store, const char *name);

/* These two slots need the dialect. */
char *store_schema(const struct dialect *dialect);
enum seq_outcome store_open(const struct dialect *dialect, const struct seq_settings *settings,
                            const struct seq_access *access, struct seq_store **store,
                            struct seq_error *error);

/* clang-format off */
#define SHARED_SLOTS(X)                                                 \
    X(close) X(interrupt) X(inspect) X(survey) X(rollback) X(rows_list) \
    X(keys_find) X(keys_list) X(keys_put) X(keys_forget) X(keys_expire) \
    X(metas_list) X(ledger_list) X(ledger_append) X(ledger_settle) X(ledger_ends)
/* SQLite puts its memo in front of these, and has no tickets. */
#define MEMO_SLOTS(X) X(begin) X(commit) X(rows_find) X(rows_insert) X(rows_update) X(metas_put)
#define TICKET_SLOTS(X) X(tickets_probe) X(tickets_list) X(tickets_claim) X(tickets_remove)
/* clang-format on */

#define DECLARE_SLOT(name) __typeof__(*((struct seq_driver *)NULL)->name) store_##name;
SHARED_SLOTS(DECLARE_SLOT)
MEMO_SLOTS(DECLARE_SLOT)
TICKET_SLOTS(DECLARE_SLOT)

#pragma GCC visibility pop

#define FILL_SLOT(name) .name = store_##name,
#define SERVER_SLOTS MEMO_SLOTS(FILL_SLOT) TICKET_SLOTS(FILL_SLOT)

/* Defines the descriptor of a dialect's driver. The further arguments fill its other members. */
#define DEFINE_DRIVER(dialect, ...)                                                                \
    static char *driver_schema(void)                                                               \
    {                                                                                              \
        return store_schema(&(dialect));                                                           \
    }                                                                                              \
    static enum seq_outcome driver_open(const struct seq_settings *settings,                       \
                                        const struct seq_access *access, struct seq_store **store, \
                                        struct seq_error *error)                                   \
    {                                                                                              \
        return store_open(&(dialect), settings, access, store, error);                             \
    }                                                                                              \
    const struct seq_driver seq_driver = {.module.abi = SEQ_DRIVER_ABI,                            \
                                          .schema = driver_schema,                                 \
                                          .open = driver_open,                                     \
                                          SHARED_SLOTS(FILL_SLOT) __VA_ARGS__}

#endif
