#include "transfer/leftovers.h"

#include "base/scope.h"
#include "base/text.h"
#include "gapless/released.h"
#include "txn/row.h"
#include "txn/state.h"
#include "txn/territory.h"

enum {
    STRETCH = 1000
};

struct survey {
    struct party *party;
    int64_t count;
    int64_t last_id;
};

static void consider_row(void *context, const struct seq_row *row,
                         const char *spelling G_GNUC_UNUSED)
{
    struct survey *survey = context;
    struct round *round = survey->party->round;
    survey->count++;
    survey->last_id = row->id;
    if (!row->prefix || !g_utf8_validate(row->prefix, -1, NULL) ||
        !text_is_name(unscoped(row->prefix), SIZE_MAX))
        return;
    struct leftover leftover = {.from = survey->party->index,
                                .to = config_rule(round->config, row->prefix).backend,
                                .sequence = row->sequence};
    if (leftover.to == leftover.from)
        return;
    leftover.prefix = arena_strdup(&round->arena, row->prefix);
    g_array_append_val(round->leftovers, leftover);
}

static enum seq_outcome survey(struct party *party)
{
    struct connection *connection = &party->round->engines[party->index]->connection;
    struct survey survey = {.party = party};
    do {
        struct seq_row_filter filter = {
            .window = {.ascending = true, .after = survey.last_id, .limit = STRETCH}};
        survey.count = 0;
        connection_progress(connection);
        TRY(party_blame(party,
                        DRIVER_CALL(connection, rows_list, &filter, consider_row, &survey, NULL)));
    } while (survey.count == STRETCH);
    return SEQ_DONE;
}

static enum seq_outcome load_work(struct txn *txn, const struct party *party)
{
    for (size_t i = 0; i < party->work_count; i++)
        row_ask(txn, party->work[i]->prefix);
    return txn_search(txn);
}

/* In the old backend. */
static enum seq_outcome read_leftovers(struct txn *txn, struct party *party)
{
    TRY(load_work(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        party->work[i]->sequence = txn_row(txn, party->work[i]->prefix)->row.sequence;
        party->work[i]->is_fenced = territory_has_fence(txn, party->work[i]->prefix);
    }
    return SEQ_DONE;
}

/*
 * In the new backend. A prefix that it has taken over may since have been lowered there on purpose.
 */
static enum seq_outcome fence(struct txn *txn, struct party *party)
{
    TRY(load_work(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        struct leftover *leftover = party->work[i];
        const struct row_state *row = txn_row(txn, leftover->prefix);
        leftover->new_sequence =
            row->live && !territory_is_shut(txn, leftover->prefix) ? row->row.sequence : -1;
        leftover->is_settled = leftover->is_fenced && !territory_has_fence(txn, leftover->prefix) &&
                               (leftover->new_sequence >= leftover->sequence ||
                                details_of(txn, leftover->prefix)->edits.made > 0);
    }
    for (size_t i = 0; i < party->work_count; i++) {
        if (party->work[i]->is_settled || territory_has_fence(txn, party->work[i]->prefix))
            continue;
        territory_set_fence(txn, party->work[i]->prefix, true);
        state_drop_caches(txn);
    }
    return SEQ_DONE;
}

/* In the old backend. */
static enum seq_outcome shut(struct txn *txn, struct party *party)
{
    TRY(read_leftovers(txn, party));
    for (size_t i = 0; i < party->work_count; i++) {
        struct leftover *leftover = party->work[i];
        if (leftover->is_fenced ||
            (leftover->sequence > leftover->new_sequence && !party->round->shuts))
            continue;
        leftover->is_fenced = true;
        territory_shut(txn, leftover->prefix);
        released_give_up(txn, leftover->prefix, leftover->sequence);
        state_drop_caches(txn);
    }
    return SEQ_DONE;
}

static int compare_leftovers(const void *one, const void *other)
{
    return strcmp(((const struct leftover *)one)->prefix, ((const struct leftover *)other)->prefix);
}

/* Whether every leftover of this prefix is shut, at no higher a number than its new backend has. */
static bool has_caught_up(const struct round *round, const char *prefix)
{
    GArray *leftovers = round->leftovers;
    guint i = 0;
    if (!g_array_binary_search(leftovers, &(struct leftover){.prefix = prefix}, compare_leftovers,
                               &i))
        return true;
    const struct leftover *each = (const void *)leftovers->data;
    while (i > 0 && strcmp(each[i - 1].prefix, prefix) == 0)
        i--;
    for (; i < leftovers->len && strcmp(each[i].prefix, prefix) == 0; i++)
        if (!each[i].is_settled && (!each[i].is_fenced || each[i].sequence > each[i].new_sequence))
            return false;
    return true;
}

/* In the new backend, for a stretch of its fences. */
static enum seq_outcome release(struct txn *txn, struct party *party)
{
    GPtrArray *fences = NULL;
    TRY(txn_list_metas(
        txn, &(struct seq_meta_filter){.kind = META_FENCE, .after = party->after, .limit = STRETCH},
        &fences));
    party->next_after = NULL;
    for (guint i = 0; i < fences->len; i++) {
        const char *prefix = ((const struct meta_state *)fences->pdata[i])->meta.name;
        if (config_rule(txn->config, prefix).backend == txn->backend &&
            has_caught_up(party->round, prefix))
            territory_set_fence(txn, prefix, false);
        if (i + 1 == STRETCH)
            party->next_after = arena_strdup(&party->round->arena, prefix);
    }
    return SEQ_DONE;
}

/*
 * Runs a step for the unsettled leftovers that each backend has, or else is to get, a stretch at a
 * time.
 */
static enum seq_outcome for_leftovers(struct round *round, struct party *parties,
                                      bool in_new_backend, party_step *step)
{
    struct leftover *work[STRETCH];
    for (struct party *party = parties; party < parties + round->config->backend_count; party++) {
        party->work = work;
        party->work_count = 0;
        for (guint i = 0; i < round->leftovers->len; i++) {
            struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
            if ((in_new_backend ? leftover->to : leftover->from) == party->index &&
                round->engines[leftover->to] && !leftover->is_settled)
                work[party->work_count++] = leftover;
            if (party->work_count == STRETCH ||
                (party->work_count > 0 && i + 1 == round->leftovers->len)) {
                TRY(party_take_turn(party, step));
                party->work_count = 0;
            }
        }
        party->work = NULL;
    }
    return SEQ_DONE;
}

enum seq_outcome leftovers_fence(struct round *round, struct party *parties)
{
    FOR_EACH_PARTY (party, round, parties)
        TRY(survey(party));
    g_array_sort(round->leftovers, compare_leftovers);
    TRY(for_leftovers(round, parties, false, read_leftovers));
    return for_leftovers(round, parties, true, fence);
}

enum seq_outcome leftovers_shut(struct round *round, struct party *parties)
{
    return for_leftovers(round, parties, false, shut);
}

enum seq_outcome leftovers_release(struct round *round, struct party *parties)
{
    FOR_EACH_PARTY (party, round, parties) {
        do
            TRY(party_take_turn(party, release));
        while ((party->after = party->next_after));
    }
    for (guint i = 0; i < round->leftovers->len; i++) {
        struct leftover *leftover = &g_array_index(round->leftovers, struct leftover, i);
        leftover->is_settled |=
            round->engines[leftover->to] && has_caught_up(round, leftover->prefix);
    }
    return SEQ_DONE;
}
