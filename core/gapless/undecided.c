#include "gapless/undecided.h"

#include "base/fields.h"
#include "gapless/released.h"
#include "txn/row.h"
#include "txn/spans.h"
#include "txn/state.h"

static const char owner; /* of the array in a working copy */

static struct undecided *parse(struct txn *txn, struct meta_state *meta)
{
    struct field_reader reader = {.next = meta->meta.value, .arena = &txn->arena};
    struct undecided undecided = {.meta = meta, .ticket = meta->meta.name};
    struct seq_key *draw = &undecided.draw;
    int64_t doubts = 0, serial = 0;
    int64_t *const numbers[] = {&doubts,      &serial,      &undecided.drawn_at,
                                &draw->first, &draw->count, &draw->width};
    const char **const texts[] = {&draw->prefix, &draw->head, &draw->tail, &draw->by, &draw->scope};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        *numbers[i] = fields_take_number(&reader);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = fields_take(&reader);
    undecided.is_doubted = doubts != 0;
    undecided.is_serial = serial != 0;
    if (!reader.is_malformed && draw->prefix && draw->head && draw->tail)
        return arena_copy(&txn->arena, &undecided);
    txn_fault_damaged(txn, meta);
    return NULL;
}

enum seq_outcome undecided_load(struct txn *txn, GPtrArray **all)
{
    if ((*all = undecided_all(txn)))
        return SEQ_DONE;
    GPtrArray *metas = NULL;
    TRY(txn_list_metas(txn, &(struct seq_meta_filter){.kind = META_TICKET, .limit = INT32_MAX},
                       &metas));
    *all = txn_keep(txn, &owner, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < metas->len; i++) {
        struct undecided *undecided = parse(txn, metas->pdata[i]);
        if (undecided)
            g_ptr_array_add(*all, undecided);
    }
    return SEQ_DONE;
}

GPtrArray *undecided_all(const struct txn *txn)
{
    return txn_scratch(txn, &owner);
}

static void save(struct txn *txn, const struct undecided *undecided)
{
    const struct seq_key *draw = &undecided->draw;
    const int64_t numbers[] = {undecided->is_doubted, undecided->is_serial, undecided->drawn_at,
                               draw->first,           draw->count,          draw->width};
    const char *const texts[] = {draw->prefix, draw->head, draw->tail, draw->by, draw->scope};
    g_autoptr(GString) fields = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        fields_add_number(fields, numbers[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        fields_add(fields, texts[i]);
    txn_put_meta(txn, undecided->meta, arena_strdup(&txn->arena, fields->str));
}

const char *undecided_scope(struct txn *txn, const struct job *job)
{
    return job->member ? arena_concat(&txn->arena, job->member->lineage, " ", job->ask.date, NULL)
                       : NULL;
}

void undecided_add(struct txn *txn, const struct job *job, const struct row_state *row,
                   int64_t session)
{
    struct seq_key draw = receipt_of_draw(job, row);
    draw.scope = undecided_scope(txn, job);
    struct meta_state *meta = txn_ask_meta(txn, META_TICKET, job->ask.draw.ticket);
    meta->loaded = true; /* as absent, if the listing did not have it */
    bool is_serial = details_of(txn, row->row.prefix)->gapless == GAPLESS_SERIAL;
    save(txn,
         &(struct undecided){
             .meta = meta, .drawn_at = g_get_real_time(), .draw = draw, .is_serial = is_serial});
    struct undecided *undecided = parse(txn, meta);
    undecided->session = session;
    g_ptr_array_add(undecided_all(txn), undecided);
    if (!state_of(txn)->has_tickets) {
        state_of(txn)->has_tickets = true;
        state_save(txn);
    }
}

void undecided_remove(struct txn *txn, struct undecided *undecided)
{
    txn_put_meta(txn, undecided->meta, NULL);
    g_ptr_array_remove_fast(undecided_all(txn), undecided);
}

enum seq_outcome gapless_live_numbers(struct txn *txn, const char *prefix, GArray **spans)
{
    GPtrArray *all = NULL;
    released_ask(txn, prefix);
    TRY(txn_search(txn));
    TRY(undecided_load(txn, &all));
    *spans =
        txn_keep(txn, NULL, g_array_copy(released_of(txn, prefix)), (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < all->len; i++) {
        const struct undecided *undecided = all->pdata[i];
        const struct seq_key *draw = &undecided->draw;
        if (!undecided->is_doubted && strcmp(draw->prefix, prefix) == 0)
            spans_add(*spans, draw->first, draw->first + (draw->count - 1));
    }
    return SEQ_DONE;
}

enum seq_outcome gapless_doubt(struct txn *txn)
{
    GPtrArray *all = NULL;
    TRY(undecided_load(txn, &all));
    for (guint i = 0; i < all->len; i++) {
        struct undecided *undecided = all->pdata[i];
        if (undecided->is_doubted)
            continue;
        undecided->is_doubted = true;
        save(txn, undecided);
    }
    return SEQ_DONE;
}

enum seq_outcome gapless_forget(struct txn *txn)
{
    GPtrArray *released = NULL;
    TRY(txn_list_metas(txn, &(struct seq_meta_filter){.kind = META_RELEASED, .limit = INT32_MAX},
                       &released));
    for (guint i = 0; i < released->len; i++)
        txn_put_meta(txn, released->pdata[i], NULL);
    return gapless_doubt(txn);
}
