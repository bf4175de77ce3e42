#include "witness/partners.h"

#include "base/text.h"
#include "txn/details.h"
#include "txn/territory.h"
#include "witness/marks.h"

void partners_note_heard(struct arena *arena, struct watch *own, const GPtrArray *watches)
{
    json_t *heard = json_object();
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *watch = watches->pdata[i];
        json_object_set_new(heard, text_of_integer(watch->number).text,
                            json_integer(progress_last_commit(&watch->progress)));
    }
    own->heard = json_take_text(arena, heard);
}

GArray *partners_of(const struct watch *own, const GPtrArray *watches)
{
    json_auto_t *heard = json_object_from(own->heard);
    GArray *partners = g_array_new(FALSE, FALSE, sizeof(struct partner));
    for (guint i = 0; i < watches->len; i++) {
        int64_t number = ((const struct watch *)watches->pdata[i])->number;
        struct partner partner = {number, json_number_at(heard, text_of_integer(number).text)};
        g_array_append_val(partners, partner);
    }
    return partners;
}

void partners_ask(struct txn *kept, const GArray *partners, const struct txn *txn)
{
    for (guint i = 0; i < partners->len; i++) {
        int64_t watch = g_array_index(partners, struct partner, i).watch;
        progress_ask(kept, watch);
        for (guint j = 0; j < txn->rows->len; j++) {
            const struct row_state *row = txn->rows->pdata[j];
            if (row_gets_mark(row))
                mark_ask(kept, watch, row->row.prefix);
        }
    }
}

/* A leftover's mark tells of no draw, since no process draws what its rules send elsewhere. */
static bool contests(struct txn *kept, int64_t own, struct txn *txn, const struct mark *theirs)
{
    const struct row_state *row =
        strcmp(theirs->kind, MARK_ROW) == 0 ? txn_find_row(txn, theirs->name) : NULL;
    if (!row || !row_gets_mark(row) || theirs->is_leftover ||
        config_rule(txn->config, theirs->name).backend != txn->backend)
        return false;
    struct mark ours;
    return !mark_find(kept, own, theirs->name, &ours) || ours.is_leftover ||
           ours.commit <= theirs->commit;
}

static void read_marks(struct txn *kept, int64_t watch, const struct progress *progress,
                       const struct txn *txn, GArray *marks)
{
    if (progress->batch)
        batch_read(progress->batch, &kept->arena, marks);
    for (guint i = 0; i < marks->len; i++)
        g_array_index(marks, struct mark, i).commit = progress->prepared;
    for (guint i = 0; i < txn->rows->len; i++) {
        const struct row_state *row = txn->rows->pdata[i];
        struct mark mark;
        if (row_gets_mark(row) && mark_find(kept, watch, row->row.prefix, &mark))
            g_array_append_val(marks, mark);
    }
}

int64_t partners_contest(struct txn *kept, const GArray *partners, int64_t own, struct txn *txn,
                         GArray *marks)
{
    int64_t last_commit = 0;
    for (guint i = 0; i < partners->len; i++) {
        const struct partner *partner = &g_array_index(partners, struct partner, i);
        struct progress progress = progress_of(kept, partner->watch, &kept->arena);
        last_commit = MAX(last_commit, progress_last_commit(&progress));

        g_autoptr(GArray) theirs = g_array_new(FALSE, FALSE, sizeof(struct mark));
        read_marks(kept, partner->watch, &progress, txn, theirs);
        for (guint j = 0; j < theirs->len; j++) {
            struct mark *mark = &g_array_index(theirs, struct mark, j);
            mark->is_missed = true;
            if (mark->commit > partner->heard && contests(kept, own, txn, mark))
                g_array_append_val(marks, *mark);
        }
    }
    return last_commit;
}

enum seq_outcome partners_count_ahead(struct txn *txn, const GArray *marks, int64_t *count)
{
    const struct mark *first = (const void *)marks->data;
    for (guint i = 0; i < marks->len; i++) {
        details_ask(txn, first[i].name);
        territory_ask(txn, first[i].name);
    }
    TRY(txn_search(txn));
    for (guint i = 0; i < marks->len; i++)
        *count += mark_is_above(txn, &first[i]) && !territory_has_fence(txn, first[i].name);
    return SEQ_DONE;
}
