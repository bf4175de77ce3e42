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

#define SEQ_DRIVER_ABI 2

/* After anything but SEQ_DONE, `error` says why and the core rolls back. */
enum seq_outcome {
    SEQ_DONE,
    SEQ_CONFLICT, /* lost a race with another transaction; worth repeating at once */
    SEQ_LOCKED,   /* gave up waiting for a lock */
    SEQ_LOST,     /* the connection is gone, and nothing was committed */
    SEQ_REFUSED,  /* it is read-only, full, outdated or not durable; nothing was committed */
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
    int64_t expires; /* Unix time, or SEQ_KEY_FOREVER */
    bool replaces;   /* for keys_put: this transaction has found a stored one */
};

#define SEQ_DRAW_MAX 100000

/* The `expires` of a key whose draw is in the ledger. */
#define SEQ_KEY_FOREVER INT64_MAX

/*
 * A ledger entry: a "draw", "jump", "void", "confirm", "release", "rewind", "limit" or "seal". Two
 * draws share a number only if a release lies between them, and no draw has more than SEQ_DRAW_MAX.
 * Entries of the other kinds may overlap anything. A limit or a seal holds only the number 0.
 */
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
    const char *date; /* the document's, as 2026-08-30; or NULL */
    const char *ref;
    const char *hash; /* 64 hexadecimal digits; NULL in an entry that release 1.0 wrote */
    int64_t open;     /* of a draw, how many numbers are neither confirmed nor voided; else 0 */
};

/*
 * A meta: a named text that the core keeps beside the rows, such as a stored series or a row's
 * limits. `kind` (ASCII, up to 16 bytes) and `name` (up to 255 characters) identify it, and compare
 * byte for byte.
 */
struct seq_meta {
    const char *kind;
    const char *name;
    const char *value;    /* from empty to 16 MB; NULL in a put removes the meta */
    int64_t version;      /* from 1 */
    int64_t read_version; /* for a put: the version that it must still have, or 0 if it is new */
};

/* A row of micro_seq_ticket, which an application inserts in a transaction of its own. */
struct seq_ticket {
    const char *id;
    enum seq_ticket_state {
        SEQ_TICKET_ABSENT, /* it was never inserted, or that was rolled back */
        SEQ_TICKET_OPEN,   /* its transaction is open, or prepared */
        SEQ_TICKET_COMMITTED,
        /* Absent, but from a table that is younger than its draw, so a commit may be lost. */
        SEQ_TICKET_UNKNOWN,
    } state;
    /* Of an open one: the database's number for its session, or 0 if it has none. */
    int64_t session;
    /* Given to a probe: the microseconds since its draw, or 0. */
    int64_t age;
};

typedef void seq_ticket_fn(void *context, const char *id);

/* What the database really offers. The core zeroes it first. Texts last as long as the store. */
struct seq_traits {
    bool serializable;    /* write transactions are; without that the core refuses to write */
    bool exact;           /* prefixes compare byte for byte */
    bool remote;          /* each search costs a round trip */
    int64_t max_sequence; /* the highest counter that the column holds */
    int64_t max_version;  /* the highest version, after which a row's starts again at 0 */
    int64_t schema;       /* the version of the tables */
    bool created;         /* this store has just created the tables */
    const char *warning;  /* about a setting that works, but not as it reads; or NULL */
    /*
     * Tells this database from a copy of it, such as a file's birth time or a table's OID; or NULL
     * if nothing does. A crash, maintenance, a failover and a renamed folder must not change it. If
     * it changes under an open store, that store's next write transaction must end in SEQ_LOST.
     */
    const char *fingerprint;
};

/* What `survey` finds. The core zeroes it, and then sets the first two members. */
struct seq_survey {
    /* Gets each thing that would make a draw fail, as a sentence that also says what to do. */
    void (*problem)(void *context, const char *text);
    void *context;

    bool has_rows;            /* mdm_sequence exists */
    bool may_read_rows;       /* so `rows_list` works, and `rows_find` by prefix alone */
    bool is_current;          /* `inspect` would neither create nor migrate */
    struct seq_traits traits; /* only `exact` and `max_sequence`, and only with `may_read_rows` */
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
typedef void seq_meta_fn(void *context, const struct seq_meta *meta);

/* Where a row's ledger ends. */
struct seq_ledger_end {
    /*
     * The highest number in a draw or jump. A rewind cuts the jumps before it down to the number
     * before its own `first`. It is 0 if there are only other entries, and -1 if there are none.
     */
    int64_t top;
    char hash[65]; /* of the newest entry that has one; or empty */
};

/* Finds live rows with any of the prefixes or in any range, and rows with any of the ids. */
struct seq_row_search {
    const char *const *prefixes;
    size_t prefix_count;
    const struct seq_range *ranges;
    size_t range_count;
    const int64_t *ids; /* these find deleted rows too */
    size_t id_count;

    /*
     * Metas, by kind and name, to find in the same round trip. Every write transaction starts with
     * such a search. `meta_found` gets the search's `context`.
     */
    const struct seq_meta *metas;
    size_t meta_count;
    seq_meta_fn *meta_found;

    /*
     * Keys to find in the same round trip, as by `keys_find`. `key_found` gets that `context` too.
     */
    const struct seq_key *keys;
    size_t key_count;
    seq_key_fn *key_found;

    /*
     * Prefixes whose ledgers' ends are written to `ends` in the same round trip, as by
     * `ledger_ends`.
     */
    const char *const *end_prefixes;
    size_t end_count;
    struct seq_ledger_end *ends;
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
    const char *prefix_has; /* literally, but ignoring ASCII case */
    const char *seq_name_has;
    const char *prefix_glob; /* `*` and `?`, minding case */
    const int64_t *sequence;
    const int64_t *code_length;
    struct seq_window window;

    /*
     * Only the rows of this scope, or for "" those of no tenant. `prefix_has` and `prefix_glob`
     * then see only what follows the scope.
     */
    const char *scope;
    bool by_prefix; /* all matches will be read, so find them by `scope` and the glob's start */
};

/* Selects entries. NULL, false or a `first` of 0 leaves a filter out. */
struct seq_entry_filter {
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

/* Selects metas, in the order of the bytes of their kinds and then of their names. */
struct seq_meta_filter {
    const char *kind;  /* only this kind; or with `later_kinds`, the kind to start in */
    const char *after; /* in that kind, only names above this, unless it is NULL */
    const char *below; /* only names below this, unless it is NULL; not with `later_kinds` */
    bool later_kinds;  /* go on into every kind above `kind`, which may then be empty */
    int64_t limit;
};

/* How a store is to behave. */
struct seq_access {
    int64_t timeout_ms; /* the backend's: wait for a lock at most a quarter of it */
    bool may_create;    /* the file or the first tables; else a missing one is SEQ_MISSING */
    bool may_migrate;   /* older tables; else they are SEQ_REFUSED */
    bool defers_flush;  /* a commit need only survive the process, until the next `flush` */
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

    /* Where the settings say that the database is, without the account. Free it with free(). */
    char *(*address)(const struct seq_settings *settings);

    enum seq_outcome (*open)(const struct seq_settings *settings, const struct seq_access *access,
                             struct seq_store **store, struct seq_error *error);
    void (*close)(struct seq_store *store);

    /* From any thread: makes the running call return soon. The store is only closed afterwards. */
    void (*interrupt)(struct seq_store *store);

    /*
     * Follows `open`, once: creates missing tables and migrates old ones. If a migration cannot get
     * a lock soon, the outcome is SEQ_LOCKED, `error` says what it waits for, and the core tries
     * again with a new store.
     */
    enum seq_outcome (*inspect)(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error);

    /*
     * Follows `open` in place of `inspect`, and changes nothing, whichever tables there are. It
     * looks at the database's settings and the account's rights. May be NULL.
     */
    enum seq_outcome (*survey)(struct seq_store *store, struct seq_survey *survey,
                               struct seq_error *error);

    /*
     * The finding slots also work outside a transaction, and then lock nothing.
     *
     * To save round trips, a driver may hold back `begin` and any write. They then go with the
     * transaction's next search or its commit, and that call reports their failure. If one fails,
     * the commit does not happen, and the outcome is that write's and not SEQ_UNKNOWN.
     */
    enum seq_outcome (*begin)(struct seq_store *store, enum seq_mode mode, struct seq_error *error);
    enum seq_outcome (*commit)(struct seq_store *store, struct seq_error *error);
    enum seq_outcome (*rollback)(struct seq_store *store, struct seq_error *error);
    /* Under `defers_flush`, puts all commits on the disk. NULL if `commit` always does that. */
    enum seq_outcome (*flush)(struct seq_store *store, struct seq_error *error);

    enum seq_outcome (*rows_find)(struct seq_store *store, const struct seq_row_search *search,
                                  seq_row_fn *found, void *context, struct seq_error *error);
    /* Unless `total` is NULL, it receives the number of matches before offset and limit. */
    enum seq_outcome (*rows_list)(struct seq_store *store, const struct seq_row_filter *filter,
                                  seq_row_fn *found, void *context, int64_t *total,
                                  struct seq_error *error);
    /* Assigns ids in order. A NULL create_time means now. */
    enum seq_outcome (*rows_insert)(struct seq_store *store, const struct seq_row *rows,
                                    size_t count, struct seq_error *error);
    /*
     * `written` receives the number of rows that passed their guard. An update that is held back
     * counts them all, and later fails with SEQ_CONFLICT unless all pass.
     */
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
    /*
     * Inserts them, and fails if one exists that it does not say it `replaces`. No two of `keys`
     * are the same. A draw's key comes after its ledger entry, but an imported key may come before
     * that, or have none.
     */
    enum seq_outcome (*keys_put)(struct seq_store *store, const struct seq_key *keys, size_t count,
                                 struct seq_error *error);
    /* Removes every key of the row with this prefix. */
    enum seq_outcome (*keys_forget)(struct seq_store *store, const char *prefix,
                                    struct seq_error *error);
    /* Removes up to `limit` keys that expired before `now`. */
    enum seq_outcome (*keys_expire)(struct seq_store *store, int64_t now, int64_t limit,
                                    size_t *removed, struct seq_error *error);

    enum seq_outcome (*metas_list)(struct seq_store *store, const struct seq_meta_filter *filter,
                                   seq_meta_fn *found, void *context, struct seq_error *error);
    /*
     * Inserts, replaces or removes each; no two are the same. It is SEQ_CONFLICT if one no longer
     * has its `read_version`.
     */
    enum seq_outcome (*metas_put)(struct seq_store *store, const struct seq_meta *metas,
                                  size_t count, struct seq_error *error);

    enum seq_outcome (*ledger_list)(struct seq_store *store, const struct seq_entry_filter *filter,
                                    seq_entry_fn *found, void *context, int64_t *total,
                                    struct seq_error *error);
    /* Assigns ids in order. */
    enum seq_outcome (*ledger_append)(struct seq_store *store,
                                      const struct seq_entry *const *entries, size_t count,
                                      struct seq_error *error);
    /* Writes `open` to the draws with these ids. Nothing else in an entry ever changes. */
    enum seq_outcome (*ledger_settle)(struct seq_store *store, const struct seq_entry *const *draws,
                                      size_t count, struct seq_error *error);
    enum seq_outcome (*ledger_ends)(struct seq_store *store, const char *const *prefixes,
                                    size_t count, struct seq_ledger_end *ends,
                                    struct seq_error *error);

    /*
     * Tickets. These four are NULL for a database that applications cannot share. The first two are
     * called outside a transaction, and wait for no application. A ticket that commits during the
     * probe is open or committed, never absent. None need be unknown if the fingerprint tells a
     * restored table.
     */
    enum seq_outcome (*tickets_probe)(struct seq_store *store, struct seq_ticket *tickets,
                                      size_t count, struct seq_error *error);
    /* Up to `limit` committed ones. */
    enum seq_outcome (*tickets_list)(struct seq_store *store, int64_t limit, seq_ticket_fn *found,
                                     void *context, struct seq_error *error);
    /*
     * Proves in a write transaction that tickets are absent, by inserting and removing each. It is
     * SEQ_CONFLICT or SEQ_LOCKED if one is not. No two of `ids` are the same.
     */
    enum seq_outcome (*tickets_claim)(struct seq_store *store, const char *const *ids, size_t count,
                                      struct seq_error *error);
    /* Removes committed ones, in a write transaction. It must lock no other ticket, nor a gap. */
    enum seq_outcome (*tickets_remove)(struct seq_store *store, const char *const *ids,
                                       size_t count, struct seq_error *error);
};

/* Define this in driver-NAME.so. */
SEQ_EXPORT extern const struct seq_driver seq_driver;

#endif
