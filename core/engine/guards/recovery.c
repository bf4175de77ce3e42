#include "engine/guards/recovery.h"

#include "config/config.h"
#include "engine/guards/database_state.h"
#include "engine/guards/hold.h"
#include "engine/guards/raise.h"
#include "engine/guards/standing.h"
#include "engine/load.h"

#include <inttypes.h>

/* One look at the database, and what it found. */
struct look {
    struct arena arena;
    const char *witness_id;
    struct witnessed database; /* as the witness is to remember it */
    struct database_state state;
    struct seq_meta state_record;
    bool is_new;             /* to the witness */
    bool lost;               /* commits of this witness, or a row's */
    bool predates_witnesses; /* the copy that has been put back lists none */
    bool unmarked_import;
    bool owes;              /* the marks have yet to be applied */
    int64_t commits;        /* of this witness, as they were found */
    int64_t unconfirmed_in; /* the database whose unconfirmed commit this one lacks, or 0 */

    /* They have been applied, when the database had this identity and this hold. */
    const char *paid_identity;
    const char *paid_hold;
};

/* A database without an identity counts as an older copy of the last one at its address. */
static bool identify(struct loader *loader, struct look *look)
{
    const struct backend_config *config = engine_backend(loader->engine);
    struct witnessed wanted = {
        .identity = arena_strdup(&look->arena, database_state(&loader->sheet)->identity),
        .address = connection_address(config, &look->arena)};
    look->database = wanted;
    bool known =
        witness_find_database(loader->engine->witness, &wanted, &look->arena, &look->database);
    look->database.backend = config->name;
    return known;
}

/* The suspect's mark was read before this transaction began, so no later draw can explain it. */
static enum seq_outcome check_suspect(struct loader *loader, struct look *look)
{
    const struct standing *standing = &loader->engine->standing;
    if (!standing->suspect)
        return SEQ_DONE;
    TRY(load_further_row(loader, standing->suspect));
    const struct row_state *row = sheet_row(&loader->sheet, standing->suspect);
    look->lost |= row->history.below_mark && row->row.sequence < standing->suspect_mark;
    return SEQ_DONE;
}

static void check_unconfirmed(struct loader *loader, struct look *look, int64_t database)
{
    if (standing_lacks_unconfirmed(loader->engine, database, look->commits))
        look->unconfirmed_in = database;
}

/* Many restores come up at a new address. With one witness, its foreign marks guard each prefix. */
static void hold_if_older_copy(struct loader *loader, struct look *look, json_t *others)
{
    struct witnessed original;
    const char *identity = database_state(&loader->sheet)->identity;
    if (!witness_find_database(loader->engine->witness, &(struct witnessed){.identity = identity},
                               &look->arena, &original))
        return;
    if (look->commits >= original.commits) {
        check_unconfirmed(loader, look, original.number);
        return;
    }
    log_write(LOG_WARN,
              "backend %s is an older copy of the database at %s, and may repeat its codes; run "
              "micro-seq recover to go on above them, or recover --forget if the copy stands alone",
              engine_backend(loader->engine)->name, original.address);
    hold_after_loss(&loader->sheet, &original, others);
}

/* Says in the witness's own record that the database has all its marks. */
static void sign(struct loader *loader, struct look *look, struct meta_state *own)
{
    struct sheet *sheet = &loader->sheet;
    const char *value = json_take_text(
        &sheet->arena, json_pack("{ss ss*}", "name", witness_name(loader->engine->witness), "added",
                                 database_state(sheet)->hold));
    if (!own->meta.value) /* so that the other servers learn of it */
        database_state_save(sheet);
    /* An unconfirmed commit may be another process's, still under way. Then this one conflicts. */
    if (look->lost || look->unconfirmed_in || !own->meta.value ||
        (database_state(sheet)->hold && strcmp(value, own->meta.value) != 0)) {
        sheet_put_meta(sheet, own, value);
        own->meta.version =
            MAX(own->meta.version, MAX(look->database.commits + 1, look->database.intended));
    }
    look->database.commits = own->meta.version;
}

static void keep_state(struct sheet *sheet, struct look *look)
{
    look->state = *database_state(sheet);
    look->state.identity = look->database.identity =
        arena_strdup(&look->arena, look->state.identity);
    look->state.hold = arena_strdup(&look->arena, look->state.hold);
    look->state_record = database_state_ask(sheet)->meta;
    look->state_record.value = arena_strdup(&look->arena, look->state_record.value);
}

/* Comes before the first read: later, its count may include commits that the read did not see. */
static struct witnessed last_seen_here(const struct engine *engine, struct arena *arena)
{
    struct witnessed database = {.address = connection_address(engine_backend(engine), arena)};
    witness_follow(engine->witness);
    witness_find_database(engine->witness, &database, arena, &database);
    return database;
}

static enum seq_outcome take_look(struct loader *loader, void *context)
{
    struct look *look = context;
    struct sheet *sheet = &loader->sheet;
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    struct witnessed before = last_seen_here(loader->engine, &look->arena);
    database_state_ask(sheet);
    const struct meta_state *import = database_unmarked_import(sheet);
    struct meta_state *own =
        look->witness_id ? sheet_meta(sheet, META_WITNESS, look->witness_id) : NULL;
    TRY(loader_search(loader));
    TRY(loader_list_metas(loader, META_WITNESS, "", records));

    struct database_state *state = database_state(sheet);
    bool known = identify(loader, look);
    look->is_new |= !known;
    look->unmarked_import = import->meta.value != NULL;
    if (!state->identity) {
        g_autofree char *random = g_uuid_string_random();
        state->identity = arena_strdup(&sheet->arena, known ? look->database.identity : random);
        database_state_save(sheet);
    }

    json_auto_t *others = witnesses_other_than(records, look->witness_id);
    int64_t expected =
        before.number == look->database.number ? before.commits : look->database.commits;
    look->lost = known && own && own->meta.version < expected;
    look->predates_witnesses = look->lost && records->len == 0 && !sheet->traits.created;
    if (known)
        TRY(check_suspect(loader, look));
    look->commits = own ? own->meta.version : 0;
    look->unconfirmed_in = 0;
    if (known && own && !look->lost)
        check_unconfirmed(loader, look, look->database.number);
    if (look->lost)
        hold_after_loss(sheet, &look->database, others);
    else if (own && !known)
        hold_if_older_copy(loader, look, others);
    look->database.others = json_take_text(&look->arena, json_incref(others));

    bool paid = g_strcmp0(look->paid_identity, state->identity) == 0 &&
                g_strcmp0(look->paid_hold, state->hold) == 0;
    look->owes =
        !paid &&
        (look->lost || (own && state->hold && !witness_has_added(own->meta.value, state->hold)));
    if (own && !look->owes)
        sign(loader, look, own);
    keep_state(sheet, look);
    return SEQ_DONE;
}

static void replace(char **text, const char *with)
{
    g_free(*text);
    *text = g_strdup(with);
}

static void note_hold(struct engine *engine, bool held)
{
    if (held && !engine->standing.held)
        log_write(
            LOG_ERROR,
            "backend %s is held: its database has lost commits, and other servers have used it; "
            "start them all, then run micro-seq recover",
            engine_backend(engine)->name);
    else if (!held && engine->standing.held)
        log_write(LOG_WARN, "backend %s is no longer held", engine_backend(engine)->name);
    engine->standing.cache_is_stale |= held;
    engine->standing.held = held;
}

/* Whether the witness knows another database of this backend, or one of a backend that is gone. */
static bool has_predecessor(const struct engine *engine, int64_t own, struct arena *arena)
{
    struct witnessed other;
    for (int64_t number = 1; witness_find_database(
             engine->witness, &(struct witnessed){.number = number}, arena, &other);
         number++) {
        size_t backend = engine->backend;
        config_find_backend(engine->config, other.backend, &backend);
        if (number != own && backend == engine->backend)
            return true;
    }
    return false;
}

static void take_standing(struct engine *engine, struct look *look)
{
    struct standing *standing = &engine->standing;
    look->database.recoveries = look->state.recoveries;
    standing->number = witness_note_database(engine->witness, &look->database);
    standing->has_predecessor = has_predecessor(engine, standing->number, &look->arena);

    bool is_another = standing->identity && strcmp(standing->identity, look->state.identity) != 0;
    if (is_another &&
        standing->number > 0) /* the witness has these marks, unless it was told to forget */
        recent_rows_forget(&engine->recent, NULL);
    standing->cache_is_stale |=
        is_another || (standing->identity && standing->cache_epoch != look->state.cache_epoch);
    standing->cache_epoch = look->state.cache_epoch;
    standing->state_version = look->state_record.version;
    replace(&standing->identity, look->state.identity);
    replace(&standing->state, look->state_record.value);
    replace(&standing->witness_id, look->witness_id);
}

static enum seq_outcome apply_marks(struct engine *engine, struct connection *connection,
                                    struct look *look)
{
    struct raising raising = {0};
    if (look->database.number == 0) {
        look->database.recoveries = look->state.recoveries;
        look->database.number = witness_note_database(engine->witness, &look->database);
    }
    engine->standing.number = look->database.number;
    TRY(raise_to_marks(engine, connection, &raising));
    log_write(LOG_WARN, "backend %s %s; %" PRId64 " counters were raised to the witness's marks",
              engine_backend(engine)->name,
              look->lost ? "is older than the witness" : "has been restored", raising.raised);
    if (look->predates_witnesses)
        log_write(LOG_WARN,
                  "backend %s is a copy from before any witness, so codes that were given out "
                  "between that copy and the upgrade may repeat; run micro-seq recover --margin N",
                  engine_backend(engine)->name);
    look->paid_identity = look->state.identity;
    look->paid_hold = look->state.hold;
    return SEQ_DONE;
}

static void warn_of_unconfirmed(const struct engine *engine, struct look *look)
{
    const size_t most_lines = 100;
    size_t count = 0;
    const struct mark *intents = witness_list_intents(engine->witness, &look->arena, &count);
    for (size_t i = 0, lines = 0; i < count && lines < most_lines; i++) {
        if (intents[i].database != look->unconfirmed_in || intents[i].commits <= look->commits)
            continue;
        lines++;
        log_write(LOG_WARN,
                  "backend %s lacks a commit that was never confirmed, and would have taken %s to "
                  "%" PRId64
                  "; that is usual after a crash or an outage, but if the database has been "
                  "restored since, run micro-seq recover, and advance it if it is still lower",
                  engine_backend(engine)->name, intents[i].prefix, intents[i].sequence);
    }
}

/* The hold comes first and the count last, so that a crash in between leaves the loss in sight. */
static enum seq_outcome catch_up(struct engine *engine, struct connection *connection,
                                 struct look *look)
{
    witness_prepare(engine->witness);
    look->witness_id = witness_id(engine->witness, &look->arena);
    do {
        enum seq_outcome outcome = engine_transact(engine, connection, take_look, look);
        if (look->unconfirmed_in && (outcome == SEQ_DONE || outcome == SEQ_UNKNOWN))
            warn_of_unconfirmed(engine, look);
        TRY(outcome);
        note_hold(engine, look->state.hold != NULL);
        if (look->owes)
            TRY(apply_marks(engine, connection, look));
    } while (look->owes);
    if (look->unmarked_import && !engine->standing.has_checked_import)
        log_write(LOG_WARN,
                  "an import into backend %s has not finished, so a restore may repeat the codes "
                  "of its rows; unless it is still running, import the file again",
                  engine_backend(engine)->name);
    engine->standing.has_checked_import = true;
    if (look->is_new && has_predecessor(engine, 0, &look->arena))
        TRY(raise_shapes(engine, connection));
    take_standing(engine, look);
    return SEQ_DONE;
}

enum seq_outcome recovery_catch_up(struct engine *engine, struct connection *connection)
{
    if (!has_schema_2(&connection->traits))
        return recovery_recognise(engine, connection);
    struct look look = {0};
    enum seq_outcome outcome = catch_up(engine, connection, &look);
    arena_clear(&look.arena);
    return outcome;
}

enum seq_outcome recovery_recognise(struct engine *engine, struct connection *connection)
{
    struct look look = {0};
    struct loader loader;
    loader_init(&loader, engine, connection);
    database_state_ask(&loader.sheet);
    enum seq_outcome outcome = connection->store ? loader_search(&loader) : SEQ_DONE;
    if (outcome == SEQ_DONE) {
        engine->standing.number = identify(&loader, &look) ? look.database.number : 0;
        engine->standing.has_predecessor =
            has_predecessor(engine, engine->standing.number, &look.arena);
        engine->standing.held = database_state(&loader.sheet)->hold != NULL;
    }
    loader_clear(&loader);
    arena_clear(&look.arena);
    return outcome;
}

enum seq_outcome recovery_is_due(struct engine *engine, struct connection *connection, bool *due)
{
    struct loader loader;
    loader_init(&loader, engine, connection);
    int64_t expected = standing_ask(&loader, false);
    loader_ask_id(&loader, 0); /* so that even schema 1 is asked something */
    enum seq_outcome outcome = loader_search(&loader);
    *due = outcome == SEQ_DONE && !standing_holds(&loader, expected);
    loader_clear(&loader);
    return outcome;
}

static enum seq_outcome read_commits(struct engine *engine, struct connection *connection,
                                     int64_t *commits)
{
    struct loader loader;
    loader_init(&loader, engine, connection);
    const struct meta_state *own =
        sheet_meta(&loader.sheet, META_WITNESS, witness_id(engine->witness, &loader.sheet.arena));
    enum seq_outcome outcome = loader_search(&loader);
    *commits = own->meta.version;
    loader_clear(&loader);
    return outcome;
}

enum seq_outcome recovery_has_lost(struct engine *engine, struct connection *connection, bool *lost)
{
    TRY(recovery_recognise(engine, connection));
    struct commit_counts counts = witness_commits(engine->witness, engine->standing.number);
    int64_t commits = 0;
    if (counts.confirmed == 0)
        return SEQ_DONE;
    TRY(read_commits(engine, connection, &commits));

    /* A server may be in the middle of that commit. */
    for (int64_t until = clock_now() + SECOND;
         commits >= counts.confirmed && commits < counts.intended && clock_now() < until;) {
        g_usleep(10 * MILLISECOND);
        TRY(read_commits(engine, connection, &commits));
    }
    *lost = commits < MAX(counts.confirmed, counts.intended);
    return SEQ_DONE;
}

enum seq_outcome recovery_write_sign_of_life(struct engine *engine, struct connection *connection)
{
    if (!has_schema_2(&connection->traits))
        return engine_sweep(engine, connection, &(bool){false});
    for (;;) {
        struct group nobody = {.must_write = true};
        TRY(engine_write_patiently(engine, connection, &nobody));
        if (nobody.verdict == GROUP_SERVED)
            return SEQ_DONE;
        TRY(recovery_catch_up(engine, connection));
    }
}
