#include "witness/formers.h"

#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

static bool same(const char *one, const char *other)
{
    return g_strcmp0(one, other) == 0;
}

/* The configured backend that has the watch's address, or else their count. */
static size_t backend_at(struct txn *txn, const struct watch *watch)
{
    const struct config *config = txn->config;
    size_t i = 0;
    while (i < config->backend_count &&
           !same(watch->address, config_address(&config->backends[i], &txn->arena)))
        i++;
    return i;
}

bool watch_was_this_backend(struct txn *txn, const struct watch *watch)
{
    size_t index = backend_at(txn, watch);
    return index < txn->config->backend_count ? index == txn->backend
                                              : same(watch->backend, txn_backend_name(txn));
}

static bool is_at_other_backend(struct txn *txn, const struct watch *watch)
{
    size_t index = backend_at(txn, watch);
    return index < txn->config->backend_count && index != txn->backend;
}

/* Whether the territory has it as a backend that this configuration lacks. */
static bool has_left_configuration(struct txn *txn, const struct watch *watch)
{
    const char *name = territory_peer_name(txn, watch->identity);
    return name && !config_find_backend(txn->config, name, &(size_t){0});
}

/* A peer may have several addresses. */
static bool is_peer(struct txn *txn, const GPtrArray *watches,
                    const struct database_at_hand *at_hand, const struct watch *watch)
{
    if (same(watch->address, at_hand->address) || same(watch->identity, at_hand->identity))
        return is_at_other_backend(txn, watch);
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (same(other->identity, watch->identity) && is_at_other_backend(txn, other))
            return true;
    }
    return !at_hand->abandons && has_left_configuration(txn, watch);
}

/* A later database at its address has either gone on from it, or been told to forget it. */
static bool is_replaced_in_place(const GPtrArray *watches, const struct watch *watch)
{
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (same(other->address, watch->address) && watch_is_later(other, watch) &&
            other->progress.coverage == COVERS_ALL)
            return true;
    }
    return false;
}

static void widen(struct span *lines, const struct watch *watch)
{
    *lines =
        (struct span){MIN(lines->first, watch->lines.first), MAX(lines->last, watch->lines.last)};
}

/* `recover --forget` starts a line only where it was run, and in the witness that it was run with.
 */
static struct span find_lines(struct txn *txn, const struct witness *witness,
                              const GPtrArray *watches, const struct database_at_hand *at_hand)
{
    const struct database_state *state = state_of(txn);
    struct span lines = {INT64_MAX, 0};
    for (guint i = 0; i < at_hand->kin->len; i++)
        widen(&lines, at_hand->kin->pdata[i]);
    if (at_hand->kin->len > 0)
        return lines;
    if (!witness || watches->len == 0 ||
        (same(state->anew_address, at_hand->address) && same(state->anew_witness, witness->name)))
        return (struct span){watches_next_number(watches), watches_next_number(watches)};

    bool has_peer = false;
    for (guint i = 0; i < watches->len; i++)
        has_peer |= is_at_other_backend(txn, watches->pdata[i]);
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *watch = watches->pdata[i];
        if (!is_replaced_in_place(watches, watch) &&
            (!has_peer || is_at_other_backend(txn, watch) || watch_was_this_backend(txn, watch)))
            widen(&lines, watch);
    }
    return lines;
}

/* Whether `recover --forget` has put this database in its place. */
static bool is_forgotten(struct txn *txn, const struct database_at_hand *at_hand,
                         const struct watch *watch)
{
    return same(watch->address, state_of(txn)->anew_address) &&
           !(at_hand->last_kin && watch_is_later(watch, at_hand->last_kin));
}

static const char *share_of(struct txn *txn, size_t backend)
{
    return json_take_text(&txn->arena, territory_table(txn->config, backend));
}

/* Such as the database that a peer has replaced, which can draw only that peer's prefixes. */
static bool has_other_share(struct txn *txn, const struct watch *watch)
{
    for (size_t i = 0; i < txn->config->backend_count; i++)
        if (same(watch->share, share_of(txn, i)))
            return i != txn->backend;
    return false;
}

struct relations relations_find(struct txn *txn, const struct witness *witness,
                                const GPtrArray *watches, const struct database_at_hand *at_hand)
{
    struct relations found = {.lines = find_lines(txn, witness, watches, at_hand),
                              .share = share_of(txn, txn->backend),
                              .formers = txn_new_array(txn),
                              .rivals = txn_new_array(txn),
                              .related =
                                  txn_keep(txn, NULL, g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                           (GDestroyNotify)g_array_unref)};
    g_autoptr(GString) standings = g_string_new(found.share);
    for (guint i = 0; i < watches->len; i++) {
        struct watch *watch = watches->pdata[i];
        if ((watch->lines.last < found.lines.first || watch->lines.first > found.lines.last) &&
            !same(watch->address, at_hand->address) && !has_left_configuration(txn, watch))
            continue;
        g_array_append_val(found.related, watch->number);
        if (is_peer(txn, watches, at_hand, watch))
            continue;
        bool is_rival = same(watch->identity, at_hand->identity) || !has_other_share(txn, watch);
        if (is_rival)
            g_ptr_array_add(found.rivals, watch);
        if (g_ptr_array_find(at_hand->kin, watch, NULL) || is_forgotten(txn, at_hand, watch) ||
            is_replaced_in_place(watches, watch))
            continue;
        g_ptr_array_add(found.formers, watch);
        g_string_append_printf(standings, " %" PRId64 ":%" PRId64, watch->number,
                               is_rival ? watch->progress.prepared : 0);
    }
    if (found.formers->len > 0)
        found.digest =
            txn_keep(txn, NULL,
                     g_compute_checksum_for_string(G_CHECKSUM_SHA256, standings->str, -1), g_free);
    return found;
}
