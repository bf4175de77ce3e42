/* What the files of the driver in memory share. */
#ifndef SEQ_UNIT_FAKE_STORE_H
#define SEQ_UNIT_FAKE_STORE_H

#include "fake.h"

#include <glib.h>
#include <pthread.h>

/*
 * Every slot works on the store's own `view`. A transaction takes it at `begin`, and its commit
 * puts it in place. Without isolation, each call does both.
 */
struct seq_store {
    struct fake *database;
    struct seq_access access;
    struct fake_table view;
    GSList *removed_tickets; /* interned ids, which the commit removes */
    int64_t commits_at_begin;
    const char *fingerprint; /* as `inspect` found it */
    int power_cuts;          /* of the database, when the store was opened */
    enum seq_mode mode;
    bool in_transaction;
    bool isolated;
    bool wrote_faulty_row; /* the one that the database's fault names */
    bool interrupted;
    bool inspected;
};

/* One lock guards every database. `fake_changed` wakes the calls that wait. */
extern pthread_mutex_t fake_lock;
extern pthread_cond_t fake_changed;

static inline void fake_unlock(const int *locked G_GNUC_UNUSED)
{
    pthread_mutex_unlock(&fake_lock);
}

/* Holds the lock to the end of the block. */
#define LOCKED \
    __attribute__((cleanup(fake_unlock))) int locked G_GNUC_UNUSED = pthread_mutex_lock(&fake_lock)

#define CHECK(call)                         \
    do {                                    \
        enum seq_outcome outcome_ = (call); \
        if (outcome_ != SEQ_DONE)           \
            return outcome_;                \
    } while (0)

/* These need the lock. */
struct fake_table fake_table_copy(const struct fake_table *table);
/* Gives the database a copy of `table`, as one commit. */
void fake_install(struct fake *database, const struct fake_table *table, bool defers_flush);
/* Gives the view the tickets that are committed now, but for those that the store has removed. */
void fake_merge_tickets(struct seq_store *store);
void fake_drop_open_tickets(struct fake *database);
/* Makes every commit so far survive a power cut. */
void fake_make_durable(struct fake *database);

/* Starts a slot: counts the step, and fails or blocks to order. */
enum seq_outcome fake_enter(struct seq_store *store, enum fake_call call, struct seq_error *error);
/* Comes before fake_enter() for each row that the slot writes. */
void fake_will_write(struct seq_store *store, const char *prefix);
/* Ends a slot that has changed the view. */
enum seq_outcome fake_wrote(struct seq_store *store);
enum seq_outcome fake_fail(struct seq_error *error, enum seq_outcome outcome, const char *message);

/* Returns the array, which may have moved, with `item` at `index`. */
void *fake_insert(void *items, size_t *count, size_t index, const void *item, size_t size);

#define INSERT_AT(items, count, index, item) \
    ((items) = fake_insert((items), &(count), (index), &(item), sizeof(item)))
#define REMOVE_AT(items, count, index) \
    memmove((items) + (index), (items) + (index) + 1, (--(count) - (index)) * sizeof *(items))

/* Counts one more match, and says whether the window shows it. */
static inline bool fake_shows(const struct seq_window *window, int64_t *matches)
{
    int64_t place = (*matches)++ - window->offset;
    return place >= 0 && place < window->limit;
}

/* Declares a function of the type that the slot has in driver.h. */
#define SLOT(name) __typeof__(*((struct seq_driver *)0)->name) fake_##name

SLOT(rows_find);
SLOT(rows_list);
SLOT(rows_insert);
SLOT(rows_update);
SLOT(keys_find);
SLOT(keys_list);
SLOT(keys_put);
SLOT(keys_forget);
SLOT(keys_expire);
SLOT(metas_list);
SLOT(metas_put);
SLOT(ledger_list);
SLOT(ledger_append);
SLOT(ledger_settle);
SLOT(ledger_ends);
SLOT(tickets_probe);
SLOT(tickets_list);
SLOT(tickets_claim);
SLOT(tickets_remove);

/* These return NULL if there is none. */
const struct seq_meta *fake_meta(const struct fake_table *table, const struct seq_meta *wanted);
const struct seq_key *fake_key(const struct fake_table *table, const struct seq_key *wanted);

struct seq_ledger_end fake_ledger_end(const struct fake_table *table, const char *prefix);

#endif
