/*
 * The driver in memory: tickets. Applications write them beside a store's transaction, so the slots
 * look at the database itself and not at the store's view.
 */
#include "fake_store.h"

static struct seq_ticket look_up(const struct fake *database, const char *id)
{
    for (size_t i = 0; i < database->table.ticket_count; i++)
        if (strcmp(database->table.tickets[i], id) == 0)
            return (struct seq_ticket){id, SEQ_TICKET_COMMITTED, 0};
    for (size_t i = 0; i < database->open_ticket_count; i++)
        if (strcmp(database->open_tickets[i].id, id) == 0)
            return (struct seq_ticket){id, SEQ_TICKET_OPEN, database->open_tickets[i].session};
    return (struct seq_ticket){id, SEQ_TICKET_ABSENT, 0};
}

void fake_drop_open_tickets(struct fake *database)
{
    g_clear_pointer(&database->open_tickets, g_free);
    database->open_ticket_count = 0;
}

/* Ends the open ticket `id`, or for NULL those of `session`. */
static void end_open(struct fake *database, const char *id, int64_t session)
{
    for (size_t i = database->open_ticket_count; i-- > 0;) {
        const struct seq_ticket *ticket = &database->open_tickets[i];
        if (id ? strcmp(ticket->id, id) == 0 : ticket->session == session)
            REMOVE_AT(database->open_tickets, database->open_ticket_count, i);
    }
    if (database->open_ticket_count == 0)
        fake_drop_open_tickets(database);
}

bool fake_ticket_insert(struct fake *database, const char *id, int64_t session)
{
    LOCKED;
    if (database->table.missing || look_up(database, id).state != SEQ_TICKET_ABSENT)
        return false;
    const struct seq_ticket ticket = {fake_intern(id), SEQ_TICKET_OPEN, session};
    INSERT_AT(database->open_tickets, database->open_ticket_count, database->open_ticket_count,
              ticket);
    return true;
}

bool fake_session_commit(struct fake *database, int64_t session)
{
    LOCKED;
    struct fake_table table = fake_table_copy(&database->table);
    for (size_t i = 0; i < database->open_ticket_count; i++)
        if (database->open_tickets[i].session == session)
            INSERT_AT(table.tickets, table.ticket_count, table.ticket_count,
                      database->open_tickets[i].id);
    bool had_any = table.ticket_count > database->table.ticket_count;
    if (had_any) {
        fake_install(database, &table, false);
        database->commits--; /* by which the stores would find a conflict */
    }
    fake_table_clear(&table);
    end_open(database, NULL, session);
    return had_any;
}

void fake_session_rollback(struct fake *database, int64_t session)
{
    LOCKED;
    end_open(database, NULL, session);
}

void fake_ticket_undo(struct fake *database, const char *id)
{
    LOCKED;
    end_open(database, id, 0);
}

void fake_merge_tickets(struct seq_store *store)
{
    const struct fake_table *now = &store->database->table;
    struct fake_table *view = &store->view;
    view->tickets = g_renew(const char *, view->tickets, now->ticket_count);
    view->ticket_count = 0;
    for (size_t i = 0; i < now->ticket_count; i++)
        if (!g_slist_find(store->removed_tickets, fake_intern(now->tickets[i])))
            view->tickets[view->ticket_count++] = now->tickets[i];
    g_slist_free(g_steal_pointer(&store->removed_tickets));
}

static enum seq_outcome enter_outside(struct seq_store *store, enum fake_call call,
                                      struct seq_error *error)
{
    if (store->in_transaction)
        return fake_fail(error, SEQ_FAILED, "tickets are read outside a transaction");
    return fake_enter(store, call, error);
}

enum seq_outcome fake_tickets_probe(struct seq_store *store, struct seq_ticket *tickets,
                                    size_t count, struct seq_error *error)
{
    CHECK(enter_outside(store, FAKE_FIND, error));
    LOCKED;
    for (size_t i = 0; i < count; i++)
        tickets[i] = look_up(store->database, tickets[i].id);
    return SEQ_DONE;
}

enum seq_outcome fake_tickets_list(struct seq_store *store, int64_t limit, seq_ticket_fn *found,
                                   void *context, struct seq_error *error)
{
    CHECK(enter_outside(store, FAKE_LIST, error));
    for (size_t i = 0; i < store->view.ticket_count && (int64_t)i < limit; i++)
        found(context, store->view.tickets[i]);
    return SEQ_DONE;
}

enum seq_outcome fake_tickets_claim(struct seq_store *store, const char *const *ids, size_t count,
                                    struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    LOCKED;
    for (size_t i = 0; i < count; i++) {
        enum seq_ticket_state state = look_up(store->database, ids[i]).state;
        if (state != SEQ_TICKET_ABSENT)
            return fake_fail(error, state == SEQ_TICKET_OPEN ? SEQ_LOCKED : SEQ_CONFLICT,
                             "the ticket exists");
    }
    return SEQ_DONE;
}

enum seq_outcome fake_tickets_remove(struct seq_store *store, const char *const *ids, size_t count,
                                     struct seq_error *error)
{
    CHECK(fake_enter(store, FAKE_WRITE, error));
    for (size_t i = 0; i < count; i++)
        store->removed_tickets =
            g_slist_prepend(store->removed_tickets, (char *)fake_intern(ids[i]));
    return fake_wrote(store);
}
