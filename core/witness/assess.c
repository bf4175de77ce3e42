#include "witness/assess.h"

#include "txn/state.h"
#include "txn/territory.h"
#include "witness/scan.h"

static bool same(const char *one, const char *other)
{
    return g_strcmp0(one, other) == 0;
}

bool watch_is_original(const struct witness *witness, const struct watch *watch)
{
    return same(watch->fingerprint, witness->connection.traits.fingerprint);
}

/* A watch counts only from its first commit, which may have happened without being confirmed. */
static bool has_begun(const struct txn *txn, const struct watch *watch)
{
    const struct progress *progress = &watch->progress;
    return progress->used_at > 0 ||
           (progress->batch && watch_count(txn, watch) == progress->prepared);
}

static bool is_later(const struct watch *watch, const struct watch *other)
{
    return !other || watch->progress.used_at > other->progress.used_at;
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

/* Whether the watch is of a database that this backend has had, rather than one of the others. */
static bool was_this_backend(struct txn *txn, const struct watch *watch, bool or_a_removed_one)
{
    const struct config *config = txn->config;
    size_t index = backend_at(txn, watch);
    return index < config->backend_count || config_find_backend(config, watch->backend, &index)
               ? index == txn->backend
               : or_a_removed_one;
}

struct facts assess_absent(struct txn *txn, const GPtrArray *watches)
{
    struct facts facts = {.is_absent = true};
    for (guint i = 0; i < watches->len; i++)
        facts.has_former |= was_this_backend(txn, watches->pdata[i], false);
    return facts;
}

/*
 * Tables without an identity are a backup from before there was one, or what is left after a loss.
 */
static const char *find_identity(struct txn *txn, const GPtrArray *watches, const char *address)
{
    const struct watch *last = NULL;
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *watch = watches->pdata[i];
        if (same(watch->address, address) && is_later(watch, last))
            last = watch;
    }
    return state_of(txn)->identity || !last ? state_of(txn)->identity : last->identity;
}

static bool is_here(const struct assessment *found, const struct watch *watch)
{
    return same(watch->identity, found->identity) && same(watch->address, found->address);
}

static void find_own(struct txn *txn, struct witness *witness, const GPtrArray *watches,
                     struct assessment *found)
{
    for (guint i = 0; i < watches->len; i++) {
        struct watch *watch = watches->pdata[i];
        if (!is_here(found, watch))
            continue;
        found->facts.known_here |= has_begun(txn, watch);
        if (watch_is_original(witness, watch))
            found->own = watch;
    }
}

/*
 * All watches that were converted from one text file have its id, and a roster means its own by
 * that.
 */
static bool is_listed(const struct txn *txn, const GPtrArray *watches,
                      const struct assessment *found, const json_t *remembered,
                      const struct watch *watch)
{
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (other != watch && same(other->progress.id, watch->progress.id) &&
            same(other->identity, found->identity))
            return false;
    }
    return roster_find(txn, watch->progress.id) || json_object_get(remembered, watch->progress.id);
}

/*
 * A watch at another address belongs to this database if the database has ever listed it. One that
 * it has not is of a clone, unless the database is new here and so may be the clone itself.
 */
static void find_kin(struct txn *txn, const GPtrArray *watches, struct assessment *found)
{
    struct facts *facts = &found->facts;
    json_auto_t *remembered = json_object_from(found->own ? found->own->roster : NULL);
    for (guint i = 0; i < watches->len; i++) {
        struct watch *watch = watches->pdata[i];
        bool here = is_here(found, watch);
        if (!here && !is_listed(txn, watches, found, remembered, watch) &&
            (facts->known_here || !same(watch->identity, found->identity)))
            continue;
        /*
         * A hold that awaits a former database's witnesses lists them, though none has been here.
         */
        if (!facts->known_here && !same(watch->identity, found->identity) &&
            watch_count(txn, watch) < watch->progress.confirmed)
            continue;
        g_ptr_array_add(found->kin, watch);
        facts->known_elsewhere |= !here && has_begun(txn, watch);
        if (watch_count(txn, watch) < watch->progress.confirmed)
            *(here ? &facts->lacks_commit : &facts->lacks_commit_elsewhere) = true;
    }
}

/*
 * Whether a later database has been found to have all that this one had, or has replaced it on
 * purpose.
 */
static bool is_superseded(const GPtrArray *watches, const struct watch *watch)
{
    for (guint i = 0; i < watches->len; i++) {
        const struct watch *other = watches->pdata[i];
        if (is_later(other, watch) && other->progress.coverage == COVERS_ALL &&
            (same(other->address, watch->address) ||
             (same(other->line, watch->line) &&
              (same(other->backend, watch->backend) || same(other->slot, watch->slot)))))
            return true;
    }
    return false;
}

/*
 * A database that the witness knows under this name is compared only with those of its line that
 * were used after it.
 */
static bool precedes(struct txn *txn, const struct watch *watch, const struct watch *last_kin,
                     const char *line)
{
    if (last_kin && !same(last_kin->backend, txn_backend_name(txn)) &&
        was_this_backend(txn, watch, false))
        return true;
    if ((last_kin && is_later(last_kin, watch)) || (line && !same(watch->line, line)))
        return false;
    /* Whatever took over this database's name or place has gone on from it. */
    bool took_over =
        last_kin &&
        (same(watch->backend, last_kin->backend) || same(watch->slot, last_kin->slot)) &&
        !territory_has_peer(txn, watch->identity);
    return took_over || was_this_backend(txn, watch, !last_kin);
}

static bool has_watch(const GPtrArray *watches, const char *id)
{
    for (guint i = 0; i < watches->len; i++)
        if (same(((const struct watch *)watches->pdata[i])->progress.id, id))
            return true;
    return false;
}

static bool had_other_witness(const GPtrArray *watches, const struct watch *watch)
{
    json_auto_t *roster = json_object_from(watch->roster);
    const char *id = NULL;
    const json_t *known = NULL;
    json_object_foreach (roster, id, known)
        if (!member_is_struck_off(&(struct roster_member){.term = json_number_at(known, "term")}) &&
            !has_watch(watches, id))
            return true;
    return false;
}

/* Two databases that serve side by side are no succession, whatever they once were. */
static const char *find_slot(struct txn *txn, const GPtrArray *watches, const struct watch *last)
{
    for (guint i = 0; last && i < watches->len; i++) {
        const struct watch *watch = watches->pdata[i];
        size_t index = backend_at(txn, watch);
        if (same(watch->slot, last->slot) && index < txn->config->backend_count &&
            index != txn->backend)
            return NULL;
    }
    return last ? last->slot : NULL;
}

/*
 * Whatever was last at a database's address is a former one. `recover --forget` excuses that only
 * at the address where it was run, and other addresses only for the witness that it was run with.
 */
static void find_formers(struct txn *txn, const struct witness *witness, const GPtrArray *watches,
                         struct assessment *found)
{
    const struct database_state *state = state_of(txn);
    const struct watch *last_kin = NULL;
    for (guint i = 0; i < found->kin->len; i++)
        if (has_begun(txn, found->kin->pdata[i]) && is_later(found->kin->pdata[i], last_kin))
            last_kin = found->kin->pdata[i];
    bool is_anew_here = same(state->anew_address, found->address);
    bool starts_line = is_anew_here && witness && same(state->anew_witness, witness->name);
    const char *line = last_kin ? last_kin->line : starts_line ? found->identity : NULL;

    const struct watch *last = last_kin;
    const struct watch *last_former = NULL;
    for (guint i = 0; i < watches->len; i++) {
        struct watch *watch = watches->pdata[i];
        bool is_former = same(watch->address, found->address)
                             ? !is_anew_here || (last_kin && is_later(watch, last_kin))
                             : precedes(txn, watch, last_kin, line);
        if (!is_former || g_ptr_array_find(found->kin, watch, NULL) ||
            is_superseded(watches, watch))
            continue;
        g_ptr_array_add(found->formers, watch);
        found->has_unheard |= watch_count(txn, watch) < watch->progress.confirmed &&
                              had_other_witness(watches, watch);
        last = is_later(watch, last) ? watch : last;
        last_former = is_later(watch, last_former) ? watch : last_former;
    }
    found->facts.has_former = found->formers->len > 0;
    found->slot = find_slot(txn, watches, last_former ? last_former : last_kin);
    found->line = line ? line : last ? last->line : is_anew_here ? found->identity : "";
}

static enum seq_outcome count_above(struct txn *stretch, const GArray *marks, void *count)
{
    return marks_count_above(stretch, marks, count);
}

static enum seq_outcome compare_counters(struct txn *txn, struct witness *witness,
                                         struct depth depth, struct assessment *found)
{
    int64_t above = 0;
    /* Only a former database itself can tell whether its pending batch was committed. */
    struct scan scan = {.each = count_above,
                        .context = &above,
                        .includes_pending = true,
                        .skips_moved = true,
                        .prefix = depth.prefix};
    for (guint i = 0; i < found->formers->len; i++) {
        const struct watch *former = found->formers->pdata[i];
        TRY(scan_watch(txn, witness, former, !same(former->identity, found->identity), &scan));
    }
    found->facts.behind_former = above > 0;

    /* A watch that is about to begin would copy a counter that its kin know to be too low. */
    bool begins = witness && (!found->own || !has_begun(txn, found->own));
    if (depth.extent == DEPTH_NONE && !begins)
        return SEQ_DONE;
    above = 0;
    scan.includes_pending = false;
    scan.stops_early = depth.extent == DEPTH_FIRST_STRETCH && !begins;
    for (guint i = 0; i < found->kin->len; i++) {
        const struct watch *watch = found->kin->pdata[i];
        if (watch == found->own || begins)
            TRY(scan_watch(txn, witness, watch, !same(watch->identity, found->identity), &scan));
    }
    TRY(scan_recent(txn, &scan));
    found->facts.below_mark = above > 0;
    return SEQ_DONE;
}

static GPtrArray *new_array(struct txn *txn)
{
    return txn_keep(txn, NULL, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

enum seq_outcome assess(struct txn *txn, struct witness *witness, const GPtrArray *watches,
                        struct depth depth, struct assessment *found)
{
    state_ask(txn);
    territory_meta(txn);
    TRY(txn_search(txn));
    TRY(roster_load(txn));
    const struct database_state *state = state_of(txn);
    const char *fingerprint = txn->traits.fingerprint;
    *found =
        (struct assessment){.facts = {.is_copy = state->fingerprint && fingerprint &&
                                                 !same(state->fingerprint, fingerprint),
                                      .is_held = state->hold.name != NULL},
                            .address = config_address(database_backend(txn->database), &txn->arena),
                            .kin = new_array(txn),
                            .formers = new_array(txn)};
    found->identity = find_identity(txn, watches, found->address);
    find_own(txn, witness, watches, found);
    find_kin(txn, watches, found);
    find_formers(txn, witness, watches, found);
    return compare_counters(txn, witness, depth, found);
}
