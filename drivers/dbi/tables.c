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
    "    replays BIGINT NOT NULL,\n"                 \
    "    PRIMARY KEY (scope, idem_key)" indexes "\n" \
    ")$OPTIONS"

/* Schema 2 adds these to a ledger that release 1.0 created. */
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

#define SQLITE_COLUMN(name, column)                    \
    "ALTER TABLE micro_seq_ledger ADD COLUMN " column, \
        "SELECT COUNT(*) FROM pragma_table_info('micro_seq_ledger') WHERE name = '" name "'"

#define MYSQL_HAS(catalogue, condition)                                                       \
    "SELECT COUNT(*) FROM information_schema." catalogue " WHERE table_schema = DATABASE()\n" \
    "    AND table_name = 'micro_seq_ledger' AND " condition

/* Out of sight of SELECT *, so that copying rows from table to table still works. */
#define MYSQL_GENERATED(name, expression)                   \
    "    ADD COLUMN " name " TINYINT AS (" expression ")\n" \
    "        VIRTUAL /*!80023 INVISIBLE */ /*M!100303 INVISIBLE */"

/* How many numbers of the draw at hand are void. In schema 1 each has an entry of its own. */
#define VOIDS_OF_DRAW                                                                          \
    "(SELECT COUNT(DISTINCT v.last_number) FROM micro_seq_ledger v\n"                          \
    "        WHERE v.prefix = micro_seq_ledger.prefix AND v.kind = 'void' AND v.last_number\n" \
    "        BETWEEN micro_seq_ledger.first_number AND micro_seq_ledger.last_number)"

const struct step steps[] = {
    {1, ALL, SEQUENCE_TABLE},
    {1, SQLITE | PGSQL, KEY_TABLE("")},
    {1, SQLITE | PGSQL,
     "CREATE INDEX IF NOT EXISTS micro_seq_key_expires ON micro_seq_key (expires)"},
    {1, SQLITE | PGSQL, LEDGER_TABLE("")},
    {1, SQLITE | PGSQL, LEDGER_INDEX("order", "prefix, id")},
    {1, SQLITE | PGSQL, LEDGER_INDEX("number", "prefix, last_number")},
    {1, MYSQL, KEY_TABLE(",\n    KEY micro_seq_key_expires (expires)")},
    {1, MYSQL,
     LEDGER_TABLE(",\n    KEY micro_seq_ledger_order (prefix, id),\n"
                  "    KEY micro_seq_ledger_number (prefix, last_number),\n"
                  "    KEY micro_seq_ledger_key (prefix, idem_key)")},
    {1, PGSQL, "CREATE TABLE IF NOT EXISTS micro_seq_lock ()"},
    {1, ALL,
     "CREATE TABLE IF NOT EXISTS micro_seq_schema (\n"
     "    id INTEGER PRIMARY KEY,\n"
     "    version INTEGER NOT NULL,\n"
     "    oldest_reader INTEGER NOT NULL\n"
     ")$OPTIONS"},
    {1, SQLITE | PGSQL, "INSERT INTO micro_seq_schema VALUES (1, 1, 1) ON CONFLICT DO NOTHING"},
    {1, MYSQL, "INSERT IGNORE INTO micro_seq_schema VALUES (1, 1, 1)"},

    {2, ALL,
     "CREATE TABLE IF NOT EXISTS micro_seq_meta (\n"
     "    kind $EXACT NOT NULL,\n"
     "    name $EXACT NOT NULL,\n"
     "    value $LONG NOT NULL,\n"
     "    version BIGINT NOT NULL,\n"
     "    PRIMARY KEY (kind, name)\n"
     ")$OPTIONS"},
    /* Restoring a dump of schema 1 leaves this table standing, which would hide the restore. */
    {2, ALL, "DELETE FROM micro_seq_meta WHERE (SELECT version FROM micro_seq_schema) < 2"},
    /* Whoever may use the keys may use the new table, also when another account migrates. */
    {2, PGSQL,
     "DO $$ DECLARE statement text; BEGIN\n"
     "    FOR statement IN SELECT format('GRANT %s ON micro_seq_meta TO %s', privilege_type,\n"
     "            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)\n"
     "        FROM pg_class, aclexplode(COALESCE(relacl, acldefault('r', relowner)))\n"
     "        WHERE oid = 'micro_seq_key'::regclass\n"
     "    LOOP EXECUTE statement; END LOOP;\n"
     "END $$"},

    {2, SQLITE, SQLITE_COLUMN("doc_date", DATE_COLUMN)},
    {2, SQLITE, SQLITE_COLUMN("ref", REF_COLUMN)},
    {2, SQLITE, SQLITE_COLUMN("hash", HASH_COLUMN)},
    {2, SQLITE, SQLITE_COLUMN("open_count", OPEN_COLUMN)},
    {2, PGSQL,
     "ALTER TABLE micro_seq_ledger\n"
     "    ADD COLUMN IF NOT EXISTS " DATE_COLUMN ",\n"
     "    ADD COLUMN IF NOT EXISTS " REF_COLUMN ",\n"
     "    ADD COLUMN IF NOT EXISTS " HASH_COLUMN ",\n"
     "    ADD COLUMN IF NOT EXISTS " OPEN_COLUMN},
    {2, MYSQL,
     "ALTER TABLE micro_seq_ledger\n"
     "    ADD COLUMN " DATE_COLUMN ",\n"
     "    ADD COLUMN " REF_COLUMN ",\n"
     "    ADD COLUMN " HASH_COLUMN ",\n"
     "    ADD COLUMN " OPEN_COLUMN,
     MYSQL_HAS("columns", "column_name = 'open_count'")},

    {2, SQLITE | PGSQL,
     "UPDATE micro_seq_ledger SET open_count = last_number - first_number + 1 -\n"
     "    " VOIDS_OF_DRAW "\n"
     "WHERE kind = 'draw' AND open_count IS NULL\n"
     "    AND prefix IN (SELECT prefix FROM micro_seq_ledger WHERE kind = 'void') AND 0 <\n"
     "    " VOIDS_OF_DRAW},
    /*
     * MariaDB cannot seek a range of numbers for each draw. So draws of one number are joined by
     * equality, and the others subtract a running count of voids at their start from that at their
     * end.
     */
    {2, MYSQL,
     "UPDATE micro_seq_ledger JOIN (\n"
     "    SELECT d.id, 1 AS voids FROM micro_seq_ledger v\n"
     "    STRAIGHT_JOIN micro_seq_ledger d FORCE INDEX (micro_seq_ledger_number)\n"
     "        ON d.prefix = v.prefix AND d.last_number = v.last_number\n"
     "    WHERE v.kind = 'void' AND d.kind = 'draw' AND d.first_number = d.last_number\n"
     "    UNION\n"
     "    SELECT id, SUM(side * running) FROM (\n"
     "        SELECT id, side, SUM(side = 0)\n"
     "            OVER (ORDER BY prefix, number, side ROWS UNBOUNDED PRECEDING) AS running\n"
     "        FROM (SELECT DISTINCT 0 AS id, prefix, last_number AS number, 0 AS side\n"
     "            FROM micro_seq_ledger WHERE kind = 'void'\n"
     "            UNION ALL SELECT id, prefix, IF(side < 0, first_number, last_number), side\n"
     "            FROM micro_seq_ledger, (SELECT -1 AS side UNION SELECT 1) sides\n"
     "            WHERE kind = 'draw' AND first_number < last_number\n"
     "        ) points\n"
     "    ) counted GROUP BY id HAVING SUM(side * running) > 0\n"
     ") voided USING (id)\n"
     "SET open_count = last_number - first_number + 1 - voids WHERE open_count IS NULL"},

    /* All of these grow at their ends. Only an index of keys is written at random places. */
    {2, SQLITE | PGSQL, LEDGER_INDEX("kind", "prefix, kind, id") "\n    WHERE " IS_NO_DRAW},
    {2, SQLITE | PGSQL,
     LEDGER_INDEX("open", "prefix, " PARTIAL_ORDER ", id") "\n    WHERE " IS_OPEN},
    {2, SQLITE | PGSQL, LEDGER_INDEX("hashed", "prefix, " PARTIAL_ORDER) "\n    WHERE " IS_HASHED},
    {2, SQLITE | PGSQL,
     LEDGER_INDEX("span", "prefix,\n    " SPAN_DIGITS ", first_number") "\n    WHERE " IS_WIDE},
    {2, SQLITE | PGSQL, LEDGER_INDEX("old_key", "prefix, idem_key") "\n    WHERE " IS_UNHASHED},
    {2, SQLITE | PGSQL, "DROP INDEX IF EXISTS micro_seq_ledger_key"},
    /* In one statement with the indexes, these columns would make MariaDB copy the table. */
    /* clang-format off */
    {2, MYSQL,
     "ALTER TABLE micro_seq_ledger\n"
     MYSQL_GENERATED("is_open", IS_OPEN) ",\n"
     MYSQL_GENERATED("is_hashed", IS_HASHED) ",\n"
     MYSQL_GENERATED("span_digits", "LENGTH(last_number - first_number)"),
     MYSQL_HAS("columns", "column_name = 'span_digits'")},
    /* clang-format on */
    {2, MYSQL,
     "ALTER TABLE micro_seq_ledger\n"
     "    ADD KEY micro_seq_ledger_kind (prefix, kind, id),\n"
     "    ADD KEY micro_seq_ledger_open (prefix, is_open, id),\n"
     "    ADD KEY micro_seq_ledger_hashed (prefix, is_hashed, id),\n"
     "    ADD KEY micro_seq_ledger_span (prefix, span_digits, first_number)",
     MYSQL_HAS("statistics", "index_name = 'micro_seq_ledger_span'")},
    {2, ALL, "UPDATE micro_seq_schema SET version = 2 WHERE version < 2"},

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

char *store_schema(const struct dialect *dialect)
{
    GString *script = g_string_new(NULL);
    for (const struct step *step = steps; step->sql; step++) {
        if (!(step->databases & dialect->database))
            continue;
        g_autofree char *sql = step_sql(step, dialect);
        g_string_append(script, script->len > 0 ? "\n" : "");
        if (step->done)
            dialect->script_unless(script, step->done, sql);
        else
            g_string_append_printf(script, "%s;\n", sql);
    }
    return g_string_free(script, FALSE);
}
