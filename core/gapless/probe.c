#include "gapless/probe.h"

#include "gapless/undecided.h"

bool job_needs_probe(const struct job *job, bool has_tickets)
{
    if (job->action->draws)
        return job->ask.draw.ticket || (job->ask.draw.confirm && has_tickets);
    return job->action->params == PARAMS_SETTLE && has_tickets;
}

static struct sighting *add(struct probe *probe, GArray *tickets, const char *id, int64_t age)
{
    struct sighting *sighting = g_hash_table_lookup(probe->sightings, id);
    if (sighting)
        return sighting;
    sighting = arena_new(&probe->arena, struct sighting, 1);
    sighting->ticket = (struct seq_ticket){.id = arena_strdup(&probe->arena, id), .age = age};
    g_hash_table_insert(probe->sightings, (void *)sighting->ticket.id, sighting);
    g_array_append_val(tickets, sighting->ticket);
    return sighting;
}

static enum seq_outcome add_undecided(struct probe *probe, GArray *tickets,
                                      struct database *database, struct connection *connection)
{
    AUTO_TXN txn;
    GPtrArray *all = NULL;
    int64_t oldest = 0;
    txn_init(&txn, database, connection);
    TRY(undecided_load(&txn, &all));
    for (guint i = 0; i < all->len; i++) {
        const struct undecided *undecided = all->pdata[i];
        struct sighting *sighting =
            add(probe, tickets, undecided->ticket, g_get_real_time() - undecided->drawn_at);
        sighting->draw = arena_strdup(&probe->arena, undecided->meta->meta.value);
        sighting->prefix = arena_strdup(&probe->arena, undecided->draw.prefix);
        sighting->drawn_at = undecided->drawn_at;
        sighting->is_serial = undecided->is_serial;
        oldest = oldest > 0 ? MIN(oldest, undecided->drawn_at) : undecided->drawn_at;
    }
    database->undecided = all->len;
    database->oldest_undecided = oldest;
    return SEQ_DONE;
}

/*
 * No draw depends on a commit under `parallel`, and recording dozens of those takes as long as the
 * draws do. So draws leave them for an idle moment, unless there is none and they pile up.
 */
static bool may_leave(const struct jobs *jobs, size_t commits)
{
    const size_t fewest = 4;
    const size_t most = 100;
    for (const struct job *job = jobs ? jobs->first : NULL; job; job = job->next)
        if (!job->action->draws)
            return false;
    return jobs && commits >= fewest && commits <= most;
}

enum seq_outcome probe_run(struct probe *probe, struct database *database,
                           struct connection *connection, const struct jobs *jobs)
{
    probe_clear(probe);
    database->must_settle = false;
    probe->sightings = g_hash_table_new(g_str_hash, g_str_equal);
    if (!backend_takes_tickets(connection->config))
        return SEQ_DONE;
    g_autoptr(GArray) tickets = g_array_new(FALSE, FALSE, sizeof(struct seq_ticket));
    TRY(add_undecided(probe, tickets, database, connection));
    for (const struct job *job = jobs ? jobs->first : NULL; job; job = job->next)
        if (job->action->draws && job->ask.draw.ticket)
            add(probe, tickets, job->ask.draw.ticket, 0);
    if (tickets->len == 0)
        return SEQ_DONE;
    database->has_tickets = true;
    TRY(DRIVER_CALL(connection, tickets_probe, (void *)tickets->data, tickets->len));

    size_t commits = 0;
    for (guint i = 0; i < tickets->len; i++) {
        const struct seq_ticket *ticket = &g_array_index(tickets, struct seq_ticket, i);
        struct sighting *sighting = g_hash_table_lookup(probe->sightings, ticket->id);
        sighting->ticket = *ticket;
        if (sighting->draw && ticket->state == SEQ_TICKET_COMMITTED && !sighting->is_serial)
            commits++;
        else
            probe->has_decided |= sighting->draw && ticket->state != SEQ_TICKET_OPEN;
    }
    database->must_settle = probe->leaves_commits = !probe->has_decided && may_leave(jobs, commits);
    probe->has_decided |= commits > 0 && !probe->leaves_commits;
    return SEQ_DONE;
}

void probe_clear(struct probe *probe)
{
    g_clear_pointer(&probe->sightings, g_hash_table_unref);
    arena_clear(&probe->arena);
    *probe = (struct probe){0};
}

const struct sighting *probe_find(const struct probe *probe, const char *ticket)
{
    return probe->sightings ? g_hash_table_lookup(probe->sightings, ticket) : NULL;
}

const struct sighting *probe_find_obstacle(const struct probe *probe, const char *prefix)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, probe->sightings);
    for (struct sighting *sighting; g_hash_table_iter_next(&each, NULL, (void **)&sighting);)
        if (sighting->draw && sighting->ticket.state == SEQ_TICKET_OPEN &&
            strcmp(sighting->prefix, prefix) == 0)
            return sighting;
    return NULL;
}
