/*
 * The statements on micro_seq_ticket, for PostgreSQL and MySQL. Applications insert into that table
 * all the time, so nothing here may lock more of it than the tickets that it was given.
 */
#include "dbi/column.h"
#include "dbi/statement.h"
#include "dbi/tables.h"

static bool is_pgsql(const struct seq_store *store)
{
    return store->dialect->database == PGSQL;
}

/*
 * Each SELECT must see what was committed when it started, and lock nothing. On MySQL a SELECT
 * outside a transaction does that at any level, but PostgreSQL's default may be SERIALIZABLE.
 */
static void read_committed(struct seq_store *store)
{
    if (is_pgsql(store))
        g_string_append(store->query, "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; ");
}

static void take_open(void *context, const struct cell *cells)
{
    struct seq_ticket *ticket = g_hash_table_lookup(context, cells[0].text);
    if (ticket)
        *ticket = (struct seq_ticket){ticket->id, SEQ_TICKET_OPEN, cell_number(&cells[1], 0)};
}

static void take_committed(void *context, const struct cell *cells)
{
    struct seq_ticket *ticket = g_hash_table_lookup(context, cells[0].text);
    if (ticket)
        *ticket = (struct seq_ticket){ticket->id, SEQ_TICKET_COMMITTED, 0};
}

/*
 * The tickets whose transactions are open, each with its session. On PostgreSQL those hold the lock
 * that the table's trigger takes; reading pg_locks, unlike trying each lock, delays nobody. On
 * MySQL a dirty read finds them, together with the committed ones.
 */
static void add_open(struct seq_store *store, struct column ids)
{
    if (!is_pgsql(store)) {
        g_string_append(store->query, "SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED; ");
        sql_add(store, "SELECT id, session FROM micro_seq_ticket WHERE ");
        add_one_of(store, "id", ids);
        return;
    }
    read_committed(store);
    sql_add(store, "SELECT id, pid FROM ");
    add_unnest(store, ids);
    sql_add(store, " wanted (id) JOIN pg_locks ON ((classid::bigint << 32) | objid::bigint) ="
                   " hashtextextended(id, 'micro_seq_ticket'::regclass::oid::bigint)"
                   " WHERE locktype = 'advisory' AND objsubid = 1 AND granted AND database ="
                   " (SELECT oid FROM pg_database WHERE datname = current_database())");
}

/* In this order, a ticket that commits between the two SELECTs is found by both. */
static enum seq_outcome probe(struct seq_store *store, struct column ids, GHashTable *by_id,
                              struct seq_error *error)
{
    add_open(store, ids);
    store->recurs = store->is_brief = true;
    TRY(sql_hold_select(store, take_open, by_id, error));
    sql_add(store, "SELECT id FROM micro_seq_ticket WHERE ");
    add_one_of(store, "id", ids);
    store->recurs = store->is_brief = true;
    return sql_run(store, take_committed, by_id, error);
}

/*
 * MySQL has no fingerprint, but restoring a dump makes the table anew. The time of that is kept in
 * whole seconds, so a draw that is younger than a second is not worth the question.
 */
static enum seq_outcome find_unknown(struct seq_store *store, struct seq_ticket *tickets,
                                     size_t count, struct seq_error *error)
{
    int64_t table_age = -1;
    for (struct seq_ticket *ticket = tickets; ticket < tickets + count; ticket++) {
        if (ticket->state != SEQ_TICKET_ABSENT || ticket->age < G_USEC_PER_SEC)
            continue;
        if (table_age < 0) {
            table_age = INT64_MAX;
            sql_add(store, "SELECT CAST((UNIX_TIMESTAMP(NOW(6)) - UNIX_TIMESTAMP(create_time))"
                           " * 1000000 AS SIGNED) FROM information_schema.tables"
                           " WHERE table_schema = DATABASE() AND table_name = 'micro_seq_ticket'"
                           " AND create_time IS NOT NULL");
            TRY(sql_number(store, &table_age, error));
        }
        if (table_age < ticket->age)
            ticket->state = SEQ_TICKET_UNKNOWN;
    }
    return SEQ_DONE;
}

enum seq_outcome store_tickets_probe(struct seq_store *store, struct seq_ticket *tickets,
                                     size_t count, struct seq_error *error)
{
    enum {
        MOST = 5000 /* in one round trip */
    };
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        tickets[i] = (struct seq_ticket){.id = tickets[i].id, .age = tickets[i].age};
        g_hash_table_insert(by_id, (char *)tickets[i].id, &tickets[i]);
    }
    enum seq_outcome outcome = SEQ_DONE;
    for (size_t done = 0; outcome == SEQ_DONE && done < count; done += MOST)
        outcome = probe(store, MEMBERS(tickets + done, id, MIN(count - done, MOST)), by_id, error);

    /* Where the dirty read failed, its isolation level would pass to the next transaction. */
    if (outcome != SEQ_DONE && outcome != SEQ_LOST && !is_pgsql(store))
        TRY(sql_do(store, "ROLLBACK", &(struct seq_error){0}));
    for (size_t i = 0; i < count; i++) /* for an id that is given twice */
        tickets[i] = *(struct seq_ticket *)g_hash_table_lookup(by_id, tickets[i].id);
    return outcome == SEQ_DONE && !is_pgsql(store) ? find_unknown(store, tickets, count, error)
                                                   : outcome;
}

struct lister {
    seq_ticket_fn *found;
    void *context;
};

static void pass_ticket(void *context, const struct cell *cells)
{
    const struct lister *lister = context;
    lister->found(lister->context, cells[0].text);
}

enum seq_outcome store_tickets_list(struct seq_store *store, int64_t limit, seq_ticket_fn *found,
                                    void *context, struct seq_error *error)
{
    read_committed(store);
    sql_add(store, "SELECT id FROM micro_seq_ticket LIMIT $n", limit);
    store->is_brief = true;
    return sql_run(store, pass_ticket, &(struct lister){found, context}, error);
}

/* The part of an INSERT that follows INTO. */
static void add_tickets(struct seq_store *store, const char *const *ids, size_t count)
{
    if (is_pgsql(store)) {
        sql_add(store, "micro_seq_ticket (id) SELECT DISTINCT * FROM ");
        add_unnest(store, ITEMS(ids, count));
        return;
    }
    sql_add(store, "micro_seq_ticket (id, session) VALUES ");
    for (size_t i = 0; i < count; i++)
        sql_add(store, i == 0 ? "($t, 0)" : ", ($t, 0)", ids[i]);
}

/* One DELETE for them all could scan the table, and wait at every open ticket. */
static void add_deletes(struct seq_store *store, const char *const *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sql_add(store, "$sDELETE FROM micro_seq_ticket WHERE id = $t", i > 0 ? "; " : "", ids[i]);
}

/* A DELETE would read the table, so the INSERT is undone instead. */
static enum seq_outcome claim_on_pgsql(struct seq_store *store, const char *const *ids,
                                       size_t count, struct seq_error *error)
{
    g_string_append(store->query,
                    "SAVEPOINT claim; SET LOCAL " IS_SERVER " = on; SET LOCAL lock_timeout = 50; ");
    sql_add(store, "INSERT INTO ");
    add_tickets(store, ids, count);
    sql_add(store, " ON CONFLICT DO NOTHING");
    TRY(sql_hold_guarded(store, (int64_t)count, error));
    sql_add(store, "ROLLBACK TO SAVEPOINT claim; RELEASE SAVEPOINT claim");
    return SEQ_DONE;
}

/* Undoing the INSERT would leave a lock on the gap around each row. */
static enum seq_outcome claim_on_mysql(struct seq_store *store, const char *const *ids,
                                       size_t count, struct seq_error *error)
{
    sql_add(store,
            "/*M!100300 SET STATEMENT innodb_lock_wait_timeout = 0 FOR */ INSERT IGNORE INTO ");
    add_tickets(store, ids, count);
    TRY(sql_hold_guarded(store, (int64_t)count, error));
    add_deletes(store, ids, count);
    return SEQ_DONE;
}

/*
 * The INSERT waits only for a ticket that is open after all, and as briefly as the database allows,
 * since other writers wait meanwhile. The last statement is run, so that this call has the outcome.
 */
enum seq_outcome store_tickets_claim(struct seq_store *store, const char *const *ids, size_t count,
                                     struct seq_error *error)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        TRY((is_pgsql(store) ? claim_on_pgsql : claim_on_mysql)(store, ids + done, part, error));
        TRY(done + part < count ? sql_hold(store, error) : sql_run(store, NULL, NULL, error));
    }
    return SEQ_DONE;
}

/*
 * To SERIALIZABLE, a search by id reads a whole page of the index. An application at that level
 * that inserts a ticket there could then be chosen to fail. An upsert finds the rows without such a
 * read, and the DELETE goes straight to their addresses.
 */
static enum seq_outcome remove_on_pgsql(struct seq_store *store, const char *const *ids,
                                        size_t count, struct seq_error *error)
{
    g_string_append(store->query, "SET LOCAL " IS_SERVER " = on; ");
    sql_add(store, "WITH found AS (INSERT INTO ");
    add_tickets(store, ids, count);
    sql_add(store,
            " ON CONFLICT (id) DO UPDATE SET id = excluded.id RETURNING ctid)"
            " SELECT set_config('micro_seq.tickets', array_agg(ctid)::text, true) FROM found");
    store->recurs = true;
    TRY(sql_hold_select(store, NULL, NULL, error));
    sql_add(store, "DELETE FROM micro_seq_ticket"
                   " WHERE ctid = ANY (current_setting('micro_seq.tickets')::tid[])");
    return sql_hold(store, error);
}

/* Deleting a row that is gone would lock the gap where it was, so each is first made to exist. */
static enum seq_outcome remove_on_mysql(struct seq_store *store, const char *const *ids,
                                        size_t count, struct seq_error *error)
{
    sql_add(store, "INSERT INTO ");
    add_tickets(store, ids, count);
    sql_add(store, " ON DUPLICATE KEY UPDATE session = session; ");
    add_deletes(store, ids, count);
    return sql_hold(store, error);
}

enum seq_outcome store_tickets_remove(struct seq_store *store, const char *const *ids, size_t count,
                                      struct seq_error *error)
{
    for (size_t done = 0, part; done < count; done += part) {
        part = MIN(count - done, store->dialect->chunk);
        TRY((is_pgsql(store) ? remove_on_pgsql : remove_on_mysql)(store, ids + done, part, error));
    }
    return SEQ_DONE;
}
