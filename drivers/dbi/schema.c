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
    sql_add(store, store->dialect->count_table, name);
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

    /* Where a table has been dropped, the steps that make it are due again. */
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
    if (step->done) {
        sql_add(store, "$s", step->done);
        TRY(sql_number(store, &done, error));
    }
    g_autofree char *sql = step_sql(step, store->dialect);
    return done > 0 ? SEQ_DONE : sql_do(store, sql, error);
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
    TRY(store->dialect->begin_migration(store, error));
    TRY(read_schema(store, &schema, error));
    if (schema.version == 0 && !store->access.may_create)
        return fail_missing(store, error);
    for (const struct step *step = steps; step->sql; step++)
        if (step->schema > schema.version && (step->databases & store->dialect->database))
            TRY(run_step(store, step, error));
    TRY(sql_do(store, "COMMIT", error));
    *created = schema.version == 0;
    return SEQ_DONE;
}

static enum seq_outcome migrate(struct seq_store *store, bool *created, struct seq_error *error)
{
    struct seq_error ignored;
    store->migrating = true;
    enum seq_outcome outcome = run_steps(store, created, error);
    store->migrating = false;
    if (outcome != SEQ_DONE)
        sql_do(store, "ROLLBACK", &ignored);
    if (outcome != SEQ_LOST && store->dialect->end_migration)
        TRY(store->dialect->end_migration(store, error));
    return outcome;
}

static enum seq_outcome create(struct seq_store *store, bool *created, struct seq_error *error)
{
    if (store->dialect->check_creation)
        TRY(store->dialect->check_creation(store, error));
    if (store->inspected || !store->access.may_create)
        return fail_missing(store, error);
    enum seq_outcome outcome = migrate(store, created, error);
    if (outcome == SEQ_FAILED)
        return sql_fail(error, outcome,
                        "cannot create the tables, so have the output of `micro-seq schema` "
                        "applied and grant rights on them: %s",
                        error->message);
    return outcome;
}

/* A database that refuses the migration goes on with the tables that it has. */
static enum seq_outcome upgrade(struct seq_store *store, bool *created, struct seq_error *error)
{
    enum seq_outcome outcome = migrate(store, created, error);
    if (outcome != SEQ_FAILED && outcome != SEQ_REFUSED)
        return outcome;
    store->outdated = *error;
    return SEQ_DONE;
}

/* An account that has no rights on the table of schema 2 can do what release 1.0 could. */
static enum seq_outcome check_rights(struct seq_store *store, struct schema *schema,
                                     struct seq_error *error)
{
    TRY(sql_do(store, "SELECT id FROM mdm_sequence WHERE id = 0", error));
    if (schema->version < 2)
        return SEQ_DONE;
    enum seq_outcome outcome = sql_do(store, "SELECT kind FROM micro_seq_meta WHERE 1 = 0", error);
    if (outcome != SEQ_FAILED)
        return outcome;
    store->outdated = *error;
    schema->version = 1;
    return SEQ_DONE;
}

static enum seq_outcome provide_tables(struct seq_store *store, struct seq_traits *traits,
                                       struct seq_error *error)
{
    struct schema schema;
    TRY(read_schema(store, &schema, error));
    bool due = schema.version < SCHEMA_VERSION && store->access.may_migrate && !store->inspected;
    if (schema.version == 0 || due) {
        TRY((schema.version == 0 ? create : upgrade)(store, &traits->created, error));
        TRY(read_schema(store, &schema, error));
    }
    if (schema.version == 0)
        return fail_missing(store, error);
    TRY(check_rights(store, &schema, error));
    if (schema.version < schema.oldest_reader)
        return sql_fail(error, SEQ_FAILED,
                        "micro_seq_meta is missing, or this account has no rights on it%s%s",
                        *store->outdated.message ? ": " : "", store->outdated.message);

    traits->schema = schema.version;
    if (schema.version < SCHEMA_VERSION)
        traits->outdated =
            *store->outdated.message ? store->outdated.message : "they have not been migrated yet";
    return SEQ_DONE;
}

enum seq_outcome store_inspect(struct seq_store *store, struct seq_traits *traits,
                               struct seq_error *error)
{
    if (!store->inspected)
        TRY(store->dialect->prepare(store, error));
    struct seq_traits found = {traits->size, true, true, INT64_MAX, INT64_MAX};
    enum seq_outcome outcome = provide_tables(store, &found, error);
    store->inspected = true;
    TRY(outcome);
    if (store->dialect->inspect)
        TRY(store->dialect->inspect(store, &found, error));
    if (*store->warning.message)
        found.warning = store->warning.message;
    memcpy(traits, &found, MIN(traits->size, sizeof found));
    return SEQ_DONE;
}

enum seq_outcome store_require_reader(struct seq_store *store, int64_t schema,
                                      struct seq_error *error)
{
    sql_add(store,
            "UPDATE micro_seq_schema SET oldest_reader = $n WHERE id = 1 AND oldest_reader < $n",
            schema, schema);
    return sql_run(store, NULL, NULL, error);
}
