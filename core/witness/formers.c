#include "witness/formers.h"

#include "base/text.h"
#include "txn/state.h"
#include "txn/territory.h"

#include <inttypes.h>

/* The configured backend that has the watch's address, or else their count. */
static size_t backend_at(struct txn *txn, const struct watch *watch)
{
    const struct config *config = txn->config;
    size_t i = 0;
    while (i < config->backend_count &&
           !text_equals(watch->address, config_address(&config->backends[i], &txn->arena)))
        i++;
    return i;
}

bool watch_was_this_backend(struct txn *txn, const struct watch *watch)
{
    size_t index = backend_at(txn, watch);
    return index < txn->config->backend_count ? index == txn->backend
                                              : text_equals(watch->backend, txn_backend_name(txn));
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

/* A database may have several addresses. */
static bool is_other_backend(struct txn *txn, const GPtrArray *watches, const struct watch *watch)
{
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (text_equals(other->identity, watch->identity) && is_at_other_backend(txn, other))
            return true;
    }
    return false;
}

static bool is_peer(struct txn *txn, const GPtrArray *watches,
                    const struct database_at_hand *at_hand, const struct watch *watch)
{
    if (text_equals(watch->address, at_hand->address) ||
        text_equals(watch->identity, at_hand->identity))
        return is_at_other_backend(txn, watch);
    return is_other_backend(txn, watches, watch) ||
           (!at_hand->abandons && has_left_configuration(txn, watch));
}

/* A later database at its address, which has gone on from it or been told to forget it; or NULL. */
static const struct watch *successor_in_place(const GPtrArray *watches, const struct watch *watch)
{
    const struct watch *found = NULL;
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (text_equals(other->address, watch->address) && other->progress.coverage == COVERS_ALL &&
            watch_is_later(other, found ? found : watch))
            found = other;
    }
    return found;
}

/* `recover --forget` starts a line only at the address and in the witness that it was run with. */
static struct lines find_own_lines(struct txn *txn, const struct witness *witness,
                                   const GPtrArray *watches, const struct database_at_hand *at_hand)
{
    const struct database_state *state = state_of(txn);
    struct lines lines = {0};
    for (guint i = 0; i < at_hand->kin->len; i++)
        lines_add_all(&txn->arena, &lines, ((const struct watch *)at_hand->kin->pdata[i])->lines,
                      0);
    if (lines.count > 0)
        return lines;

    bool starts_anew = !witness || (text_equals(state->anew_address, at_hand->address) &&
                                    text_equals(state->anew_witness, witness->name));
    bool has_peer = false;
    for (guint i = 0; i < watches->len; i++)
        has_peer |= is_at_other_backend(txn, watches->pdata[i]);
    for (guint i = 0; i < watches->len && !starts_anew; i++) {
        const struct watch *watch = watches->pdata[i];
        if (!successor_in_place(watches, watch) &&
            (!has_peer || is_at_other_backend(txn, watch) || watch_was_this_backend(txn, watch)))
            lines_add_all(&txn->arena, &lines, watch->lines, 0);
    }
    if (lines.count == 0)
        lines_add(&txn->arena, &lines, watches_next_number(watches));
    return lines;
}

/*
 * Databases that have been backends beside each other are of one site. The one with the older line
 * joins the newer, since the other way would bring back what `recover --forget` has put aside.
 */
static struct lines find_lines(struct txn *txn, const struct witness *witness,
                               const GPtrArray *watches, const struct database_at_hand *at_hand)
{
    struct lines lines = find_own_lines(txn, witness, watches, at_hand);
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *watch = watches->pdata[i];
        if (territory_peer_name(txn, watch->identity))
            lines_add_all(&txn->arena, &lines, watch->lines, lines_oldest(lines));
    }
    return lines;
}

/* Whether `recover --forget` has put this database in its place. */
static bool is_forgotten(struct txn *txn, const struct database_at_hand *at_hand,
                         const struct watch *watch)
{
    return text_equals(watch->address, state_of(txn)->anew_address) &&
           !(at_hand->last_kin && watch_is_later(watch, at_hand->last_kin));
}

/* That of each configured backend. */
static const char *const *list_shares(struct txn *txn)
{
    const char **shares = arena_new(&txn->arena, const char *, txn->config->backend_count);
    for (size_t i = 0; i < txn->config->backend_count; i++)
        shares[i] = json_take_text(&txn->arena, territory_table(txn->config, i));
    return shares;
}

/* Routing keeps out a database that the territory lists, and one that has a peer's share. */
static bool is_rival(struct txn *txn, const struct database_at_hand *at_hand,
                     const char *const *shares, const struct watch *watch)
{
    if (text_equals(watch->identity, at_hand->identity))
        return true;
    if (territory_peer_name(txn, watch->identity))
        return false;
    for (size_t i = 0; i < txn->config->backend_count; i++)
        if (text_equals(watch->share, shares[i]))
            return i == txn->backend;
    return true;
}

struct relations relations_find(struct txn *txn, const struct witness *witness,
                                const GPtrArray *watches, const struct database_at_hand *at_hand)
{
    const char *const *shares = list_shares(txn);
    struct relations found = {.lines = find_lines(txn, witness, watches, at_hand),
                              .share = shares[txn->backend],
                              .related = txn_new_array(txn),
                              .peers = txn_new_array(txn),
                              .formers = txn_new_array(txn),
                              .rivals = txn_new_array(txn),
                              .partners = txn_new_array(txn)};
    g_autoptr(GString) standings = g_string_new(found.share);
    for (guint i = 0; i < watches->len; i++) {
        struct watch *watch = watches->pdata[i];
        const struct watch *successor = successor_in_place(watches, watch);
        bool is_kin = g_ptr_array_find(at_hand->kin, watch, NULL);
        if (!lines_meet(watch->lines, found.lines) &&
            !text_equals(watch->address, at_hand->address) &&
            !territory_peer_name(txn, watch->identity))
            continue;
        if (is_kin || !successor || lines_meet(successor->lines, watch->lines))
            g_ptr_array_add(found.related, watch);

        bool as_peer = is_peer(txn, watches, at_hand, watch);
        bool as_rival = !as_peer && is_rival(txn, at_hand, shares, watch);
        if (as_rival)
            g_ptr_array_add(found.rivals, watch);
        if (successor || (!as_peer && is_forgotten(txn, at_hand, watch)))
            continue;
        if (!as_rival)
            g_ptr_array_add(found.partners, watch);
        bool is_absorbed = is_kin && (text_equals(watch->identity, at_hand->identity) ||
                                      watch_count(txn, watch) >= watch->progress.confirmed);
        if (!as_peer && is_absorbed)
            continue;
        g_ptr_array_add(as_peer ? found.peers : found.formers, watch);
        g_string_append_printf(standings, " %" PRId64 ":%d:%" PRId64 ":%" PRId64, watch->number,
                               as_peer, watch->reshares, as_rival ? watch->progress.prepared : 0);
    }
    if (found.formers->len + found.peers->len > 0)
        found.digest =
            txn_keep(txn, NULL,
                     g_compute_checksum_for_string(G_CHECKSUM_SHA256, standings->str, -1), g_free);
    return found;
}
