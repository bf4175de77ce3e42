/*
 * The gapless numbers on committed transactions. None may be there twice, none may be missing
 * without a restore, and those of a serial sequence must follow the order of their commits.
 */
#include "callers.h"

#define KEY_OF(number) GSIZE_TO_POINTER((gsize)(number)) /* NOLINT(performance-no-int-to-ptr) */

static const struct {
    const char *name;
    const char *prefix;
} modes[MODES] = {{"serial", "ZS-"}, {"parallel", "ZP-"}};

const char *gapless_series(void)
{
    const char *yaml = "";
    for (int mode = 0; mode < MODES; mode++)
        yaml = text("%s\n- {name: %s, pattern: '%s{n:4}', gapless: %s}", yaml, modes[mode].name,
                    modes[mode].prefix, modes[mode].name);
    return yaml;
}

void documents_begin(struct callers *callers)
{
    callers->tenant = text(OWN_TENANT "gapless%d", callers->tenants_used++);
    callers->was_restored = false;
    for (int mode = 0; mode < MODES; mode++) {
        g_hash_table_remove_all(callers->documents[mode]);
        callers->highest[mode] = 0;
    }
}

const char *documents_target(const struct callers *callers, enum mode mode)
{
    return text("tenant=%s series=%s", callers->tenant, modes[mode].name);
}

const char *documents_code(enum mode mode, int64_t number)
{
    return text("%s%04" PRId64, modes[mode].prefix, number);
}

/* How many of the numbers from `first` to `last` open transactions are known to have. */
static int64_t count_open(const struct callers *callers, enum mode mode, int64_t first,
                          int64_t last)
{
    int64_t count = 0;
    for (const struct caller *caller = callers->each; caller < callers->each + CALLERS; caller++) {
        for (int i = 0; i < caller->ticket_count; i++) {
            const struct ticket *ticket = &caller->tickets[i];
            int64_t end = MIN(last, ticket->first + ticket->size - 1);
            if (ticket->mode == mode && ticket->first > 0)
                count += MAX(end - MAX(first, ticket->first) + 1, 0);
        }
    }
    return count;
}

int64_t documents_lowest_free(const struct callers *callers, enum mode mode, int64_t size)
{
    int64_t first = 1;
    for (int64_t number = 1; number < first + size; number++)
        if (g_hash_table_contains(callers->documents[mode], KEY_OF(number)) ||
            count_open(callers, mode, number, number) > 0)
            first = number + 1;
    return first;
}

void documents_commit(struct round *round, const struct ticket *ticket)
{
    struct callers *callers = round->callers;
    enum mode mode = ticket->mode;
    for (int64_t number = ticket->first; number < ticket->first + ticket->size; number++) {
        const char *code = documents_code(mode, number);
        if (!g_hash_table_insert(callers->documents[mode], KEY_OF(number), KEY_OF(round->backups)))
            fail(round, text("%s was printed twice, by transactions that both committed", code));
        int64_t *highest = &callers->highest[mode];
        DEMAND(round,
               mode != SERIAL || number == *highest + 1 ||
                   (number > *highest && callers->was_restored),
               "%s was committed next after number %" PRId64, code, *highest);
        round->tally->refills += number < *highest;
        *highest = MAX(*highest, number);
    }
}

void documents_forgive(struct round *round)
{
    struct callers *callers = round->callers;
    for (int mode = 0; mode < MODES; mode++) {
        GHashTableIter iterator;
        g_hash_table_iter_init(&iterator, callers->documents[mode]);
        callers->highest[mode] = 0;
        for (gpointer number, backups; g_hash_table_iter_next(&iterator, &number, &backups);) {
            if (backups == KEY_OF(round->backups))
                g_hash_table_iter_remove(&iterator);
            else
                callers->highest[mode] =
                    MAX(callers->highest[mode], (int64_t)GPOINTER_TO_SIZE(number));
        }
    }
}

static bool has_any_met_recover(const struct callers *callers)
{
    for (const struct caller *caller = callers->each; caller < callers->each + CALLERS; caller++)
        if (caller->ticket_count > 0 && caller->tickets[0].has_met_recover)
            return true;
    return false;
}

static void audit(struct round *round, enum mode mode)
{
    const struct callers *callers = round->callers;
    int64_t committed = g_hash_table_size(callers->documents[mode]);
    int64_t open = count_open(callers, mode, 1, INT64_MAX);
    AUTO_REPLY reply =
        ask(round, random_server(round), text("audit %s", documents_target(callers, mode)),
            committed + open == 0 ? OR(SEQ_NOT_FOUND) : 0);
    const struct seq_value *found = reply.value;
    if (!found)
        return;
    const char *name = modes[mode].name;
    DEMAND(round, number_in(found, "intact"), "the ledger of %s is not intact", name);
    /* After `recover`, an open transaction's numbers count as lost until it commits. */
    int64_t counted = number_in(found, "open");
    DEMAND(round, counted == open || (counted < open && has_any_met_recover(callers)),
           "%s has %s open numbers, but open transactions have %" PRId64, name, pick(found, "open"),
           open);
    if (callers->was_restored)
        return;
    DEMAND(round, number_in(found, "confirmed") == committed,
           "%s has %s confirmed numbers, but %" PRId64 " were committed", name,
           pick(found, "confirmed"), committed);
    DEMAND(round, committed + open + number_in(found, "released") == number_in(found, "sequence"),
           "a gap: %s has numbers that are neither committed, open nor released", name);
    DEMAND(round, open > 0 || number_in(found, "complete") == (committed == callers->highest[mode]),
           "the audit of %s is wrong about being complete", name);
    round->tally->gapless_audits++;
}

void documents_audit(struct round *round)
{
    pass_time(round, SECONDS(1));
    pass_time(round, SECONDS(1));
    audit(round, SERIAL);
    audit(round, PARALLEL);
}

void documents_fill_gaps(struct round *round)
{
    const struct callers *callers = round->callers;
    struct ticket ticket = {.mode = PARALLEL, .size = 1};
    while (!callers->was_restored && (ticket.first = documents_lowest_free(callers, PARALLEL, 1)) <
                                         callers->highest[PARALLEL]) {
        const char *code = documents_code(PARALLEL, ticket.first);
        AUTO_REPLY reply =
            ask(round, random_server(round),
                text("next %s confirm=true", documents_target(callers, PARALLEL)), 0);
        DEMAND(round, pick(reply.value, "") == code, "a gap: %s is not given out", code);
        documents_commit(round, &ticket);
    }
}
