#include "sequence/order.h"

#include "txn/copy.h"
#include "txn/entry.h"
#include "txn/spans.h"

static void add_covering_pending(const struct txn *txn, const struct seq_entry *draw,
                                 GPtrArray *covering)
{
    for (guint i = 0; i < txn->entries->len; i++) {
        struct seq_entry *pending = txn->entries->pdata[i];
        if (strcmp(pending->prefix, draw->prefix) == 0 && pending->first <= draw->last &&
            pending->last >= draw->first)
            g_ptr_array_add(covering, pending);
    }
}

static enum seq_outcome find_if_counts(struct txn *txn, const struct seq_entry *draw, bool *counts)
{
    GPtrArray *covering = NULL;
    TRY(txn_find_covering(txn, draw->prefix, draw->first, draw->last, NULL, &covering));
    add_covering_pending(txn, draw, covering);
    g_autoptr(GArray) voided = spans_of(covering, "void", NULL);
    *counts = spans_count(voided, draw->first, draw->last) <= draw->last - draw->first;
    for (guint i = 0; i < covering->len; i++) {
        const struct seq_entry *entry = covering->pdata[i];
        *counts &= !(entry_is(entry, "release") && (entry->id == 0 || entry->id > draw->id));
    }
    return SEQ_DONE;
}

struct search {
    struct arena *arena;
    const char *day;
    GPtrArray *later; /* the draws for a later day, newest first */
};

static void add_if_later(void *context, const struct seq_entry *entry)
{
    struct search *search = context;
    if (strncmp(entry->date ? entry->date : entry->time, search->day, strlen(search->day)) > 0)
        g_ptr_array_add(search->later, (void *)copy_entry(search->arena, entry));
}

/*
 * Sets `latest` to the latest day after `day` of a draw in the window that counts, if there is one.
 */
static enum seq_outcome find_later_day(struct txn *txn, const char *prefix, const char *day,
                                       struct seq_window window, const char **latest)
{
    g_autoptr(GPtrArray) later = g_ptr_array_new();
    struct seq_entry_filter filter = {.prefix = prefix, .kind = "draw", .window = window};
    TRY(DRIVER_CALL(txn->connection, ledger_list, &filter, add_if_later,
                    &(struct search){&txn->arena, day, later}, NULL));
    for (guint i = 0; i < later->len; i++) {
        const struct seq_entry *draw = later->pdata[i];
        const char *its =
            arena_strndup(&txn->arena, draw->date ? draw->date : draw->time, strlen(day));
        bool counts = false;
        if (g_strcmp0(its, *latest) > 0)
            TRY(find_if_counts(txn, draw, &counts));
        *latest = counts ? its : *latest;
    }
    return SEQ_DONE;
}

static bool has_pending_draw(const struct txn *txn, const struct row_state *row)
{
    for (guint i = 0; i < txn->entries->len; i++) {
        const struct seq_entry *entry = txn->entries->pdata[i];
        if (entry_is(entry, "draw") && entry->date && strcmp(entry->prefix, row->row.prefix) == 0)
            return true;
    }
    return false;
}

enum seq_outcome order_load(struct txn *txn, const struct job *job, struct row_state *row)
{
    if (!job->terms.ordered_dates || !*job->terms.day.text || !row_has_entries(row))
        return SEQ_DONE;
    struct details *details = row_details(txn, row);
    if ((details->latest_day && strcmp(job->terms.day.text, details->latest_day) >= 0) ||
        has_pending_draw(txn, row))
        return SEQ_DONE;

    /* The latest day may be that of a voided draw. Mostly one of the newest few settles it. */
    const struct seq_window windows[] = {{.limit = 20}, {.offset = 20, .limit = 20000}};
    const char *later = NULL;
    for (size_t i = 0; !later && i < G_N_ELEMENTS(windows); i++)
        TRY(find_later_day(txn, row->row.prefix, job->terms.day.text, windows[i], &later));
    details->latest_day = later;
    return SEQ_DONE;
}

bool order_check(struct txn *txn, struct job *job, struct row_state *row)
{
    const char *latest =
        job->terms.ordered_dates && *job->terms.day.text ? row_details(txn, row)->latest_day : NULL;
    return !latest || strcmp(job->terms.day.text, latest) >= 0 ||
           job_fail(job, SEQ_OUT_OF_ORDER,
                    "%s has drawn for %s, so it draws for no earlier day such as %s; use that day "
                    "or a later one",
                    job->ask.prefix, latest, job->terms.day.text);
}

void order_record(struct txn *txn, const struct job *job, struct row_state *row)
{
    struct details *details = row_details(txn, row);
    if (!*job->terms.day.text || g_strcmp0(job->terms.day.text, details->latest_day) <= 0)
        return;
    details->latest_day = arena_strdup(&txn->arena, job->terms.day.text);
    details_save(txn, row->row.prefix);
}
