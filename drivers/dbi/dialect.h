/*
 * The private library behind the sqlite, mysql and pgsql drivers. It has the one libdbi instance
 * and all the SQL; a driver is a dialect for it. Threads are as in <micro-seq/driver.h>.
 */
#ifndef SEQ_DBI_DIALECT_H
#define SEQ_DBI_DIALECT_H

#include <micro-seq/driver.h>

#include <dbi/dbi.h>
#include <glib.h>
#include <stdatomic.h>

/* A value. In a result row, a number may come as text, and text is borrowed for the callback. */
struct cell {
    bool null;
    const char *text;
    int64_t number;
};

typedef void cells_fn(void *context, const struct cell *cells);

enum {
    MAX_CELLS = 16
};

struct seq_store {
    const struct dialect *dialect;
    const struct seq_settings *settings;
    dbi_conn connection;
    int64_t timeout_ms;
    int socket; /* a duplicate, which outlives the client library's; or -1 */
    _Atomic bool interrupted;

    GString *sql;     /* the statement being built, with a ? for each value */
    GArray *values;   /* cells, which own their text */
    bool recurs;      /* it has the same text in draw after draw */
    GString *query;   /* the text for libdbi */
    int64_t affected; /* by the last statement */
    bool in_transaction;
    bool writing;
    bool has_written;
    bool warned;          /* by the server, since the commit was sent */
    bool adopted;         /* mdm_sequence is the original's */
    const char *now;      /* the present, as mdm_sequence keeps time */
    char index_hint[160]; /* keeps a locking search by prefix from scanning the table */
    void *own;            /* the dialect's */
};

struct dialect {
    const char *dbi_name;

    /* Sets libdbi's options, and prepares the session once connected. */
    bool (*configure)(struct seq_store *store, const struct seq_settings *settings,
                      struct seq_error *error);
    enum seq_outcome (*prepare)(struct seq_store *store, struct seq_error *error);
    /* The traits come in as those of our own tables on a durable database. May be NULL. */
    enum seq_outcome (*inspect)(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error);
    /* Sends the BEGIN, or leaves it in `query` to go with the next statement. */
    enum seq_outcome (*begin)(struct seq_store *store, enum seq_mode mode, struct seq_error *error);
    void (*release)(void *own); /* before the connection closes, if `own` is set */

    /* Runs `sql` with `values`, and sets `affected`. */
    enum seq_outcome (*execute)(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error);
    /* For the query_ functions: a text as a literal, and what an error number from libdbi means. */
    void (*quote)(GString *query, const char *text);
    enum seq_outcome (*classify)(int code);
    /* For a database inside the process; any other has its socket shut down. */
    void (*interrupt)(struct seq_store *store);

    /* Tables. */
    const char *id_type;
    const char *exact_type; /* text that compares byte for byte */
    const char *time_type;
    const char *table_options;
    bool inline_indexes;
    const char *more_schema;   /* one further statement, or NULL */
    const char *before_schema; /* keeps two servers from creating tables at once, or NULL */

    /* Statements. The times and `exact_text` are for sql_add(), with a column's name. */
    size_t chunk; /* items in one: many save round trips, and too many slow a planner */
    const char *now;
    const char *time_as_text;
    const char *exact_text; /* for a LIKE that minds case and accents */
    const char *for_update; /* ends a SELECT in a write transaction */
    const char *allow_sort; /* for sql_add(), with "on" or "off"; or NULL */
    bool needs_index_hints;
    bool has_arrays;
    bool has_on_conflict; /* else REPLACE, INSERT IGNORE and DELETE with LIMIT */
};

#pragma GCC visibility push(default)

/* Appends to the statement: $s is SQL without a ?, $t a text or NULL, $n an int64_t. */
void sql_add(struct seq_store *store, const char *format, ...);

/* Runs the statement and empties it. `each` may be NULL. */
enum seq_outcome sql_run(struct seq_store *store, cells_fn *each, void *context,
                         struct seq_error *error);
enum seq_outcome sql_do(struct seq_store *store, const char *statement, struct seq_error *error);

/* Runs the statement for the number in its first cell, which stays as it is if there is none. */
enum seq_outcome sql_number(struct seq_store *store, int64_t *number, struct seq_error *error);

int64_t cell_number(const struct cell *cell, int64_t if_null);

/* A dialect's `execute`: appends the statement to `query` with its values quoted, and sends it. */
enum seq_outcome query_run(struct seq_store *store, cells_fn *each, void *context,
                           struct seq_error *error);

/* Its parts. Sending empties `query`. */
void query_add_value(struct seq_store *store, guint index);
enum seq_outcome query_send(struct seq_store *store, cells_fn *each, void *context,
                            struct seq_error *error);

void query_number(GString *text, int64_t number);

/* Appends `text` in single quotes, with each of `doubled` written twice. */
void query_quote(GString *query, const char *text, const char *doubled);

enum seq_outcome store_fail(struct seq_error *error, enum seq_outcome outcome, const char *format,
                            ...) G_GNUC_PRINTF(3, 4);

/* How long to wait for a lock. */
int64_t store_lock_wait_ms(const struct seq_store *store);

/* The client library's own connection, and one of its functions. */
void *store_native(const struct seq_store *store);
typedef void native_fn(void);
native_fn *store_native_function(const struct seq_store *store, const char *name);

/* For a database server: its options, their check, and setting the account and time-out. */
extern const struct seq_option server_options[];
const char *server_check(const struct seq_settings *settings, bool many_hosts,
                         struct seq_error *error);
bool server_configure(struct seq_store *store, const struct seq_settings *settings,
                      struct seq_error *error);
/* All values of a list option with commas between, or NULL. Free with g_free(). */
char *server_list(const struct seq_settings *settings, const char *name);

/* A driver's slots. The first two need its dialect. */
char *store_schema(const struct dialect *dialect);
enum seq_outcome store_open(const struct dialect *dialect, const struct seq_settings *settings,
                            int64_t timeout_ms, struct seq_store **store, struct seq_error *error);

#define SLOT(name) __typeof__(*((struct seq_driver *)NULL)->name) store_##name
SLOT(close);
SLOT(interrupt);
SLOT(inspect);
SLOT(begin);
SLOT(commit);
SLOT(rollback);
SLOT(rows_find);
SLOT(rows_list);
SLOT(rows_insert);
SLOT(rows_update);
SLOT(keys_find);
SLOT(keys_list);
SLOT(keys_put);
SLOT(keys_forget);
SLOT(keys_expire);
SLOT(entries_list);
SLOT(entries_append);
SLOT(entries_top);
#undef SLOT

#pragma GCC visibility pop

/* Returns from the calling function unless `call` gives SEQ_DONE. */
#define TRY(call)                           \
    do {                                    \
        enum seq_outcome outcome_ = (call); \
        if (outcome_ != SEQ_DONE)           \
            return outcome_;                \
    } while (0)

/* Defines the descriptor of the driver for a dialect. */
#define DEFINE_DRIVER(dialect, options, check)                                                   \
    static char *driver_schema(void)                                                             \
    {                                                                                            \
        return store_schema(&(dialect));                                                         \
    }                                                                                            \
    static enum seq_outcome driver_open(const struct seq_settings *settings, int64_t timeout_ms, \
                                        struct seq_store **store, struct seq_error *error)       \
    {                                                                                            \
        return store_open(&(dialect), settings, timeout_ms, store, error);                       \
    }                                                                                            \
    const struct seq_driver seq_driver = {{SEQ_DRIVER_ABI, sizeof seq_driver, options, check},   \
                                          driver_schema,                                         \
                                          driver_open,                                           \
                                          store_close,                                           \
                                          store_interrupt,                                       \
                                          store_inspect,                                         \
                                          store_begin,                                           \
                                          store_commit,                                          \
                                          store_rollback,                                        \
                                          store_rows_find,                                       \
                                          store_rows_list,                                       \
                                          store_rows_insert,                                     \
                                          store_rows_update,                                     \
                                          store_keys_find,                                       \
                                          store_keys_list,                                       \
                                          store_keys_put,                                        \
                                          store_keys_forget,                                     \
                                          store_keys_expire,                                     \
                                          store_entries_list,                                    \
                                          store_entries_append,                                  \
                                          store_entries_top}

#endif
