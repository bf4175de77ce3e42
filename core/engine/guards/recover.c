#include "engine/guards/recover.h"

#include "base/error.h"
#include "engine/guards/database_state.h"
#include "engine/guards/hold.h"
#include "engine/guards/raise.h"
#include "engine/guards/recovery.h"
#include "engine/guards/standing.h"

struct recovering {
    struct engine *engine;
    struct connection *connection;
    const struct recover_order *order;
    struct recover_report *report;
    json_t *missing; /* the witnesses whose marks the database lacks: names by id */
    struct arena arena;
    const char *own_id;
};

static enum seq_outcome connect_to_write(struct recovering *recovering)
{
    struct connection *connection = recovering->connection;
    TRY(connection_reopen(connection, MAY_CREATE));
    if (has_schema_2(&connection->traits))
        return SEQ_DONE;
    connection_explain_schema(connection, "recover", &connection->error);
    return SEQ_REFUSED;
}

static void add_remembered(struct recovering *recovering, int64_t database)
{
    struct witnessed found;
    if (database == 0 ||
        !witness_find_database(recovering->engine->witness, &(struct witnessed){.number = database},
                               &recovering->arena, &found))
        return;
    json_auto_t *others = json_object_from(found.others);
    json_object_update(recovering->missing, others);
}

/* Brings `missing` up to date with the database's list, whose records it leaves in `listed`. */
static enum seq_outcome read_witnesses(struct loader *loader, struct recovering *recovering,
                                       GPtrArray *listed)
{
    struct sheet *sheet = &loader->sheet;
    database_state_ask(sheet);
    TRY(loader_search(loader));
    TRY(loader_list_metas(loader, META_WITNESS, "", listed));
    const char *hold = database_state(sheet)->hold;
    recovering->report->was_held |= hold != NULL;
    for (guint i = 0; i < listed->len; i++) {
        const struct seq_meta *record = &((const struct meta_state *)listed->pdata[i])->meta;
        json_auto_t *value = json_object_from(record->value);
        if (g_strcmp0(record->name, recovering->own_id) == 0 ||
            witness_has_added(record->value, hold))
            json_object_del(recovering->missing, record->name);
        else
            json_object_set(recovering->missing, record->name, json_object_get(value, "name"));
    }
    return SEQ_DONE;
}

static enum seq_outcome find_missing(struct recovering *recovering)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    struct loader loader;
    loader_init(&loader, recovering->engine, recovering->connection);
    enum seq_outcome outcome =
        recovering->connection->store ? read_witnesses(&loader, recovering, listed) : SEQ_DONE;
    recovering->report->predates_witnesses =
        recovering->connection->store && listed->len == 0 &&
        witness_commits(recovering->engine->witness, recovering->engine->standing.number)
                .confirmed > 0;
    loader_clear(&loader);
    return outcome;
}

static bool demands_margin(const struct recovering *recovering)
{
    struct recover_report *report = recovering->report;
    report->demands_margin =
        recovering->order->margin == ABSENT && (report->lacks_marks || report->predates_witnesses ||
                                                json_object_size(recovering->missing) > 0);
    return report->demands_margin;
}

/* This witness may have lost nothing, but the operator has said that there was a restore. */
static enum seq_outcome hold_for_missing(struct loader *loader, void *context)
{
    struct recovering *recovering = context;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    TRY(read_witnesses(loader, recovering, listed));
    if (demands_margin(recovering) && json_object_size(recovering->missing) > 0)
        hold_for(&loader->sheet, recovering->missing);
    return SEQ_DONE;
}

/* Lifts the hold, and strikes off the missing witnesses; or all others, under a new identity. */
static enum seq_outcome finish(struct loader *loader, void *context)
{
    struct recovering *recovering = context;
    struct sheet *sheet = &loader->sheet;
    bool forgets = recovering->order->forget;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    TRY(read_witnesses(loader, recovering, listed));
    if (!forgets && demands_margin(recovering))
        return SEQ_DONE;
    for (guint i = 0; i < listed->len; i++) {
        struct meta_state *record = listed->pdata[i];
        if (forgets || json_object_get(recovering->missing, record->meta.name))
            sheet_put_meta(sheet, record, NULL);
    }

    struct database_state *state = database_state(sheet);
    g_autofree char *identity = g_uuid_string_random();
    if (forgets)
        state->identity = arena_strdup(&sheet->arena, identity);
    state->hold = NULL;
    state->recoveries++;
    database_drop_caches(sheet);
    return SEQ_DONE;
}

/* Finds what there is to do, without creating or changing anything. */
static enum seq_outcome plan(struct recovering *recovering)
{
    struct engine *engine = recovering->engine;
    struct recover_report *report = recovering->report;
    enum seq_outcome outcome = connection_reopen(recovering->connection, MAY_ONLY_READ);
    if (outcome != SEQ_DONE && outcome != SEQ_MISSING)
        return outcome;
    report->created = outcome == SEQ_MISSING;
    TRY(recovery_recognise(engine, recovering->connection));

    g_autoptr(GArray) foreign = g_array_new(FALSE, FALSE, sizeof(int64_t));
    struct raising raising = {.dry_run = true, .foreign_databases = foreign};
    TRY(raise_to_marks(engine, recovering->connection, &raising));
    report->raised = recovering->order->forget ? 0 : raising.raised;
    report->forgotten = recovering->order->forget ? raising.marks : 0;
    report->lacks_marks =
        raising.marks_anywhere == 0 || (raising.marks == 0 && engine->standing.number == 0);
    for (guint i = 0; i < foreign->len; i++)
        add_remembered(recovering, g_array_index(foreign, int64_t, i));
    return SEQ_DONE;
}

static enum seq_outcome go_on(struct recovering *recovering)
{
    struct engine *engine = recovering->engine;
    struct connection *connection = recovering->connection;
    struct recover_report *report = recovering->report;
    TRY(find_missing(recovering));
    /* Without other witnesses to wait for, there would be no hold to protect what is done here. */
    if (demands_margin(recovering) && json_object_size(recovering->missing) == 0 &&
        (report->created || report->predates_witnesses || engine->standing.number == 0)) {
        report->created = false;
        report->raised = 0;
        return SEQ_DONE;
    }

    TRY(connect_to_write(recovering));
    TRY(recovery_catch_up(engine, connection));
    recovering->own_id = witness_id(engine->witness, &recovering->arena);
    TRY(engine_transact(engine, connection, hold_for_missing, recovering));
    TRY(raise_to_marks(engine, connection, &(struct raising){0}));
    if (!demands_margin(recovering)) {
        if (recovering->order->margin > 0)
            TRY(raise_by_margin(engine, connection, recovering->order->margin, &report->widened));
        TRY(engine_transact(engine, connection, finish, recovering));
    }
    return recovery_write_sign_of_life(engine, connection);
}

struct forgetting {
    const struct engine *engine;
    int64_t former; /* the database's number under its old identity */
};

static bool is_outdated(void *context, const struct mark *mark)
{
    const struct forgetting *forgetting = context;
    const struct engine *engine = forgetting->engine;
    return mark->database != engine->standing.number &&
           (mark->database == forgetting->former ||
            config_rule(engine->config, mark->prefix).backend == engine->backend);
}

/* The identity goes first, so that a running server's later marks can be told from the old ones. */
static enum seq_outcome start_again(struct recovering *recovering)
{
    struct engine *engine = recovering->engine;
    struct forgetting forgetting = {engine, engine->standing.number};
    TRY(connect_to_write(recovering));
    TRY(engine_transact(engine, recovering->connection, finish, recovering));
    TRY(recovery_write_sign_of_life(engine, recovering->connection));
    recovering->report->forgotten = witness_forget(engine->witness, is_outdated, &forgetting);
    if (recovering->report->forgotten >= 0)
        return SEQ_DONE;
    error_set(&recovering->connection->error,
              "the witness cannot be written, so it still has its marks");
    return SEQ_REFUSED;
}

static enum seq_outcome run(struct recovering *recovering)
{
    const struct recover_order *order = recovering->order;
    TRY(plan(recovering));
    if (!order->dry_run)
        return order->forget ? start_again(recovering) : go_on(recovering);
    if (order->forget)
        return SEQ_DONE;
    add_remembered(recovering, recovering->engine->standing.number);
    TRY(find_missing(recovering));
    demands_margin(recovering);
    return SEQ_DONE;
}

enum seq_outcome recover_backend(struct engine *engine, struct connection *connection,
                                 const struct recover_order *order, struct recover_report *report)
{
    json_auto_t *missing = json_object();
    struct recovering recovering = {engine, connection, order, report, missing, {0}, NULL};
    recovering.own_id = witness_id(engine->witness, &recovering.arena);
    enum seq_outcome outcome = run(&recovering);
    arena_clear(&recovering.arena);

    g_autoptr(GString) names = g_string_new(NULL);
    const char *id = NULL;
    json_t *name = NULL;
    json_object_foreach (missing, id, name)
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "",
                               json_is_string(name) ? json_string_value(name) : id);
    report->missing_witnesses = names->len > 0 ? g_strdup(names->str) : NULL;
    return outcome;
}
