/*
 * The private library behind the sqlite, mysql and pgsql drivers has the one libdbi instance and
 * all the SQL. A driver is a dialect for it. Threads are as in <micro-seq/driver.h>.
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

static inline struct cell text_cell(const char *text)
{
    return (struct cell){.null = !text, .text = text};
}

typedef void cells_fn(void *context, const struct cell *cells);

/* Who gets the rows of a statement. `each` may be NULL. */
struct reader {
    cells_fn *each;
    void *context;
};

enum {
    MAX_CELLS = 15 /* the widest result: a ledger entry */
};

struct seq_store {
    const struct dialect *dialect;
    const struct seq_settings *settings;
    struct seq_access access;
    dbi_conn connection;
    int socket; /* a duplicate, which outlives the client library's; or -1 */
    _Atomic bool interrupted;

    GString *sql;      /* the statement being built, with a ? for each value */
    GArray *values;    /* its cells */
    GPtrArray *copies; /* those of their texts that are not borrowed */
    bool recurs;       /* it has the same text in request after request, so is worth preparing */
    bool is_brief;     /* it reads so little that it may run under a writer's time limits */
    GString *query;    /* the text to send; between statements, those that are held back */
    GArray *readers;   /* one for each held statement that returns rows, in their order */

    /* Of the last query. */
    int64_t affected;
    int error_code;     /* as libdbi numbers them */
    bool stopped_early; /* the server refused a held statement, and so did not run the last one */

    bool in_transaction;
    bool writing;
    bool warned; /* by the server, since the commit was sent */

    struct seq_error warning; /* for the traits; or empty */
    char fingerprint[128];    /* for the traits; or empty */
    bool adopted;             /* mdm_sequence is the original's */
    const char *now;          /* the dialect's, unless mdm_sequence keeps another time */
    char began_at[20];        /* where `now` is NULL: when the write transaction began, in UTC */
    char index_hint[160];     /* keeps a search by prefix from scanning mdm_sequence */
    void *own;                /* the dialect's */
};

/* Bits, so that a step of a migration can name several. */
enum database {
    SQLITE = 1,
    PGSQL = 2,
    MYSQL = 4,
};

struct dialect {
    enum database database;
    const char *name; /* the driver's */
    const char *dbi_name;

    /* Opens libdbi's connection, and then, at `inspect`, prepares the session. */
    enum seq_outcome (*connect)(struct seq_store *store, struct seq_error *error);
    enum seq_outcome (*prepare)(struct seq_store *store, struct seq_error *error);
    /* Frees `own`, if that is set, before libdbi closes the connection. */
    void (*release)(struct seq_store *store);
    /* For a database inside the process; any other has its socket shut down. */
    void (*interrupt)(struct seq_store *store);
    /* The traits come in as those of our own tables. */
    enum seq_outcome (*inspect)(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error);
    /* Reports problems, and sets `may_read_rows` and the traits. The rest of `survey` is set. */
    enum seq_outcome (*survey)(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error);
    /* Sends the BEGIN, or leaves it in `query` to go with the next statement. */
    enum seq_outcome (*begin)(struct seq_store *store, enum seq_mode mode, struct seq_error *error);

    /* Runs what is held back and then `sql`, which may be empty, and sets `affected`. */
    enum seq_outcome (*execute)(struct seq_store *store, cells_fn *each, void *context,
                                struct seq_error *error);
    /*
     * These append `sql` to `query`, and are NULL where there is no round trip to save. After
     * `hold_guarded`, the database stops the query unless the statement matches `rows` rows, and
     * `execute` reports that as SEQ_CONFLICT.
     */
    void (*hold)(struct seq_store *store);
    void (*hold_guarded)(struct seq_store *store, int64_t rows);
    /* For the query_ functions: a text as a literal, and what an error number from libdbi means. */
    void (*quote)(GString *query, const char *text);
    enum seq_outcome (*classify)(int code);

    /* Creating and migrating tables. The first two may be NULL. */
    enum seq_outcome (*check_creation)(struct seq_store *store, struct seq_error *error);
    enum seq_outcome (*end_migration)(struct seq_store *store, struct seq_error *error);
    /* Starts a transaction once no other program migrates, which it waits for only briefly. */
    enum seq_outcome (*begin_migration)(struct seq_store *store, struct seq_error *error);
    /* Appends SQL that makes `change` to `table` unless the query `done` counts something. */
    void (*script_unless)(GString *script, const char *done, const char *table, const char *change);
    const char *script_start; /* the first statements of the printed script; or NULL */
    const char *script_end;   /* the printed script's last statement; or NULL */
    /* Queries that count the table $TABLE, or its column or index $NAME. */
    const char *count_table;
    const char *count_column;
    const char *count_index; /* NULL where CREATE INDEX takes IF NOT EXISTS */
    const char *id_type;
    const char *exact_type; /* text that compares byte for byte */
    const char *long_type;
    const char *time_type;
    const char *table_options;

    /* Statements. The texts are for sql_add(), with a column's name if they need one. */
    size_t chunk; /* items in one: many save round trips, and too many slow a planner */
    size_t bulk; /* for SQLite, the entries or keys in one INSERT where there are as many; else 0 */
    const char *now; /* NULL for a database inside the process, whose clock is ours */
    const char *time_as_text;
    const char *exact_text;        /* for a LIKE that minds case and accents */
    const char *for_update;        /* ends a SELECT in a write transaction */
    const char *use_primary_key;   /* with the table's name, which it follows */
    const char *use_ledger_index;  /* with the end of the index's name; or NULL */
    const char *const *allow_sort; /* statements that forbid and allow it; or NULL */
    bool has_arrays;
    bool has_on_conflict;     /* else REPLACE, INSERT IGNORE and DELETE with LIMIT */
    bool has_partial_indexes; /* else generated columns hold their conditions */
};

/* Returns from the calling function unless `call` gives SEQ_DONE. */
#define TRY(call)                           \
    do {                                    \
        enum seq_outcome outcome_ = (call); \
        if (outcome_ != SEQ_DONE)           \
            return outcome_;                \
    } while (0)

#endif
