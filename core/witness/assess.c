#include "witness/assess.h"

#include "base/text.h"
#include "txn/state.h"
#include "txn/territory.h"

bool watch_is_original(const struct witness *witness, const struct watch *watch)
{
    return text_equals(watch->fingerprint, witness->connection.traits.fingerprint);
}

/* A watch counts only from its first commit, which may have happened without being confirmed. */
static bool has_begun(const struct txn *txn, const struct watch *watch)
{
    const struct progress *progress = &watch->progress;
    return progress->usage != USED_NEVER ||
           (progress->batch && watch_count(txn, watch) == progress->prepared);
}

struct facts assess_absent(struct txn *txn, const GPtrArray *watches)
{
    struct facts facts = {.is_absent = true};
    for (guint i = 0; i < watches->len; i++)
        facts.has_former |= watch_was_this_backend(txn, watches->pdata[i]);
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
        if (text_equals(watch->address, address) && watch_is_later(watch, last))
            last = watch;
    }
    return state_of(txn)->identity || !last ? state_of(txn)->identity : last->identity;
}

static bool is_here(const struct assessment *found, const struct watch *watch)
{
    return text_equals(watch->identity, found->identity) &&
           text_equals(watch->address, found->address);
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
        if (other != watch && text_equals(other->progress.id, watch->progress.id) &&
            text_equals(other->identity, found->identity))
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
            (facts->known_here || !text_equals(watch->identity, found->identity)))
            continue;
        /*
         * A hold that awaits a former database's witnesses lists them, though none has been here.
         */
        if (!facts->known_here && !text_equals(watch->identity, found->identity) &&
            watch_count(txn, watch) < watch->progress.confirmed)
            continue;
        g_ptr_array_add(found->kin, watch);
        facts->known_elsewhere |= !here && has_begun(txn, watch);
        /* A database that this one was recovered from is judged by its marks if it goes on. */
        if (text_equals(watch->identity, found->identity) &&
            watch_count(txn, watch) < watch->progress.confirmed)
            *(here ? &facts->lacks_commit : &facts->lacks_commit_elsewhere) = true;
    }
}

static bool has_watch(const GPtrArray *watches, const char *id)
{
    for (guint i = 0; i < watches->len; i++)
        if (text_equals(((const struct watch *)watches->pdata[i])->progress.id, id))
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

static const struct watch *last_to_begin(const struct txn *txn, const GPtrArray *watches)
{
    const struct watch *last = NULL;
    for (guint i = 0; i < watches->len; i++)
        if (has_begun(txn, watches->pdata[i]) && watch_is_later(watches->pdata[i], last))
            last = watches->pdata[i];
    return last;
}

struct source assess_source(const struct assessment *found, const struct watch *watch)
{
    bool is_other = !text_equals(watch->identity, found->identity);
    bool is_own_history = !is_other && g_ptr_array_find(found->kin, watch, NULL);
    return (struct source){.watch = watch,
                           .has_other_identity = is_other,
                           .is_shared_out =
                               is_other && !text_equals(watch->address, found->address),
                           .others = is_own_history ? NULL : found->relations.related};
}

struct comparison {
    int64_t rows;
    int64_t above;
};

static enum seq_outcome compare(struct txn *stretch, const GArray *marks, void *context)
{
    struct comparison *comparison = context;
    for (guint i = 0; i < marks->len; i++)
        comparison->rows += strcmp(g_array_index(marks, struct mark, i).kind, MARK_ROW) == 0;
    return marks_count_above(stretch, marks, &comparison->above);
}

/*
 * Whether a former database has an heir already: a later one of the same backend, or else one that
 * has had its whole share, as none has after a split. One whose rules have changed may have had it.
 */
static bool has_heir(struct txn *txn, const GPtrArray *related, const struct watch *former)
{
    bool is_of_this_backend = watch_was_this_backend(txn, former);
    for (guint i = 0; i < related->len; i++) {
        const struct watch *other = related->pdata[i];
        if (watch_is_later(other, former) &&
            (is_of_this_backend ? watch_was_this_backend(txn, other)
                                : text_equals(other->share, former->share) || other->reshares > 0))
            return true;
    }
    return false;
}

/* Even a former database without a mark that binds may have had series, or other witnesses. */
static bool is_heir_to(struct txn *txn, const struct assessment *found, const struct watch *former)
{
    const struct relations *relations = &found->relations;
    return roster_find(txn, former->progress.id) ||
           (watch_is_later(former, found->last_kin) &&
            (watch_was_this_backend(txn, former) ||
             g_ptr_array_find(relations->rivals, former, NULL)) &&
            !has_heir(txn, relations->related, former));
}

static enum seq_outcome compare_formers(struct txn *txn, struct witness *witness,
                                        const GPtrArray *watches, struct depth depth,
                                        struct assessment *found)
{
    const GPtrArray *formers = found->relations.formers;
    for (guint i = 0; i < formers->len; i++) {
        struct watch *former = formers->pdata[i];
        struct source source = assess_source(found, former);
        struct comparison comparison = {0};
        /* Only a former database itself can tell whether its pending batch was committed. */
        TRY(scan_watch(txn, witness, &source,
                       &(struct scan){.each = compare,
                                      .context = &comparison,
                                      .includes_pending = true,
                                      .prefix = depth.prefix}));
        if (comparison.rows == 0 && !is_heir_to(txn, found, former))
            continue;
        g_ptr_array_insert(found->formers, comparison.above > 0 ? -1 : 0, former);
        found->facts.behind_former |= comparison.above > 0;
        found->facts.has_former |= watch_is_later(former, found->last_kin);
        found->has_unheard |= watch_count(txn, former) < former->progress.confirmed &&
                              had_other_witness(watches, former);
    }
    return SEQ_DONE;
}

static enum seq_outcome compare_kin(struct txn *txn, struct witness *witness, struct depth depth,
                                    struct assessment *found)
{
    /* A watch that is about to begin would copy a counter that its kin know to be too low. */
    bool begins = witness && (!found->own || !has_begun(txn, found->own));
    if (depth.extent == DEPTH_NONE && !begins)
        return SEQ_DONE;
    struct comparison comparison = {0};
    struct scan scan = {.each = compare,
                        .context = &comparison,
                        .stops_early = depth.extent == DEPTH_FIRST_STRETCH && !begins,
                        .prefix = depth.prefix};
    for (guint i = 0; i < found->kin->len; i++) {
        struct source source = assess_source(found, found->kin->pdata[i]);
        if (source.watch == found->own || begins)
            TRY(scan_watch(txn, witness, &source, &scan));
    }
    TRY(scan_recent(txn, &scan));
    found->facts.below_mark = comparison.above > 0;
    return SEQ_DONE;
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
                                                 !text_equals(state->fingerprint, fingerprint),
                                      .is_held = state->hold.name != NULL},
                            .address = config_address(database_backend(txn->database), &txn->arena),
                            .kin = txn_new_array(txn),
                            .formers = txn_new_array(txn)};
    found->identity = find_identity(txn, watches, found->address);
    find_own(txn, witness, watches, found);
    find_kin(txn, watches, found);
    found->last_kin = last_to_begin(txn, found->kin);
    found->relations = relations_find(txn, witness, watches,
                                      &(struct database_at_hand){.address = found->address,
                                                                 .identity = found->identity,
                                                                 .kin = found->kin,
                                                                 .last_kin = found->last_kin,
                                                                 .abandons = depth.abandons});
    found->is_compared = !depth.all_others && found->own &&
                         text_equals(found->own->compared, found->relations.digest);
    if (!found->is_compared)
        TRY(compare_formers(txn, witness, watches, depth, found));
    return compare_kin(txn, witness, depth, found);
}
