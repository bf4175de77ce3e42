/* PostgreSQL. */
#include "dbi/query.h"
#include "dbi/server.h"
#include "dbi/store.h"
#include "pgsql/session.h"
#include "pgsql/survey.h"

#include <inttypes.h>

static void set(const struct seq_store *store, const char *option, const char *value)
{
    if (value)
        dbi_conn_set_option(store->connection, option, (char *)value);
}

static enum seq_outcome connect_server(struct seq_store *store, struct seq_error *error)
{
    const struct seq_settings *settings = store->settings;
    g_autofree char *hosts = server_list(settings, "host");
    g_autofree char *ports = server_list(settings, "port");
    set(store, "host", hosts);
    set(store, "port", ports);
    set(store, "pgsql_client_encoding", "UTF8");
    set(store, "pgsql_application_name", "micro-seq");
    set(store, "pgsql_target_session_attrs", "read-write");
    if (seq_setting(settings, "tls_ca")) {
        set(store, "pgsql_sslmode", "verify-full");
        set(store, "pgsql_gssencmode", "disable");
        set(store, "pgsql_sslrootcert", seq_setting(settings, "tls_ca"));
        set(store, "pgsql_sslcert", seq_setting(settings, "tls_certificate"));
        set(store, "pgsql_sslkey", seq_setting(settings, "tls_key"));
    }
    enum seq_outcome outcome = server_connect(store, error);
    /* libpq gives no SQLSTATE for a refused connection. */
    g_autofree char *unknown =
        g_strdup_printf("database \"%s\" does not exist", seq_setting(settings, "database"));
    bool missing = outcome == SEQ_LOST && strstr(error->message, unknown);
    return missing && !store->access.may_create ? SEQ_MISSING : outcome;
}

static void take_traits(void *context, const struct cell *cells)
{
    struct seq_traits *traits = context;
    if (cell_number(&cells[0], 8) < 8)
        traits->max_sequence = INT32_MAX;
    if (cell_number(&cells[1], 8) < 8)
        traits->max_version = INT32_MAX;
}

static enum seq_outcome read_ceilings(struct seq_store *store, struct seq_traits *traits,
                                      struct seq_error *error)
{
    static const char bytes[] = "SELECT attlen::int FROM pg_attribute "
                                "WHERE attrelid = 'mdm_sequence'::regclass AND attname";
    sql_add(store, "SELECT ($s = 'sequence'), ($s = 'version')", bytes, bytes);
    return sql_run(store, take_traits, traits, error);
}

static enum seq_outcome inspect(struct seq_store *store, struct seq_traits *traits,
                                struct seq_error *error)
{
    const char *encoding = session_odd_encoding(store);
    if (encoding) {
        sql_fail(&store->warning, SEQ_DONE,
                 "the database's encoding is %s, so some text cannot be stored; it needs UTF8",
                 encoding);
    }
    TRY(session_prepare_guard(store, error));
    return read_ceilings(store, traits, error);
}

static enum seq_outcome survey(struct seq_store *store, struct seq_survey *found,
                               struct seq_error *error)
{
    TRY(survey_server(store, found, error));
    return found->may_read_rows ? read_ceilings(store, &found->traits, error) : SEQ_DONE;
}

static void take_name(void *context, const struct cell *cells)
{
    *(char **)context = g_strdup(cells[0].text);
}

/*
 * New tables in the account's own schema would hide the real ones, and start every counter again.
 */
static enum seq_outcome check_creation(struct seq_store *store, struct seq_error *error)
{
    const char *schema = seq_setting(store->settings, "schema");
    if (schema) {
        int64_t usable = 0;
        sql_add(store, "SELECT cardinality(current_schemas(false))");
        TRY(sql_number(store, &usable, error));
        return usable
                   ? SEQ_DONE
                   : sql_fail(error, store->access.may_create ? SEQ_FAILED : SEQ_MISSING,
                              "schema %s does not exist, or the account lacks USAGE on it", schema);
    }
    g_autofree char *other = NULL;
    sql_add(store, "SELECT nspname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
                   "WHERE relname = 'mdm_sequence' AND relpersistence <> 't' "
                   "AND NOT EXISTS (SELECT FROM pg_class c WHERE relname = 'mdm_sequence' "
                   "AND pg_table_is_visible(c.oid)) ORDER BY 1 LIMIT 1");
    TRY(sql_run(store, take_name, &other, error));
    if (!other)
        return SEQ_DONE;
    return sql_fail(error, SEQ_FAILED,
                    "the tables are in schema %s, which is not in this account's search_path or "
                    "lacks a grant of USAGE; set `schema` to the one to use",
                    other);
}

/* New tables go beside mdm_sequence, which need not be first in the account's search path. */
static enum seq_outcome begin_migration(struct seq_store *store, struct seq_error *error)
{
    g_string_printf(store->sql,
                    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = %" PRId64 "; "
                    "SET LOCAL idle_in_transaction_session_timeout = %" PRId64 "; "
                    "SET LOCAL statement_timeout = 0; SET LOCAL jit = off; "
                    "SELECT pg_advisory_xact_lock(hashtext('micro_seq_schema')); "
                    "SELECT set_config('search_path', relnamespace::regnamespace::text, true) "
                    "FROM pg_class WHERE relname = 'mdm_sequence' AND pg_table_is_visible(oid)",
                    store_lock_wait_ms(store), store->access.timeout_ms);
    return sql_run(store, NULL, NULL, error);
}

static void script_unless(GString *script, const char *done, const char *table G_GNUC_UNUSED,
                          const char *change)
{
    g_string_append_printf(script, "DO $$ BEGIN IF (%s) = 0 THEN\n%s;\nEND IF; END $$;\n", done,
                           change);
}

/* E'' means the same whatever standard_conforming_strings says. */
static void quote(GString *query, const char *text)
{
    g_string_append_c(query, 'E');
    query_quote(query, text, "'\\");
}

/* libdbi reports the SQLSTATE as a number in base 36, and 0 where the server said nothing. */
static enum seq_outcome classify(int code)
{
    static const struct {
        const char *start;
        enum seq_outcome outcome;
    } states[] = {
        {"40001", SEQ_CONFLICT}, {"40P01", SEQ_CONFLICT}, {"55P03", SEQ_LOCKED},
        {"57014", SEQ_LOCKED},   {"25006", SEQ_REFUSED},  {"53", SEQ_REFUSED},
        {"58", SEQ_REFUSED},     {"00", SEQ_LOST},        {"08", SEQ_LOST},
        {"57", SEQ_LOST},        {"25P03", SEQ_LOST},
    };
    char state[] = "00000";
    for (size_t i = strlen(state); code > 0 && i-- > 0; code /= 36)
        state[i] = (G_CSET_DIGITS G_CSET_A_2_Z)[code % 36];
    for (size_t i = 0; i < G_N_ELEMENTS(states); i++)
        if (g_str_has_prefix(state, states[i].start))
            return states[i].outcome;
    return SEQ_FAILED;
}

/* A plan that must sort all the same would look costly enough to be compiled. */
static const char *const allow_sort[] = {"SET LOCAL enable_sort = off; SET LOCAL jit = off; ",
                                         "SET LOCAL enable_sort = on; "};

static const struct dialect pgsql = {
    .database = PGSQL,
    .name = "pgsql",
    .dbi_name = "pgsql",
    .connect = connect_server,
    .prepare = session_prepare,
    .inspect = inspect,
    .survey = survey,
    .begin = session_begin,
    .release = session_release,
    .execute = session_execute,
    .hold = session_hold,
    .hold_guarded = session_hold_guarded,
    .quote = quote,
    .classify = classify,
    .check_creation = check_creation,
    .begin_migration = begin_migration,
    .script_unless = script_unless,
    /* psql goes on after an error, and would record a schema that the tables do not have. */
    .script_start = "BEGIN;\nSET LOCAL lock_timeout = '5s';\n",
    .script_end = "COMMIT;\n",
    .count_table = "SELECT COUNT(*) FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
                   "WHERE relname = '$TABLE' AND nspname = ANY (current_schemas(false))",
    .count_column = "SELECT COUNT(*) FROM pg_attribute\n"
                    "    WHERE attrelid = '$TABLE'::regclass AND attname = '$NAME'",
    .id_type = "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
    .exact_type = "VARCHAR(255) COLLATE \"C\"",
    .long_type = "TEXT",
    .time_type = "TIMESTAMP",
    .table_options = "",
    .chunk = 1000,
    .now = "(now() AT TIME ZONE 'UTC')",
    .time_as_text = "to_char($s, 'YYYY-MM-DD HH24:MI:SS')",
    .exact_text = "$s",
    .for_update = " FOR NO KEY UPDATE",
    .use_primary_key = "",
    .allow_sort = allow_sort,
    .has_arrays = true,
    .has_on_conflict = true,
    .has_partial_indexes = true,
};

static const char *check(const struct seq_settings *settings, struct seq_error *error)
{
    const char *schema = seq_setting(settings, "schema");
    if (!schema || (*schema && strlen(schema) <= 63))
        return server_check(settings, true, error);
    sql_fail(error, SEQ_FAILED, "expected the name of a schema, of 1 to 63 bytes");
    return "schema";
}

static char *address(const struct seq_settings *settings)
{
    const char *schema = seq_setting(settings, "schema");
    g_autofree char *database = server_address(settings, "5432");
    return g_strconcat(database, schema ? "/" : NULL, schema, NULL);
}

static const struct seq_option options[] = {
    SERVER_OPTIONS, {"schema", SEQ_OPTION_TEXT, false}, {0}};

DEFINE_DRIVER(pgsql, SERVER_SLOTS.module.options = options, .module.check = check,
              .address = address);
