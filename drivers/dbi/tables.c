#include "dbi/tables.h"

#include "dbi/store.h"

#define ALL (SQLITE | PGSQL | MYSQL)

#define SEQUENCE_TABLE                                                    \
    "CREATE TABLE IF NOT EXISTS mdm_sequence (\n"                         \
    "    id $ID,\n"                                                       \
    "    seq_name VARCHAR(127),\n"                                        \
    "    prefix $EXACT NOT NULL,\n"                                       \
    "    sequence BIGINT NOT NULL DEFAULT 0,\n"                           \
    "    code_length INTEGER NOT NULL DEFAULT 4,\n"                       \
    "    sort INTEGER NOT NULL DEFAULT 0,\n"                              \
    "    remark VARCHAR(255),\n"                                          \
    "    version BIGINT NOT NULL DEFAULT 0,\n"                            \
    "    create_time $TIME,\n"                                            \
    "    create_by VARCHAR(31),\n"                                        \
    "    update_time $TIME,\n"                                            \
    "    update_by VARCHAR(31),\n"                                        \
    "    deleted BIGINT NOT NULL DEFAULT 0,\n" /* the id, once deleted */ \
    "    CONSTRAINT " PREFIX_CONSTRAINT " UNIQUE (prefix, deleted)\n"     \
    ")$OPTIONS"

#define KEY_TABLE(indexes)                           \
    "CREATE TABLE IF NOT EXISTS micro_seq_key (\n"   \
    "    scope $EXACT NOT NULL,\n"                   \
    "    idem_key $EXACT NOT NULL,\n"                \
    "    prefix $EXACT NOT NULL,\n"                  \
    "    head VARCHAR(255) NOT NULL,\n"              \
    "    tail VARCHAR(255) NOT NULL,\n"              \
    "    first_number BIGINT NOT NULL,\n"            \
    "    amount BIGINT NOT NULL,\n"                  \
    "    width INTEGER NOT NULL,\n"                  \
    "    made_by VARCHAR(31),\n"                     \
    "    expires BIGINT NOT NULL,\n"                 \
    "    PRIMARY KEY (scope, idem_key)" indexes "\n" \
    ")$OPTIONS"

/* The ledger of schema 1 lacks these. */
#define DATE_COLUMN "doc_date VARCHAR(10)"
#define REF_COLUMN "ref VARCHAR(255)"
#define HASH_COLUMN "hash VARCHAR(64)"
#define OPEN_COLUMN "open_count BIGINT"

#define LEDGER_TABLE(indexes)                         \
    "CREATE TABLE IF NOT EXISTS micro_seq_ledger (\n" \
    "    id $ID,\n"                                   \
    "    kind VARCHAR(8) NOT NULL,\n"                 \
    "    prefix $EXACT NOT NULL,\n"                   \
    "    first_number BIGINT NOT NULL,\n"             \
    "    last_number BIGINT NOT NULL,\n"              \
    "    first_code VARCHAR(320) NOT NULL,\n"         \
    "    last_code VARCHAR(320) NOT NULL,\n"          \
    "    idem_key $EXACT,\n"                          \
    "    made_by VARCHAR(31),\n"                      \
    "    reason VARCHAR(255),\n"                      \
    "    made_at VARCHAR(40) NOT NULL,\n"             \
    "    " DATE_COLUMN ",\n"                          \
    "    " REF_COLUMN ",\n"                           \
    "    " HASH_COLUMN ",\n"                          \
    "    " OPEN_COLUMN indexes "\n"                   \
    ")$OPTIONS"

#define LEDGER_INDEX(name, columns) \
    "CREATE INDEX IF NOT EXISTS micro_seq_ledger_" name " ON micro_seq_ledger (" columns ")"

/* Out of sight of SELECT *, so that copying rows from table to table still works. */
#define MYSQL_GENERATED(name, expression)                   \
    "    ADD COLUMN " name " TINYINT AS (" expression ")\n" \
    "        VIRTUAL /*!80023 INVISIBLE */ /*M!100303 INVISIBLE */"

/* Whoever may use the keys may use a new table too, also when another account migrates. */
#define GRANT_AS_ON_KEYS(table)                                                           \
    "DO $$ DECLARE statement text; BEGIN\n"                                               \
    "    FOR statement IN SELECT format('GRANT %s ON " table " TO %s', privilege_type,\n" \
    "            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)\n"    \
    "        FROM pg_class, aclexplode(COALESCE(relacl, acldefault('r', relowner)))\n"    \
    "        WHERE oid = 'micro_seq_key'::regclass\n"                                     \
    "    LOOP EXECUTE statement; END LOOP;\n"                                             \
    "END $$"

/*
 * PostgreSQL shows no uncommitted row to others, so a lock shows that a ticket's transaction is
 * open. The table's OID is part of the lock's key, because advisory locks ignore schemas.
 *
 * A commit that a crash undoes looks like a rollback, so the ticket also makes its commit durable.
 */
#define TICKET_TRIGGER                                                                           \
    "DO $$ BEGIN IF NOT EXISTS (SELECT FROM pg_trigger\n"                                        \
    "    WHERE tgrelid = 'micro_seq_ticket'::regclass AND tgname = 'micro_seq_ticket_lock') "    \
    "THEN\n"                                                                                     \
    "CREATE OR REPLACE FUNCTION micro_seq_ticket_lock() RETURNS trigger LANGUAGE plpgsql AS '\n" \
    "BEGIN\n"                                                                                    \
    "    PERFORM pg_catalog.pg_advisory_xact_lock(\n"                                            \
    "        pg_catalog.hashtextextended(NEW.id, TG_RELID::bigint));\n"                          \
    "    IF pg_catalog.current_setting(''synchronous_commit'') = ''off'' THEN\n"                 \
    "        PERFORM pg_catalog.set_config(''synchronous_commit'', ''on'', true);\n"             \
    "    END IF;\n"                                                                              \
    "    RETURN NEW;\n"                                                                          \
    "END';\n"                                                                                    \
    "CREATE TRIGGER micro_seq_ticket_lock BEFORE INSERT ON micro_seq_ticket\n"                   \
    "    FOR EACH ROW WHEN (current_setting('" IS_SERVER "', true) IS DISTINCT FROM 'on')\n"     \
    "    EXECUTE FUNCTION micro_seq_ticket_lock();\n"                                            \
    "END IF; END $$"

#define KEYS "micro_seq_key"
#define LEDGER "micro_seq_ledger"
#define METAS "micro_seq_meta"
#define SCHEMA "micro_seq_schema"
#define TICKETS "micro_seq_ticket"

const struct step steps[] = {
    {ALL, "mdm_sequence", SEQUENCE_TABLE},
    {SQLITE | PGSQL, KEYS, KEY_TABLE("")},
    {MYSQL, KEYS, KEY_TABLE(",\n    KEY micro_seq_key_expires (expires)")},
    {SQLITE | PGSQL, LEDGER, LEDGER_TABLE("")},
    {MYSQL, LEDGER,
     LEDGER_TABLE(",\n    KEY micro_seq_ledger_order (prefix, id),\n"
                  "    KEY micro_seq_ledger_number (prefix, last_number),\n"
                  "    KEY micro_seq_ledger_key (prefix, idem_key)")},
    {PGSQL, "micro_seq_lock", "CREATE TABLE IF NOT EXISTS micro_seq_lock ()"},
    {ALL, SCHEMA,
     "CREATE TABLE IF NOT EXISTS micro_seq_schema (\n"
     "    id INTEGER PRIMARY KEY,\n"
     "    version INTEGER NOT NULL,\n"
     "    oldest_reader INTEGER NOT NULL\n"
     ")$OPTIONS"},
    {SQLITE | PGSQL, SCHEMA,
     "INSERT INTO micro_seq_schema VALUES (1, 1, 1) ON CONFLICT DO NOTHING"},
    {MYSQL, SCHEMA, "INSERT IGNORE INTO micro_seq_schema VALUES (1, 1, 1)"},

    {ALL, METAS,
     "CREATE TABLE IF NOT EXISTS micro_seq_meta (\n"
     "    kind $EXACT NOT NULL,\n"
     "    name $EXACT NOT NULL,\n"
     "    value $LONG NOT NULL,\n"
     "    revision BIGINT NOT NULL,\n"
     "    PRIMARY KEY (kind, name)\n"
     ")$OPTIONS"},
    /* Restoring a dump of schema 1 leaves this table standing, which would hide the restore. */
    {ALL, METAS, "DELETE FROM micro_seq_meta WHERE (SELECT version FROM micro_seq_schema) < 2"},
    {PGSQL, METAS, GRANT_AS_ON_KEYS(METAS)},

    {SQLITE, LEDGER, "ALTER TABLE micro_seq_ledger ADD COLUMN " DATE_COLUMN, "doc_date"},
    {SQLITE, LEDGER, "ALTER TABLE micro_seq_ledger ADD COLUMN " REF_COLUMN, "ref"},
    {SQLITE, LEDGER, "ALTER TABLE micro_seq_ledger ADD COLUMN " HASH_COLUMN, "hash"},
    {SQLITE, LEDGER, "ALTER TABLE micro_seq_ledger ADD COLUMN " OPEN_COLUMN, "open_count"},
    {PGSQL | MYSQL, LEDGER,
     "ALTER TABLE micro_seq_ledger\n"
     "    ADD COLUMN " DATE_COLUMN ",\n"
     "    ADD COLUMN " REF_COLUMN ",\n"
     "    ADD COLUMN " HASH_COLUMN ",\n"
     "    ADD COLUMN " OPEN_COLUMN,
     "open_count"},

    /* All of these grow at their ends. Only an index of keys is written at random places. */
    {SQLITE | PGSQL, LEDGER, LEDGER_INDEX("order", "prefix, id")},
    {SQLITE | PGSQL, LEDGER, LEDGER_INDEX("number", "prefix, last_number")},
    {SQLITE | PGSQL, LEDGER, LEDGER_INDEX("kind", "prefix, kind, id") "\n    WHERE " IS_NO_DRAW},
    {SQLITE | PGSQL, LEDGER,
     LEDGER_INDEX("open", "prefix, " PARTIAL_ORDER ", id") "\n    WHERE " IS_OPEN},
    {SQLITE | PGSQL, LEDGER,
     LEDGER_INDEX("span", "prefix,\n    " SPAN_DIGITS ", first_number") "\n    WHERE " IS_WIDE},
    {SQLITE | PGSQL, LEDGER,
     LEDGER_INDEX("old_key", "prefix, idem_key") "\n    WHERE " IS_UNHASHED},
    {SQLITE | PGSQL, LEDGER, "DROP INDEX IF EXISTS micro_seq_ledger_key"},
    {SQLITE | PGSQL, LEDGER, "DROP INDEX IF EXISTS micro_seq_ledger_hashed"},
    /* In one statement with the indexes, these columns would make MariaDB copy the table. */
    /* clang-format off */
    {MYSQL, LEDGER,
     "ALTER TABLE micro_seq_ledger\n"
     MYSQL_GENERATED("is_open", IS_OPEN) ",\n"
     MYSQL_GENERATED("span_digits", "LENGTH(last_number - first_number)"),
     "span_digits"},
    /* clang-format on */
    {MYSQL, LEDGER,
     "ALTER TABLE micro_seq_ledger\n"
     "    ADD KEY micro_seq_ledger_kind (prefix, kind, id),\n"
     "    ADD KEY micro_seq_ledger_open (prefix, is_open, id),\n"
     "    ADD KEY micro_seq_ledger_span (prefix, span_digits, first_number)",
     .index = "micro_seq_ledger_span"},
    {MYSQL, LEDGER,
     "ALTER TABLE micro_seq_ledger DROP KEY micro_seq_ledger_hashed, DROP COLUMN is_hashed",
     .dropped = "is_hashed"},

    {SQLITE | PGSQL, KEYS,
     "CREATE INDEX IF NOT EXISTS micro_seq_key_expiring ON micro_seq_key (expires)\n"
     "    WHERE " IS_EXPIRING},
    {SQLITE | PGSQL, KEYS, "DROP INDEX IF EXISTS micro_seq_key_expires"},
    {ALL, KEYS, "ALTER TABLE micro_seq_key DROP COLUMN replays", .dropped = "replays"},

    /* An application inserts a ticket in its own transaction, to show how that ends. */
    {PGSQL, TICKETS,
     "CREATE TABLE IF NOT EXISTS micro_seq_ticket (id VARCHAR(64) COLLATE \"C\" PRIMARY KEY)"},
    {PGSQL, TICKETS, TICKET_TRIGGER},
    {PGSQL, TICKETS, GRANT_AS_ON_KEYS(TICKETS)},
    {MYSQL, TICKETS,
     "CREATE TABLE IF NOT EXISTS micro_seq_ticket (\n"
     "    id VARBINARY(64) NOT NULL PRIMARY KEY,\n"
     "    session BIGINT UNSIGNED NOT NULL\n"
     ")$OPTIONS"},

    /* Every draw of release 1.1 reads this column, so a server that was left running stops here. */
    {SQLITE | PGSQL, METAS, "ALTER TABLE micro_seq_meta RENAME COLUMN version TO revision",
     "revision"},
    {MYSQL, METAS, "ALTER TABLE micro_seq_meta CHANGE version revision BIGINT NOT NULL",
     "revision"},
    {ALL, SCHEMA, "UPDATE micro_seq_schema SET version = 3, oldest_reader = 3 WHERE version < 3"},

    {0},
};

char *step_sql(const struct step *step, const struct dialect *dialect)
{
    GString *sql = g_string_new(step->sql);
    g_string_replace(sql, "$ID", dialect->id_type, 0);
    g_string_replace(sql, "$EXACT", dialect->exact_type, 0);
    g_string_replace(sql, "$LONG", dialect->long_type, 0);
    g_string_replace(sql, "$TIME", dialect->time_type, 0);
    g_string_replace(sql, "$OPTIONS", dialect->table_options, 0);
    return g_string_free(sql, FALSE);
}

char *count_query(const char *query, const char *table, const char *name)
{
    GString *sql = g_string_new(query);
    g_string_replace(sql, "$TABLE", table, 0);
    g_string_replace(sql, "$NAME", name, 0);
    return g_string_free(sql, FALSE);
}

char *step_done_query(const struct step *step, const struct dialect *dialect)
{
    if (step->column)
        return count_query(dialect->count_column, step->table, step->column);
    if (step->dropped) {
        g_autofree char *count = count_query(dialect->count_column, step->table, step->dropped);
        return g_strdup_printf("SELECT 1 - (%s)", count);
    }
    return step->index ? count_query(dialect->count_index, step->table, step->index) : NULL;
}

char *store_schema(const struct dialect *dialect)
{
    GString *script = g_string_new(dialect->script_start);
    for (const struct step *step = steps; step->sql; step++) {
        if (!(step->databases & dialect->database))
            continue;
        g_autofree char *sql = step_sql(step, dialect);
        g_autofree char *done = step_done_query(step, dialect);
        g_string_append(script, script->len > 0 ? "\n" : "");
        if (done)
            dialect->script_unless(script, done, step->table, sql);
        else
            g_string_append_printf(script, "%s;\n", sql);
    }
    if (dialect->script_end)
        g_string_append_printf(script, "\n%s", dialect->script_end);
    return g_string_free(script, FALSE);
}
