/* The tables, and their version. */
#include "dbi/statement.h"

#include <inttypes.h>

/* Raise the first with any change to the tables, the second only to keep older programs out. */
#define SCHEMA_VERSION 1
#define OLDEST_READER 1

struct index {
    const char *name;
    const char *columns;
};

static const struct table {
    const char *name;
    const char *columns;
    struct index indexes[4];
} tables[] = {
    {"mdm_sequence",
     "id $ID,\n"
     "seq_name VARCHAR(127),\n"
     "prefix $EXACT NOT NULL,\n"
     "sequence BIGINT NOT NULL DEFAULT 0,\n"
     "code_length INTEGER NOT NULL DEFAULT 4,\n"
     "sort INTEGER NOT NULL DEFAULT 0,\n"
     "remark VARCHAR(255),\n"
     "version BIGINT NOT NULL DEFAULT 0,\n"
     "create_time $TIME,\n"
     "create_by VARCHAR(31),\n"
     "update_time $TIME,\n"
     "update_by VARCHAR(31),\n"
     "deleted BIGINT NOT NULL DEFAULT 0,\n" /* the id, once deleted */
     "CONSTRAINT " PREFIX_CONSTRAINT " UNIQUE (prefix, deleted)",
     {{0}}},
    {"micro_seq_key",
     "scope $EXACT NOT NULL,\n"
     "idem_key $EXACT NOT NULL,\n"
     "prefix $EXACT NOT NULL,\n"
     "head VARCHAR(255) NOT NULL,\n"
     "tail VARCHAR(255) NOT NULL,\n"
     "first_number BIGINT NOT NULL,\n"
     "amount BIGINT NOT NULL,\n"
     "width INTEGER NOT NULL,\n"
     "made_by VARCHAR(31),\n"
     "expires BIGINT NOT NULL,\n"
     "replays BIGINT NOT NULL,\n"
     "PRIMARY KEY (scope, idem_key)",
     {{"micro_seq_key_expires", "expires"}}},
    {"micro_seq_ledger",
     "id $ID,\n"
     "kind VARCHAR(8) NOT NULL,\n"
     "prefix $EXACT NOT NULL,\n"
     "first_number BIGINT NOT NULL,\n"
     "last_number BIGINT NOT NULL,\n"
     "first_code VARCHAR(320) NOT NULL,\n"
     "last_code VARCHAR(320) NOT NULL,\n"
     "idem_key $EXACT,\n"
     "made_by VARCHAR(31),\n"
     "reason VARCHAR(255),\n"
     "made_at VARCHAR(40) NOT NULL",
     {{"micro_seq_ledger_order", "prefix, id"},
      {"micro_seq_ledger_number", "prefix, last_number"},
      {"micro_seq_ledger_key", "prefix, idem_key"}}},
    {"micro_seq_schema",
     "id INTEGER PRIMARY KEY,\n"
     "version INTEGER NOT NULL,\n"
     "oldest_reader INTEGER NOT NULL",
     {{0}}},
};

static void add_table(GPtrArray *statements, const struct dialect *dialect,
                      const struct table *table)
{
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "CREATE TABLE IF NOT EXISTS %s (\n%s", table->name, table->columns);
    for (const struct index *index = table->indexes; dialect->inline_indexes && index->name;
         index++)
        g_string_append_printf(sql, ",\nKEY %s (%s)", index->name, index->columns);
    g_string_replace(sql, "\n", "\n    ", 0);
    g_string_replace(sql, "$ID", dialect->id_type, 0);
    g_string_replace(sql, "$EXACT", dialect->exact_type, 0);
    g_string_replace(sql, "$TIME", dialect->time_type, 0);
    g_string_append_printf(sql, "\n)%s", dialect->table_options);
    g_ptr_array_add(statements, g_string_free(sql, FALSE));

    for (const struct index *index = table->indexes; !dialect->inline_indexes && index->name;
         index++)
        g_ptr_array_add(statements, g_strdup_printf("CREATE INDEX IF NOT EXISTS %s ON %s (%s)",
                                                    index->name, table->name, index->columns));
}

/* Each may be repeated. The version comes last, and so shows that the rest was done. */
static GPtrArray *schema_statements(const struct dialect *dialect)
{
    GPtrArray *statements = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        add_table(statements, dialect, &tables[i]);
    if (dialect->more_schema)
        g_ptr_array_add(statements, g_strdup(dialect->more_schema));
    g_ptr_array_add(statements,
                    g_strdup_printf("INSERT%s INTO micro_seq_schema (id, version, oldest_reader) "
                                    "VALUES (1, %d, %d)%s",
                                    dialect->has_on_conflict ? "" : " IGNORE", SCHEMA_VERSION,
                                    OLDEST_READER,
                                    dialect->has_on_conflict ? " ON CONFLICT DO NOTHING" : ""));
    return statements;
}

char *store_schema(const struct dialect *dialect)
{
    g_autoptr(GPtrArray) statements = schema_statements(dialect);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < statements->len; i++)
        g_string_append_printf(text, "%s%s;\n", i ? "\n" : "", (const char *)statements->pdata[i]);
    return g_string_free(text, FALSE);
}

static enum seq_outcome create_tables(struct seq_store *store, struct seq_error *error)
{
    g_autoptr(GPtrArray) statements = schema_statements(store->dialect);
    if (store->dialect->before_schema)
        TRY(sql_do(store, store->dialect->before_schema, error));
    for (guint i = 0; i < statements->len; i++)
        TRY(sql_do(store, statements->pdata[i], error));
    return sql_do(store, "COMMIT", error);
}

/* Returns SEQ_FAILED where a table is missing. */
static enum seq_outcome check_tables(struct seq_store *store, struct seq_error *error)
{
    int64_t oldest_reader = 0;
    sql_add(store, "SELECT oldest_reader FROM micro_seq_schema");
    TRY(sql_number(store, &oldest_reader, error));
    if (oldest_reader > SCHEMA_VERSION)
        return store_fail(error, SEQ_REFUSED,
                          "the tables need schema version %" PRId64
                          " or later and this program has %d; upgrade micro-seq",
                          oldest_reader, SCHEMA_VERSION);
    if (oldest_reader == 0)
        return store_fail(error, SEQ_FAILED, "micro_seq_schema is empty");
    return sql_do(store, "SELECT id FROM mdm_sequence WHERE id = 0", error);
}

enum seq_outcome store_inspect(struct seq_store *store, struct seq_traits *traits,
                               struct seq_error *error)
{
    TRY(store->dialect->prepare(store, error));
    enum seq_outcome outcome = check_tables(store, error);
    if (outcome == SEQ_FAILED && (outcome = create_tables(store, error)) == SEQ_FAILED)
        return store_fail(error, outcome,
                          "cannot create the tables, so have the output of `micro-seq schema` "
                          "applied and grant rights on them: %s",
                          error->message);
    TRY(outcome);
    *traits = (struct seq_traits){traits->size, true, true, INT64_MAX, INT64_MAX, NULL};
    return store->dialect->inspect ? store->dialect->inspect(store, traits, error) : SEQ_DONE;
}
