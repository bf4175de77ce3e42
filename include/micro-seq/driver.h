/*
 * The storage driver interface. A driver stores and finds; every numbering rule is the core's.
 *
 * A store is one connection. One thread at a time uses it, and may block; only `interrupt` comes
 * from elsewhere. Arguments are borrowed for the call, and so is whatever the driver passes to a
 * callback. Text is UTF-8, and NULL stands for SQL's null.
 *
 * A prefix that belongs to a tenant starts with its scope: byte 0x1F, the tenant, and 0x1F again.
 */
#ifndef MICRO_SEQ_DRIVER_H
#define MICRO_SEQ_DRIVER_H

#include <micro-seq/module.h>

#define SEQ_DRIVER_ABI 1

/* After anything but SEQ_DONE, `error` says why and the core rolls back. */
enum seq_outcome {
    SEQ_DONE,
    SEQ_CONFLICT, /* lost a race with another transaction; worth repeating at once */
    SEQ_LOCKED,   /* gave up waiting for a lock */
    SEQ_LOST,     /* the connection is gone, and nothing was committed */
    SEQ_REFUSED,  /* the database is read-only or full, and nothing was committed */
    SEQ_UNKNOWN,  /* from `commit` only: it may or may not have happened */
    SEQ_FAILED,   /* any other error; nothing was committed */
    SEQ_MISSING,  /* the file or the tables do not exist, and the store may not create them */
};

/* A row of mdm_sequence. Times read "2026-08-30 10:00:00". */
struct seq_row {
    int64_t id;
    const char *prefix;
    const char *seq_name;
    int64_t sequence;
    int64_t code_length;
    int64_t sort;
    const char *remark;
    int64_t version;
    const char *create_time;
    const char *create_by;
    const char *update_time;
    const char *update_by;
    bool deleted;
};

/* The receipt of a draw that came with an idempotency key. `scope` and `key` identify it. */
struct seq_key {
    const char *scope; /* equal to `prefix`, or else it starts with a tab */
    const char *key;
    const char *prefix; /* of the row that was drawn from */
    const char *head;   /* the text before and after the number */
    const char *tail;
    int64_t first;
    int64_t count;
    int64_t width;
    const char *by;
    int64_t expires; /* Unix time */
    int64_t replays; /* rises with each replay, so that rewriting the receipt is a real write */
};

/* A ledger entry of schema 1. Draws and jumps never share a number there; a void has just one. */
struct seq_entry {
    int64_t id;
    const char *kind;
    const char *prefix;
    int64_t first;
    int64_t last;
    const char *first_code;
    const char *last_code;
    const char *key;
    const char *by;
    const char *reason;
    const char *time; /* RFC 3339 */
};

/*
 * A ledger entry of schema 2, which adds the kinds "confirm", "rewind" and "limit". No two draws
 * share a number, but entries of the other kinds may overlap anything. A limit holds only 0.
 */
struct seq_ledger_entry {
    size_t size;
    struct seq_entry base;
    const char *date; /* the document's, as 2026-08-30; or NULL */
    const char *ref;
    const char *hash; /* 64 hexadecimal digits; NULL in an entry that release 1.0 wrote */
    int64_t open;     /* of a draw, how many numbers are neither confirmed nor voided; else 0 */
};

/*
 * A small record of the core's own, such as a stored series or a row's limits. `kind` (ASCII, up to
 * 16 bytes) and `name` (up to 255 characters, compared byte for byte) identify it.
 */
struct seq_meta {
    const char *kind;
    const char *name;
    const char *value;    /* of any length up to 16 MB; NULL in a put removes the record */
    int64_t version;      /* from 1 */
    int64_t read_version; /* for a put: the version that it must still have, or 0 if it is new */
};

/* What the database really offers. The core sets `size` and zeroes the rest. */
struct seq_traits {
    size_t size;
    bool serializable;      /* write transactions are; without it the core refuses to work */
    bool exact;             /* prefixes compare byte for byte */
    int64_t max_sequence;   /* the ceilings of the two columns */
    int64_t max_version;    /* ... after which a version starts again at 0 */
    const char *durability; /* static text on what weakens commits, or NULL if nothing does */

    /* Since 1.1. The texts last as long as the store. */
    int64_t schema;       /* the tables' version; 0 counts as 1 */
    bool created;         /* this store has just created the tables */
    const char *outdated; /* why the tables could not be migrated, or NULL */
    const char *warning;  /* about a setting that works, but not as it reads; or NULL */
};

enum seq_mode {
    SEQ_WRITE,    /* SERIALIZABLE */
    SEQ_SNAPSHOT, /* reads one state for as long as it likes, and blocks no writer */
};

struct seq_range {
    const char *low; /* both ends count */
    const char *high;
};

/*
 * `spelling` is the prefix searched for that the database matched to this row, or NULL. A row that
 * matches several comes once for each. Drivers with exact comparison may always pass NULL.
 */
typedef void seq_row_fn(void *context, const struct seq_row *row, const char *spelling);
typedef void seq_key_fn(void *context, const struct seq_key *key);
typedef void seq_entry_fn(void *context, const struct seq_entry *entry);
typedef void seq_ledger_fn(void *context, const struct seq_ledger_entry *entry);
typedef void seq_meta_fn(void *context, const struct seq_meta *meta);

/* Finds live rows with any of the prefixes or in any range, and rows with any of the ids. */
struct seq_row_search {
    size_t size;
    const char *const *prefixes;
    size_t prefix_count;
    const struct seq_range *ranges;
    size_t range_count;
    const int64_t *ids; /* these find deleted rows too */
    size_t id_count;

    /*
     * Schema 2: small records, by kind and name, to find in the same round trip. Every write
     * transaction starts with such a search. `meta_found` gets the search's `context`.
     */
    const struct seq_meta *metas;
    size_t meta_count;
    seq_meta_fn *meta_found;
};

/* A stretch of the results, in the order of their ids. */
struct seq_window {
    bool ascending; /* else newest first */
    int64_t after;  /* only ids above this */
    int64_t offset;
    int64_t limit;
};

/* Selects live rows. NULL leaves a filter out. */
struct seq_row_filter {
    size_t size;
    const char *prefix_has; /* literally, but ignoring ASCII case */
    const char *seq_name_has;
    const char *prefix_glob; /* `*` and `?`, minding case */
    const int64_t *sequence;
    const int64_t *code_length;
    struct seq_window window;

    /*
     * Schema 2: only the rows of this scope, or for "" those of no tenant. The two filters on the
     * prefix then see only what follows the scope.
     */
    const char *scope;
};

/* Selects entries. NULL, or a `first` of 0, leaves a filter out. */
struct seq_entry_filter {
    size_t size;
    const char *prefix;
    const char *key;
    int64_t first; /* entries that hold any number from first to last; needs `prefix` */
    int64_t last;
    struct seq_window window;
};

/* Selects entries of schema 2. NULL, false or a `first` of 0 leaves a filter out. */
struct seq_ledger_filter {
    size_t size;
    const char *prefix; /* every other filter needs it */
    const char *key;    /* without `first`, it need only find entries that have no hash */
    int64_t first;      /* entries that hold any number from first to last */
    int64_t last;
    const char *kind;
    const char *from; /* days, which both count, of `date` or else of the start of `time` */
    const char *to;
    bool open; /* draws whose `open` is above 0 */
    struct seq_window window;

    /*
     * For reading a whole row by its numbers, with no other filter: the next `window.limit` entries
     * in falling order of `last` and then of id, of those that come after this entry in that order.
     */
    const struct seq_entry *below;
};

/* Where a row's ledger ends. */
struct seq_ledger_end {
    /*
     * The highest number in a draw or jump. A rewind cuts the jumps before it down to the number
     * before its own `first`. It is 0 if there are only other entries, and -1 if there are none.
     */
    int64_t top;
    char hash[65]; /* of the newest entry that has one; or empty */
};

/* Selects the small records of one kind, in the order of their names' bytes. */
struct seq_meta_filter {
    size_t size;
    const char *kind;
    const char *after; /* only names above this, unless it is NULL */
    const char *below; /* only names below this, unless it is NULL */
    int64_t limit;
};

/* What a store may do to a database that is not as this release needs it. */
struct seq_access {
    size_t size;
    int64_t timeout_ms; /* as for `open` */
    bool may_create;    /* the file or the first tables; else the outcome is SEQ_MISSING */
    bool may_migrate;
};

struct seq_row_update {
    const struct seq_row *row; /* the new values; the driver sets update_time itself */
    int64_t read_version;      /* write only if the row is live and still has this version */
    bool edited;               /* else only sequence, version and update_by have changed */
};

struct seq_store;

struct seq_driver {
    struct seq_module module;

    /* The statements that create the tables. The caller frees them with free(). */
    char *(*schema)(void);

    /* Connects. `timeout_ms` is the backend's: wait for a lock only a fraction of it. */
    enum seq_outcome (*open)(const struct seq_settings *settings, int64_t timeout_ms,
                             struct seq_store **store, struct seq_error *error);
    void (*close)(struct seq_store *store);

    /* From any thread: makes the running call return soon. The store is only closed afterwards. */
    void (*interrupt)(struct seq_store *store);

    /*
     * Follows `open` or `connect`: creates missing tables, migrates old ones and checks their
     * version. After `connect` the core may call it again, and it then only looks.
     */
    enum seq_outcome (*inspect)(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error);

    /* The finding slots also work outside a transaction, and then lock nothing. */
    enum seq_outcome (*begin)(struct seq_store *store, enum seq_mode mode, struct seq_error *error);
    enum seq_outcome (*commit)(struct seq_store *store, struct seq_error *error);
    enum seq_outcome (*rollback)(struct seq_store *store, struct seq_error *error);

    enum seq_outcome (*rows_find)(struct seq_store *store, const struct seq_row_search *search,
                                  seq_row_fn *found, void *context, struct seq_error *error);
    /* Unless `total` is NULL, it receives the number of matches before offset and limit. */
    enum seq_outcome (*rows_list)(struct seq_store *store, const struct seq_row_filter *filter,
                                  seq_row_fn *found, void *context, int64_t *total,
                                  struct seq_error *error);
    /* Assigns ids in order. A NULL create_time means now. */
    enum seq_outcome (*rows_insert)(struct seq_store *store, const struct seq_row *rows,
                                    size_t count, struct seq_error *error);
    /* `written` receives the number of rows that passed their guard. */
    enum seq_outcome (*rows_update)(struct seq_store *store, const struct seq_row_update *updates,
                                    size_t count, size_t *written, struct seq_error *error);

    /* Reads only `scope` and `key` of those `wanted`. */
    enum seq_outcome (*keys_find)(struct seq_store *store, const struct seq_key *wanted,
                                  size_t count, seq_key_fn *found, void *context,
                                  struct seq_error *error);
    /* The next `limit` keys by scope and key, from the start if `after` is NULL. */
    enum seq_outcome (*keys_list)(struct seq_store *store, const struct seq_key *after,
                                  int64_t limit, seq_key_fn *found, void *context,
                                  struct seq_error *error);
    /* Inserts or replaces. No two of `keys` are the same. */
    enum seq_outcome (*keys_put)(struct seq_store *store, const struct seq_key *keys, size_t count,
                                 struct seq_error *error);
    /* Removes every key of the row with this prefix. */
    enum seq_outcome (*keys_forget)(struct seq_store *store, const char *prefix,
                                    struct seq_error *error);
    /* Removes up to `limit` keys that expired before `now`. */
    enum seq_outcome (*keys_expire)(struct seq_store *store, int64_t now, int64_t limit,
                                    size_t *removed, struct seq_error *error);

    enum seq_outcome (*entries_list)(struct seq_store *store, const struct seq_entry_filter *filter,
                                     seq_entry_fn *found, void *context, int64_t *total,
                                     struct seq_error *error);
    /* Assigns ids in order. */
    enum seq_outcome (*entries_append)(struct seq_store *store, const struct seq_entry *entries,
                                       size_t count, struct seq_error *error);
    /* For each prefix, the highest number in a draw or jump; 0 if it has only voids, else -1. */
    enum seq_outcome (*entries_top)(struct seq_store *store, const char *const *prefixes,
                                    size_t count, int64_t *tops, struct seq_error *error);

    /*
     * Release 1.0's descriptor ends here. A driver fills in all of the slots below or none; with
     * none, it keeps every feature of 1.0. The core uses `connect` in place of `open`, and the
     * others after `address` only on tables of schema 2, in place of the three entries_ slots.
     */
    enum seq_outcome (*connect)(const struct seq_settings *settings,
                                const struct seq_access *access, struct seq_store **store,
                                struct seq_error *error);
    /* Where the settings say that the database is, without the account. Free it with free(). */
    char *(*address)(const struct seq_settings *settings);

    /* From this commit on, refuses programs that know only schemas below `schema`. */
    enum seq_outcome (*require_reader)(struct seq_store *store, int64_t schema,
                                       struct seq_error *error);

    enum seq_outcome (*metas_list)(struct seq_store *store, const struct seq_meta_filter *filter,
                                   seq_meta_fn *found, void *context, struct seq_error *error);
    /*
     * Inserts, replaces or removes each; no two are the same. It is SEQ_CONFLICT if one no longer
     * has its `read_version`. To save a round trip, the driver may hold them back until the
     * transaction's next statement or its commit, which then reports that.
     */
    enum seq_outcome (*metas_put)(struct seq_store *store, const struct seq_meta *metas,
                                  size_t count, struct seq_error *error);

    enum seq_outcome (*ledger_list)(struct seq_store *store, const struct seq_ledger_filter *filter,
                                    seq_ledger_fn *found, void *context, int64_t *total,
                                    struct seq_error *error);
    /* Assigns ids in order. */
    enum seq_outcome (*ledger_append)(struct seq_store *store,
                                      const struct seq_ledger_entry *const *entries, size_t count,
                                      struct seq_error *error);
    /* Writes `open` to the draws with these ids. Nothing else in an entry ever changes. */
    enum seq_outcome (*ledger_settle)(struct seq_store *store,
                                      const struct seq_ledger_entry *const *draws, size_t count,
                                      struct seq_error *error);
    enum seq_outcome (*ledger_ends)(struct seq_store *store, const char *const *prefixes,
                                    size_t count, struct seq_ledger_end *ends,
                                    struct seq_error *error);
};

/* Define this in driver-NAME.so. */
SEQ_EXPORT extern const struct seq_driver seq_driver;

#endif
