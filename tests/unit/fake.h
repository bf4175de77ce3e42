/*
 * A driver that keeps its databases in memory, and misbehaves to order. Settings select a database
 * by `database`, else by the last part of `path`, else by `name`. Each has its own contents, locks
 * and faults. A store that is opened without settings uses the database `fake`.
 *
 * The functions may be called from any thread. Touch a database's members only while no other
 * thread uses a store on it.
 */
#ifndef SEQ_UNIT_FAKE_H
#define SEQ_UNIT_FAKE_H

#include <micro-seq/driver.h>

/* All that a backup would hold. Texts are interned, and so last for good. */
struct fake_table {
    struct seq_row *rows; /* by id, deleted ones too */
    size_t count;
    struct seq_key *keys; /* by scope and key */
    size_t key_count;
    struct seq_entry *entries; /* by id */
    size_t entry_count;
    struct seq_meta *metas; /* by kind and name */
    size_t meta_count;
    const char **tickets; /* the committed ones, oldest first */
    size_t ticket_count;

    bool missing; /* the tables do not exist */
};

/* The slots, as bits. */
enum fake_call {
    FAKE_CONNECT = 1 << 0, /* and `inspect` */
    FAKE_BEGIN = 1 << 1,
    FAKE_FIND = 1 << 2,  /* the slots that find by a name or an id */
    FAKE_LIST = 1 << 3,  /* those that list */
    FAKE_WRITE = 1 << 4, /* those that write */
    FAKE_COMMIT = 1 << 5,
    FAKE_FLUSH = 1 << 6,
    FAKE_ANY = (1 << 7) - 1,
    FAKE_COMMITTED = 1 << 7, /* only for `intercept`: the commit has taken effect */
};

struct fake_fault {
    unsigned calls;           /* those that it strikes */
    const char *prefix;       /* unless NULL, only in a transaction that writes this row */
    enum seq_outcome outcome; /* a commit that ends in SEQ_UNKNOWN does take effect */
    bool blocks;              /* first waits for `interrupt`, or until the fault is replaced */
    int times;                /* how often it strikes; 0 for always */
};

struct fake {
    /* Only of the database `fake` does a copy by assignment stay valid. Else use fake_copy(). */
    struct fake_table table;
    int64_t commits;
    const char *fingerprint; /* interned; NULL for a database that cannot tell a copy */

    struct seq_ticket *open_tickets; /* no backup has them; a restore or a power cut drops them */
    size_t open_ticket_count;

    int64_t unflushed;         /* how many of the last commits a power cut would drop */
    struct fake_table flushed; /* what it would leave, if there are any */
    int power_cuts;

    bool writers_queue;       /* at `begin`, as in the real drivers; else the later commit loses */
    bool first_write_locks;   /* without that queue: no writer passes one that has written */
    bool admits_no_isolation; /* says so in its traits */
    bool is_remote;           /* says so in its traits */
    bool lacks_isolation;     /* says nothing, and lets a transaction miss what others commit */
    unsigned long pause; /* microseconds after each search for rows, for other threads to run */
    void (*rival)(void); /* runs after each search for rows, until it unsets itself */
    int fail_at;         /* the step, from 1, that ends in `failure` */
    enum seq_outcome failure;
    struct fake_fault fault; /* set it with fake_inject() */

    /*
     * For tests on one thread, where no call waits for a lock. It runs before each call and may use
     * other stores. Unless it returns SEQ_DONE, the call does nothing and ends in that outcome.
     */
    enum seq_outcome (*intercept)(struct fake *database, enum fake_call call);

    int steps;   /* calls of any slot but those that connect, close or roll back */
    int strikes; /* of the present fault */
    int connects;
    int open_transactions;
    int most_open_transactions;
    const struct seq_store *writer; /* the one that others queue behind */
};

SEQ_EXPORT extern struct fake fake;
SEQ_EXPORT extern const struct seq_driver fake_driver;

/* As g_intern_string(), whose table leaks whenever it grows. Any thread. */
SEQ_EXPORT const char *fake_intern(const char *text);

/* Frees every interned text. No database may be left that has any. */
SEQ_EXPORT void fake_drop_texts(void);

/* Unless it is 0, the Unix time that rows are stamped with. */
SEQ_EXPORT extern int64_t fake_time;

/* Draws from `fake` as another server would. */
SEQ_EXPORT void fake_draw(const char *prefix, int64_t size);

/*
 * A new database has a fingerprint of its own but no tables yet, and its writers queue. It lasts
 * until fake_drop_all().
 */
SEQ_EXPORT struct fake *fake_named(const char *name);

/* Frees every named database. No store may be open on any. */
SEQ_EXPORT void fake_drop_all(void);

/* The database's members at one moment. The pointers among them are not to be followed. */
SEQ_EXPORT struct fake fake_state(struct fake *database);

/* A backup, which is the caller's to edit and to clear. */
SEQ_EXPORT struct fake_table fake_copy(struct fake *database);
SEQ_EXPORT void fake_table_clear(struct fake_table *table);

/* Puts the contents of `table` in place, under the stores that are open. */
SEQ_EXPORT void fake_restore(struct fake *database, const struct fake_table *table);

/* The same with a new fingerprint, so an open store's next write transaction ends in SEQ_LOST. */
SEQ_EXPORT void fake_restore_as_copy(struct fake *database, const struct fake_table *table);

/* Removes the tables. If the database has a fingerprint, it gets a new one. */
SEQ_EXPORT void fake_remove(struct fake *database);

/* Drops the commits that were not flushed. Every call on a store that is open ends in SEQ_LOST. */
SEQ_EXPORT void fake_cut_power(struct fake *database);

/*
 * What an application does, in the transaction of its `session`. Inserting fails if the id is
 * taken. Committing fails if the session has no ticket open, as after a restore. Undoing one ticket
 * is a rollback to a savepoint. No transaction of a store conflicts with any of these.
 */
SEQ_EXPORT bool fake_ticket_insert(struct fake *database, const char *id, int64_t session);
SEQ_EXPORT bool fake_session_commit(struct fake *database, int64_t session);
SEQ_EXPORT void fake_session_rollback(struct fake *database, int64_t session);
SEQ_EXPORT void fake_ticket_undo(struct fake *database, const char *id);

/* Replaces the fault, and so lets blocked calls go on. A zeroed one strikes nothing. */
SEQ_EXPORT void fake_inject(struct fake *database, struct fake_fault fault);

#endif
