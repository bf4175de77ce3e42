#include "gapless/tickets.h"

#include "gapless/released.h"
#include "gapless/undecided.h"
#include "txn/copy.h"
#include "txn/entry.h"
#include "txn/spans.h"
#include "txn/territory.h"

#include <inttypes.h>

static const char owner; /* of the probe in a working copy */

static int64_t last_of(const struct seq_key *draw)
{
    return draw->first + (draw->count - 1);
}

/* The probe is older than the transaction, so it speaks only of the draw that it saw. */
static const struct sighting *sighting_of(const struct probe *probe,
                                          const struct undecided *undecided)
{
    const struct sighting *sighting = probe_find(probe, undecided->ticket);
    return sighting && g_strcmp0(sighting->draw, undecided->meta->meta.value) == 0 ? sighting
                                                                                   : NULL;
}

/*
 * The draws of some numbers of a row. Decided numbers mostly lie close together, and so share one
 * read.
 */
struct nearby {
    guint end; /* the index of the first decided draw that it does not cover */
    GPtrArray *draws;
};

static const struct seq_key *draw_at(const GPtrArray *decided, guint index)
{
    return &((const struct undecided *)decided->pdata[index])->draw;
}

/* `decided` is in the order of compare_draws(), and `index` only rises. */
static enum seq_outcome find_entry(struct txn *txn, struct nearby *nearby, const GPtrArray *decided,
                                   guint index, struct seq_entry **entry)
{
    const int64_t reach = 200;
    const int64_t widest_gap = 30;
    const struct seq_key *draw = draw_at(decided, index);
    if (index >= nearby->end) {
        int64_t last = draw->first;
        for (nearby->end = index + 1; nearby->end < decided->len; nearby->end++) {
            const struct seq_key *next = draw_at(decided, nearby->end);
            if (strcmp(next->prefix, draw->prefix) != 0 || next->first - last > widest_gap ||
                next->first - draw->first > reach)
                break;
            last = next->first;
        }
        TRY(txn_find_covering(txn, draw->prefix, draw->first, last, "draw", &nearby->draws));
    }
    for (guint i = 0; i < nearby->draws->len; i++) {
        struct seq_entry *each = nearby->draws->pdata[i];
        if (each->first <= draw->first && draw->first <= each->last)
            *entry = each;
    }
    return SEQ_DONE;
}

static enum seq_outcome settle_draw(struct txn *txn, struct nearby *nearby,
                                    const GPtrArray *decided, guint index, bool has_committed)
{
    const struct undecided *undecided = decided->pdata[index];
    const struct seq_key *draw = &undecided->draw;
    struct row_state *row = txn_row(txn, draw->prefix);
    /* The numbers of a fenced row are lost in the backend where its ledger goes on. */
    if (!row->live || territory_has_fence(txn, draw->prefix) ||
        (undecided->is_doubted && !has_committed))
        return SEQ_DONE;

    struct seq_entry *drawn = NULL;
    TRY(find_entry(txn, nearby, decided, index, &drawn));
    if (drawn)
        entry_set_open(txn, drawn, 0);
    struct code_form form = receipt_form(&txn->arena, draw);
    struct seq_entry entry = {.kind = has_committed ? "confirm" : "release",
                              .first = draw->first,
                              .last = last_of(draw),
                              .by = draw->by,
                              .reason =
                                  arena_concat(&txn->arena, TICKET_REASON, undecided->ticket, NULL),
                              .date = drawn ? drawn->date : NULL};
    entry_append(txn, row, entry, &form, &form);
    row->outcome.exposed = true;
    if (!has_committed) {
        spans_add(released_of(txn, draw->prefix), draw->first, last_of(draw));
        released_save(txn, draw->prefix);
    }
    return SEQ_DONE;
}

static int compare_draws(const void *one, const void *other)
{
    const struct seq_key *a = &(*(const struct undecided *const *)one)->draw;
    const struct seq_key *b = &(*(const struct undecided *const *)other)->draw;
    int order = strcmp(a->prefix, b->prefix);
    return order != 0 ? order : (a->first > b->first) - (a->first < b->first);
}

static enum seq_outcome load_rows(struct txn *txn, const GPtrArray *decided)
{
    for (guint i = 0; i < decided->len; i++) {
        const char *prefix = draw_at(decided, i)->prefix;
        row_ask(txn, prefix);
        released_ask(txn, prefix);
        if (txn->traits.exact && (i == 0 || strcmp(prefix, draw_at(decided, i - 1)->prefix) != 0))
            txn_ask_ledger_end(txn, prefix);
    }
    TRY(txn_search(txn));
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < decided->len; i++)
        g_ptr_array_add(rows, txn_row(txn, draw_at(decided, i)->prefix));
    return txn_find_ledger_ends(txn, rows);
}

enum seq_outcome tickets_settle(struct txn *txn, const struct probe *probe)
{
    GPtrArray *all = NULL;
    g_autoptr(GPtrArray) decided = g_ptr_array_new();
    txn_keep(txn, &owner, (void *)probe, NULL);
    TRY(undecided_load(txn, &all));
    for (guint i = 0; i < all->len; i++) {
        struct undecided *undecided = all->pdata[i];
        const struct sighting *sighting = sighting_of(probe, undecided);
        undecided->is_doubted |= sighting && sighting->ticket.state == SEQ_TICKET_UNKNOWN;
        if (sighting && sighting->ticket.state != SEQ_TICKET_OPEN && !probe->leaves_commits)
            g_ptr_array_add(decided, undecided);
        else if ((sighting = probe_find(probe, undecided->ticket)))
            undecided->session = sighting->ticket.session;
    }
    g_ptr_array_sort(decided, compare_draws);
    TRY(load_rows(txn, decided));

    struct nearby nearby = {0};
    g_autoptr(GPtrArray) committed = g_ptr_array_new();
    g_autoptr(GPtrArray) absent = g_ptr_array_new();
    for (guint i = 0; i < decided->len; i++) {
        struct undecided *undecided = decided->pdata[i];
        bool has_committed = sighting_of(probe, undecided)->ticket.state == SEQ_TICKET_COMMITTED;
        g_ptr_array_add(has_committed ? committed : absent, (void *)undecided->ticket);
        TRY(settle_draw(txn, &nearby, decided, i, has_committed));
        undecided_remove(txn, undecided);
    }
    /*
     * A wrong "rolled back" would repeat a code, so a release stands only if this transaction can
     * insert the ticket.
     */
    if (absent->len > 0)
        TRY(DRIVER_CALL(txn->connection, tickets_claim, (const void *)absent->pdata, absent->len));
    return committed->len > 0 ? DRIVER_CALL(txn->connection, tickets_remove,
                                            (const void *)committed->pdata, committed->len)
                              : SEQ_DONE;
}

static const struct undecided *find_undecided(const struct txn *txn, const char *ticket)
{
    const GPtrArray *all = undecided_all(txn);
    for (guint i = 0; all && i < all->len; i++)
        if (strcmp(((const struct undecided *)all->pdata[i])->ticket, ticket) == 0)
            return all->pdata[i];
    return NULL;
}

static const struct sighting *own_sighting(const struct txn *txn, const struct job *job)
{
    const struct probe *probe = txn_scratch(txn, &owner);
    return probe && job->ask.draw.ticket ? probe_find(probe, job->ask.draw.ticket) : NULL;
}

static int64_t own_session(const struct txn *txn, const struct job *job)
{
    const struct sighting *sighting = own_sighting(txn, job);
    return sighting ? sighting->ticket.session : 0;
}

static bool check_ticket(struct txn *txn, struct job *job, const struct rule *rule)
{
    const struct draw_params *draw = &job->ask.draw;
    if (rule->gapless && !backend_takes_tickets(txn->connection->config))
        return job_fail(job, SEQ_INVALID,
                        "%s is gapless and in backend %s, but needs " NEEDS_TICKETS,
                        job->ask.prefix, txn_backend_name(txn));
    if (draw->confirm && !rule->ledger)
        return job_fail(job, SEQ_INVALID, "confirm needs a ledger, and %s keeps none",
                        job->ask.prefix);
    if (!draw->ticket)
        return !rule->gapless || draw->confirm ||
               job_fail(job, SEQ_INVALID,
                        "%s is gapless: insert a ticket into micro_seq_ticket in your transaction "
                        "and give it as ticket, or give confirm=true to use the number at once",
                        job->ask.prefix);
    if (!rule->gapless)
        return job_fail(job, SEQ_INVALID,
                        "ticket is for a gapless sequence, and %s is none; give its series or rule "
                        "gapless: serial",
                        job->ask.prefix);

    const struct sighting *sighting = own_sighting(txn, job);
    if (sighting && sighting->ticket.state == SEQ_TICKET_COMMITTED)
        return job_fail(
            job, SEQ_INVALID,
            "ticket %s has been committed already; turn autocommit off, and draw before the commit",
            draw->ticket);
    return (sighting && sighting->ticket.state == SEQ_TICKET_OPEN) ||
           job_fail(job, SEQ_INVALID,
                    "ticket %s is in no open transaction; insert it into micro_seq_ticket first, "
                    "in the database and schema of backend %s",
                    draw->ticket, txn_backend_name(txn));
}

bool tickets_intercept(struct txn *txn, struct job *job, const struct row_state *row,
                       const struct rule *rule)
{
    if (!job_writes(job) || job->action->by_cache)
        return false;
    const struct undecided *earlier =
        job->ask.draw.ticket ? find_undecided(txn, job->ask.draw.ticket) : NULL;
    const struct seq_key *draw = earlier ? &earlier->draw : NULL;
    /* Since the first try, a series may have gone on to the next period or another pattern. */
    bool is_same_row =
        draw && (strcmp(draw->prefix, row->row.prefix) == 0 ||
                 (job->member && g_strcmp0(draw->scope, undecided_scope(txn, job)) == 0));
    if (draw && (!is_same_row || earlier->is_doubted || draw->count != job->ask.draw.count ||
                 g_strcmp0(draw->by, job->caller.name) != 0))
        return !job_fail(job, SEQ_KEY_REUSED,
                         "this ticket has served %s, which a commit would confirm; roll back, and "
                         "insert a new ticket for each draw",
                         earlier->is_doubted ? "a draw from before the backend was held"
                                             : "another draw");
    if (!check_ticket(txn, job, rule))
        return true;
    if (!draw)
        return false;
    job->answer = (struct answer){.form = receipt_form(&job->arena, draw),
                                  .first = draw->first,
                                  .count = draw->count,
                                  .replayed = true};
    txn->dirty = true;
    struct row_state *drawn = txn_find_row(txn, draw->prefix);
    if (drawn)
        drawn->outcome.exposed = true;
    return true;
}

bool tickets_check_turn(struct txn *txn, struct job *job, const struct row_state *row,
                        const struct rule *rule)
{
    const GPtrArray *all = undecided_all(txn);
    int64_t session = own_session(txn, job);
    for (guint i = 0; all && rule->gapless == GAPLESS_SERIAL && job_writes(job) && i < all->len;
         i++) {
        const struct undecided *other = all->pdata[i];
        if (strcmp(other->draw.prefix, row->row.prefix) != 0 ||
            (session != 0 && other->session == session))
            continue;
        job->answer.session = session;
        job->answer.waits_on = arena_strdup(&job->arena, row->row.prefix);
        const char *whose =
            other->session != 0
                ? arena_printf(&txn->arena, "the transaction of database session %" PRId64,
                               other->session)
                : "a prepared or just begun transaction";
        return job_fail(job, SEQ_CONTENTION,
                        "%s has drawn from %s and is still open; roll back and try again, so that "
                        "you hold up nobody",
                        whose, job->ask.prefix);
    }
    return true;
}

void tickets_record(struct txn *txn, const struct job *job, const struct row_state *row)
{
    const struct answer *answer = &job->answer;
    released_remove(txn, row->row.prefix, answer->first, answer->first + (answer->count - 1));
    if (job->ask.draw.ticket)
        undecided_add(txn, job, row, own_session(txn, job));
}

bool tickets_check_decided(struct txn *txn, struct job *job, const struct row_state *row,
                           int64_t first, int64_t last)
{
    const GPtrArray *all = undecided_all(txn);
    for (guint i = 0; all && i < all->len; i++) {
        const struct seq_key *draw = &((const struct undecided *)all->pdata[i])->draw;
        if (strcmp(draw->prefix, row->row.prefix) != 0 || draw->first > last ||
            last_of(draw) < first)
            continue;
        struct code_form form = receipt_form(&txn->arena, draw);
        return job_fail(job, SEQ_INVALID,
                        "%s was drawn in a transaction that is still open; its commit confirms it, "
                        "and its rollback releases it",
                        code_format(&txn->arena, &form, MAX(first, draw->first)));
    }
    return true;
}
