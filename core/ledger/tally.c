#include "ledger/tally.h"

#include "txn/entry.h"
#include "txn/spans.h"

struct holder {
    int64_t id;
    int64_t first;
    enum number_state state; /* a rewind leaves its numbers unaccounted for again */
    bool is_gapless;         /* it is lost unless it is live */
    char *reason;
};

struct range {
    enum number_state state;
    int64_t first;
    int64_t last;
    char *reason;
};

const char *const number_state_names[NUMBER_STATES] = {
    "unaccounted", "skipped", "lost", "released", "open", "confirmed", "voided"};

static void clear_holder(void *holder)
{
    g_free(((struct holder *)holder)->reason);
}

static void free_range(struct range *range)
{
    g_free(range->reason);
    g_free(range);
}

void tally_init(struct tally *tally, int64_t since, int64_t last, const GArray *live)
{
    *tally = (struct tally){.since = since,
                            .next = last,
                            .live = live,
                            .holders = g_array_new(FALSE, FALSE, sizeof(struct holder))};
    g_array_set_clear_func(tally->holders, clear_holder);
}

/* Of voids and confirms the stronger counts, and then the earliest; of anything else the latest. */
static bool prevails(const struct holder *one, const struct holder *other)
{
    if (one->state <= NUMBER_OPEN && other->state <= NUMBER_OPEN)
        return one->id > other->id;
    return one->state != other->state ? one->state > other->state : one->id < other->id;
}

static void add_range(struct tally *tally, const struct holder *holder, int64_t first, int64_t last)
{
    struct range *lowest = g_queue_peek_head(&tally->ranges);
    if (lowest && lowest->first - 1 == last && lowest->state == holder->state &&
        g_strcmp0(lowest->reason, holder->reason) == 0) {
        lowest->first = first;
        return;
    }
    struct range range = {holder->state, first, last, g_strdup(holder->reason)};
    g_queue_push_head(&tally->ranges, g_memdup2(&range, sizeof range));
    if (tally->ranges.length > AUDIT_RANGES_MAX) {
        free_range(g_queue_pop_tail(&tally->ranges));
        tally->more = true;
    }
}

/*
 * Whether the next number is live. It raises `first` to where the numbers below it stop being the
 * same.
 */
static bool is_live(const struct tally *tally, int64_t *first)
{
    for (guint i = tally->live ? tally->live->len : 0; i-- > 0;) {
        struct span span = span_at(tally->live, i);
        if (span.first > tally->next)
            continue;
        *first = MAX(*first, span.last >= tally->next ? span.first : span.last + 1);
        return span.last >= tally->next;
    }
    return false;
}

/* Gives every number above `floor` its state. No entry that is yet to come holds one of them. */
static void count_down_to(struct tally *tally, int64_t floor)
{
    static const struct holder nobody = {.state = NUMBER_UNACCOUNTED};
    floor = MAX(floor, tally->since - 1);
    while (tally->next > floor) {
        for (guint i = tally->holders->len; i-- > 0;)
            if (g_array_index(tally->holders, struct holder, i).first > tally->next)
                g_array_remove_index_fast(tally->holders, i);

        const struct holder *best = &nobody;
        for (guint i = 0; i < tally->holders->len; i++)
            if (prevails(&g_array_index(tally->holders, struct holder, i), best))
                best = &g_array_index(tally->holders, struct holder, i);
        int64_t first = MAX(best->first, floor + 1);
        struct holder counted = *best;
        if (best->is_gapless && !is_live(tally, &first))
            counted.state = NUMBER_LOST;
        tally->counts[counted.state] += tally->next - first + 1;
        tally->has_hole |= counted.state == NUMBER_RELEASED && tally->has_used;
        tally->has_used |= counted.state != NUMBER_RELEASED;
        if (counted.state != NUMBER_OPEN && counted.state != NUMBER_CONFIRMED)
            add_range(tally, &counted, first, tally->next);
        tally->next = first - 1;
    }
}

void tally_add(struct tally *tally, const struct seq_entry *entry)
{
    static const char *const kinds[NUMBER_STATES] = {
        [NUMBER_UNACCOUNTED] = "rewind", [NUMBER_SKIPPED] = "jump",
        [NUMBER_RELEASED] = "release",   [NUMBER_OPEN] = "draw",
        [NUMBER_CONFIRMED] = "confirm",  [NUMBER_VOIDED] = "void"};
    count_down_to(tally, entry->last);
    enum number_state state = 0;
    while (state < NUMBER_STATES && g_strcmp0(entry->kind, kinds[state]) != 0)
        state++;
    if (state == NUMBER_STATES)
        return;
    bool explains = state == NUMBER_SKIPPED || state == NUMBER_VOIDED;
    struct holder holder = {entry->id, entry->first,
                            entry_is_recovery_jump(entry) ? NUMBER_LOST : state,
                            state == NUMBER_RELEASED || entry_has_ticket(entry),
                            explains ? g_strdup(entry->reason) : NULL};
    g_array_append_val(tally->holders, holder);
}

void tally_finish(struct tally *tally, struct arena *arena, struct audit_view *audit)
{
    count_down_to(tally, 0);
    memcpy(audit->counts, tally->counts, sizeof audit->counts);
    audit->complete =
        tally->counts[NUMBER_UNACCOUNTED] + tally->counts[NUMBER_LOST] == 0 && !tally->has_hole;
    audit->more = tally->more;
    audit->ranges = arena_new(arena, struct range_view, tally->ranges.length);
    for (struct range *range; (range = g_queue_pop_head(&tally->ranges)); free_range(range))
        audit->ranges[audit->range_count++] =
            (struct range_view){number_state_names[range->state], range->first, range->last,
                                arena_strdup(arena, range->reason)};
    g_array_unref(tally->holders);
}
