/* Finding out which tables a database has, and creating or migrating them. */
#include "dbi/store.h"
#include "dbi/tables.h"

#include <inttypes.h>

struct schema {
    int64_t version; /* 0 where there are no tables */
    int64_t oldest_reader;
};

/* Asks the catalogue, since a statement on the table may also fail for want of a right. */
static enum seq_outcome has_table(struct seq_store *store, const char *name, bool *has,
                                  struct seq_error *error)
{
    int64_t count = 0;
    g_autofree char *query = count_query(store->dialect->count_table, name, "");
    sql_add(store, "$s", query);
    TRY(sql_number(store, &count, error));
    *has = count > 0;
    return SEQ_DONE;
}

static void take_schema(void *context, const struct cell *cells)
{
    *(struct schema *)context =
        (struct schema){cell_number(&cells[0], 0), cell_number(&cells[1], 0)};
}

static enum seq_outcome read_schema(struct seq_store *store, struct schema *schema,
                                    struct seq_error *error)
{
    *schema = (struct schema){0};
    bool has = false;
    TRY(has_table(store, "micro_seq_schema", &has, error));
    if (!has)
        return SEQ_DONE;
    sql_add(store, "SELECT version, oldest_reader FROM micro_seq_schema");
    TRY(sql_run(store, take_schema, schema, error));
    if (schema->oldest_reader > SCHEMA_VERSION)
        return sql_fail(error, SEQ_REFUSED,
                        "the tables need schema version %" PRId64
                        " or later and this program has %d; upgrade micro-seq",
                        schema->oldest_reader, SCHEMA_VERSION);

    /* Where a table has been dropped, the steps are due again. */
    TRY(has_table(store, "micro_seq_meta", &has, error));
    schema->version = has ? schema->version : MIN(schema->version, 1);
    TRY(has_table(store, "mdm_sequence", &has, error));
    schema->version = has ? schema->version : 0;
    return SEQ_DONE;
}

static enum seq_outcome run_step(struct seq_store *store, const struct step *step,
                                 struct seq_error *error)
{
    int64_t done = 0;
    g_autofree char *done_query = step_done_query(step, store->dialect);
    if (done_query) {
        sql_add(store, "$s", done_query);
        TRY(sql_number(store, &done, error));
    }
    g_autofree char *sql = step_sql(step, store->dialect);
    return done > 0 ? SEQ_DONE : sql_do(store, sql, error);
}

/* Says what a migration that could not get a lock is waiting for. */
static enum seq_outcome explain_wait(enum seq_outcome outcome, const char *awaited,
                                     const char *table, struct seq_error *error)
{
    if (outcome != SEQ_LOCKED && outcome != SEQ_CONFLICT)
        return outcome;
    return sql_fail(error, SEQ_LOCKED, "the migration to schema %d waits for %s%s", SCHEMA_VERSION,
                    awaited, table);
}

static enum seq_outcome fail_missing(const struct seq_store *store, struct seq_error *error)
{
    const char *path = seq_setting(store->settings, "path");
    const char *schema = seq_setting(store->settings, "schema");
    return sql_fail(error, SEQ_MISSING, "%s%s%s%s%s has no micro-seq tables",
                    schema ? "schema " : "", schema ? schema : "", schema ? " of " : "",
                    path ? "" : "database ",
                    path ? path : seq_setting(store->settings, "database"));
}

/* Looks again once it has the lock, for another program may have done the work meanwhile. */
static enum seq_outcome run_steps(struct seq_store *store, bool *created, struct seq_error *error)
{
    struct schema schema;
    TRY(explain_wait(store->dialect->begin_migration(store, error),
                     "another program that is migrating or writing", "", error));
    TRY(read_schema(store, &schema, error));
    if (schema.version == 0 && !store->access.may_create)
        return fail_missing(store, error);
    for (const struct step *step = steps; step->sql && schema.version < SCHEMA_VERSION; step++)
        if (step->databases & store->dialect->database)
            TRY(explain_wait(run_step(store, step, error),
                             "a transaction, such as a backup's, that is using ", step->table,
                             error));
    TRY(sql_do(store, "COMMIT", error));
    *created = schema.version == 0;
    return SEQ_DONE;
}

static enum seq_outcome migrate(struct seq_store *store, bool *created, struct seq_error *error)
{
    struct seq_error ignored;
    enum seq_outcome outcome = run_steps(store, created, error);
    if (outcome != SEQ_DONE)
        sql_do(store, "ROLLBACK", &ignored);
    if (outcome != SEQ_LOST && store->dialect->end_migration)
        TRY(store->dialect->end_migration(store, error));
    return outcome;
}

static enum seq_outcome provide_tables(struct seq_store *store, const struct schema *schema,
                                       bool *created, struct seq_error *error)
{
    const struct dialect *dialect = store->dialect;
    if (schema->version == 0 && dialect->check_creation)
        TRY(dialect->check_creation(store, error));
    if (schema->version == 0 && !store->access.may_create)
        return fail_missing(store, error);
    if (schema->version > 0 && !store->access.may_migrate)
        return sql_fail(error, SEQ_REFUSED,
                        "the tables have schema %" PRId64 " and this program needs %d; start a "
                        "server, or have the output of `micro-seq schema %s` applied",
                        schema->version, SCHEMA_VERSION, dialect->name);

    enum seq_outcome outcome = migrate(store, created, error);
    if (outcome != SEQ_FAILED && outcome != SEQ_REFUSED)
        return outcome;
    return sql_fail(error, SEQ_REFUSED,
                    "cannot %s the tables, so have the output of `micro-seq schema %s` applied and "
                    "grant rights on them: %s",
                    schema->version == 0 ? "create" : "migrate", dialect->name, error->message);
}

enum seq_outcome store_survey(struct seq_store *store, struct seq_survey *survey,
                              struct seq_error *error)
{
    survey->traits = (struct seq_traits){.exact = true, .max_sequence = INT64_MAX};
    TRY(store->dialect->prepare(store, error));
    TRY(has_table(store, "mdm_sequence", &survey->has_rows, error));

    /* Where the version cannot be read, the dialect names the missing right. */
    struct schema schema;
    enum seq_outcome outcome = read_schema(store, &schema, error);
    if (outcome != SEQ_DONE && outcome != SEQ_FAILED)
        return outcome;
    survey->is_current = outcome == SEQ_FAILED || schema.version >= SCHEMA_VERSION;
    return store->dialect->survey(store, survey, error);
}

enum seq_outcome store_inspect(struct seq_store *store, struct seq_traits *traits,
                               struct seq_error *error)
{
    *traits = (struct seq_traits){.serializable = true,
                                  .exact = true,
                                  .remote = store->dialect->hold != NULL,
                                  .max_sequence = INT64_MAX,
                                  .max_version = INT64_MAX};
    struct schema schema;
    TRY(store->dialect->prepare(store, error));
    TRY(read_schema(store, &schema, error));
    if (schema.version < SCHEMA_VERSION)
        TRY(provide_tables(store, &schema, &traits->created, error));
    traits->schema = MAX(schema.version, SCHEMA_VERSION);

    /* A missing right is reported now, and not as the failure of some draw. */
    TRY(sql_do(store, "SELECT id FROM mdm_sequence WHERE id = 0", error));
    TRY(sql_do(store, "SELECT revision FROM micro_seq_meta WHERE 1 = 0", error));
    TRY(store->dialect->inspect(store, traits, error));
    traits->warning = *store->warning.message ? store->warning.message : NULL;
    traits->fingerprint = *store->fingerprint ? store->fingerprint : NULL;
    return SEQ_DONE;
}
